"""Cores as values."""

import pickle

import pytest

from kemforge.catalogue.cores import ALL_CORES


@pytest.mark.parametrize("core", ALL_CORES, ids=lambda core: core.name)
def test_a_core_can_go_to_another_process(core):
    copy = pickle.loads(pickle.dumps(core))
    assert copy == core and vars(copy.isa) == vars(core.isa)
