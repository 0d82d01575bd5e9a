"""NTRU Prime: the paths and the inputs that known answers do not reach."""

import random
from functools import cache, partial

import numpy as np
import pytest
from models import MODELS
from models.ntruprime import tagged_hash
from support import ANY_BYTES, host_kem, kem

from kemforge import kat

STREAMLINED = ["sntrup653", "sntrup761", "sntrup857"]
SETS = [*STREAMLINED, "ntrulpr653", "ntrulpr761", "ntrulpr857"]


@pytest.fixture(
    params=[cache(partial(build, flags=[ANY_BYTES])) for build in (host_kem, kem)], ids=["host", "cortex-m4"]
)
def library(request, name):
    return request.param(name)


@cache
def keys(name):
    return MODELS[name].keypair(random.Random(name).randbytes)


def check_decaps(library, sk, ct):
    run = library.decaps(sk, ct)
    assert (run.status, run.outputs[0]) == (0, MODELS[library.name].decaps(sk, ct))
    return run


def scripted(start, failing=None):
    """A generator that gives `start` and then seeded bytes, with the list of lengths that it was asked for."""
    pool, lengths = bytearray(start + random.Random(0).randbytes(8000)), []

    def fill(length):
        lengths.append(length)
        drawn, pool[:length] = bytes(pool[:length]), b""
        return None if len(lengths) == failing else drawn

    return fill, lengths


@pytest.mark.parametrize("name", ["sntrup653"])
def test_the_official_case_that_retries_g(library, name):
    case = library.exchange(kat.seeds(19)[18]).case
    assert case.ss.hex() == "1d4052ceb2b17ace9b96a0419a43b35339a0464be31ed6070f31a5d10d5e680a"


@pytest.mark.parametrize("name", STREAMLINED)
def test_g_is_drawn_until_it_is_invertible(library, name):
    p = MODELS[name].p
    zero_twice = (1 << 29).to_bytes(4, "little") * 2 * p
    (fill, lengths), (model_fill, model_lengths) = scripted(zero_twice), scripted(zero_twice)
    assert tuple(library.keypair(fill).outputs) == MODELS[name].keypair(model_fill)
    assert lengths == model_lengths and len(lengths) == 4 * p + 1

    run = library.keypair(scripted(zero_twice, failing=p + 5)[0])
    assert run.status == -1 and not any(b"".join(run.outputs))


def test_a_stuck_generator_gives_an_error_and_no_endless_loop():
    run = host_kem("sntrup653").keypair(lambda length: b"\x5a" * length)  # every g is zero
    assert run.status == -1 and not any(b"".join(run.outputs))


@pytest.mark.parametrize("name", STREAMLINED)
def test_r_must_have_its_weight(library, name):
    model, (pk, sk), traces = MODELS[name], keys(name), set()
    source = np.random.default_rng(0)
    for weight in (model.w, model.w - 1, model.w + 1, model.w - 256, model.w + 256, 0, model.p):
        r = np.zeros(model.p, int)
        r[model.p - weight :] = source.choice([-1, 1], weight)
        ct, r_hash = model.seal(pk, sk[-32:], r)
        run = check_decaps(library, sk, ct)
        assert (run.outputs[0] == tagged_hash(1, r_hash + ct)) == (weight == model.w)
        traces.add(getattr(run, "trace", None))
    assert len(traces) == 1


@pytest.mark.parametrize("name", STREAMLINED)
def test_a_wrong_weight_gives_the_default_r(library, name):
    """With 0 for 1 / g, every r has weight 0. The ciphertext of the default is then the only one accepted."""
    model, (pk, sk) = MODELS[name], keys(name)
    size = model.small_bytes
    ct, r_hash = model.seal(pk, sk[-32:], np.repeat([1, 0], [model.w, model.p - model.w]))
    run = check_decaps(library, sk[:size] + b"\x55" * size + sk[2 * size :], ct)
    assert run.outputs[0] == tagged_hash(1, r_hash + ct)


def check_any_bytes(library, name):
    model, (honest_pk, honest_sk), chance = MODELS[name], keys(name), random.Random(1)
    for fill in (bytes, lambda length: b"\xff" * length, chance.randbytes):
        pk, sk, ct, _ = map(fill, library.sizes)
        assert tuple(library.encaps(pk, scripted(b"")[0]).outputs) == model.encaps(pk, scripted(b"")[0])
        check_decaps(library, honest_sk, ct)
        check_decaps(library, sk, model.encaps(honest_pk, chance.randbytes)[0])


@pytest.mark.parametrize("name", SETS)
def test_any_bytes_as_keys_and_ciphertexts_follow_the_model(library, name):
    check_any_bytes(library, name)


@pytest.mark.parametrize(("name", "core"), [("sntrup761", "cortex-m4"), ("ntrulpr857", "cortex-m0")])
def test_any_bytes_leave_room_for_both_operands_in_one_array(name, core):
    check_any_bytes(kem(name, core, "small", flags=[ANY_BYTES]), name)


@pytest.mark.parametrize(("name", "stack"), [("sntrup761", 10_240), ("ntrulpr761", 9_216)])
def test_the_small_profile_keeps_its_stack_and_is_within_two_and_a_half_times_of_speed(name, stack):
    small, speed = (kem(name, profile=profile).exchange(kat.seeds(1)[0]).runs for profile in ("small", "speed"))
    assert max(run.stack for run in small.values()) <= stack
    assert all(small[operation].cycles <= 2.5 * speed[operation].cycles for operation in ("encaps", "decaps"))


@pytest.mark.parametrize("name", SETS)
def test_the_spare_bits_of_a_secret_key_are_ignored(library, name):
    model, (pk, sk) = MODELS[name], keys(name)
    ct, ss = model.encaps(pk, random.Random(2).randbytes)
    for spare in (0x54, 0xA8, 0xFC):
        padded = bytearray(sk)
        for number in range(2 if name in STREAMLINED else 1):
            padded[(number + 1) * model.small_bytes - 1] |= spare
        assert check_decaps(library, bytes(padded), ct).outputs[0] == ss


@pytest.mark.parametrize("name", STREAMLINED)
def test_a_code_of_three_in_a_secret_key_stands_for_two(library, name):
    """2 is -1 modulo 3, so the key still works when 1 / g is written that way."""
    model, (pk, sk) = MODELS[name], keys(name)
    size, (ct, ss) = model.small_bytes, model.encaps(pk, random.Random(3).randbytes)
    recoded = sk[:size] + model.encode_small((model.decode_small(sk[size:]) + 3) % 3) + sk[2 * size :]
    assert recoded != sk
    assert check_decaps(library, recoded, ct).outputs[0] == ss


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("word", [0, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
def test_equal_random_words_still_sort(library, name, word):
    model, pk = MODELS[name], keys(name)[0]
    start = word.to_bytes(4, "little") * (model.p // 2)
    assert tuple(library.encaps(pk, scripted(start)[0]).outputs) == model.encaps(pk, scripted(start)[0])
