"""The mixed-radix coder against the model's recursive one."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from models.ntruprime import decode, encode
from support import host, machine

from kemforge.sim import InOut, Out

ENTRIES = ["kf_radix_encode", "kf_radix_decode"]
USED = [(653, 4621), (653, 1541), (761, 4591), (761, 1531), (857, 5167), (857, 1723)]
EDGES = [(count, radix) for count in (1, 2, 3, 1024) for radix in (2, 127, 128, 256, 257, 2047, 2048, 16383)]


@pytest.fixture(scope="module", params=["host", "cortex-m4", "cortex-m0"])
def library(request):
    return host(["common/radix.h"]) if request.param == "host" else machine(["common/radix.h"], ENTRIES, request.param)


def check_encode(library, digits, radix):
    expected = encode(digits, [radix] * len(digits))
    words = InOut(np.array(digits, "<u2").tobytes(), offset=0)
    run = library.call("kf_radix_encode", Out(len(expected)), words, len(digits), radix, offset=1)
    assert run.outputs[0] == expected
    return run


def check_decode(library, data, count, radix):
    run = library.call("kf_radix_decode", Out(2 * count, offset=0), data, count, radix, offset=1)
    digits = np.frombuffer(run.outputs[0], "<u2").tolist()
    assert digits == decode(data, [radix] * count)
    return digits


def check(library, count, radix):
    chance, traces = random.Random(count * radix), set()
    for digits in ([0] * count, [radix - 1] * count, [chance.randrange(radix) for _ in range(count)]):
        run = check_encode(library, digits, radix)
        traces.add(getattr(run, "trace", None))
        assert check_decode(library, run.outputs[0], count, radix) == digits
    assert len(traces) == 1
    size = len(run.outputs[0])
    for malformed in (b"\xff" * size, chance.randbytes(size), b"\xff" * (size - 2) + run.outputs[0][-2:]):
        check_decode(library, malformed, count, radix)


def test_a_worked_example(library):
    assert check_encode(library, [1000, 2000, 3000], 4591).outputs[0].hex() == "181ffcbd0e"


@pytest.mark.parametrize(("count", "radix"), USED + EDGES)
def test_extreme_digits_and_malformed_bytes(library, count, radix):
    check(library, count, radix)


@given(count=st.integers(1, 200), radix=st.integers(2, 2**14 - 1))
def test_any_count_and_radix(library, count, radix):
    check(library, count, radix)
