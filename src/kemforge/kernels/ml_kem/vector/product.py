"""Sums of products in the NTT domain (FIPS 203, algorithms 11 and 12), in four lanes of 32 bits.

Each sum x is reduced once, to round(t q / 2^32) for t = x / q modulo 2^32. That is x over Plantard's R.
"""

from __future__ import annotations

from kemforge.asm import Function, Range, Reg, Routine, Target
from kemforge.kernels.ml_kem import product as scalar
from kemforge.kernels.ml_kem.modulus import INT16, Modulus, N
from kemforge.kernels.vectors import BYTES, LANES, LOAD, STORE


def _loop(f: Function, m: Modulus, pointers: list[Reg], terms: int, count: int, weight: Reg | None) -> None:
    term, old = Range.within(m.packed) * INT16, Range.within(m.reduced) * INT16
    (term * (2 * terms) + old).inside(Range.within(2**31 - 1), "a sum of products")  # so |result| < q / 2 + 1 / 2

    total, a, b, gammas = pointers
    q, q_inverse, previous = f.op("vdup.32", f.const(m.q)), f.const(pow(m.q, -1, 2**32)), f.copy(total)
    rows = [[f.op("add", row, 2 * N * n) if n else row for row in (a, b)] for n in range(terms)]

    def add(x: Reg | None, y: Reg) -> Reg:
        return f.op("vadd.i32", x, y) if x else y

    def reduce(x: Reg) -> Reg:
        return f.op("vrmulh.s32", f.op("vmul.i32", x, q_inverse), q)

    with f.loop(count // LANES, overlap=count == N):
        low = high = wrapped = None
        for row in rows:
            x, y = (f.load(pointer, 0, LOAD, step=BYTES) for pointer in row)
            wrapped = add(wrapped, f.op("vmullt.s16", x, y))
            low = add(low, f.op("vmullb.s16", x, y))
            swapped = f.op("vrev32.16", y)
            high = add(add(high, f.op("vmullb.s16", x, swapped)), f.op("vmullt.s16", x, swapped))
        assert low and high and wrapped
        if weight:
            pairs = f.load(previous, 0, LOAD, step=BYTES)
            f.op("vmla.s32", f.op("vmovlb.s16", pairs), weight, to=low)
            f.op("vmla.s32", f.op("vshr.s32", pairs, 16), weight, to=high)
        wrapped = f.op("vmul.i32", reduce(wrapped), f.load(gammas, 0, "vldrh.s32", step=8))
        second = reduce(high)
        f.store(f.op("vsli.32", second, 16, to=reduce(add(low, wrapped))), total, 0, STORE, step=BYTES)


def product(modulus: Modulus, target: Target, terms: int) -> Routine:
    return scalar.product(modulus, target, terms, _loop)
