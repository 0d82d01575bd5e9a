"""RLizard: its use of the generator, unused bits, and keys that key generation never gives."""

import itertools
import random

import numpy as np
import pytest
from models import rlizard
from support import ANY_BYTES, host_kem, kem

NAME = "rlizard-1024"
MODEL = rlizard.SCHEMES[NAME]
KF_ERROR_RNG = -1


@pytest.fixture(scope="module", params=["host", "cortex-m4", "cortex-m3", "cortex-m0"])
def built(request):
    return host_kem(NAME, flags=[ANY_BYTES]) if request.param == "host" else kem(NAME, request.param, flags=[ANY_BYTES])


@pytest.fixture(scope="module")
def honest():
    draw = random.Random(0).randbytes
    pk, sk = MODEL.keypair(draw)
    return pk, sk, *MODEL.encaps(pk, draw)


def recording(seed, lengths):
    draw = random.Random(seed).randbytes
    return lambda length: lengths.append(length) or draw(length)


def test_key_generation_draws_as_the_model_does():
    """About one seed in eight ends on an empty pool, and so draws one that it never uses."""
    built = host_kem(NAME)
    for seed in range(32):
        ours, theirs = [], []
        assert tuple(built.keypair(recording(seed, ours)).outputs) == MODEL.keypair(recording(seed, theirs))
        assert ours == theirs


def test_every_noise_word_gives_its_coefficient(built):
    noise = b"".join((size * 0x401 % 65536 + (size // 2 << 16)).to_bytes(4, "little") for size in range(1024))

    def generator():
        draw = random.Random(1).randbytes
        return lambda length: noise if length == len(noise) else draw(length)

    assert tuple(built.keypair(generator()).outputs) == MODEL.keypair(generator())


def test_a_stuck_generator_gives_an_error_and_no_endless_loop(built):
    run = built.keypair(bytes)
    assert run.status == KF_ERROR_RNG
    assert not any(b"".join(run.outputs))


def test_a_failure_of_any_kind_of_draw_is_reported():
    for failing in (2048, 32, 128, 4096):
        draw = random.Random(2).randbytes
        run = host_kem(NAME).keypair(
            lambda length, failing=failing, draw=draw: None if length == failing else draw(length)
        )
        assert run.status == KF_ERROR_RNG
        assert not any(b"".join(run.outputs))


def test_unused_and_lowest_bits_of_each_part_are_checked(honest):
    built, (_, sk, ct, ss) = host_kem(NAME), honest
    for byte, bit in itertools.product((1, 2047, 2049, 4095, 4096, 4143), (1, 64, 128)):
        altered = ct[:byte] + bytes([ct[byte] ^ bit]) + ct[byte + 1 :]
        assert [ss] != built.decaps(sk, altered).outputs == [MODEL.decaps(sk, altered)]


def test_unused_bits_of_the_public_key_are_dropped(built):
    pk = b"\xff" * 4096
    assert tuple(built.encaps(pk, random.Random(3).randbytes).outputs) == MODEL.encaps(pk, random.Random(3).randbytes)


@pytest.mark.parametrize(
    "s", [b"\x80" * 1024, b"\x7f" * 1024, random.Random(4).randbytes(1024)], ids=["-128", "127", "any"]
)
def test_a_secret_of_any_bytes_decrypts_exactly(built, s):
    """If 4 divides a, and b = -a s, then rounding loses nothing and the exchange succeeds for every s."""
    a = 4 * np.random.default_rng(5).integers(512, size=1024)
    pk = rlizard.encode(a, 2048) + rlizard.encode(-rlizard.multiply(a, rlizard.words(s, "i1")), 2048)
    ct, ss = MODEL.encaps(pk, random.Random(5).randbytes)
    assert built.decaps(s + bytes(128) + pk, ct).outputs == [ss]
