"""Builds that could go wrong in silence: moved images, the FPU off, vector registers, alignment traps, other cores."""

import re

import pytest
from support import kem, kemforge, run, toolchain
from support.cases import case, one_of_each_family
from support.qemu import QEMU, boot, run_in_qemu, scheme_check, self_test
from support.sanitized import WARNINGS

from kemforge import kat
from kemforge.build import scheme_sources
from kemforge.catalogue import SCHEMES, find_scheme
from kemforge.catalogue.answers import known_digests
from kemforge.files import LIBRARY
from kemforge.measure.kem import Kem
from kemforge.sim import Machine

ML_KEM = find_scheme("ml-kem-768")
HARD = "-mfloat-abi=hard -mfpu=fpv4-sp-d16"
OTHERS = [scheme for scheme in one_of_each_family() if scheme.family != "ml_kem"]


def _cases(*builds):
    """ML-KEM in each build. The long run adds the other families, which take the builds in turn."""
    others = (case(scheme, *builds[turn % len(builds)], long=True) for turn, scheme in enumerate(OTHERS))
    return [*(case(ML_KEM, *build) for build in builds), *others]


@pytest.mark.parametrize(
    ("scheme", "core", "cc", "cflags"),
    _cases(
        ("cortex-m4", "clang", f"-O2 {HARD} -fropi -mexecute-only -ffixed-r9"),
        ("cortex-m4", "gcc", f"-O2 {HARD} -fPIC"),
        ("cortex-m0", "clang", "-Os -fropi -DKF_SMALL"),
    ),
)
def test_a_moved_image_gives_the_known_answer(scheme, core, cc, cflags):
    symbols = run_in_qemu("mps2-an386", toolchain(core, cc, cflags), scheme, self_test(scheme), ["-DMOVE=1"])
    assert "keccak_round\n" not in symbols  # the portable permutation


def test_an_image_that_must_not_move_fails_its_self_test():
    tools = toolchain("cortex-m4", "gcc", f"-O2 {HARD} -fPIC")
    fixed = {"keccak.c": ["-fno-PIC"]}  # its round constants are then read from the erased slot
    sources = scheme_sources([ML_KEM], None)
    objects = [
        tools.compile(source, [f"-I{LIBRARY}", "-DMOVE=1", "-DKF_NO_ASM", *fixed.get(source.name, [])])
        for source in (*sources, QEMU / "start.c", self_test(ML_KEM))
    ]
    boot("mps2-an386", tools.link_objects(objects, ["reset"], script=QEMU / "image.ld"), status=1)


@pytest.mark.parametrize(
    ("schemes", "core"),
    [
        pytest.param([ML_KEM], "cortex-m4", id="ml-kem"),
        *(pytest.param(SCHEMES, core, id=core, marks=pytest.mark.long) for core in ("cortex-m4", "cortex-m0")),
    ],
)
def test_position_independent_code_links_as_a_shared_object_and_holds_no_address(schemes, core, tmp_path):
    tools = toolchain(core, "gcc", f"-O2 {HARD if core == 'cortex-m4' else ''} -fPIC")
    objects = [tools.compile(source, [f"-I{LIBRARY}", "-DMOVE=1"]) for source in scheme_sources(schemes, tools.core)]
    bound = ["-Wl,-Bsymbolic", "-lc", "-lgcc"] * (core == "cortex-m0")  # GNU ld cannot write a PLT in Thumb-1
    run(*tools.command, *tools.flags, "-shared", "-nostdlib", "-Wl,-z,text", *objects, *bound, "-o", tmp_path / "k.so")
    for section in run("arm-none-eabi-objdump", "-r", *objects).stdout.split("RELOCATION RECORDS FOR "):
        assert section.startswith("[.debug") or not re.findall(r"R_ARM_(?:GOT_|ABS)\w+ .*", section)


@pytest.mark.parametrize(("scheme", "cc"), _cases(("gcc",), ("clang",)))
def test_a_default_build_runs_with_the_fpu_off(scheme, cc):
    image = kem(scheme, cc=cc, cflags=f"-O3 {HARD}").machine.image
    exchange = Kem.of(scheme, Machine(image, "cortex-m4", fpu=False)).exchange(kat.seeds(1)[0])
    assert kat.digest([exchange.case]) == known_digests(scheme)[1]


@pytest.mark.parametrize(
    ("core", "cc", "cflags", "schemes"),
    [
        pytest.param("cortex-m4", "gcc", f"-O2 {HARD}", [ML_KEM], id="ml-kem"),
        *(
            pytest.param(*build, one_of_each_family(), marks=pytest.mark.long, id="-".join(build[:2]))
            for build in (
                ("cortex-m4", "gcc", f"-O3 {HARD} -DKF_NO_ASM"),
                ("cortex-m7", "gcc", "-O3 -mfloat-abi=softfp -mfpu=fpv5-d16 -DKF_USE_FPU -DKF_NO_FPU"),
                ("cortex-m7", "clang", "-O3 -mfloat-abi=hard -mfpu=fpv5-d16 -DKF_NO_ASM"),
                ("cortex-m33", "clang", "-Os -mfloat-abi=hard -mfpu=fpv5-sp-d16"),
            )
        ),
    ],
)
def test_a_default_build_holds_no_fpu_instruction(core, cc, cflags, schemes):
    tools = toolchain(core, cc, cflags)
    objects = [tools.compile(source) for source in scheme_sources(schemes, tools.core)]
    text = run("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", *objects).stdout
    assert "\tldr" in text
    assert not re.findall(r".*:\tv.*", text)


@pytest.mark.parametrize(("scheme", "cc", "cpu"), _cases(("gcc", "cortex-m55+nofp"), ("clang", "cortex-m55")))
def test_nothing_is_left_in_vector_registers(scheme, cc, cpu):
    check = scheme_check(scheme, "residue.c")
    tools = toolchain("cortex-m55", cc, "-O3 -mfloat-abi=hard")
    run_in_qemu("mps3-an547", tools, scheme, check, [f"-mcpu={cpu}", "-DMOVE=0"])


@pytest.mark.parametrize(
    ("scheme", "core", "profile", "cc"),
    [
        case(ML_KEM, "cortex-m4", "speed", "gcc"),
        case("ml-kem-512", "cortex-m4", "small", "clang"),
        *(case(scheme, "cortex-m4", "speed", "gcc", long=True) for scheme in (*OTHERS, "kyber512-r1", "ntrulpr653")),
        *(case(scheme, "cortex-m3", "speed", "clang", long=True) for scheme in (ML_KEM, *OTHERS[::2])),
    ],
)
def test_no_unaligned_access_runs_with_the_trap_set(scheme, core, profile, cc):
    built = kem(scheme, core, profile, cc=cc, cflags="-O2 -mno-unaligned-access", flags=["-Wcast-align"])
    scheme = find_scheme(built.name)
    trapping = Kem.of(scheme, Machine(built.machine.image, core, unaligned=False))
    for offset in (0, 1, 2):
        assert kat.digest([trapping.exchange(kat.seeds(1)[0], offset).case]) == known_digests(scheme)[1]


@pytest.mark.parametrize("cc", ["clang", pytest.param("gcc", marks=pytest.mark.long)])
def test_no_cast_raises_alignment(cc):
    masked = {*(LIBRARY / "kem/ml_kem_masked").glob("*.c")}
    plain = {*LIBRARY.rglob("*.c")} - masked
    for core, profile, files in (("m0", [], plain), ("m0", ["-DKF_SMALL"], plain), ("m4", [], masked)):
        tools = toolchain(f"cortex-{core}", cc)
        flags = [*tools.flags, *profile, *WARNINGS, "-Wcast-align", f"-I{LIBRARY}/include", "-fsyntax-only"]
        run(*tools.command, *flags, *files)


def test_a_build_that_is_slower_than_its_core_allows_says_so(tmp_path):
    kemforge("export", "ml-kem-768", "--core", "cortex-m3", "-o", tmp_path)
    tools = toolchain(cc="clang")

    def warnings(*flags):
        command = (*tools.command, "-mthumb", *flags, f"-I{tmp_path}", "-fsyntax-only", tmp_path / "src/common/wipe.c")
        return re.findall(r'warning: "kemforge: (.*)', run(*command).stderr)

    for flags, advice, accepting in (
        (["-mcpu=cortex-m0"], "Export for this core", "-DKF_NO_ASM"),
        (["-mcpu=cortex-m4"], "Export for this core", "-DKF_NO_ASM"),
        (["-mcpu=cortex-m3", "-mbig-endian"], "little-endian", "-DKF_NO_ASM"),
        (["-mcpu=cortex-m3", "-frwpi"], "r9", "-DKF_RESERVE_R9"),
    ):
        (warning,) = warnings(*flags)
        assert advice in warning
        assert not warnings(*flags, accepting)
    assert not warnings("-mcpu=cortex-m33+nodsp")


@pytest.mark.parametrize("protection", ["bti", "none"])
def test_every_public_kernel_has_a_landing_pad_if_branches_are_protected(protection):
    tools = toolchain("cortex-m55", "clang", f"-O1 -mfloat-abi=hard -mbranch-protection={protection}")
    schemes = ML_KEM, find_scheme("ntruhps2048509")
    objects = [tools.compile(path) for path in scheme_sources(schemes, tools.core) if path.suffix == ".S"]
    public = set(re.findall(r" T (\w+)", run("arm-none-eabi-nm", *objects).stdout))
    padded = set(re.findall(r"<(\w+)>:\n *0:\tf3af 800f", run("arm-none-eabi-objdump", "-d", *objects).stdout))
    assert "kf_replay_mod3" in public
    assert padded == (public if protection == "bti" else set())


def test_assembly_has_unwind_data_and_keeps_the_stack_aligned():
    tools = toolchain()
    for source in (path for path in scheme_sources([ML_KEM], tools.core) if path.suffix == ".S"):
        shown = run("arm-none-eabi-readelf", "-ASs", "--wide", tools.compile(source)).stdout
        assert " FUNC " not in shown or ("Tag_ABI_align_preserved: 8-byte" in shown and ".debug_frame" in shown), source
