"""The public SHA-3 and SHAKE: FIPS 202's answers, the order of calls, constant time and what is left behind."""

import hashlib
import random
import re

import pytest
from support import host, machine, toolchain

from kemforge.audit.findings import Log
from kemforge.build import Source, profile_flags, unit_sources
from kemforge.build.units import PUBLIC
from kemforge.catalogue import find_profile
from kemforge.sim import InOut, Out
from kemforge.sim.taint import Secret, TaintMachine

HEADER = (PUBLIC / "kemforge/sha3.h").read_text()
FUNCTIONS = {
    name.lower().replace("shake", "shake_"): int(code, 16) for name, code in re.findall(r"KF_(SHA\w+) (0x\w+)", HEADER)
}
ENTRIES = [f"kf_sha3_{name}" for name in ("start", "absorb", "squeeze", "hash")]
STATE, REFUSED = 208, -48
BOUND = Source(
    "bound.c", "#include <kemforge/sha3.h>\nint bound(void);\nint bound(void) { return KF_SHA3_STACK_BYTES; }\n"
)


def _expected(name, data, length):
    done = hashlib.new(name, data)
    return done.digest(length) if "shake" in name else done.digest()


def _started(built, function):
    return InOut(built.call("kf_sha3_start", Out(STATE, offset=0), function).outputs[0], 0)


@pytest.mark.parametrize("core", [None, "cortex-m4"])
def test_every_function_in_any_pieces(core):
    built, chance = machine(["hash/sha3.c"], ENTRIES, core) if core else host(["hash/sha3.c"]), random.Random(1)
    assert len(FUNCTIONS) == 6
    for name, function in FUNCTIONS.items():
        rate = function & 255
        for length in (0, 1, rate - 1, rate, rate + 1, 2 * rate + 9):
            data, state, got = chance.randbytes(length), _started(built, function), b""
            expected, cut = _expected(name, data, 2 * rate + 3), chance.randint(0, length)
            for part in (data[:cut], data[cut:]):
                state = InOut(built.call("kf_sha3_absorb", state, part + b"?", len(part), offset=cut % 4).outputs[0], 0)
            for size in (first := chance.randrange(1, len(expected)), len(expected) - first):
                after, part = built.call("kf_sha3_squeeze", state, Out(size), size, offset=first % 4).outputs
                state, got = InOut(after, 0), got + part
            whole = built.call("kf_sha3_hash", function, Out(len(expected)), len(expected), data + b"?", length)
            assert (whole.status, whole.outputs, got) == (0, [expected], expected)


def test_a_call_out_of_turn_is_refused_and_erases_the_state():
    built = host(["hash/sha3.c"])

    def refused(*call):
        run = built.call(*call)
        return run.status == REFUSED and not any(b"".join(run.outputs))

    started = _started(built, FUNCTIONS["sha3_256"])
    squeezed = InOut(built.call("kf_sha3_squeeze", started, Out(30), 30).outputs[0], 0)
    assert refused("kf_sha3_absorb", squeezed, b"late", 4)
    assert refused("kf_sha3_squeeze", squeezed, Out(3), 3)
    assert refused("kf_sha3_squeeze", started, Out(33), 33)
    assert refused("kf_sha3_hash", FUNCTIONS["sha3_224"], Out(29), 29, b"?", 1)
    for blank in (bytes(STATE), b"\xff" * STATE):
        assert refused("kf_sha3_absorb", InOut(blank, 0), b"?", 1)
        assert refused("kf_sha3_squeeze", InOut(blank, 0), Out(1), 1)
    for unknown in (0, 256, 0x06A8, 0x10688):
        assert refused("kf_sha3_start", InOut(b"\1" * STATE, 0), unknown)
        assert refused("kf_sha3_hash", unknown, Out(1), 1, b"?", 1)


@pytest.mark.parametrize(
    ("core", "profile", "cc", "cflags"),
    [
        ("cortex-m4", "speed", "gcc", None),
        ("cortex-m0", "small", "gcc", "-Os"),
        ("hazard3", "speed", "gcc", None),
        pytest.param("cortex-m3", "small", "clang", "-O2", marks=pytest.mark.long),
        pytest.param("cortex-m33", "speed", "gcc", "-O0", marks=pytest.mark.long),
        pytest.param("cortex-m7", "speed", "gcc", "-O3 -DKF_NO_ASM", marks=pytest.mark.long),
        pytest.param("rv32imc", "small", "clang", "-O3", marks=pytest.mark.long),
    ],
)
def test_the_audit_is_clean_and_the_stack_is_as_promised(core, profile, cc, cflags):
    tools = toolchain(core, cc, cflags)
    sources = [*unit_sources(["hash/sha3.c"], tools.core), BOUND]
    image = tools.link(sources, [*ENTRIES, "bound"], profile_flags(find_profile(profile)))
    tainted, message = TaintMachine(image, tools.core), Secret(bytes(range(256)) * 2)
    log, bound = Log(tainted), tainted.call("bound").status

    def audited(entry, *arguments, offset):
        run = tainted.call(entry, *arguments, offset=offset)
        log.add(entry, entry), log.add_residue(entry)
        assert (run.status, tainted.has_read_a_secret) == (0, True)
        assert run.stack <= bound
        return run.outputs[0], tainted.shadows[0]

    for offset in (0, 1):
        audited("kf_sha3_hash", FUNCTIONS["shake_256"], Out(301), 301, message, 509, offset=offset)
        started = _started(tainted, FUNCTIONS["shake_128"])
        state, secret = audited("kf_sha3_absorb", started, message, 509, offset=offset)
        audited("kf_sha3_squeeze", Secret(InOut(state, 0), secret), Out(301), 301, offset=offset)
    assert not log.audit("sha3", ()).findings
