"""Files that were compiled with different options either work together, or fail to link with a name that says why."""

import pytest
from support import toolchain

from kemforge import kat
from kemforge.build import Source, scheme_sources, unit_sources
from kemforge.build.export import nist_files
from kemforge.catalogue import OPERATIONS, find_scheme
from kemforge.errors import RequestError
from kemforge.measure.kem import Kem
from kemforge.sim import Machine, Out

SCHEME = find_scheme("ml-kem-512")
HARD = "-mfloat-abi=hard -mfpu=fpv4-sp-d16"
CALLER = Source(
    "caller.c",
    f"#include <{SCHEME.header}>\nuint32_t promised(void) {{ return kf_wipe(0, 0), KF_ML_KEM_512_STACK_BYTES; }}",
)


def _link(cc, odd_one, its_flags, flags=()):
    """Keccak and a caller, of which one file has flags of its own."""
    tools = toolchain(cc=cc, cflags=" ".join(["-O1", HARD, *flags]))
    sources = [*unit_sources(["hash/keccak.h", "common/wipe.h"], tools.core), CALLER]
    objects = [tools.compile(s, its_flags if s.name.endswith(odd_one) else []) for s in sources]
    return tools.link_objects(objects, ["promised"])


@pytest.mark.parametrize(
    ("odd_one", "flag", "named"),
    [
        ("caller.c", "-DKF_SMALL", "KF_SMALL"),
        ("caller.c", "-DKF_USER_KECCAK", "KF_USER_KECCAK"),
        ("caller.c", "-DKF_USER_X25519", "KF_USER_X25519"),
        ("caller.c", "-DKF_USER_WORKSPACE", "KF_USER_WORKSPACE"),
        ("caller.c", "-DKF_OPTIMISED", "KF_OPTIMISED"),
        ("wipe.c", "-DKF_EXTRA_WIPE_BYTES=8", "KF_EXTRA_WIPE_BYTES"),
        ("wipe.c", "-DKF_USE_FPU", "KF_USE_FPU"),
        ("wipe.c", "-DKF_NO_ASM", "KF_NO_ASM"),
        ("wipe.c", "-DKF_USER_YIELD", "KF_USER_YIELD"),
        ("wipe.c", "-O0", "optimise_every_file"),
        (".S", "-DKF_SMALL", "KF_SMALL"),
        (".S", "-DKF_USE_FPU", "KF_USE_FPU"),
        (".S", "-DKF_TUNE=KF_TUNE_M7", "KF_TUNE"),
    ],
)
def test_an_option_for_some_files_only_is_named(odd_one, flag, named):
    with pytest.raises(RequestError, match=f"multiple definition of `kf_\\w*{named}"):
        _link("gcc", odd_one, [flag])


@pytest.mark.parametrize(
    ("cc", "flags"), [("gcc", ["-flto"]), ("clang", []), ("clang", ["-flto"]), ("clang", ["-flto=thin"])]
)
def test_with_any_compiler_and_link_time_optimisation(cc, flags):
    assert Machine(_link(cc, "caller.c", [], flags), "cortex-m4").call("promised").status > 0
    with pytest.raises(RequestError, match="kf_define_KF_SMALL_for_every_file_or_none"):
        _link(cc, "caller.c", ["-DKF_SMALL"], flags)


def test_a_caller_that_forbids_the_fpu_gets_no_library_that_uses_it():
    _link("gcc", "caller.c", ["-DKF_NO_FPU"])
    with pytest.raises(RequestError, match="KF_NO_FPU"):
        _link("gcc", "caller.c", ["-DKF_NO_FPU"], ["-DKF_USE_FPU"])


def test_a_false_promise_of_optimisation_does_not_compile():
    with pytest.raises(RequestError, match="compiled without optimisation"):
        _link("gcc", "wipe.c", ["-O0"], ["-DKF_OPTIMISED"])


def test_an_optimised_caller_knows_the_stack_of_an_unoptimised_library():
    tools = toolchain(cflags=f"-O0 {HARD}")
    objects = [*map(tools.compile, scheme_sources([SCHEME], tools.core)), tools.compile(CALLER, ["-O2"])]
    built = Machine(tools.link_objects(objects, ["promised", *map(SCHEME.symbol, OPERATIONS)]), tools.core)
    runs = Kem.of(SCHEME, built).exchange(kat.seeds(1)[0]).runs
    assert max(run.stack for run in runs.values()) <= built.call("promised").status


@pytest.mark.parametrize("length", ["size_t", "unsigned long long"])
@pytest.mark.parametrize(
    ("core", "cc", "cflags"),
    [("cortex-m0", "gcc", "-O2"), ("cortex-m4", "clang", "-O2 -flto"), ("rv32imc", "gcc", "-O2")],
)
def test_either_kind_of_randombytes_gets_its_length(core, cc, cflags, length, tmp_path):
    for name, text in nist_files(SCHEME).items():
        (tmp_path / name).write_bytes(text)
    theirs = f"""#include <{SCHEME.header}>
    int randombytes(uint8_t *out, {length} length) {{ *out = 1; return length == 64 ? 0 : 1; }}
    int kf_ml_kem_512_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng) {{ return rng->fill(sk, pk, 64); }}"""
    tools = toolchain(core, cc, cflags)
    image = tools.link([tmp_path / "api.c", Source("theirs.c", theirs)], ["crypto_kem_keypair"])
    done = Machine(image, core).call("crypto_kem_keypair", Out(1), Out(1))
    assert (done.status, done.outputs[0]) == (0, b"\1")
