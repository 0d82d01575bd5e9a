"""The AES-256 key streams against the `cryptography` package."""

import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from support import host, machine

from kemforge.sim import Out

STREAMS = ["kf_aes256_stream", "kf_aes256_stream_public"]
KEYS = [bytes(32), b"\xff" * 32, *(random.Random(seed).randbytes(32) for seed in range(6))]
BUILDS = [(core, "speed") for core in ("host", "cortex-m4", "cortex-m3", "cortex-m0")] + [("cortex-m4", "small")]


@pytest.fixture(scope="module", params=BUILDS, ids="-".join)
def library(request):
    return host(["hash/aes.h"]) if "host" in request.param else machine(["hash/aes.h"], STREAMS, *request.param)


def stream(library, function, pairs, key, offset=0):
    run = library.call(function, Out(32 * pairs, offset=0), pairs, key, offset=offset)
    assert run.outputs[0] == Cipher(algorithms.AES(key), modes.CTR(bytes(16))).encryptor().update(bytes(32 * pairs))
    return run


@pytest.mark.parametrize("function", STREAMS)
@pytest.mark.parametrize("pairs", [1, 2, 3, 128])
def test_key_stream(library, function, pairs):
    for number, key in enumerate(KEYS):
        stream(library, function, pairs, key, offset=number % 4)


def test_a_secret_key_steers_no_branch_or_address(library):
    assert len({getattr(stream(library, "kf_aes256_stream", 3, key), "trace", None) for key in KEYS}) == 1
