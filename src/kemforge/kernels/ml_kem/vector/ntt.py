"""The NTT and its inverse (FIPS 203, algorithms 9 and 10), in three passes.

A product is Barrett's: x w - round(x w' / 2^15) q, with w' = round(2^15 w / q). The five outer layers pair whole
vectors, and their twiddles are scalars. The two inner ones pair words, so their pass transposes as it loads and stores.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from kemforge.asm import Function, Range, Reg, Routine, Table, Target
from kemforge.kernels.ml_kem.modulus import INT16, Modulus, N
from kemforge.kernels.ml_kem.ntt import bounds, transformer
from kemforge.kernels.vectors import BYTES, LOAD, STORE, words

_PASSES = ((0, 2), (2, 3), (5, 2))  # the first layer of each, and how many


class _Lanes(NamedTuple):
    reg: Reg
    bound: int


class _Twiddle(NamedTuple):
    w: Reg | None  # None for 1
    quotient: Reg
    error: int  # the most that |2^15 w - w' q| can be


class _Transform:
    def __init__(self, modulus: Modulus, target: Target, inverse: bool, small: bool) -> None:
        self.m, self.inverse, self.overlap = modulus, inverse, not small
        self.f = f = transformer(modulus, target, inverse)
        self.poly, self.table = f.argument("poly"), f.argument("table")
        self.minus_q = f.const(-modulus.q % 2**16)
        self.one = f.const(round(2**15 / modulus.q))  # its w'
        self.words: list[int] = []

    def _pair(self, node: int) -> tuple[int, int]:
        """w and w'. Node 0 stands for the scale of the inverse, which its last layer applies."""
        m = self.m
        w = m.zeta(node)
        if self.inverse:
            w = (pow(w, -1, m.q) if node else 1) * (m.inverse_scale if node < 2 else 1)
        return m.centred(w), (m.centred(w) * 2**16 + m.q) // (2 * m.q)

    def _error(self, nodes: Sequence[int]) -> int:
        return max(abs(w * 2**15 - quotient * self.m.q) for w, quotient in map(self._pair, nodes))

    def _times(self, x: _Lanes, twiddle: _Twiddle) -> _Lanes:
        f = self.f
        quotient = f.op("vqrdmulh.s16", x.reg, twiddle.quotient)
        low = f.op("vmul.i16", x.reg, twiddle.w) if twiddle.w else x.reg
        bound = (self.m.q * 2**14 + x.bound * twiddle.error) >> 15
        return _Lanes(f.op("vmla.s16", quotient, self.minus_q, to=low), bound)

    def _sum_and_difference(self, a: _Lanes, b: _Lanes) -> tuple[_Lanes, _Lanes]:
        bound = Range.within(a.bound + b.bound).signed(16, "a butterfly's result").bound
        difference = self.f.op("vsub.i16", a.reg, b.reg)
        return _Lanes(self.f.op("vadd.i16", a.reg, b.reg), bound), _Lanes(difference, bound)

    def _butterflies(self, depth: int) -> Iterator[tuple[int, int, int, bool]]:
        """Depth first: the node within the block, the two places, and whether they are final."""

        def below(node: int, start: int, size: int) -> Iterator[tuple[int, int, int, bool]]:
            half = size // 2
            own = [(node, n, n + half, node == 1 if self.inverse else half == 1) for n in range(start, start + half)]
            rest = [*below(2 * node, start, half), *below(2 * node + 1, start + half, half)] if half > 1 else []
            yield from [*rest, *own] if self.inverse else [*own, *rest]

        return below(1, 0, 1 << depth)

    def _network(
        self, depth: int, load: Callable[[int], _Lanes], twiddle: Callable[[int], _Twiddle], scales: bool
    ) -> Iterator[tuple[int, _Lanes]]:
        """Each result as soon as it is made."""
        values: dict[int, _Lanes] = {}
        for node, a, b, final in self._butterflies(depth):
            second = values.get(b) or load(b)
            if not self.inverse:
                second = self._times(second, twiddle(node))
            values[a], values[b] = self._sum_and_difference(values.get(a) or load(a), second)
            if self.inverse:
                values[b] = self._times(values[b], twiddle(node))
                values[a] = self._times(values[a], twiddle(0)) if scales and final else values[a]
            if final:
                yield from ((a, values[a]), (b, values[b]))

    def _within(self, x: _Lanes, limit: int) -> _Lanes:
        if x.bound > limit:
            quotient = round(2**15 / self.m.q)
            x = self._times(x, _Twiddle(None, self.one, abs(2**15 - quotient * self.m.q)))
        Range.within(x.bound).inside(Range.within(limit), "a stored coefficient")
        return x

    def _order(self, depth: int, scales: bool) -> list[int]:
        """The nodes of a block, as its butterflies first need them."""
        return [*dict.fromkeys(node for node, *_ in self._butterflies(depth)), *([0] if scales else [])]

    def outer(self, first: int, depth: int, bound: int, limit: int) -> int:
        """One pass over coefficients within `bound`. It returns their bound after it, which is within `limit`."""
        f, scales, stride = self.f, self.inverse and first == 0, 2 * (N >> first + depth)
        order, blocks = self._order(depth, scales), range(1 << first, 2 << first)
        self.words += (x % 2**16 for block in blocks for n in order for x in self._pair(_node(block, n)))
        known: dict[int, _Twiddle] = {}

        def twiddle(n: int) -> _Twiddle:
            if n not in known:
                w, quotient = f.load_many(self.table, 2)
                known[n] = _Twiddle(w, quotient, self._error([_node(block, n) for block in blocks]))
            return known[n]

        for n in order if first == 0 else ():  # one block, whose twiddles stay in registers
            twiddle(n)
        step = BYTES if first == 0 else stride << depth
        source, sink = _Walker(f, self.poly, step), _Walker(f, self.poly, step)
        with f.loop(2 * N // BYTES >> depth, overlap=self.overlap):
            stored = []
            for n, x in self._network(depth, lambda n: _Lanes(source.load(n * stride), bound), twiddle, scales):
                stored.append(self._within(x, limit))
                sink.store(stored[-1].reg, n * stride)
        return max(x.bound for x in stored)

    def inner(self, first: int, depth: int, bound: int, limit: int) -> int:
        """The same for the last two layers. Each word of a vector belongs to another block."""
        f, order, blocks = self.f, self._order(depth, False), range(1 << first, 2 << first)
        for four in (blocks[at : at + 4] for at in range(0, len(blocks), 4)):
            for n in order:
                for side in (1, 0):
                    self.words += words([self._pair(_node(block, n))[side] for block in four for _ in range(2)])
        known: dict[int, _Twiddle] = {}

        def twiddle(n: int) -> _Twiddle:
            if n not in known:
                quotient, w = (f.load(self.table, 0, LOAD, step=BYTES) for _ in range(2))
                known[n] = _Twiddle(w, quotient, self._error([_node(block, n) for block in blocks]))
            return known[n]

        source, sink = f.copy(self.poly), f.copy(self.poly)
        with f.loop(len(blocks) // 4, overlap=self.overlap):
            loaded = f.load_interleaved(source)
            results = self._network(depth, lambda n: _Lanes(loaded[n], bound), twiddle, False)
            stored = {n: self._within(x, limit) for n, x in results}
            f.store_interleaved([stored[n].reg for n in range(4)], sink)
        return max(x.bound for x in stored.values())


def _node(block: int, n: int) -> int:
    """Node n of the subtree whose root is `block`."""
    return n and n + (block - 1 << n.bit_length() - 1)


class _Walker:
    """A pointer that its first access of a turn moves on, for free."""

    def __init__(self, f: Function, start: Reg, step: int) -> None:
        self.f, self.start, self.step = f, start, step
        self.before, self.pointer, self.at = f.here(), f.variable(start.region), -1

    def _place(self, offset: int) -> tuple[int, int]:
        if self.at >= 0:
            return offset - self.at, 0
        with self.f.back_in(self.before):
            self.f.op("add", self.start, offset - self.step, to=self.pointer)
        self.at = offset
        return self.step, self.step

    def load(self, offset: int) -> Reg:
        offset, step = self._place(offset)
        return self.f.load(self.pointer, offset, LOAD, step=step)

    def store(self, value: Reg, offset: int) -> None:
        offset, step = self._place(offset)
        self.f.store(value, self.pointer, offset, STORE, step=step)


def transform(modulus: Modulus, target: Target, inverse: bool, small: bool = False) -> tuple[Routine, Table]:
    """Only the inverse must reduce: each of its layers may double a coefficient."""
    t, passes = _Transform(modulus, target, inverse, small), _PASSES[::-1] if inverse else _PASSES
    bound, promised = bounds(modulus, target, inverse)
    limits = [INT16.high >> depth if inverse else INT16.high for _, depth in passes[1:]]
    for (first, depth), limit in zip(passes, [*limits, promised], strict=True):
        bound = (t.inner if first + depth == modulus.layers else t.outer)(first, depth, bound, limit)
    return t.f.finish(), Table(f"{t.f.name}_roots", tuple(t.words), alignment=8)
