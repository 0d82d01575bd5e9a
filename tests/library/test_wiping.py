"""How deep the stack is wiped, beside how deep the work goes and what the headers promise."""

import pytest
from support import kem, kemforge, machine, toolchain
from support.cases import case, one_of_each_family
from support.qemu import run_in_qemu, scheme_check

from kemforge import kat
from kemforge.build import Source
from kemforge.build.stack import declared_depths
from kemforge.catalogue import OPERATIONS, SCHEMES, Profile, find_scheme
from kemforge.catalogue.stacks import recorded
from kemforge.measure.kem import Kem
from kemforge.sim import Machine, Out

MARGIN = 48  # bytes of every wipe that no build here may need, for compilers and flags that are not here
HARD = "-mfloat-abi=hard -mfpu=fpv4-sp-d16"
DEEP = "-fno-omit-frame-pointer -fstack-protector-all"
BUILDS = [
    ("cortex-m4", "gcc", f"-Og {DEEP} {HARD}"),
    ("cortex-m0", "gcc", f"-O3 {DEEP} -funroll-loops"),
    ("cortex-m0", "gcc", f"-Og {DEEP} -DKF_NO_ASM"),
    ("cortex-m3", "gcc", f"-O1 {DEEP} -fno-inline -mno-unaligned-access"),
    ("cortex-m4", "gcc", f"-O3 {HARD} -flto"),
    ("cortex-m0", "gcc", f"-O0 {DEEP}"),
    ("cortex-m4", "clang", f"-O2 {DEEP} {HARD}"),
    ("cortex-m0", "clang", f"-O3 {DEEP} -DKF_NO_ASM"),
    ("cortex-m4", "clang", f"-O0 {DEEP} -DKF_NO_ASM"),
    ("hazard3", "gcc", "-O2 -fno-omit-frame-pointer"),
    ("rv32imc", "gcc", "-O3 -DKF_NO_ASM"),
    ("cortex-m4", "gcc", f"-O2 {HARD} -DKF_USE_FPU"),
    ("rv32imc", "gcc", "-O0 -DKF_CONSTANT_TIME_MULTIPLY"),
    ("cortex-m55", "gcc", f"-O3 {DEEP} -mfloat-abi=hard"),
    ("cortex-m55", "clang", f"-O3 {DEEP} -mfloat-abi=hard"),
    ("cortex-m55", "gcc", f"-O0 {DEEP} -mfloat-abi=hard -mno-unaligned-access"),
]
PROMISES = """#include <%(header)s>
const uint32_t __stack_chk_guard = 0x5ca1ab1e;
__attribute__((used)) void __stack_chk_fail(void) { for (;;); }
void promises(uint32_t out[5])
{
    out[0] = @_KEYPAIR_STACK_BYTES, out[1] = @_ENCAPS_STACK_BYTES, out[2] = @_DECAPS_STACK_BYTES;
    out[3] = @_STACK_BYTES, out[4] = @_SELF_TEST_STACK_BYTES;
}
#if @_STACK_BYTES < 1024 || @_SELF_TEST_STACK_BYTES < 1024
#error the preprocessor must be able to test them
#endif
"""


def _outlasts_the_simulator(scheme, cflags):
    is_quadratic = "KF_CONSTANT_TIME_MULTIPLY" in cflags and scheme.name in ("ntru-kem-743", "rlizard-1024")
    return "-O0" in cflags and (scheme.family == "frodo" or is_quadratic)


def _cases():
    """Each set and profile takes its turn in some of the builds."""
    for column, build in enumerate(BUILDS):
        yield case("ml-kem-512", "small", *build, long=column not in (0, 2))
        yield case(("ml-kem-768", "ml-kem-1024", "kyber512-r1")[column % 3], "speed", *build, long=column != 1)
        for row, scheme in enumerate(s for s in one_of_each_family() if s.family != "ml_kem"):
            if (row + column) % 4 == 0 and not _outlasts_the_simulator(scheme, build[2]):
                yield case(scheme.name, "small" if (row + column) % 8 and row % 2 else "speed", *build, long=True)
    for name in ("saber", "ntruhps2048509", "ntruhrss701", "x-wing"):  # in which Clang spills vectors, or might
        yield case(name, "speed", "cortex-m55", "clang", f"-O3 {DEEP} -mfloat-abi=hard -funroll-loops", long=True)


@pytest.mark.parametrize(("name", "profile", "core", "cc", "cflags"), list(_cases()))
def test_wipes_reach_past_the_work_and_headers_cover_both(name, profile, core, cc, cflags):
    scheme = find_scheme(name)
    promises = Source(
        "promises.c", PROMISES.replace("@", f"KF_{scheme.identifier.upper()}") % {"header": scheme.header}
    )
    entries = ["promises", *map(scheme.symbol, (*OPERATIONS, "self_test"))]
    if scheme.family == "ml_kem":
        entries.append(scheme.symbol("check_sk"))
    flags = [] if "-O0" in cflags else ["-DKF_OPTIMISED"]  # the tightest promise that may be made
    whole = machine([scheme.source, promises], entries, core, profile, cc=cc, cflags=cflags, flags=flags)
    unwiped = Machine(whole.image, core)
    symbols = whole.image.elf.get_section_by_name(".symtab").iter_symbols()
    scrubbers = [(s["st_value"] & ~1, s.name) for s in symbols if s.name.startswith("scrub")]
    for at, symbol in dict(scrubbers).items():
        shared = sum(symbol == other for _, other in scrubbers) > 1
        unwiped.serve(f"{symbol}@{at:#x}" if shared else symbol, lambda *_: 0)
    exchange, bare = (Kem.of(scheme, each).exchange(kat.seeds(1)[0], offset=1) for each in (whole, unwiped))
    runs, work = exchange.runs, bare.runs
    *promised, for_any, for_self_test = memoryview(whole.call("promises", Out(20)).outputs[0]).cast("I")

    for (operation, run), promise in zip(runs.items(), promised, strict=True):
        zeroed = run.stack - run.dead_stack.index(bytes(256))  # below that lies the frame of kf_wipe()
        assert zeroed - work[operation].stack >= MARGIN, operation
        assert run.stack <= promise <= for_any, operation
    if scheme.family == "ml_kem":
        assert max(promised) <= 1.2 * max(run.stack for run in runs.values())
        runs["check_sk"] = whole.call(scheme.symbol("check_sk"), exchange.case.sk)  # it wipes deeper than those
        assert (deepest := max(run.stack for run in runs.values())) <= for_any <= 1.2 * deepest
        self_test = whole.call(scheme.symbol("self_test"))
        assert self_test.status == 0
        assert self_test.stack <= for_self_test


@pytest.mark.parametrize(
    ("scheme", "profile"),
    [case(s, p, long=s.name != "ml-kem-768") for s in (*one_of_each_family(), SCHEMES[1]) for p in Profile],
)
def test_recorded_depths_are_those_that_the_sources_declare(scheme, profile):
    assert recorded()[scheme.name, profile] == declared_depths(scheme, profile), "run `make figures`"


@pytest.mark.parametrize(
    ("name", "core", "cc", "cflags"),
    [
        case("ml-kem-512", "cortex-m4", "gcc", f"-O2 {HARD}"),
        case("ml-kem-512", "cortex-m4", "gcc", f"-Os {HARD} -DKF_USE_FPU -DKF_SMALL"),
        case("ml-kem-768", "cortex-m0", "clang", "-O2", long=True),
        *(case("ml-kem-768", "cortex-m55", cc, "-O3 -mfloat-abi=hard", long=True) for cc in ("gcc", "clang")),
        *(
            case(scheme.name, "cortex-m4", ("gcc", "clang")[turn % 2], f"-O{turn % 3 + 1} {HARD}", long=True)
            for turn, scheme in enumerate(one_of_each_family())
            if scheme.family != "frodo"
        ),
    ],
)
def test_interrupts_leave_no_secret_in_the_stack(name, core, cc, cflags):
    scheme = find_scheme(name)
    check = scheme_check(scheme, "interrupted.c")
    board = "mps3-an547" if core == "cortex-m55" else "mps2-an386"
    run_in_qemu(board, toolchain(core, cc, cflags), scheme, check, ["-DMOVE=0"], icount=True)


def test_users_can_deepen_the_wipe():
    draw = kat.Drbg(kat.seeds(1)[0])
    plain, deeper = (kem("ml-kem-512", flags=flags).keypair(draw) for flags in ([], ["-DKF_EXTRA_WIPE_BYTES=1000"]))
    assert deeper.stack - plain.stack in range(992, 1017)
    below = deeper.dead_stack[:-128]
    assert set(below) <= {0, 0xEE} and below.count(0xEE) <= 8  # a frame's padding keeps the simulator's filling


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "core", "cflags"),
    [
        ("ml-kem-512", "cortex-m4", f"-Og {DEEP} {HARD}"),  # deep frames
        ("kyber512-r1", "cortex-m33", "-Os -mfloat-abi=hard -mfpu=fpv5-sp-d16"),  # a secret in the scrubber's padding
    ],
)
def test_awkward_frames_pass_the_audit(name, core, cflags):
    kemforge("audit", name, "--core", core, "--profile", "small", f"--cflags={cflags}")
