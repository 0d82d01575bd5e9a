"""Inversion modulo 2 and 3 against Euclid's algorithm, and Newton lifting against the product."""

import itertools
import struct

import numpy as np
import pytest
from models.ntru import Ring, centre, invert
from support import host, machine

from kemforge.build import Source
from kemforge.sim import InOut, Out

SHAPES = {"phi": (1, 1, 1), "cyclic": (0, 0, -1), "ntruprime": (0, -1, -1)}
DEGREES = [2, 3, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 508, 653, 700, 743, 761, 820, 857, 895]

LIFT = """
#include "ring/mul.h"
#include "ring/newton.h"
static void multiply(uint16_t *r, const uint16_t *a, const uint16_t *b) { kf_ring_mul(r, a, b, 53, KF_CYCLIC); }
int lift(uint16_t *v, uint16_t *a, uint16_t bits, uint16_t degree)
{
    const kf_cyclic_ring ring = {53, bits, {degree, degree < 53, degree < 53, degree < 53 ? 1 : -1}};
    uint16_t s[53], t[53];
    kf_newton_invert(&ring, multiply, v, a, s, t);
    return 0;
}
"""


@pytest.fixture(scope="module", params=["host", "cortex-m4", "cortex-m3", "cortex-m33", "cortex-m0"])
def library(request):
    if request.param == "host":
        return host(["ring/invert.h"])
    return machine(["ring/invert.h"], ["kf_invert_mod2", "kf_invert_mod3"], request.param)


def check(library, a, prime, shape):
    middle, linear, constant = SHAPES[shape]
    modulus = struct.pack("<Hbbbx", len(a), middle, linear, constant)
    run = library.call(f"kf_invert_mod{prime}", InOut(a.astype("<i2").tobytes()), modulus)
    result = np.frombuffer(run.outputs[0], "<i2")
    assert set(result) <= ({0, 1} if prime == 2 else {-1, 0, 1})
    try:
        expected = invert(a, np.array([constant, linear, *[middle] * (len(a) - 2), 1]), prime)
    except ZeroDivisionError:
        assert run.status == 0
    else:
        assert run.status == -1
        assert np.array_equal(result % prime, expected)
    return run


@pytest.mark.parametrize("prime", [2, 3])
@pytest.mark.parametrize("degree", DEGREES)
def test_inverts_in_a_time_that_only_the_degree_decides(library, prime, degree):
    source, power = np.random.default_rng(degree), np.arange(degree)
    dense = source.integers(-1, 2, (2, degree))
    operands = [*dense, 0 * power, -1 * (power == 0), 1 * (power == degree - 1), dense[0] * (power < degree // 2)]
    runs = [check(library, a, prime, shape) for a, shape in zip(operands, itertools.cycle(SHAPES))]
    assert len({getattr(run, "trace", None) for run in runs}) == 1


@pytest.mark.parametrize("prime", [2, 3])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_operand_of_degree_four(library, prime, shape):
    for a in itertools.product([-1, 0, 1], repeat=4):
        check(library, np.array(a), prime, shape)


@pytest.mark.long
@pytest.mark.parametrize("prime", [2, 3])
def test_every_degree(prime):
    library = host(["ring/invert.h"])
    for degree in range(2, 896):
        check(library, np.random.default_rng(degree).integers(-1, 2, degree), prime, "ntruprime")


@pytest.mark.parametrize("degree", [52, 53])
def test_newton_lifts_to_every_precision(degree):
    library = host(["ring/newton.h", "ring/mul.h", Source("lift.c", LIFT)])
    for bits in range(1, 16):
        ring, a = Ring(53, bits), np.random.default_rng(bits).integers(0, 2**16, 53)
        a[0] ^= 1 - a.sum() % 2  # 2 has order 52 modulo 53, so an odd sum makes it invertible
        v = library.call("lift", Out(106), InOut(a.astype("<u2").tobytes()), bits, degree).outputs[0]
        error = ring.mul(a, np.frombuffer(v, "<u2").astype(np.int64)) - (np.arange(53) == 0)
        assert not (ring.mod_phi(error, ring.q) if degree == 52 else centre(error, ring.q)).any()
