"""The caller's workspace, yields and whole hash units, for ML-KEM and the hybrids."""

import json
from itertools import pairwise
from pathlib import Path

import pytest
from support import host, kemforge, machine
from support.cases import case
from support.every_call import FIVE, every_call
from support.ml_kem import ERROR_WORKSPACE, refused

from kemforge.build import Source
from kemforge.catalogue import OPERATIONS, find_scheme
from kemforge.sim import InOut, Out, Rng
from kemforge.sim.taint import Secret, TaintMachine

FILES = {name: Path(__file__).with_name("hooks") / f"{name}.c" for name in ("workspace", "yield", "sha3")}
PROMISES = """#include <%s>
#ifndef @_SEED_STACK_BYTES
#define @_SEED_STACK_BYTES 0
#define @_SEED_WORKSPACE_BYTES 0
#endif
void promises(uint32_t out[6]);
void promises(uint32_t out[6])
{
    out[0] = @_STACK_BYTES, out[1] = @_WORKSPACE_BYTES, out[2] = @_SEED_STACK_BYTES, out[3] = @_SEED_WORKSPACE_BYTES;
    out[4] = @_SELF_TEST_STACK_BYTES, out[5] = @_SELF_TEST_WORKSPACE_BYTES;
}
"""
OTHER_CORES = ("cortex-m0", "cortex-m3", "cortex-m33", "cortex-m7", "cortex-m55", "hazard3", "rv32imc")


def built(scheme, core, profile, *hooks, flags=()):
    promises = Source("promises.c", PROMISES.replace("@", f"KF_{scheme.identifier.upper()}") % scheme.header)
    entries = ["promises", *map(scheme.symbol, (*OPERATIONS, *scheme.extras, "self_test"))]
    macros = [*(f"-DKF_USER_{hook.upper()}" for hook in hooks), "-DKF_OPTIMISED", *flags]
    return machine([scheme.source, promises, *map(FILES.get, hooks)], entries, core, profile, flags=macros)


def variable(device, name, value=None):
    """Read a word of a hook's file, and then set it if a value is given."""
    found = int.from_bytes(device.read(device.image.symbols[name], 4), "little")
    if value is not None:
        device.write(device.image.symbols[name], value.to_bytes(4, "little"))
    return found


def on_cortex_m4(*quick):
    return [case(n, "cortex-m4", p, long=(n, p) not in quick) for n in FIVE for p in ("speed", "small")]


def elsewhere():
    return [case(FIVE[2 + n % 3], core, ("speed", "small")[n % 2], long=True) for n, core in enumerate(OTHER_CORES)]


QUICK = [("x-wing", "speed")]
every_build = pytest.mark.parametrize(("name", "core", "profile"), [*on_cortex_m4(*QUICK), *elsewhere()])
BOTH = "workspace", "yield"  # the tests of these two share their builds


@every_build
def test_with_a_workspace_no_call_takes_over_1280_bytes_of_stack(name, core, profile):
    scheme = find_scheme(name)
    device = built(scheme, core, profile, *BOTH)
    promised = memoryview(device.call("promises", Out(24)).outputs[0]).cast("I")

    def call(operation, *arguments):
        run, at = device.call(scheme.symbol(operation), *arguments), {"decaps_from_seed": 2, "self_test": 4}
        stack, workspace = promised[at.get(operation, 0) :][:2]
        assert run.stack <= min(stack, 1280), operation
        assert variable(device, "largest_loan", 0) <= workspace, operation
        return run

    every_call(scheme, profile, call)
    assert call("self_test").status == 0


@pytest.mark.parametrize(("name", "core", "profile"), on_cortex_m4(*QUICK))
@pytest.mark.parametrize("mode", [1, 2], ids=["refused", "misaligned"])
def test_a_failed_loan_is_an_error_with_zeroed_outputs(name, core, profile, mode):
    scheme = find_scheme(name)
    device = built(scheme, core, profile, *BOTH)

    def call(operation, *arguments):
        if operation not in ("check_pk", "pk_from_der", "pk_to_der", "seed_to_der"):  # which need no room
            variable(device, "lending_mode", mode)
            blank = [Rng(lambda _: pytest.fail("it drew")) if isinstance(a, Rng) else a for a in arguments]
            run = device.call(scheme.symbol(operation), *blank)
            assert refused(run, ERROR_WORKSPACE), operation
            variable(device, "lending_mode", 0)
        return device.call(scheme.symbol(operation), *arguments)

    every_call(scheme, profile, call)


@pytest.mark.parametrize(("name", "core", "profile"), on_cortex_m4(*QUICK))
def test_yields_come_at_least_every_32000_cycles(name, core, profile):
    scheme, times = find_scheme(name), []
    device = built(scheme, core, profile, *BOTH)
    device.serve("kf_user_yield", lambda *_: times.append(device.cycles))

    def call(operation, *arguments):
        times.clear()
        run = device.call(scheme.symbol(operation), *arguments)
        assert max(after - before for before, after in pairwise([0, *times, run.cycles])) <= 32_000, operation
        return run

    every_call(scheme, profile, call)
    call("self_test")


@pytest.mark.parametrize(
    ("name", "core", "profile", "flags"),
    [
        case("x-wing", "cortex-m4", "speed", ()),
        case("x25519-ml-kem-768", "cortex-m4", "small", ("-DKF_USE_FPU",), long=True),
        *(case("x-wing", core, "speed", (), long=True) for core in OTHER_CORES),
    ],
)
def test_no_register_holds_a_secret_at_a_yield(name, core, profile, flags):
    scheme, held = find_scheme(name), []
    device = TaintMachine(built(scheme, core, profile, *BOTH, flags=flags).image, core)
    device.serve("kf_user_yield", lambda *_: held.append([n for n, bits in enumerate(device.slots) if bits]))
    state = Out(4 * scheme.exchange_words[0], offset=0)
    pk, state = device.call(scheme.symbol("exchange_start"), Out(1216), state, Rng(lambda n: bytes(range(n)))).outputs
    secret = Secret(InOut(state, 0), device.shadows[1])
    ct, _ = device.call(scheme.symbol("encaps"), Out(1120), Out(64), pk, Rng(lambda n: bytes(range(n)))).outputs
    assert device.call(scheme.symbol("exchange_finish"), Out(64), ct, secret).status == 0
    assert len(held) > 100
    assert not any(held)
    assert not device.sightings


@pytest.mark.parametrize(
    ("name", "profile"), [case(n, p, long=(n, p) not in QUICK) for n in FIVE for p in ("speed", "small")]
)
def test_a_hash_unit_and_debug_contracts_on_the_host(name, profile):
    scheme = find_scheme(name)
    device = host([scheme.source, FILES["sha3"]], profile, flags=["-DKF_USER_SHA3", "-DKF_DEBUG"])
    every_call(scheme, profile, lambda operation, *arguments: device.call(scheme.symbol(operation), *arguments))


@pytest.mark.long
def test_a_hash_unit_takes_the_place_of_our_keccak_and_is_idle_at_every_yield():
    scheme, phases = find_scheme("ml-kem-512"), []
    idle = Source(
        "idle.c",
        "#include <kemforge/kem.h>\nuint32_t unit_phase;\n"
        "void kf_user_sha3_start(void *s, unsigned f) { (void)s, (void)f, unit_phase = 1; }\n"
        "void kf_user_sha3_absorb(void *s, const uint8_t *in, size_t n) { (void)s, (void)in, (void)n; }\n"
        "void kf_user_sha3_squeeze(void *s, uint8_t *out, size_t n) { while (n--) out[n] = (uint8_t)n; (void)s; }\n"
        "void kf_user_sha3_end(void *s) { (void)s, unit_phase = 0; }\n",
    )
    entries, flags = [scheme.symbol("keypair")], ["-DKF_USER_SHA3", "-DKF_USER_YIELD"]
    device = machine([scheme.source, idle, FILES["yield"]], entries, profile="small", flags=flags)
    assert "kf_keccak_permute" not in device.image.symbols
    device.serve("kf_user_yield", lambda *_: phases.append(variable(device, "unit_phase")))
    device.call(entries[0], Out(800), Out(1632), Rng(lambda n: bytes(range(n))))
    assert set(phases) == {0}


@pytest.mark.parametrize(
    ("name", "profile", "hooks"),
    [
        case("ml-kem-512", "small", ("workspace", "yield", "sha3")),
        *(
            case(name, profile, (hook,), long=True)
            for name, profile in (("ml-kem-768", "speed"), ("x25519-ml-kem-768", "small"), ("x-wing", "speed"))
            for hook in FILES
        ),
    ],
)
def test_the_audit_is_clean_with_each_hook(name, profile, hooks):
    done = kemforge("audit", name, "--profile", profile, *(f"--hooks={FILES[hook]}" for hook in hooks))
    assert "no findings" in done.stdout
    assert all(f"-DKF_USER_{hook.upper()}" in done.stdout for hook in hooks)


@pytest.mark.long
def test_bench_takes_the_users_permutation():
    keccak = Path(__file__).parents[1] / "library" / "user_keccak.c"
    (result,) = json.loads(kemforge("bench", "ml-kem-512", "--hooks", keccak, "--json").stdout)
    assert result["known_answer"]
    assert result["encaps"]["functions"]["kf_user_keccak_f1600"] > 0


@pytest.mark.parametrize("command", ["bench", "audit"])
def test_a_missing_hook_is_named(command, tmp_path):
    def complaint(*arguments):
        return kemforge(command, "ml-kem-512", *arguments, status=2).stderr

    (half := tmp_path / "half.c").write_text("void *kf_user_workspace(unsigned bytes) { return 0; }\n")
    (none := tmp_path / "none.c").write_text("int unrelated;\n")
    assert "kf_user_keccak_f1600: name its file with --hooks" in complaint("-D", "KF_USER_KECCAK")
    assert "needs your kf_user_workspace_done" in complaint("--hooks", half)
    assert "define none of" in complaint("--hooks", none)
    assert "a file of C or assembly" in complaint("--hooks", tmp_path)
