"""The library builds with no warning and gives the known answer, however firmware is compiled."""

import re

import pytest
from support import kem, need, run, toolchain
from support.cases import case, one_of_each_family
from support.sanitized import WARNINGS

from kemforge.build import Source, scheme_sources
from kemforge.catalogue import COMMON_CORES, OPERATIONS, SCHEMES, find_scheme
from kemforge.files import LIBRARY
from kemforge.measure.kem import Kem
from kemforge.measure.scheme import check_known_answer
from kemforge.sim import Machine

ML_KEM = find_scheme("ml-kem-768")
SOFT, FPU = "-mfloat-abi=soft", "-mfpu=fpv4-sp-d16"
HARD = f"-mfloat-abi=hard {FPU}"
EXECUTE_ONLY = {"gcc": "-mpure-code", "clang": "-mexecute-only"}

# Each choice appears at least once, with each compiler.
BUILDS = {
    "O0": ("cortex-m4", "speed", f"-O0 {HARD}"),
    "O1-softfp": ("cortex-m4", "small", f"-O1 -mfloat-abi=softfp {FPU} -DKF_USE_FPU"),
    "O2-soft-frames": ("cortex-m4", "speed", f"-O2 {SOFT} -fno-omit-frame-pointer"),
    "O3-fpu": ("cortex-m4", "speed", f"-O3 {HARD} -DKF_USE_FPU"),
    "Os-lto": ("cortex-m4", "speed", f"-Os {HARD} -flto"),
    "O2-r9-saved": ("cortex-m4", "speed", f"-O2 {HARD} -ffixed-r9"),
    "O2-strict-c99": ("cortex-m4", "speed", f"-O2 {SOFT} -DKF_NO_ASM -std=c99 -pedantic-errors -Wvla"),
    "m3-O3-lto": ("cortex-m3", "speed", f"-O3 {SOFT} -flto"),
    "m0-O0": ("cortex-m0", "small", f"-O0 {SOFT}"),
    "m0plus-Os-frames": ("cortex-m0plus", "speed", f"-Os {SOFT} -fno-omit-frame-pointer"),
}


def _schemes():
    """`make test` builds ML-KEM. The long sweep adds the other families but FrodoKEM, which is slow unoptimised."""
    return [ML_KEM, *(s for s in one_of_each_family() if s.family not in ("ml_kem", "frodo"))]


def _matrix():
    for row, scheme in enumerate(_schemes()):
        for column, build in enumerate(BUILDS):
            for turn, cc in enumerate(("gcc", "clang")):
                if scheme == ML_KEM or (row + column + turn) % 2:
                    yield case(scheme, cc, build, long=scheme != ML_KEM)


def _disassembly(scheme, tools):
    """Of our objects alone: the compiler's own libraries are not built with the user's flags."""
    objects = [tools.compile(source, WARNINGS) for source in scheme_sources([scheme], tools.core)]
    text = run("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", *objects).stdout
    assert scheme.symbol("decaps") in text
    return text


@pytest.mark.parametrize(("scheme", "cc", "build"), list(_matrix()))
def test_known_answer_with_other_flags(scheme, cc, build):
    core, profile, cflags = BUILDS[build]
    check_known_answer(kem(scheme, core, profile, cc=cc, cflags=cflags), scheme)


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_reserved_r9_is_never_named(cc):
    tools = toolchain(cc=cc, cflags=f"-O2 {HARD} -ffixed-r9 -DKF_RESERVE_R9")
    assert not re.findall(r".*\br9\b.*", _disassembly(ML_KEM, tools))
    check_known_answer(Kem.build(ML_KEM, tools), ML_KEM)


@pytest.mark.parametrize(
    ("scheme", "cc", "core"),
    [
        case(scheme, cc, core, long=scheme != ML_KEM)
        for scheme in (ML_KEM, *one_of_each_family()[1:])
        for cc, core in (("gcc", "cortex-m4"), ("clang", "cortex-m3"), ("gcc", "cortex-m0"))
    ],
)
def test_execute_only_code_holds_no_data(scheme, cc, core):
    tools = toolchain(core, cc, f"-O2 {SOFT} {EXECUTE_ONLY[cc]}")
    assert not re.findall(r".*(?:\[pc|\t\.(?:word|short|byte)\t|\tadr\b).*", _disassembly(scheme, tools))
    if scheme.family != "frodo":
        check_known_answer(Kem.build(scheme, tools), scheme)


@pytest.mark.parametrize(
    ("cpu", "like"),
    [
        ("cortex-m7", "cortex-m4"),
        ("cortex-m33", "cortex-m4"),
        ("cortex-m33+nodsp", "cortex-m3"),
        ("cortex-m23", "cortex-m0"),
    ],
)
def test_newer_cores_get_the_kernels_of_older_ones(cpu, like):
    """They are not timed. What they are given runs on the simulated Cortex-M4."""

    sources = sorted({path for core in COMMON_CORES for path in scheme_sources([ML_KEM], core)})  # as CMake lists them

    def kernels(tools, flags):
        objects = [tools.compile(path, flags) for path in sources if path.suffix == ".S"]
        return set(re.findall(r" T (\w+)", run("arm-none-eabi-nm", *objects).stdout))

    newer, flags = toolchain(cflags=f"-O2 {SOFT}"), [f"-mcpu={cpu}"]
    assert kernels(newer, flags) == kernels(toolchain(like, cflags=f"-O2 {SOFT}"), []) != set()
    entries = [ML_KEM.symbol(operation) for operation in OPERATIONS]
    built = Machine(newer.link(sources, entries, flags), newer.core)
    check_known_answer(Kem.of(ML_KEM, built), ML_KEM)


@pytest.mark.parametrize(
    ("sources", "flags"),
    [
        case("kem/ml_kem/ml_kem_[0-9]*.c", "-O2"),
        *(case("**/*.c", flags, long=True) for flags in ("-Og", "-Os -DKF_SMALL", "-O2 -DKF_NO_ASM", "-O3")),
    ],
)
def test_gcc_compiles_with_zbs(sources, flags, tmp_path):
    """GCC 12.2 crashes on the constant 2048 with this, the Pico SDK's -march."""
    need("riscv64-unknown-elf-gcc")
    target = ["-march=rv32imac_zicsr_zifencei_zba_zbb_zbs_zbkb", "-mabi=ilp32", "-ffreestanding", *flags.split()]
    run(
        "riscv64-unknown-elf-gcc",
        *target,
        *WARNINGS,
        f"-I{LIBRARY}/include",
        "-S",
        *(path for path in LIBRARY.glob(sources) if path.parent.name != "ml_kem_masked"),  # which is for Arm alone
        cwd=tmp_path,
    )


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_headers_serve_cpp_and_strict_c(cc):
    includes = "".join(f"#include <{scheme.header}>\n" for scheme in SCHEMES)
    calls = "kf_ml_kem_768_keypair(0, 0, 0) + kf_ml_kem_768_encaps(0, 0, 0, 0) + kf_ml_kem_768_decaps(0, 0, 0)"
    text = f"{includes}int call(void);\nint call(void) {{ kf_wipe(0, 0); return {calls}; }}\n"
    tools, strict = toolchain(cc=cc), [*WARNINGS, "-pedantic-errors"]
    for name, standard in (("user.c", "c99"), ("user.cpp", "c++11")):
        symbols = run("arm-none-eabi-nm", "-u", tools.compile(Source(name, text), [f"-std={standard}", *strict])).stdout
        assert {*map(ML_KEM.symbol, OPERATIONS), "kf_wipe"} <= set(symbols.split())
