"""Single skips in masked decapsulation, and its audit of timing."""

import json

import pytest
from support import kemforge, toolchain
from support.ml_kem import long

from kemforge.audit.faults import campaign
from kemforge.audit.masked import Subject
from kemforge.build import Source, unit_sources
from kemforge.catalogue import find_scheme
from kemforge.catalogue.cores import M4
from kemforge.catalogue.scheme import MASKED
from kemforge.files import LIBRARY
from kemforge.measure.masked import build_masked
from kemforge.sim import Image
from kemforge.sim.lockstep import Lockstep

SCHEME = find_scheme("ml-kem-512")


def skips(image):
    return campaign(Subject(SCHEME, Lockstep(image, M4)), M4, "nearly valid", sample=0)


def test_no_skip_in_the_comparison_or_the_selection_releases_the_key():
    result = skips(build_masked(SCHEME, toolchain(cflags="-Os")))
    assert result.releases == [] and sum(result.guarded.values()) > 5000 and result.guarded["crashed"]


@pytest.mark.long
def test_with_one_verdict_a_skip_does():
    path = LIBRARY / "kem/ml_kem_masked/masked_kem.c"
    text, line = path.read_text(), "reject_unless(w, &w->verdicts[1]);"
    assert line in text
    sources = [each for each in unit_sources([SCHEME.masked_source], M4) if each != path]
    entries = [SCHEME.symbol(operation) for operation in MASKED]
    elf = toolchain().link([*sources, Source("weak.c", text.replace(line, ""))], entries, [f"-I{path.parent}", "-g"])
    assert any(release.guarded and release.source for release in skips(Image(elf)).releases)


@pytest.mark.parametrize("build", [long(("--cc=gcc", "--cflags=-O2")), long(("--cc=clang", "--cflags=-Os"))])
def test_the_whole_campaign(build):
    results = json.loads(kemforge("audit", "ml-kem-768", "--faults", *build, "--json").stdout)
    assert [result["guarded"]["released"] for result in results] == [0, 0, 0]


@pytest.mark.parametrize(
    "build",
    [
        ("ml-kem-512", "--cflags=-O2"),
        pytest.param(("ml-kem-768", "--cc=clang", "--cflags=-Os", "--core=cortex-m33"), marks=pytest.mark.long),
        pytest.param(("ml-kem-1024", "--cflags=-O0"), marks=pytest.mark.long),
    ],
)
def test_masked_calls_pass_the_audit_of_timing(build):
    [audit] = json.loads(kemforge("audit", *build, "--masked", "--json").stdout)
    assert audit["findings"] == [] and len(audit["entry_points"]) == len(MASKED)
