"""No set may take more cycles, stack or flash than is recorded. Measuring also checks the known answer."""

import pytest
from support import need
from support.cases import is_heavy

from kemforge.catalogue.figures import builds, recorded
from kemforge.catalogue.rivals import all_rivals
from kemforge.measure.scheme import measure_build


def test_every_build_is_recorded_and_every_rival_is_met():
    assert list(recorded()) == builds(), "run `make figures`"
    assert {(rival.scheme, rival.target, rival.profile) for rival in all_rivals()} <= {build[:3] for build in builds()}


@pytest.mark.parametrize(
    "build",
    [pytest.param(build, marks=[pytest.mark.long] * is_heavy(build.scheme)) for build in builds()],
    ids=lambda build: "-".join(filter(None, build)).replace(" ", "_"),
)
def test_no_figure_is_worse_than_recorded(build):
    need("arm-none-eabi-gcc")
    measured, limits = measure_build(build)._asdict(), recorded()[build]._asdict()
    if measured.pop("compiler") != limits["compiler"]:
        pytest.skip(f"the known answer matches, but the figures were recorded with {limits['compiler']}")
    worse = {name: f"{value} > {limits[name]}" for name, value in measured.items() if value > limits[name]}
    assert not worse, "if that is intended, run `make figures`"
