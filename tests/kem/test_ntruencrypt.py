"""ntru-kem-743: the checks and the inputs that known answers do not reach."""

import random

import numpy as np
import pytest
from models import ntruencrypt as model
from support import ANY_BYTES, host, host_kem, kem

from kemforge.build import Source
from kemforge.sim import InOut, Out

NAME = "ntru-kem-743"
MODEL = model.SCHEMES[NAME]
ERROR_RNG, ERROR_PUBLIC_KEY, ERROR_SECRET_KEY, ERROR_CIPHERTEXT = -1, -2, -3, -4

# The samplers alone, on a chain that the test chooses: each hash is the next 64 bytes after the seed.
CHOSEN_CHAIN = """
#include "hash/sha512.h"
static const uint8_t *next;
#define kf_sha512_of(out, length, in, in_length) ((void)(in), kf_copy(out, next += 64, length))
#include "kem/ntruencrypt/ntru_kem_743.c"
int mask_of(poly *a, const uint8_t *seed) { return (int)add_mask(a, 1, next = seed); }
int blind_of(poly *r, const uint8_t *seed) { return (int)sample_blind(r, next = seed); }
"""
POLY_BYTES = 2 * (model.N + 3)


@pytest.fixture(scope="module", params=[host_kem, kem], ids=["host", "cortex-m4"])
def library(request):
    return request.param(NAME, flags=[ANY_BYTES])


@pytest.fixture(scope="module")
def samplers():
    units = [
        "common/ct.h",
        "common/sparse.h",
        "common/random.h",
        "common/wipe.h",
        "ring/newton.h",
        "ring/cyclic_743.h",
        "hash/sha512.h",
    ]
    return host([*units, Source("chosen_chain.c", CHOSEN_CHAIN)])


@pytest.fixture(scope="module")
def keys():
    return MODEL.keypair(random.Random(1).randbytes)


def changed(data, at, xor):
    return data[:at] + bytes([data[at] ^ xor]) + data[at + 1 :]


def fails(run, status):
    return run.status == status and not any(b"".join(run.outputs))


def encrypt(pk, m):
    t = model.blind(m, model.unpack(pk))
    return model.pack((t + model.centre3(m + model.mask(t))) % model.Q)


def message(seed):
    """Any trits at all, but for the length."""
    m = np.random.default_rng(seed).integers(-1, 2, model.N)
    m[model.LENGTH_AT : model.SALT_AT] = model.bits(bytes([model.KEY_BYTES]))
    return m


def trits(run):
    return np.frombuffer(run.outputs[0], "<i2")[: model.N]


def test_public_bytes_are_checked_first(library, keys):
    pk, sk = keys
    ct = encrypt(pk, message(0))
    for xor in (1, 2, 0x80):
        assert fails(library.encaps(changed(pk, 0, xor), random.Random(0).randbytes), ERROR_PUBLIC_KEY)
        assert fails(library.decaps(changed(sk, 0, xor), ct), ERROR_SECRET_KEY)
        assert fails(library.decaps(changed(sk, 150, xor), ct), ERROR_SECRET_KEY)
        assert fails(library.decaps(sk, changed(ct, 0, xor)), ERROR_CIPHERTEXT)
    for spare in (1, 2, 4):
        assert fails(library.decaps(sk, changed(ct, 1022, spare)), ERROR_CIPHERTEXT)


@pytest.mark.parametrize("seed", range(3))
def test_the_key_of_a_message_may_hold_minus_one(library, keys, seed):
    pk, sk = keys
    ct = encrypt(pk, message(seed))
    run = library.decaps(sk, ct)
    assert (run.status, run.outputs[0]) == (0, MODEL.decaps(sk, ct))


@pytest.mark.parametrize(("bit", "value"), [(0, 1), (3, -1), (4, 0), (5, -1), (7, 1)])
def test_a_wrong_length_is_rejected(library, keys, bit, value):
    pk, sk = keys
    m = message(0)
    m[model.LENGTH_AT + bit] = value
    assert fails(library.decaps(sk, encrypt(pk, m)), ERROR_CIPHERTEXT)


def test_the_spare_digits_of_a_secret_key_are_ignored(library, keys):
    pk, sk = keys
    ct = encrypt(pk, message(0))
    assert library.decaps(sk[:149] + bytes([sk[149] + 8]) + sk[150:], ct).outputs == [MODEL.decaps(sk, ct)]


@pytest.mark.parametrize(
    "body", [bytes(1022), b"\xff" * 1022, random.Random(4).randbytes(1022)], ids=["0", "1", "mixed"]
)
def test_any_bytes_give_the_result_of_the_model(library, keys, body):
    pk = model.ID + body
    ct, ss = MODEL.encaps(pk, random.Random(5).randbytes)
    assert library.encaps(pk, random.Random(5).randbytes).outputs == [ct, ss]
    for sk, wrong in ((keys[1], model.pack(model.unpack(pk))), (pk[:150] + pk, ct)):
        run = library.decaps(sk, wrong)
        assert (None if run.status else run.outputs[0]) == MODEL.decaps(sk, wrong)


@pytest.mark.parametrize("byte", [b"\0", b"\xff"])
def test_a_stuck_generator_is_an_error_and_not_a_hang(library, keys, byte):
    assert fails(library.keypair(lambda length: byte * length), ERROR_RNG)
    assert fails(library.encaps(keys[0], lambda length: byte * length), ERROR_RNG)


@pytest.mark.parametrize("draws", [1, 60, 200, 330])
def test_a_generator_may_fail_late(library, draws):
    source, left = random.Random(6), iter(range(draws))
    assert fails(library.keypair(lambda size: None if next(left, None) is None else source.randbytes(size)), ERROR_RNG)


@pytest.mark.parametrize("kept", [0, 742, 743, 744, 960, 1280])
@pytest.mark.parametrize("order", ["first", "last", "mixed"])
def test_mask_skips_any_number_of_pairs(samplers, kept, order):
    source = np.random.default_rng(kept)
    pairs = np.append(source.integers(0, 3, kept), np.full(1280 - kept, 3))
    pairs = {"first": pairs, "last": pairs[::-1], "mixed": source.permutation(pairs)}[order]
    chain = (pairs.reshape(-1, 4) @ [1, 4, 16, 64]).astype(np.uint8).tobytes()
    run = samplers.call("mask_of", InOut(bytes(POLY_BYTES)), bytes(64) + chain)
    assert bool(run.status) == (kept >= model.N)
    assert not run.status or np.array_equal(trits(run), pairs[pairs != 3][: model.N] - 1)


@pytest.mark.parametrize(("before", "between"), [(0, 0), (1, 0), (94, 0), (95, 0), (0, 236), (0, 237), (94, 142)])
def test_blind_uses_its_whole_chain_and_no_more(samplers, before, between):
    """With no collision each sign takes 42 words. The +1s must end within 136, and the -1s within 320."""
    positions = np.random.default_rng(before).permutation(model.N)[: 6 * 84].reshape(-1, 6)
    words = [int(six @ 1024 ** np.arange(6)).to_bytes(8, "little") for six in positions]
    words = [b"\xff" * 8] * before + words[:42] + [b"\xff" * 8] * between + words[42:]
    words += [random.Random(word).randbytes(8) for word in range(320)]
    run = samplers.call("blind_of", Out(POLY_BYTES), bytes(64) + b"".join(words[:320]))
    stream = iter(words)
    expected = model.scatter(lambda _: next(stream), model.N, model.WEIGHT + 1, model.WEIGHT, overshoot=True)
    assert bool(run.status) == (before + 42 <= 136 and before + between + 84 <= 320)
    assert not run.status or np.array_equal(trits(run), expected)
