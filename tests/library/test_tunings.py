"""Each schedule of the kernels: who picks it, that it is right, and that it earns its place."""

import re
from dataclasses import replace

import pytest
from support import kemforge, run, toolchain
from support.qemu import run_in_qemu, self_test

from kemforge.build import Source
from kemforge.catalogue import Profile, find_scheme
from kemforge.catalogue.parts import find_part
from kemforge.errors import RequestError
from kemforge.files import LIBRARY
from kemforge.measure.scheme import measure_scheme

ML_KEM = find_scheme("ml-kem-768")
SECURE = Source("secure.S", ".global secure\n.set secure, 1\n")


def _tuning(*flags, include=LIBRARY / "include", header=LIBRARY / "common/tuning.h"):
    macros = run(*toolchain().command, "-mthumb", *flags, f"-I{include}", "-E", "-dM", header).stdout
    return re.search(r"#define KF_TUNE KF_TUNE_(\w+)", macros)[1]


@pytest.mark.parametrize(
    ("flags", "tuning"),
    [
        ("-mcpu=cortex-m4 -mfloat-abi=hard", "DEFAULT"),
        ("-mcpu=cortex-m0plus", "DEFAULT"),
        ("-mcpu=cortex-m33+nodsp", "M33"),
        ("-mcpu=cortex-m7 -mfloat-abi=hard", "M7"),
        ("-mcpu=cortex-m7 -mfloat-abi=soft", "DEFAULT"),  # nothing tells it from an M4
        ("-mcpu=cortex-m33 -DKF_TUNE=KF_TUNE_FLASH", "FLASH"),
    ],
)
def test_the_compilers_flags_decide_where_they_can(flags, tuning):
    assert _tuning(*flags.split()) == tuning


@pytest.mark.parametrize(
    ("where", "tuning"),
    [
        ("--part=stm32f407", "FLASH"),
        ("--part=stm32f103", "FLASH"),
        ("--part=stm32h743", "M7"),
        ("--core=cortex-m4", "DEFAULT"),
    ],
)
def test_an_export_remembers_its_tuning(tmp_path, where, tuning):
    kemforge("export", ML_KEM.name, where, "-o", tmp_path)
    assert _tuning("-mcpu=cortex-m4", include=tmp_path, header=tmp_path / "src/common/tuning.h") == tuning


def test_flash_that_keeps_up_needs_no_tuning():
    assert find_part("stm32f407").with_wait_states(2).tuned_core.tuning == ""


@pytest.mark.parametrize("value", ["KF_TUNE_M8", "m7", ""])
def test_a_misspelt_tuning_is_an_error(value):
    with pytest.raises(RequestError, match="KF_TUNE must be"):
        toolchain(cflags=f"-O2 -DKF_TUNE={value}").compile(LIBRARY / "hash/keccak.c")


@pytest.mark.parametrize(
    "scheme", ["ml-kem-768", *(pytest.param(s, marks=pytest.mark.long) for s in ("ml-kem-512", "ml-kem-1024"))]
)
@pytest.mark.parametrize("flags", ["-O2 -mfloat-abi=hard", "-Os -mfloat-abi=soft -DKF_SMALL"])
@pytest.mark.parametrize(
    ("part", "board"), [("stm32f407", "mps2-an386"), ("rp2350", "mps2-an505"), ("stm32h743", "mps2-an500")]
)
def test_known_answers_in_qemu(part, board, flags, scheme):
    scheme, tools = find_scheme(scheme), toolchain(find_part(part).tuned_core, cflags=flags)
    secure = [SECURE] * (board == "mps2-an505")
    assert "kf_keccak_constants" in run_in_qemu(board, tools, scheme, self_test(scheme), ["-DMOVE=0"], *secure)


@pytest.mark.parametrize("profile", [Profile.SPEED, pytest.param(Profile.SMALL, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", ["stm32f407", "stm32u575", "stm32h743"])
def test_a_tuning_gains_three_per_cent(name, profile):
    part = find_part(name)
    builds = toolchain(part.tuned_core), toolchain(replace(part.core, tuning="default"))
    tuned, plain = (measure_scheme(ML_KEM, tools, profile, part=part) for tools in builds)
    assert tuned.keypair.cycles < 0.97 * plain.keypair.cycles
