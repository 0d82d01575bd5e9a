"""Settings for every test. What tests call is in `support`."""

import os

import pytest
from hypothesis import settings

from kemforge.files import ROOT

pytest.register_assert_rewrite("support")

# A failure must repeat, and no test may depend on the speed of the machine.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

os.environ.setdefault("KEMFORGE_CACHE", str(ROOT / "build" / "cache"))
