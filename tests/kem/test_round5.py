"""Round5: the sampler's constants, and the parts of keys and ciphertexts that known answers do not reach."""

import random
import re
from fractions import Fraction

import numpy as np
import pytest
from models import round5
from support import ANY_BYTES, host_kem, kem, machine

from kemforge.catalogue import find_scheme
from kemforge.files import LIBRARY
from kemforge.sim import Out

SETS = list(round5.SCHEMES)


def parameter(name, macro):
    return re.search(rf"#define {macro}\S* ([^/\n]*)", (LIBRARY / find_scheme(name).source).read_text())[1]


def flipped(data, byte, bit):
    return data[:byte] + bytes([data[byte] ^ bit]) + data[byte + 1 :]


@pytest.mark.parametrize("name", SETS)
def test_the_reciprocal_divides_every_word_without_overflow(name):
    text, divisor = parameter(name, "POSITION"), 65536 // round5.SCHEMES[name].n
    factor, shift = map(int, re.search(r"(\d+) \*.*>> (\d+)", text).groups())
    products = [factor * (word + ("+ 1" in text)) for word in range(65536)]
    assert max(products) < 1 << 32
    assert [product >> shift for product in products] == [word // divisor for word in range(65536)]


@pytest.mark.parametrize("name", SETS)
def test_no_seed_can_be_found_whose_draws_fall_short(name):
    model, draws = round5.SCHEMES[name], int(parameter(name, "DRAWS"))
    free = [(model.n - weight) * (65536 // model.n) for weight in range(model.h)]
    ways = [1] + [0] * (model.h - 1)  # to have reached each weight below h
    for _ in range(draws):
        ways = [ways[k] * (65536 - free[k]) + (ways[k - 1] * free[k - 1] if k else 0) for k in range(model.h)]
    assert Fraction(sum(ways), 65536**draws) < Fraction(1, 256**model.size)


@pytest.fixture(
    scope="module", params=[(place, name) for place in ("host", "cortex-m4") for name in SETS], ids="-".join
)
def pair(request):
    place, name = request.param
    return (host_kem if place == "host" else kem)(name, flags=[ANY_BYTES]), round5.SCHEMES[name]


def test_padding_and_v_are_checked(pair):
    built, model = pair
    draw, v = random.Random(model.n).randbytes, (9 * model.n + 7) // 8
    pk, sk = model.keypair(draw)
    ct, ss = model.encaps(pk, draw)
    padding = [(v - 1, 1 << bit) for bit in range(9 * model.n % 8, 8)]
    for byte, bit in [*padding, (v, 1), (v, 1 << model.t_bits - 1), (len(ct) - model.size - 1, 128), (0, 1)]:
        altered = flipped(ct, byte, bit)
        assert [ss] != built.decaps(sk, altered).outputs == [model.decaps(sk, altered)]


def test_extreme_public_keys_are_hashed_as_they_stand(pair):
    built, model = pair
    for pk in (bytes([fill]) * built.sizes.pk for fill in (0, 255)):
        assert tuple(built.encaps(pk, random.Random(2).randbytes).outputs) == model.encaps(
            pk, random.Random(2).randbytes
        )


def test_every_difference_in_a_byte_rejects():
    """The submission's mask was nearly always zero."""
    built, model, draw = host_kem(SETS[0]), round5.SCHEMES[SETS[0]], random.Random(3).randbytes
    pk, sk = model.keypair(draw)
    ct, _ = model.encaps(pk, draw)
    for altered in (flipped(ct, len(ct) - 1, difference) for difference in range(1, 256)):
        assert built.decaps(sk, altered).outputs == [model.hash(sk[model.size : 2 * model.size] + altered, model.size)]


@pytest.mark.parametrize("core", ["cortex-m4", "cortex-m3", "cortex-m0"])
@pytest.mark.parametrize("n", [148, 214, 294])
def test_toeplitz_blocks_ignore_the_bits_above_p(core, n):
    built, chance = machine([f"ring/toeplitz_{n}.h"], [f"kf_toeplitz_{n}"], core), np.random.default_rng(n)
    for values in (range(1 << 16), [0, 511, 0x7FFF, 0x8000, 0xFFFF], [0xFFFF]):
        a, b = chance.choice(values, 2 * n), chance.choice(values, n)
        run = built.call(f"kf_toeplitz_{n}", Out(2 * n), a.astype("<u2").tobytes(), b.astype("<u2").tobytes())
        assert np.array_equal(np.frombuffer(run.outputs[0], "<u2") % 512, np.convolve(a, b)[n : 2 * n] % 512)
