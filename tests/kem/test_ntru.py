"""NTRU: the checks and the inputs that known answers do not reach."""

import random
from functools import cache, partial

import numpy as np
import pytest
from models import MODELS
from support import ANY_BYTES, host_kem, kem

HPS = ["ntruhps2048509", "ntruhps2048677", "ntruhps4096821"]
ROUND_3 = [*HPS, "ntruhrss701"]
SETS = [*ROUND_3, "ntruhrss701-r1"]
ERROR_CIPHERTEXT = -4


@pytest.fixture(
    params=[cache(partial(build, flags=[ANY_BYTES])) for build in (host_kem, kem)], ids=["host", "cortex-m4"]
)
def library(request, name):
    return request.param(name)


@cache
def keys(name):
    return MODELS[name].keypair(random.Random(name).randbytes)


def honest_pair(name):
    return MODELS[name].sample(random.Random(1).randbytes)


def decapsulates_as_the_model(library, sk, ct):
    expected, run = MODELS[library.name].decaps(sk, ct), library.decaps(sk, ct)
    assert (run.status, run.outputs[0]) == ((0, expected) if expected else (ERROR_CIPHERTEXT, bytes(32)))
    return expected


def accepts(library, r, m):
    model, (pk, sk) = MODELS[library.name], keys(library.name)
    return decapsulates_as_the_model(library, sk, model.encrypt(pk, r, m)) == model.secret(r, m)


@pytest.mark.parametrize("name", ROUND_3)
def test_r_must_be_ternary(library, name):
    r, m = honest_pair(name)
    assert accepts(library, r, m)
    for place in (0, 1, len(r) - 2):
        for value in (2, -2, 3, 5):
            wrong = r.copy()
            wrong[place] = value
            assert not accepts(library, wrong, m)


@pytest.mark.parametrize("name", HPS)
@pytest.mark.parametrize(("more_plus", "more_minus"), [(0, 0), (-1, -1), (1, 1), (1, -1), (-1, 1), (3, 0), (0, -3)])
def test_m_must_have_its_weight(library, name, more_plus, more_minus):
    r, m = honest_pair(name)
    half = MODELS[name].half_weight
    m[:] = 0
    m[: half + more_plus] = 1
    m[-1 - half - more_minus : -1] = -1
    assert accepts(library, r, m) == (more_plus == more_minus == 0)


@pytest.mark.parametrize("name", SETS)
def test_the_last_bits_of_a_ciphertext_count_even_as_padding(library, name):
    pk, sk = keys(name)
    ct, ss = MODELS[name].encaps(pk, random.Random(2).randbytes)
    for bit in range(8):
        changed = bytearray(ct)
        changed[len(pk) - 1] ^= 1 << bit
        assert decapsulates_as_the_model(library, sk, bytes(changed)) != ss


@pytest.mark.parametrize("name", ["ntruhrss701"])
def test_the_zero_ciphertext_is_valid_in_hrss(library, name):
    zero = np.zeros(701, np.int64)
    assert accepts(library, zero, zero)


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize(
    "pattern", [bytes, lambda size: b"\xff" * size, lambda size: random.Random(size).randbytes(size)]
)
def test_any_bytes_give_the_result_of_the_model(library, name, pattern):
    sizes = library.sizes
    expected = MODELS[name].encaps(pattern(sizes.pk), random.Random(3).randbytes)
    assert tuple(library.encaps(pattern(sizes.pk), random.Random(3).randbytes).outputs) == expected
    decapsulates_as_the_model(library, keys(name)[1], pattern(sizes.ct))
    decapsulates_as_the_model(library, pattern(sizes.sk), expected[0])


@pytest.mark.parametrize("name", ROUND_3)
@pytest.mark.parametrize("draw", [b"\x01", b"\xfe", b"\x01\x02", b"\xff\x00\x80\x7f\x02"], ids=bytes.hex)
def test_extreme_draws(library, name, draw):
    """Dense operands of one sign, both outcomes of Correlate, and a sort full of ties."""

    def repeat(length):
        return (draw * length)[:length]

    pk, sk = MODELS[name].keypair(repeat)
    assert library.keypair(repeat).outputs == [pk, sk]
    ct, ss = MODELS[name].encaps(pk, repeat)
    assert library.encaps(pk, repeat).outputs == [ct, ss]
    decapsulates_as_the_model(library, sk, ct)
