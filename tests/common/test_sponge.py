"""SHA-3 and SHAKE against hashlib, on every kernel and its portable twin."""

import hashlib
import random

import pytest
from support import host, machine

from kemforge.build import Source
from kemforge.sim import InOut, Out

FUNCTIONS = {
    168 | 0x1F00: lambda data, n: hashlib.shake_128(data).digest(n),
    136 | 0x1F00: lambda data, n: hashlib.shake_256(data).digest(n),
    136 | 0x0600: lambda data, n: hashlib.sha3_256(data).digest()[:n],
    72 | 0x0600: lambda data, n: hashlib.sha3_512(data).digest()[:n],
}
PIECES = Source(
    "pieces.c",
    """#include "hash/sponge.h"
void pieces(unsigned function, uint8_t *out, size_t n, const uint8_t *in, size_t length, size_t piece);
void pieces(unsigned function, uint8_t *out, size_t n, const uint8_t *in, size_t length, size_t piece)
{
    kf_sponge sponge;
    kf_sponge_start(&sponge, function);
    for (size_t at = 0; at < length; at += piece)
        kf_sponge_absorb(&sponge, in + at, length - at < piece ? length - at : piece);
    kf_sponge_finish(&sponge);
    for (size_t at = 0; at < n; at += piece)
        kf_sponge_squeeze(&sponge, out + at, n - at < piece ? n - at : piece);
}
""",
)
BUILDS = [
    *((core, profile, ()) for core in ("cortex-m4", "cortex-m3", "cortex-m0") for profile in ("speed", "small")),
    ("cortex-m4", "speed", ("-DKF_USE_FPU",)),
    ("cortex-m4", "small", ("-DKF_USE_FPU",)),
    *((core, profile, ()) for core in ("hazard3", "rv32imc") for profile in ("speed", "small")),
    (None, "speed", ()),
]


@pytest.mark.parametrize(("core", "profile", "flags"), BUILDS)
def test_hashes_in_any_pieces(core, profile, flags):
    parts, chance = ["hash/sponge.h", PIECES], random.Random(0)
    built = machine(parts, ["pieces"], core, profile, flags=flags) if core else host(parts)
    for function, oracle in FUNCTIONS.items():
        rate = function & 255
        for length in (0, 1, 33, rate - 1, rate, rate + 1, 3 * rate + 13):
            data = chance.choice([chance.randbytes(length), b"\xff" * length])
            expected = oracle(data, chance.choice([1, 32, rate, 2 * rate + 5]))
            size, piece = len(expected), chance.choice([1, 7, 8, 35, 1000])
            run = built.call("pieces", function, Out(size), size, data + b"?", length, piece, offset=length % 4)
            assert run.outputs == [expected]


@pytest.mark.parametrize(
    ("core", "flags", "limit"),
    [("cortex-m4", ("-DKF_USE_FPU",), 8600), ("cortex-m4", (), 9000), ("cortex-m0plus", (), 17000)],
)
def test_permutation_cycles(core, flags, limit):
    built = machine(["hash/keccak.h"], ["kf_keccak_permute"], core, flags=flags)
    run = built.call("kf_keccak_permute", InOut(bytes(200)))
    assert run.cycles < limit
    assert run.straddler_runs == 0
