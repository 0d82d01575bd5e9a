"""Each kernel and its portable twin against the model's ring, at the edges of their contracts."""

from functools import cache

import numpy as np
import pytest
from models.kyber import R3329, R7681, pack, unpack
from support import host, machine

from kemforge.asm import RangeError, Target
from kemforge.build import Source
from kemforge.catalogue.cores import M4
from kemforge.kernels.ml_kem.modulus import MODULI, Modulus
from kemforge.kernels.ml_kem.ntt import transform
from kemforge.sim import In, InOut, Out

RINGS = {3329: R3329, 7681: R7681}
BUILDS = ["cortex-m4", "fpu", "cortex-m55", "cortex-m3", "cortex-m0", "rv32imc", "host"]
PRODUCTS = {"piece": 1, "row2": 2, "row3": 3, "row4": 4}
WITH_TABLES = """#include "%s"
#define RING(name) kf_mod%d_##name
#define WRAP(name, parameters, ...) void name parameters; void name parameters { RING(name)(__VA_ARGS__); }
#define PRODUCT(name) \\
    WRAP(name, (int16_t *s, const int16_t *a, const int16_t *b, int weight), s, a, b, RING(gammas), weight)
WRAP(forward, (int16_t *poly), poly, RING(forward_roots))
WRAP(inverse, (int16_t *poly), poly, RING(inverse_roots))
PRODUCT(piece) PRODUCT(row2) PRODUCT(row3) PRODUCT(row4)
"""
every_ring = pytest.mark.parametrize("m", MODULI, ids=lambda m: m.q)
every_build = pytest.mark.parametrize("build", BUILDS)


def built(parts, entries, build):
    if build == "host":
        return host(parts)
    return machine(parts, entries, flags=["-DKF_USE_FPU"]) if build == "fpu" else machine(parts, entries, build)


def decoders(m):
    return [
        ("add", 1, 1),
        *(("subtract", width, -1) for width in m.subtract_widths),
        *(("decompress", width, 0) for width in m.set_widths),
    ]


@cache
def ring(m, build):
    codecs = ["pack", "unpack", *(f"{name}{w}" for kind, w, _ in decoders(m) for name in (kind, "compress"))]
    header = f"kem/{'ml_kem' if m.q == 3329 else 'kyber'}/mod{m.q}.h"
    parts = [header, Source("tables.c", WITH_TABLES % (header, m.q))]
    return built(parts, ["forward", "inverse", *PRODUCTS, *map(m.name, codecs)], build)


def raw(values):
    return np.asarray(values).astype("<i2").tobytes()


def result(run):
    return np.frombuffer(run.outputs[0], "<i2").astype(np.int64)


def extremes(low, high, count=256, seed=0):
    """Constant, alternating in runs of every length, at either end at random, and uniform."""
    chance = np.random.default_rng(seed)
    yield from (np.full(count, end) for end in (low, high, 0))
    yield from (np.where(np.arange(count) >> bit & 1, low, high) for bit in range(8))
    yield from (chance.choice([low, high], count) for _ in range(6))
    yield chance.integers(low, high + 1, count)


@every_ring
@every_build
def test_transforms(m, build):
    for poly in extremes(-m.q, m.q):
        out = result(ring(m, build).call("forward", InOut(raw(poly))))
        assert (out % m.q == RINGS[m.q].ntt(poly)).all()
        assert abs(out).max() <= m.transformed
    for poly in extremes(-(m.q // 2), m.q // 2):
        out = result(ring(m, build).call("inverse", InOut(raw(poly))))
        assert (out % m.q == RINGS[m.q].inverse_ntt(poly) * m.plantard_r % m.q).all()
        assert abs(out).max() <= (2047 if m.q == 3329 else m.reduced)


@every_ring
@every_build
def test_products(m, build):
    for name, terms in PRODUCTS.items():
        count, size = 256 if terms > 1 else 16, 256 * terms
        operands = zip(extremes(-m.packed, m.packed, size), extremes(-32768, 32767, size, 1), strict=True)
        for n, (a, b) in enumerate(operands):
            old, weight = b[:count], (0, 1, m.plantard_r, m.q // 2)[n % 4]
            exact = RINGS[m.q].dot(a.reshape(terms, -1), b.reshape(terms, -1))[:count] + weight * old
            out = result(ring(m, build).call(name, InOut(raw(old)), raw(a), raw(b), weight))
            assert (out == m.centred(exact * pow(m.plantard_r, -1, m.q))).all()


@every_ring
@pytest.mark.parametrize("build", ["cortex-m4", "cortex-m55", "cortex-m0", "hazard3", "rv32imc", "host"])
def test_encoding_of_every_coefficient(m, build):
    kernels, every = ring(m, build), np.arange(-32768, 32768)
    for _, width, _ in decoders(m):
        for some in every.reshape(16, -1):
            run = kernels.call(m.name(f"compress{width}"), Out(512 * width, 1), raw(some), len(some))
            assert run.outputs == [RINGS[m.q].compress(some, width)]
    for factor in (1, m.plantard_r):
        for some in every.reshape(-1, 256)[[*range(114, 142), 0, -1]]:
            run = kernels.call(m.name("pack"), Out(32 * m.bits, 1), raw(some), m.multiplier(factor))
            assert run.outputs == [pack(some * factor % m.q, m.bits)]


@every_ring
@pytest.mark.parametrize("build", ["cortex-m4", "cortex-m55", "cortex-m0", "hazard3", "rv32imc", "host"])
def test_decoding_of_every_field(m, build):
    kernels = ring(m, build)
    data = pack(np.arange(1 << m.bits)[::-1], m.bits)
    for offset in (0, 1):
        run = kernels.call(m.name("unpack"), Out(2 << m.bits), In(data, offset), 1 << m.bits)
        assert (result(run) == unpack(data, m.bits)).all()
    for name, width, sign in decoders(m):
        fields = np.random.default_rng(0).permutation(2048) % (1 << width)
        old, data = np.arange(2048) - 1024, pack(fields, width)
        exact = RINGS[m.q].decompress(data, width).ravel()
        out = result(kernels.call(m.name(f"{name}{width}"), InOut(raw(old)), data, 2048))
        assert (out == (old + sign * exact if sign else exact)).all()


SAMPLERS = Source(
    "samplers.c",
    """#include "kem/kyber/kyber_sample.h"
int sample(int version, int16_t *out, int wanted, const kf_lane *lanes);
int sample(int version, int16_t *out, int wanted, const kf_lane *lanes)
{
    return (int)((version == 1 ? kf_kyber_reject_r1 : version == 2 ? kf_kyber_reject_r2 : kf_ml_kem_reject)(
        out, out + wanted, lanes, lanes + 21) - out);
}
""",
)


def lanes_of(data):
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").reshape(-1, 32, 2)
    return np.packbits(bits.transpose(0, 2, 1), bitorder="little").tobytes()


@pytest.mark.parametrize("build", ["cortex-m4", "cortex-m55", "cortex-m3", "cortex-m0", "hazard3", "rv32imc", "host"])
def test_samplers(build):
    kernels = built(
        ["kem/kyber/kyber_sample.h", SAMPLERS], ["sample", "kf_ml_kem_noise2", "kf_ml_kem_add_noise2"], build
    )
    for version, stride, mask, q, bound in (
        (1, 16, 8191, 7681, 7681),
        (2, 16, 65535, 3329, 63251),
        (3, 12, 4095, 3329, 3329),
    ):
        count = 168 * 8 // stride
        for fields in (*extremes(bound - 1, bound, count), *extremes(0, 2**stride - 1, count)):
            good = (fields & mask)[fields & mask < bound] % q
            for wanted in (1, 40, 112):
                run = kernels.call("sample", version, Out(2 * (wanted + 15)), wanted, lanes_of(pack(fields, stride)))
                assert min(wanted, len(good)) <= run.status <= len(good)
                assert (result(run)[: run.status] == good[: run.status]).all()
    for nibbles in (*extremes(3, 12), *extremes(0, 15)):
        bits = [nibbles >> n & 1 for n in range(4)]
        noise, lanes, old = bits[0] + bits[1] - bits[2] - bits[3], lanes_of(pack(nibbles, 4)), np.arange(256) - 128
        assert (result(kernels.call("kf_ml_kem_noise2", Out(512), lanes)) == noise).all()
        assert (result(kernels.call("kf_ml_kem_add_noise2", InOut(raw(old)), lanes)) == old + noise).all()


FOUR_WAYS = Source(
    "four_ways.c",
    """#include "kem/ml_kem/ml_kem_sample_x4.h"
int sample(int16_t *polys, uint16_t *filled, kf_keccak_x4 *x4, int ways);
int sample(int16_t *polys, uint16_t *filled, kf_keccak_x4 *x4, int ways)
{
    kf_coefficient *poly[KF_WAYS];
    for (int n = 0; n < KF_WAYS; n++)
        poly[n] = ways >> n & 1 ? polys + n * KF_N : NULL;
    return kf_ml_kem_reject_x4(poly, filled, x4);
}
""",
)


@pytest.mark.parametrize("build", ["cortex-m55", "host"])
def test_samplers_for_four_ways(build):
    """The polynomials are neighbours, at every stage of filling, so that a write past one would show in the next."""
    parts, entries = ["kem/ml_kem/ml_kem_sample_x4.h", FOUR_WAYS], ["sample", "kf_ml_kem_noise3_of_lanes"]
    kernels = host(parts, flags=["-DKF_FOUR_WAYS=1"]) if build == "host" else machine(parts, entries, build)
    chance, blocks = np.random.default_rng(0), [*extremes(3328, 3329, 112), *extremes(0, 4095, 112)]
    for turn in range(48):
        fields, ways = [blocks[n] for n in chance.integers(len(blocks), size=4)], 15 if turn % 3 else turn % 16
        filled, old = chance.choice([0, 1, 143, 144, 145, 200, 255, 256], 4), np.arange(1024).reshape(4, 256) - 2000
        words = np.stack([np.frombuffer(lanes_of(pack(each, 12)), "<u4") for each in fields], axis=1)
        state = InOut(words.tobytes().ljust(800 + 960, b"\xff"))
        run = kernels.call("sample", InOut(raw(old)), InOut(raw(filled)), state, ways)
        polys, counts = result(run).reshape(4, 256), np.frombuffer(run.outputs[1], "<u2")
        for n in range(4):
            want = [*old[n, : filled[n]], *fields[n][fields[n] < 3329]][:256] if ways >> n & 1 else old[n]
            assert list(polys[n, : len(want)]) == list(want)
            assert counts[n] == (len(want) if ways >> n & 1 else filled[n])
        assert bool(run.status) == any(ways >> n & 1 and counts[n] < 256 for n in range(4))
    for sixes in (*extremes(7, 56), *extremes(0, 63)):
        noise = sum((sixes >> n & 1) - (sixes >> n + 3 & 1) for n in range(3))
        assert (result(kernels.call("kf_ml_kem_noise3_of_lanes", Out(512), lanes_of(pack(sixes, 6)))) == noise).all()


def test_a_modulus_too_large_for_the_reduction_stops_generation():
    with pytest.raises(RangeError):
        transform(Modulus(65537, 3, 7, (), ()), Target(M4), inverse=False)
