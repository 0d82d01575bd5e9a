"""ML-KEM with four states of Keccak at once, against the model, above all where one state needs a further block."""

import hashlib
import random
from itertools import count

import pytest
from models import MODELS
from support.ml_kem import Device, every_set, long

from kemforge.sim import InOut, Out, Rng

PLACES = ["host four-ways", "cortex-m55 speed", long("cortex-m85 speed")]


def is_slow(model, rho, i, j):
    """Whether three blocks leave this entry of the matrix short."""
    return len(model.accepted(hashlib.shake_128(rho + bytes([j, i])).digest(3 * 168))) < 256


def seed_with_one_slow_entry(model, entry):
    entries = [(i, j) for i in range(model.k) for j in range(model.k)]
    for n in count():
        seed = random.Random(n).randbytes(64)
        rho = hashlib.sha3_512(seed[:32] + bytes([model.k])).digest()[:32]
        if is_slow(model, rho, *entry) and sum(is_slow(model, rho, *each) for each in entries) == 1:
            return seed


@every_set
@pytest.mark.parametrize("place", PLACES)
def test_a_further_block_in_any_one_way(name, place):
    device, model, m = Device(name, place), MODELS[name], bytes(range(32))
    entries = [(i, j) for i in range(model.k) for j in range(model.k)]
    for entry in entries if place.startswith("host") else (entries[1], entries[-1]):
        seed = seed_with_one_slow_entry(model, entry)
        pk, sk = model.from_seed(seed)
        ct, ss = model.encaps(pk, lambda _: m)
        altered = ct[:-1] + bytes([ct[-1] ^ 1])
        assert device.from_seed(seed) == [pk, sk]
        assert device.encaps(pk, m) == [ct, ss]
        assert [device.decaps(sk, each) for each in (ct, altered)] == [ss, model.decaps(sk, altered)]


@every_set
@pytest.mark.parametrize("place", PLACES)
def test_every_other_entry_point_uses_the_ways_too(name, place):
    device, model, m = Device(name, place), MODELS[name], bytes(range(32))
    seed = seed_with_one_slow_entry(model, (1, 0))
    pk, sk = model.from_seed(seed)
    ct, ss = model.encaps(pk, lambda _: m)
    prepared_pk, prepared_sk = (device.prepare(kind, key).outputs[0] for kind, key in (("pk", pk), ("sk", sk)))
    assert device.encaps_prepared(prepared_pk, m).outputs == [ct, ss]
    assert device.call("decaps_prepared", Out(32), ct, prepared_sk).outputs == [ss]
    assert device.call("check_prepared_sk", prepared_sk).status == 0
    assert device.call("pk_from_sk", Out(len(pk)), sk).outputs == [pk]
    assert device.call("decaps_from_seed", Out(32), ct, seed).outputs == [ss]
    started = device.call("exchange_start", Out(len(pk)), Out(4 * device.scheme.exchange_words[0]), Rng(lambda _: seed))
    assert started.outputs[0] == pk
    assert device.call("exchange_finish", Out(32), ct, InOut(started.outputs[1])).outputs[0] == ss
