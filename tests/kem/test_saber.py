"""Saber: the inputs that known answers do not reach."""

import random
from functools import cache
from hashlib import sha3_256

import numpy as np
import pytest
from models import MODELS
from models.saber import dot, pack, unpack
from support import host_kem, kem, machine

from kemforge.sim import InOut, Out

SETS = ["lightsaber", "saber", "firesaber", "saber-r1", "saber-sharp"]
ERROR_SECRET_KEY = -3
on_host = cache(host_kem)


@cache
def exchange(name):
    model, chance = MODELS[name], random.Random(name)
    pk, sk = model.keypair(chance.randbytes)
    return sk, *model.encaps(pk, chance.randbytes)


def with_secret(name, change):
    """The secret key, after `change` has edited its coefficients."""
    sk, cut = exchange(name)[0], 416 * MODELS[name].rank
    s = unpack(sk[:cut], 13)
    change(s)
    return pack(s, 13) + sk[cut:]


@pytest.mark.parametrize("profile", ["speed", "small"])
@pytest.mark.parametrize(
    "name", [name if name == "saber" else pytest.param(name, marks=pytest.mark.long) for name in SETS]
)
def test_every_altered_byte_is_rejected(name, profile):
    sk, ct, _ = exchange(name)
    for place in range(len(ct)):
        altered = ct[:place] + bytes([ct[place] ^ 1 << place % 8]) + ct[place + 1 :]
        expected = sha3_256(sk[-32:] + sha3_256(altered).digest()).digest()
        assert place % 97 or expected == MODELS[name].decaps(sk, altered)
        run = on_host(name, profile).decaps(sk, altered)
        assert (run.status, run.outputs[0]) == (0, expected), place


@pytest.mark.parametrize("name", SETS[:3])
def test_a_secret_is_refused_just_outside_its_range(name):
    most, ct = MODELS[name].mu // 2, exchange(name)[1]
    for number, value in enumerate((most, -most, most + 1, -most - 1, 16, -16, 512, 1023 - most)):
        for place in (number, -1 - number):
            sk = with_secret(name, lambda s, place=place, value=value: s.put(place, value))
            run = on_host(name).decaps(sk, ct)
            expected = (0, MODELS[name].decaps(sk, ct)) if abs(value) <= most else (ERROR_SECRET_KEY, bytes(32))
            assert (run.status, run.outputs[0]) == expected, (place, value)


@pytest.mark.parametrize("build", [on_host, kem], ids=["host", "cortex-m4"])
def test_secret_bits_above_p_are_ignored(build):
    def scramble(s):
        s ^= np.random.default_rng(0).integers(0, 8, s.shape) << 10

    _, ct, ss = exchange("saber")
    run = build("saber").decaps(with_secret("saber", scramble), ct)
    assert (run.status, run.outputs[0]) == (0, ss)


@pytest.mark.parametrize("profile", ["speed", "small"])
@pytest.mark.parametrize("core", ["cortex-m4", "cortex-m3", "cortex-m0"])
def test_the_ring_is_exact_on_the_largest_sums(core, profile):
    stages = ["evaluate_b", "pointwise", "accumulate"] if profile == "speed" else ["multiply_b"]
    entries = [f"kf_saber_ring_{stage}" for stage in ("evaluate_a", "interpolate", *stages)]
    ring = machine(["kem/saber/saber_ring.h"], entries, core, profile)

    def call(stage, *arguments):
        return ring.call(f"kf_saber_ring_{stage}", *arguments).outputs[0]

    terms, chance = 4 if profile == "speed" else 1, np.random.default_rng(1)
    for a in (np.full(256, 8191), np.full(256, 4096), np.full(256, 4095), chance.choice([0, 4096, 8191], 256)):
        for b in (np.full(256, 5), np.full(256, -5), chance.choice([-5, 5], 256)):
            ea, raw = call("evaluate_a", Out(1024), a.astype("<u2").tobytes()), b.astype("<i2").tobytes()
            if profile == "speed":
                eb = call("evaluate_b", Out(1024), raw)
                total = call("pointwise", Out(1024), ea, eb)
                for _ in range(terms - 1):
                    total = call("accumulate", InOut(total), ea, eb)
            else:
                total = call("multiply_b", InOut(ea), raw)
            got = np.frombuffer(call("interpolate", Out(512), InOut(total)), "<u2")
            assert np.array_equal(got % 8192, dot([a] * terms, [b] * terms) % 8192)
