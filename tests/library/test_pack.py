import struct
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import host, machine

from kemforge.sim import In, Out


@cache
def _built(target):
    return host(["common/pack.h"]) if target == "host" else machine(["common/pack.h"], ["kf_pack", "kf_unpack"], target)


@pytest.mark.parametrize("target", ["host", "cortex-m4", "cortex-m0"])
@given(values=st.lists(st.integers(0, 0xFFFF), max_size=70), width=st.integers(1, 16), offset=st.integers(0, 3))
def test_packing_is_that_of_one_long_integer(target, values, width, offset):
    built, count, low = _built(target), len(values), [value % (1 << width) for value in values]
    size, words = (count * width + 7) // 8, struct.pack(f"<{count}H", *values)
    number = sum(value << i * width for i, value in enumerate(low))
    packed = number.to_bytes(size, "little")
    assert built.call("kf_pack", Out(size, offset), In(words, 0), count, width).outputs == [packed]

    spare_bits_set = (number | -1 << count * width) % (1 << 8 * size)
    unpacked = built.call(
        "kf_unpack", Out(2 * count, 0), In(spare_bits_set.to_bytes(size, "little"), offset), count, width
    )
    assert unpacked.outputs == [struct.pack(f"<{count}H", *low)]
