"""Products modulo 3 against NumPy's convolution."""

import numpy as np
import pytest
from support import host, machine

from kemforge.build import Source
from kemforge.sim import Out

FREEZE = '#include "ring/mul_mod3.h"\nuint32_t freeze(uint32_t x) { return kf_freeze_mod3(x); }\n'
PARTS = ["ring/mul_mod3.h", Source("freeze.c", FREEZE)]


@pytest.fixture(scope="module", params=["host", "cortex-m4", "cortex-m3", "cortex-m0"])
def library(request):
    return host(PARTS) if request.param == "host" else machine(PARTS, ["kf_mul_mod3", "freeze"], request.param)


def check(library, words, function, *arguments):
    source, n, traces = np.random.default_rng(words), 4 * words, set()
    twos, ones = np.full(n, 2), np.full(n, 1)
    for a, b in ((twos, twos), (ones, ones), (0 * ones, twos), *source.integers(0, 3, (3, 2, n))):
        run = library.call(function, Out(2 * n), *(x.astype(np.uint8).tobytes() for x in (a, b)), *arguments)
        product = np.frombuffer(run.outputs[0], np.uint8)
        assert product.max() <= 30
        assert np.array_equal(product % 3, np.append(np.convolve(a, b), 0) % 3)
        traces.add(getattr(run, "trace", None))
    assert len(traces) == 1


@pytest.mark.parametrize("words", range(16, 241, 16))
def test_portable_product(library, words):
    check(library, words, "kf_mul_mod3", words)


@pytest.mark.parametrize("words", [128, 176, 192, 208, 224])
@pytest.mark.parametrize("flags", [[], ["-DKF_USE_FPU"]])
def test_kernel(words, flags):
    check(machine(PARTS, [f"kf_mul_mod3_{words}"], flags=flags), words, f"kf_mul_mod3_{words}")


def test_every_byte_freezes(library):
    for byte in range(256):
        word = bytes([byte, 255, 255 - byte, byte])
        frozen = library.call("freeze", int.from_bytes(word, "little")).status
        assert list(frozen.to_bytes(4, "little")) == [x % 3 for x in word]
