"""ML-KEM's prepared keys: their results, their two formats, and damage to them in storage."""

import hashlib
import random
from pathlib import Path

import numpy as np
import pytest
from models import MODELS
from models.kyber import pack, unpack
from support import host
from support.ml_kem import (
    ERROR_OLD_FORMAT,
    ERROR_PUBLIC_KEY,
    ERROR_RNG,
    ERROR_SECRET_KEY,
    device,
    every_place,
    every_set,
    long,
    refused,
)

from kemforge.build import Source
from kemforge.sim import InOut

RELEASED = Path(__file__).with_name("released")  # the keys of SEED: commit 0e47b89 wrote format 1, and 4809b7d format 2
SEED, MESSAGE = bytes(range(64)), bytes(range(32))
ERRORS = {"pk": ERROR_PUBLIC_KEY, "sk": ERROR_SECRET_KEY}
both_kinds = pytest.mark.parametrize("kind", ["pk", "sk"])


def prepared(d, kind, seed=SEED):
    return d.prepare(kind, d.from_seed(seed)[kind == "sk"]).outputs[0]


def use(d, kind, key, ct=None):
    return d.encaps_prepared(key, MESSAGE) if kind == "pk" else d.decaps_prepared(key, ct or bytes(d.sizes.ct))


def check(d, kind, key):
    return d.call(f"check_prepared_{kind}", key).status


@every_set
@every_place
def test_prepared_keys(name, place):
    d, chance = device(name, place), random.Random(1)
    pk, sk = d.from_seed(chance.randbytes(64))
    (public,), (secret,), m = d.prepare("pk", pk).outputs, d.prepare("sk", sk).outputs, chance.randbytes(32)
    ct, ss = d.encaps_prepared(public, m).outputs
    assert (ct, ss) == MODELS[name].encaps(pk, lambda _: m)
    for received in (ct, ct[:-1] + bytes([ct[-1] ^ 128]), bytes(len(ct))):
        assert d.decaps_prepared(secret, received).outputs == [MODELS[name].decaps(sk, received)]

    assert refused(d.encaps_prepared(public, None), ERROR_RNG)
    assert refused(d.encaps_prepared(bytes(len(public)), m), ERROR_PUBLIC_KEY)
    assert refused(d.decaps_prepared(bytes(len(secret)), ct), ERROR_SECRET_KEY)
    assert refused(d.prepare("sk", sk[:-33] + bytes([sk[-33] ^ 1]) + sk[-32:]), ERROR_SECRET_KEY)


@every_set
@every_place
def test_prepared_keys_have_the_documented_format(name, place):
    d, model = device(name, place), MODELS[name]
    pk, sk = model.from_seed(SEED)
    rows = model.matrix(pk[-32:]).transpose(1, 0, 2), model.decode_t(pk[:-32])
    tag = bytes([model.k, 2, *b"FK"])
    public = tag + b"".join(row.astype("<i2").tobytes() for row in rows) + sk[-64:-32]
    secret = sk[-32:] + model.decode_t(sk[: 384 * model.k]).astype("<i2").tobytes()

    def sealed(key):
        return key + np.frombuffer(key, "<u4")[1::16].sum(dtype="<u4").tobytes() + tag

    assert d.prepare("pk", pk).outputs == [sealed(public + pk[-32:])]
    assert d.prepare("sk", sk).outputs == [sealed(public + secret + pk[-32:] + hashlib.sha3_256(secret).digest())]


def test_prepared_keys_are_fast():
    d = device("ml-kem-768", "cortex-m4 fpu")
    pk, sk = d.from_seed(SEED)
    encaps = d.encaps_prepared(d.prepare("pk", pk).outputs[0], MESSAGE)
    assert encaps.cycles <= 134_800  # 3% more than format 1 took
    assert d.decaps_prepared(d.prepare("sk", sk).outputs[0], encaps.outputs[0]).cycles <= 248_600


CUTS = """#include <kemforge/%(set)s.h>
#include <string.h>
static int fives(void *context, uint8_t *out, size_t length) { return memset(out, 5, length) == context; }

/* Erases a key from its end, a byte at a time. Returns the first length that is not refused, or -1. */
int accepted_cut(void *key, int size, int erased, int secret);
int accepted_cut(void *key, int size, int erased, int secret)
{
    const kf_rng rng = {fives, NULL};
    uint8_t ct[1568] = {0}, ss[32];
    while (size--) {
        ((uint8_t *)key)[size] = (uint8_t)erased;
        if (secret ? kf_%(set)s_decaps_prepared(ss, ct, key) != KF_ERROR_SECRET_KEY ||
                         kf_%(set)s_check_prepared_sk(key) != KF_ERROR_SECRET_KEY
                   : kf_%(set)s_encaps_prepared(ct, ss, key, &rng) != KF_ERROR_PUBLIC_KEY ||
                         kf_%(set)s_check_prepared_pk(key) != KF_ERROR_PUBLIC_KEY)
            break;
    }
    return size;
}
"""


@every_set
@both_kinds
def test_a_key_cut_at_any_byte_is_refused(name, kind):
    d = device(name, "host speed")
    key, cuts = prepared(d, kind), host([d.scheme.source, Source("cuts.c", CUTS % {"set": d.scheme.identifier})])
    for erased in (0, 0xFF):
        assert cuts.call("accepted_cut", InOut(key), len(key), erased, int(kind == "sk")).status == -1


@both_kinds
@every_place
def test_a_missing_page_or_a_mixture_of_keys_is_refused(kind, place):
    d = device("ml-kem-768", place)
    key, other = prepared(d, kind), prepared(d, kind, SEED[::-1])
    for at in range(0, len(key) - 64, 64):
        for page in (bytes(64), b"\xff" * 64, other[at : at + 64]):
            assert refused(use(d, kind, key[:at] + page + key[at + 64 :]), ERRORS[kind])
        assert refused(use(d, kind, key[: at + 64] + other[at + 64 :]), ERRORS[kind])


@every_set
@both_kinds
@pytest.mark.parametrize("place", ["host small", long("host speed")])
def test_the_full_check_sees_a_wrong_bit_in_any_field(name, kind, place):
    d, chance = device(name, place), random.Random(5)
    key = prepared(d, kind)
    assert check(d, kind, key) == 0
    t_end = 4 * d.scheme.prepared_words[0] - 72
    places = [*range(4), *range(4, len(key), 251), *range(t_end, t_end + 64, 7), *range(len(key) - 72, len(key), 3)]
    for at, bit in (*((at, chance.randrange(8)) for at in places), *((t_end - 1, bit) for bit in range(8))):
        assert check(d, kind, key[:at] + bytes([key[at] ^ 1 << bit]) + key[at + 1 :]) == ERRORS[kind], (at, bit)


def test_the_full_check_passes_a_secret_key_with_fields_above_q():
    d = device("ml-kem-512", "cortex-m4 speed")
    sk = d.from_seed(SEED)[1]
    fields = unpack(sk[:768], 12)
    (key,) = d.prepare("sk", pack(fields + 3329 * (fields < 4096 - 3329), 12) + sk[768:]).outputs
    assert check(d, "sk", key) == 0


@every_set
@both_kinds
@every_place
def test_released_keys_of_format_1(name, kind, place):
    d, model = device(name, place), MODELS[name]
    old, new = (RELEASED / f"{name}.format1.prepared_{kind}").read_bytes(), prepared(d, kind)
    ct, ss = model.encaps(model.from_seed(SEED)[0], lambda _: MESSAGE)
    room = len(new) - len(old)
    for rest in (b"", bytes(room), b"\xff" * room, new[-room:]):  # with no rest, a read past its end would fault
        assert use(d, kind, old + rest, ct).outputs == ([ct, ss] if kind == "pk" else [ss])
        assert check(d, kind, old + rest) == ERROR_OLD_FORMAT
    for erased in (b"\0", b"\xff"):
        for kept in (1, 2, 3, 4, 5, 2048, len(old) - 32, len(old) - 8):
            for rest in (erased * room, new[-room:]):
                cut = old[:kept].ljust(len(old), erased) + rest
                assert refused(use(d, kind, cut, ct), ERRORS[kind])
                assert check(d, kind, cut) == ERRORS[kind]


@every_set
@both_kinds
@pytest.mark.parametrize("place", ["host speed", long("cortex-m0plus small")])
def test_a_blank_page_in_a_key_of_format_1_is_refused(name, kind, place):
    d, old = device(name, place), (RELEASED / f"{name}.format1.prepared_{kind}").read_bytes()
    for at in range(0, len(old) - 64, 64):
        for page in (bytes(64), b"\xff" * 64):
            assert refused(use(d, kind, old[:at] + page + old[at + 64 :]), ERRORS[kind]), at


@every_set
@both_kinds
@every_place
def test_released_keys_of_format_2(name, kind, place):
    d, model = device(name, place), MODELS[name]
    old = (RELEASED / f"{name}.format2.prepared_{kind}").read_bytes()
    ct, ss = model.encaps(model.from_seed(SEED)[0], lambda _: MESSAGE)
    assert use(d, kind, old, ct).outputs == ([ct, ss] if kind == "pk" else [ss])
    assert check(d, kind, old) == 0
    assert prepared(d, kind) == old


@both_kinds
def test_looking_for_blank_pages_costs_under_half_a_percent(kind):
    d = device("ml-kem-768", "cortex-m4 speed")
    old = (RELEASED / f"ml-kem-768.format1.prepared_{kind}").read_bytes()
    assert use(d, kind, old).cycles <= 1.005 * use(d, kind, prepared(d, kind)).cycles
