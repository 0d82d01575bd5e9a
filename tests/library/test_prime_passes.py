"""NTRU Prime's passes, each on every value that a coefficient can take."""

import struct

import numpy as np
import pytest
from models.ntru import centre, pack, unpack
from support import host, machine

from kemforge.sim import InOut, Out

PARTS = ["kem/ntruprime/prime_passes.h"]
PASSES = ["decode_small", "shift", "round", "residues_mod3", "small_mod3", "encode_mod3"]


@pytest.fixture(scope="module", params=["host", "cortex-m4", "cortex-m0"])
def library(request):
    return host(PARTS) if request.param == "host" else machine(PARTS, [f"kf_prime_{p}" for p in PASSES], request.param)


def output(library, name, dtype, *arguments):
    return np.frombuffer(library.call(f"kf_prime_{name}", *arguments).outputs[0], dtype)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 256])
def test_every_byte_of_a_small_polynomial(library, count):
    data = bytes(range(256 - count, 256))
    small = unpack(data, 2, 4 * count) - 1
    assert np.array_equal(output(library, "decode_small", "<i2", Out(8 * count), data, count), small)
    assert np.array_equal(output(library, "small_mod3", "u1", Out(4 * count), data, count), -small % 3)


@pytest.mark.parametrize("q", [4621, 4591, 5167])
@pytest.mark.parametrize("place", range(4))
def test_every_residue_at_every_place_of_a_group(library, q, place):
    count = q // 4 + 1 + place
    x, half = (np.arange(4 * count) + place) % q, q // 2
    data, modq = x.astype("<u2").tobytes(), struct.pack("<2i", q, (2**32 + half) // q)
    for step, k in ((1, half), (1, q - half), (3, q - half)):
        digits = x // step
        shifted = output(library, "shift", "<u2", InOut(digits.astype("<u2").tobytes()), count, step, k, q)
        assert np.array_equal(shifted, (step * digits + k) % q)
    assert np.array_equal(output(library, "round", "<u2", InOut(data), count, q), (centre(x, q) + half + 1) // 3)
    residues = output(library, "residues_mod3", "u1", Out(4 * count), data, count, modq)
    assert np.array_equal(residues, -centre(3 * x, q) % 3)


@pytest.mark.parametrize("count", [1, 6, 255])
def test_encoding_modulo_3_counts_the_weight(library, count):
    source = np.random.default_rng(count)
    for floor in range(31):
        for ceiling in (floor, min(floor + 2, 30)):
            low, high = source.integers(floor, ceiling + 1, (2, 4 * count + 4), np.uint8)
            low[::5] = 30
            r = centre(low[:-4].astype(int) + high[:-4] + high[1:-3], 3)
            run = library.call("kf_prime_encode_mod3", Out(count), low[:-4].tobytes(), high.tobytes(), count)
            assert (run.status, run.outputs[0]) == (np.count_nonzero(r), pack(r + 1, 2))
