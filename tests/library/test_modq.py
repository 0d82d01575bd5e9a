"""Arithmetic in NTRU Prime's field: reduction, products, divsteps and inversion."""

import struct

import numpy as np
import pytest
from models.ntruprime import Ring
from support import host, machine

from kemforge.build import Source
from kemforge.sim import InOut, Out

RINGS = [(653, 4621), (761, 4591), (857, 5167)]
PRIMES = [4507, 4591, 5167, 5483]
BOUND, STEPS = 3600, 32
HELPERS = """#include "ring/divsteps_modq.h"
void reduce(int32_t *x, size_t count, const kf_modq *modq)
{
    while (count--)
        x[count] = kf_reduce_modq(x[count], modq);
}
void replay(kf_terms *terms, size_t count, const kf_jump_modq *jump, const kf_modq *modq)
{
    kf_replay_modq(terms + 1, count, jump, modq);
}
"""
PARTS = ["ring/invert_modq.h", Source("helpers.c", HELPERS)]
ENTRIES = ["replay", "kf_mul_modq", "kf_invert_modq"]


@pytest.fixture(scope="module", params=["host", "cortex-m4", "cortex-m3", "cortex-m0"])
def library(request):
    return host(PARTS) if request.param == "host" else machine(PARTS, ENTRIES, request.param)


def modq(q):
    return struct.pack("<2i", q, (2**32 + q // 2) // q)


def halves(values):
    return np.asarray(values).astype("<i2").tobytes()


def values(data):
    return np.frombuffer(data, "<i2").astype(np.int64)


@pytest.mark.parametrize("q", PRIMES)
def test_reduction_keeps_its_bound(q):
    """The first stage reads only the top 17 bits, so each of their values is tried with both ends of the rest."""
    tops = np.arange(-(2**15), 2**15) << 15
    x = np.concatenate([tops, tops + 2**15 - 1, np.arange(-(2**16), 2**16), [2**30]])
    run = host(PARTS).call("reduce", InOut(x.astype("<i4").tobytes()), len(x), modq(q))
    reduced = np.frombuffer(run.outputs[0], "<i4")
    assert not ((reduced - x) % q).any()
    assert abs(reduced).max() <= q // 2 + 4


@pytest.mark.parametrize(("p", "q"), [*((p, 4591) for p in range(2, 14)), (653, 4621)])
def test_product(library, p, q):
    source = np.random.default_rng(p)
    top = np.full(p, q - 1)
    for a, b in ((top, np.full(p, 2)), (top, np.full(p, -2)), (source.integers(0, q, p), source.integers(-2, 3, p))):
        run = library.call("kf_mul_modq", Out(2 * p), halves(a), halves(b), p, modq(q))
        assert np.array_equal(values(run.outputs[0]), Ring(p, q, 0).mul(a, b, q) % q)


@pytest.mark.parametrize("q", PRIMES)
def test_replay_at_the_bounds(library, q):
    source, count = np.random.default_rng(q), 216
    size = 1 + count + STEPS
    top, alternating = np.full((size, 2), BOUND), BOUND * (-1) ** np.arange(size)[:, None] * [1, 1]
    noise = source.integers(-BOUND, BOUND + 1, (size, 2))
    for terms in (top, -top, alternating, noise):
        for taps in (top, alternating, noise):
            jump = taps[: 2 * STEPS].reshape(2, STEPS, 2)
            after = values(library.call("replay", InOut(halves(terms)), count, halves(jump), modq(q)).outputs[0])
            expected = terms.copy()
            for j in range(count):
                expected[1 + j, 0], expected[j, 1] = (jump * terms[1 + j : 1 + j + STEPS]).sum(axis=(1, 2))
            assert not ((after - expected.ravel()) % q).any()
            assert abs(after).max() <= BOUND


def check_inverse(library, a, q):
    p, ring = len(a), Ring(len(a), q, 0)
    run = library.call("kf_invert_modq", Out(2 * p), halves(a), p, modq(q))
    inverse = values(run.outputs[0])
    assert inverse.min() >= 0 and inverse.max() < q
    assert np.array_equal(ring.mul(a, inverse, q), np.eye(1, p, dtype=int)[0])
    return getattr(run, "trace", None)


def operands(p):
    """Monomials and short polynomials make long runs of steps that replace nothing."""
    source = np.random.default_rng(p)
    lopsided = [source.integers(1, 4, p) * (np.arange(p) <= p // 3), *np.eye(p, dtype=int)[[0, p - 1, p // 2]]]
    return [source.integers(-BOUND, BOUND + 1, p), *lopsided, np.full(p, BOUND)]


@pytest.mark.parametrize("p", [2, 3, 15, 16, 17, 31, 32, 33, 48, 49, 81])
def test_small_inverses_take_one_path(library, p):
    assert len({check_inverse(library, a, 4591) for a in operands(p)}) == 1


@pytest.mark.parametrize(("p", "q"), [*RINGS, (864, 5483)])
def test_full_size_inverses(p, q):
    for library in (host(PARTS), machine(PARTS, ENTRIES)):
        assert len({check_inverse(library, a, q) for a in operands(p)[:4]}) == 1


@pytest.mark.long
def test_every_degree():
    library = host(PARTS)
    for p in range(2, 865):
        check_inverse(library, operands(p)[p % 4], 4591)
