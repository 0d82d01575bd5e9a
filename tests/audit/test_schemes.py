"""Every catalogued scheme passes the audit: a slice of the builds here, and all of them in the long run."""

import json

import pytest
from support import kemforge, toolchain

from kemforge.audit import audit_scheme
from kemforge.build import scheme_sources
from kemforge.catalogue import COMMON_CORES, OPERATIONS, SCHEMES, Profile, find_scheme
from kemforge.catalogue.cores import ALL_CORES, M33
from kemforge.catalogue.parts import find_part
from kemforge.files import LIBRARY
from kemforge.kat import seeds
from kemforge.measure.kem import Kem
from kemforge.sim import Image, Machine

LEVELS = ("-O0", "-Os", "-O2", "-O3")
HARD_FLOAT = " -mfloat-abi=hard -mfpu=fpv4-sp-d16"
FIRST_OF_FAMILY = list({scheme.family: scheme.name for scheme in reversed(SCHEMES)}.values())
ML_KEM = [scheme.name for scheme in SCHEMES if scheme.name.startswith("ml-kem")]
BUILDS = [
    ("cortex-m4", "clang", "-Os -DKF_NO_ASM" + HARD_FLOAT, "speed"),
    ("cortex-m3", "gcc", "-O0", "small"),
    ("cortex-m0", "clang", "-O2", "speed"),
    ("cortex-m4", "gcc", "-O2 -flto", "speed"),
    ("cortex-m3", "clang", "-O3", "speed"),
    ("cortex-m0plus", "gcc", "-Os -DKF_NO_ASM", "small"),
]


def require_pass(name, core="cortex-m4", cc="gcc", cflags=None, profile="speed"):
    result = audit_scheme(find_scheme(name), toolchain(core, cc, cflags), Profile(profile))
    assert [f"{f.message}: {f.function}, {f.source}" for f in result.findings] == []


@pytest.mark.parametrize("name", [name for name in FIRST_OF_FAMILY if "frodo" not in name])
def test_each_family(name):
    require_pass(name)


@pytest.mark.parametrize(
    ("name", "core", "cc", "cflags"),
    [
        ("ntruhps2048509", "cortex-m4", "gcc", "-O1"),  # between them these two sort, invert and insert
        ("r5nd-1cca-0d", "cortex-m4", "gcc", "-O1"),
        *(
            pytest.param(name, *build, marks=pytest.mark.long)
            for name in FIRST_OF_FAMILY
            for build in (("cortex-m4", "gcc", "-O3"), ("cortex-m3", "clang", "-Os"))
            if "frodo" not in name
        ),
    ],
)
def test_a_build_for_an_older_core_does_not_leak_on_the_m33(name, core, cc, cflags):
    scheme, older = find_scheme(name), toolchain(core, cc, cflags)
    entries = [scheme.symbol(operation) for operation in (*OPERATIONS, *scheme.extras)]
    image = older.link(scheme_sources([scheme], older.core), entries, ["-g"])
    result = audit_scheme(scheme, toolchain("cortex-m33", cc), elf=image)
    assert [f"{f.message}: {f.function}, {f.source}" for f in result.findings] == []


@pytest.mark.long
@pytest.mark.parametrize(("turn", "name"), list(enumerate(FIRST_OF_FAMILY)))
def test_each_family_on_the_m33(turn, name):
    require_pass(name, "cortex-m33", *[("gcc", "-O3"), ("clang", "-O2")][turn % 2])


@pytest.mark.parametrize("part", ["stm32f407", "stm32h743"])
def test_caches_and_prediction_show_nothing_of_a_scheme_that_passes(part):
    scheme, chip = find_scheme("ml-kem-512"), find_part(part)
    kem = Kem.of(scheme, Machine(Kem.build(scheme, toolchain()).machine.image, chip))
    case = kem.exchange(seeds(1)[0]).case
    inputs = (case.sk, case.ct), (case.sk[384:768] * 2 + case.sk[768:], case.ct), (case.sk, case.ct[::-1])
    assert len({kem.decaps(sk, ct).cycles for sk, ct in inputs}) == 1


@pytest.mark.parametrize(("core", "cc", "cflags", "profile"), BUILDS[:3])
def test_a_slice_of_ml_kem(core, cc, cflags, profile):
    require_pass("ml-kem-512", core, cc, cflags, profile)


@pytest.mark.long
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("core", "assembly"),
    [*((core, "") for core in ALL_CORES), *((core, " -DKF_NO_ASM") for core in (*COMMON_CORES, M33))],
    ids=lambda value: getattr(value, "name", "portable" if value else "assembly"),
)
def test_the_matrix_of_ml_kem(core, cc, level, assembly):
    """The three sets and two profiles share their source, and take turns."""
    turn = ALL_CORES.index(core) + LEVELS.index(level) + 2 * (cc == "gcc") + 3 * bool(assembly)
    flags = level + assembly + (HARD_FLOAT + " -DKF_USE_FPU" * (turn % 3 == 0)) * core.fpu
    require_pass(ML_KEM[turn % 3], core, cc, flags, ("speed", "small")[turn % 2])


@pytest.mark.long
@pytest.mark.parametrize(("turn", "name"), list(enumerate(scheme.name for scheme in SCHEMES)))
def test_every_set(turn, name):
    """Each family meets several builds. FrodoKEM runs for billions of instructions on a lesser core."""
    slow = find_scheme(name).family == "frodo"
    require_pass(name, *(BUILDS[turn % len(BUILDS)] if not slow else ()))


def test_the_command_covers_every_entry_point():
    [result] = json.loads(kemforge("audit", "ML_KEM_512", "--json").stdout)
    assert (result["subject"], result["core"], result["findings"]) == ("ml-kem-512", "cortex-m4", [])
    assert {run.split(",")[0] for run in result["runs"]} == {*OPERATIONS, *find_scheme("ml-kem-512").extras}
    assert sum(run.endswith("invalid ciphertext") for run in result["runs"]) >= 2
    assert result["builds"] == [f"{result['compiler']} {result['flags']}"]


def test_the_entry_points_in_an_image_of_the_user(tmp_path):
    tools, scheme = toolchain(), find_scheme("ml-kem-512")
    (tmp_path / "board.ld").write_text("SECTIONS { .text 0x08000000 : { *(.text* .rodata*) } }")
    entries = [scheme.symbol("decaps"), scheme.symbol("decaps_prepared")]
    elf = tools.link(scheme_sources([scheme], tools.core), entries, script=tmp_path / "board.ld")
    [result] = json.loads(kemforge("audit", "ml-kem-512", "--elf", elf, "--json").stdout)
    assert {run.split(",")[0] for run in result["runs"]} == {"decaps", "decaps_prepared"}
    assert (result["findings"], result["compiler"]) == ([], None)


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_debug_data_changes_no_instruction(cc):
    tools, scheme = toolchain(cc=cc), find_scheme("ml-kem-512")
    sources, entries = scheme_sources([scheme], tools.core), [scheme.symbol(name) for name in OPERATIONS]
    assert Image(tools.link(sources, entries)).sections == Image(tools.link(sources, entries, ["-g"])).sections


@pytest.mark.parametrize(
    ("header", "text", "kinds"),
    [
        ("declassify.h", "#undef KF_DECLASSIFY\n#define KF_DECLASSIFY(p, n) (void)0", "branch conditional-access"),
        (
            "wipe.h",
            "#undef KF_DEFINE_SCRUBBER\n#define KF_DEFINE_SCRUBBER(name, n) static void name(void) {}",
            "residue",
        ),
    ],
)
def test_a_weakened_library_fails(tmp_path, header, text, kinds):
    (tmp_path / "weaken.h").write_text(f'#ifndef __ASSEMBLER__\n#include "{LIBRARY}/common/{header}"\n{text}\n#endif\n')
    tools = toolchain(cflags=f"-O1 -w -include {tmp_path / 'weaken.h'}")
    findings = audit_scheme(find_scheme("ml-kem-512"), tools).findings
    assert any(finding.kind in kinds.split() and finding.source for finding in findings)
