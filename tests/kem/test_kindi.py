"""KINDI: the ciphertexts that its reference code accepts, and operands at their bounds."""

import random

import numpy as np
import pytest
from models import kindi
from support import ANY_BYTES, host_kem, kem

NAME = "kindi-256-3-4-2"
MODEL = kindi.SCHEMES[NAME]
KF_ERROR_CIPHERTEXT = -4


@pytest.fixture(scope="module", params=["host", "cortex-m4", "cortex-m3", "cortex-m0"])
def built(request):
    return host_kem(NAME, flags=[ANY_BYTES]) if request.param == "host" else kem(NAME, request.param, flags=[ANY_BYTES])


def test_a_multiple_of_8_added_to_any_polynomial_is_rejected():
    """The reference checks most coefficients modulo 8 only, which lets a sender probe the key."""
    built, draw = host_kem(NAME), random.Random(0).randbytes
    pk, sk = MODEL.keypair(draw)
    ct, ss = MODEL.encaps(pk, draw)
    assert built.decaps(sk, ct).outputs == [ss]
    for row in range(4):
        for column in (*range(8), 255):
            c = kindi.unpack(ct, 14)
            c[row, column] += 8
            run = built.decaps(sk, kindi.pack(c, 14))
            assert (run.status, *run.outputs) == (KF_ERROR_CIPHERTEXT, bytes(32))


@pytest.mark.parametrize("fill", [0, 255])
def test_extreme_public_keys(built, fill):
    pk = bytes([fill]) * 1184
    assert tuple(built.encaps(pk, random.Random(1).randbytes).outputs) == MODEL.encaps(pk, random.Random(1).randbytes)


@pytest.mark.parametrize("value", [-4, 3])
def test_a_secret_at_its_bound_decrypts(built, value):
    r, seed = np.full((3, 256), value), bytes(range(32))
    pk = kindi.pack(np.array([kindi.dot(row, r) for row in kindi.matrix(seed)]) // 4, 12) + seed
    sk = kindi.pack(r + 4, 3, "big") + pk
    for ct, ss in (MODEL.encaps(pk, random.Random(label).randbytes) for label in range(2)):
        expected = MODEL.decaps(sk, ct)
        assert expected == ss
        assert built.decaps(sk, ct).outputs == [ss]
