"""SHA-512 against hashlib."""

import hashlib
import random

import pytest
from support import host, machine

from kemforge.build import Source
from kemforge.sim import Out

IN_TWO = """#include "hash/sha512.h"
void in_two(uint8_t *out, const uint8_t *in, size_t length, size_t cut)
{
    kf_sha512 hash;
    kf_sha512_start(&hash);
    kf_sha512_absorb(&hash, in, cut);
    kf_sha512_absorb(&hash, in + cut, length - cut);
    kf_sha512_finish(&hash, out, KF_SHA512_BYTES);
}
"""
PARTS = ["hash/sha512.h", Source("in_two.c", IN_TWO)]


@pytest.fixture(scope="module", params=["host", "cortex-m4", "cortex-m3", "cortex-m0"])
def library(request):
    return host(PARTS) if request.param == "host" else machine(PARTS, ["kf_sha512_of", "in_two"], request.param)


def test_every_length_of_padding_at_every_alignment(library):
    for length in [*range(260), 1039, 4096]:
        data, size = random.Random(length).randbytes(length), 8 + length % 8 * 8
        run = library.call("kf_sha512_of", Out(size), size, data, length, offset=length // 4 % 4)
        assert run.outputs[0] == hashlib.sha512(data).digest()[:size]


def test_input_may_be_cut_anywhere(library):
    data = random.Random(0).randbytes(400)
    for cut in (0, 1, 2, 3, 33, 127, 128, 129, 255, 256, 399, 400):
        assert library.call("in_two", Out(64), data, len(data), cut).outputs[0] == hashlib.sha512(data).digest()


def test_only_the_length_decides_the_time(library):
    traces = set()
    for data in (bytes(300), b"\xff" * 300, random.Random(1).randbytes(300)):
        run = library.call("kf_sha512_of", Out(64), 64, data, len(data))
        assert run.outputs[0] == hashlib.sha512(data).digest()
        traces.add(getattr(run, "trace", None))
    assert len(traces) == 1
