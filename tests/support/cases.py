"""Naming and sorting the cases of tests that cover the whole catalogue."""

import pytest

from kemforge.catalogue import SCHEMES


def is_heavy(name):
    """Whether one exchange takes several seconds to simulate."""
    return name.endswith(("-976-shake", "-1344-shake"))


def one_of_each_family():
    return list({scheme.family: scheme for scheme in reversed(SCHEMES) if not is_heavy(scheme.name)}.values())[::-1]


def case(*values, long=False):
    words = (str(getattr(value, "name", value)).lower() for value in values if value)
    return pytest.param(*values, id="-".join(words).replace(" ", "_"), marks=[pytest.mark.long] if long else [])
