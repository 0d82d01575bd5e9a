"""What users stored with a release still opens.

In released/, commit 0e47b89 wrote bench.json and the plans of plans.txt. The part files are those of commit 4809b7d.
"""

import json
from pathlib import Path

import pytest
from support import kemforge, toolchain

from kemforge.catalogue.parts import read_part
from kemforge.machine.part import Cache, Flash
from kemforge.report import read_results

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("request_", (RELEASED / "plans.txt").read_text().splitlines())
def test_a_plan_is_built_as_it_was_written(request_):
    toolchain()
    words = request_.split()
    assert json.loads(kemforge("polymul", *words, "--json").stdout)["plan"] == words[-1]


def test_bench_keeps_its_fields_and_report_reads_them():
    toolchain()
    (old,), (new,) = map(
        json.loads, [(RELEASED / "bench.json").read_text(), kemforge("bench", "ml-kem-512", "--json").stdout]
    )
    for was, now in [(old, new), (old["decaps"], new["decaps"])]:
        assert {key: type(now.get(key)) for key in was} == {key: type(value) for key, value in was.items()}
    (result,) = read_results(RELEASED / "bench.json")
    assert result.cycles == tuple(old[operation]["cycles"] for operation in ("keypair", "encaps", "decaps"))
    assert (result.flash, result.functions[0]) == (old["flash"], old["keypair"]["functions"])


@pytest.mark.parametrize(
    ("name", "core", "megahertz", "flash"),
    [
        ("stm32f103", "cortex-m3", 72, Flash(8, 2, prefetch=True, lazy=True)),
        ("rp2350", "cortex-m33", 150, Flash(8, 27, 3, cache=Cache(16384, 2, True))),
        ("stm32h743", "cortex-m7", 480, Flash(32, 4, 2, False, False, Cache(16384, 2, True), Cache(16384, 4, True))),
    ],
)
def test_a_part_file_means_the_same(name, core, megahertz, flash):
    part = read_part(RELEASED / f"{name}.toml")
    assert (part.core.name, part.megahertz, part.flash) == (core, megahertz, flash)
