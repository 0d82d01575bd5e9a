"""The point formulas and their C twin, on elements at the ends of their ranges and with carries that run far."""

import random
from functools import cache

import pytest
from models.hybrid import P
from support import host, machine
from support.ml_kem import long

from kemforge.sim import InOut

TIGHT, LOOSE = 2**255 + 2**242, 2**256
UNIT, NAMES = "curve/curve25519.h", ("ladder_step", "add", "double", "to_montgomery")
WORDS = (0, 1, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFF0000, 0xFFFFFFDA, 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF)

pytestmark = pytest.mark.parametrize(
    ("core", "count"),
    [
        ("host", 300),
        *(
            (core, 40)
            for core in ("cortex-m4", "cortex-m4 -DKF_USE_FPU", "cortex-m7", "cortex-m3", "cortex-m0", "rv32imc")
        ),
        *(long(core, 1000) for core in ("cortex-m4", "cortex-m3", "cortex-m0", "rv32imc", "cortex-m0 -DKF_NO_ASM")),
    ],
)


@cache
def library(place):
    core, *flags = place.split()
    return host([UNIT]) if core == "host" else machine([UNIT], [f"kf_curve25519_{n}" for n in NAMES], core, flags=flags)


def element(chance, limit):
    patterned = sum(chance.choice(WORDS) << 32 * i for i in range(8))
    edges = (0, 1, P, 2**255 - 1, 2**128 - 1, limit - 2**128, limit - 1, limit - 1)
    return chance.choice((chance.choice(edges), patterned % limit, patterned % 2**255, chance.randrange(limit)))


def states(count, loose):
    chance = random.Random(count)
    for _ in range(count):
        yield [element(chance, limit) for limit in (*[TIGHT] * 4, *[LOOSE] * (loose + 4))]


def call(core, name, state, *more):
    data = b"".join(value.to_bytes(32, "little") for value in state)
    (after,) = library(core).call(f"kf_curve25519_{name}", InOut(data), *more).outputs
    values = [int.from_bytes(after[at : at + 32], "little") for at in range(0, len(after), 32)]
    assert max(values[:4]) < TIGHT
    assert values[4:-4] == state[4:-4]
    return values


def residues(*values):
    return [value % P for value in values]


def test_ladder_step(core, count):
    for turn, state in enumerate(states(count, 1)):
        x2, z2, x3, z3, u = state[:5]
        x, z = (x3, z3) if turn % 2 else (x2, z2)
        double = (x * x - z * z) ** 2, 4 * x * z * (x * x + 486662 * x * z + z * z)
        total = 4 * (x2 * x3 - z2 * z3) ** 2, 4 * u * (x2 * z3 - z2 * x3) ** 2
        assert residues(*call(core, "ladder_step", state, -(turn % 2))[:4]) == residues(*double, *total)


def test_edwards(core, count):
    def completed(e, f, g, h):
        return residues(g * h, e * f, f * g, e * h)

    for state in states(count, 3):
        y, x, z, t, plus, minus, dxy = state[:7]
        first, second = (y + x) * plus, (y - x) * minus
        added = completed(first - second, z - t * dxy, z + t * dxy, first + second)
        assert residues(*call(core, "add", state)[:4]) == added
        doubled = completed(2 * x * y, 2 * z * z - y * y + x * x, y * y - x * x, y * y + x * x)
        assert residues(*call(core, "double", state)[:4]) == doubled
        assert residues(*call(core, "to_montgomery", state)[7:9]) == residues(z + y, z - y)
