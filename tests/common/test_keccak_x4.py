"""Four states of Keccak at once, against hashlib."""

import hashlib
import random

import pytest
from support import host, machine

from kemforge.build import Source
from kemforge.sim import In, Out

FOUR = Source(
    "four.c",
    """#include "hash/keccak_x4.h"
/* Two blocks of SHAKE128(seed | way) for each of four seeds. One way takes its second permutation alone. */
void four(uint8_t *out, const uint8_t *seeds, unsigned alone);
void four(uint8_t *out, const uint8_t *seeds, unsigned alone)
{
    kf_keccak_x4 x4;
    kf_lane lanes[25];
    for (unsigned way = 0; way < KF_WAYS; way++) {
        kf_seed_lanes(lanes, seeds + 32 * way);
        kf_keccak_x4_seed(&x4, way, lanes, way | 0x1f00, KF_SHAKE128_RATE);
    }
    kf_keccak_x4_permute(&x4);
    for (unsigned way = 0; way < KF_WAYS; way++) {
        kf_keccak_x4_get(lanes, &x4, way, 21);
        kf_keccak_extract(out + 336 * way, lanes, 21);
    }
    kf_keccak_x4_get(lanes, &x4, alone, 25);
    kf_keccak_x4_permute(&x4);
    kf_keccak_x4_put(&x4, alone, lanes);
    kf_keccak_x4_permute_one(&x4, alone);
    for (unsigned way = 0; way < KF_WAYS; way++) {
        kf_keccak_x4_get(lanes, &x4, way, 21);
        kf_keccak_extract(out + 336 * way + 168, lanes, 21);
    }
}
""",
)
PARTS = ["hash/keccak_x4.h", FOUR]


@pytest.mark.parametrize("where", ["host", "cortex-m55 gcc", "cortex-m85 clang"])
def test_each_way_is_shake(where):
    core, _, cc = where.partition(" ")
    built = machine(PARTS, ["four"], core, cc=cc) if cc else host(PARTS, flags=["-DKF_FOUR_WAYS=1"])
    rng = random.Random(where)
    for alone in range(4):
        seeds = [bytes(32), b"\xff" * 32, rng.randbytes(32), rng.randbytes(32)]
        rng.shuffle(seeds)
        wanted = b"".join(hashlib.shake_128(seed + bytes([way])).digest(336) for way, seed in enumerate(seeds))
        assert built.call("four", Out(4 * 336), In(b"".join(seeds)), alone).outputs == [wanted]


@pytest.mark.parametrize(("core", "limit"), [("cortex-m55", 13_100), ("cortex-m85", 12_800)])
def test_the_pipes_are_kept_busy(core, limit):
    """The integer pipe of a Cortex-M55 alone needs 12,192 cycles."""
    built = machine(PARTS[:1], ["kf_keccak_x4_permute"], core)
    assert 12_192 < built.call("kf_keccak_x4_permute", Out(1760)).cycles <= limit
