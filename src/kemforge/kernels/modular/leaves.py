"""The products of the leaves, modulo x^leaf - w. Each comes out divided by 2^32."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from kemforge.asm import Function, RangeError, Reg

from .field import WORD_LIMIT, Factor, Field, Value
from .loops import Cursor, sweep
from .passes import Transform


@dataclass(frozen=True)
class Tiling:
    outputs: int  # that are summed side by side
    reread: bool  # whether each tile loads the first operand anew


@dataclass(frozen=True)
class Evaluated:
    pointer: Reg
    bound: int


def multiply_leaves(
    f: Function, t: Transform, tiling: Tiling, out: Reg, x: Evaluated, y: Evaluated, terms: int = 1
) -> int:
    """out = x y, or for more `terms` than one, out += x y. Returns a bound on that many. `out` may be y, but not x."""
    (rows, blocks), k = t.walk(f, len(t.shape.radices)), t.field(f, "leaves")
    cursors = {pointer: Cursor.at(f, pointer, t.width) for pointer in dict.fromkeys((out, x.pointer, y.pointer))}
    target, half, stored = cursors[out], t.limit // 2, 0
    for _ in sweep(f, rows, list(cursors.values()), max(t.copies * 4 // t.shape.leaf**2, 1)):
        k.constants.next_row()
        leaf = _Leaf(k, t, (cursors[x.pointer], x.bound), (cursors[y.pointer], y.bound), t.roots.powers(blocks))
        for high in range(t.shape.leaf, 0, -tiling.outputs):
            tile = range(max(high - tiling.outputs, 0), high)
            for index, value in zip(tile, leaf.sums(tile, tiling.reread), strict=True):
                value = k.within(value, half)
                stored = max(stored, value.bound)
                if terms > 1 and terms * value.bound <= t.limit:
                    value = k.add(value, Value(target.load(index), (terms - 1) * value.bound))
                elif terms > 1:
                    value = k.within(k.add(value, Value(target.load(index), half)), half)
                stored = max(stored, value.bound)
                target.store(value.reg, index)
    k.constants.close()
    return stored


class _Leaf:
    """Output j is the sum of x[i] y[j - i], where y[m] for negative m stands for w y[m + leaf]."""

    def __init__(self, k: Field, t: Transform, x: tuple[Cursor, int], y: tuple[Cursor, int], w: Factor) -> None:
        self.k, self.size, self.long = k, t.shape.leaf, t.width == 4
        room = ((WORD_LIMIT - k.p) << 32 if self.long else k.capacity) // self.size
        reduced = 3 * k.p // 4 if self.long else k.p // 2
        y_limit = max(y[1], reduced) if x[1] * y[1] <= room else reduced
        x_limit = x[1] if x[1] * y_limit <= room else reduced
        self.x = cache(lambda i: k.within(Value(x[0].load(i), x[1]), x_limit))
        self.y = cache(
            lambda m: k.within(Value(y[0].load(m), y[1]), y_limit) if m >= 0 else k.times(self.y(m + self.size), w)
        )

    def sums(self, tile: range, reread: bool) -> list[Value]:
        f = self.k.f
        if reread:
            self.x.cache_clear()
        sums: dict[int, Sequence[Reg]] = {}
        bounds = dict.fromkeys(tile, 0)
        for i in range(self.size):
            for j in reversed(tile):
                y, x = self.y(j - i), self.x(i)
                bounds[j] += x.bound * y.bound
                if not self.long:
                    sums[j] = [f.op("mla", x.reg, y.reg, *sums[j]) if i else f.op("mul", x.reg, y.reg)]
                elif i:
                    f.long("smlal", x.reg, y.reg, to=(sums[j][0], sums[j][1]))
                else:
                    sums[j] = f.long("smull", x.reg, y.reg)
        return [self._divide(sums[j], bounds[j]) for j in tile]

    def _divide(self, words: Sequence[Reg], bound: int) -> Value:
        k = self.k
        if not self.long:
            if bound > k.capacity:
                raise RangeError(f"a leaf of {self.size} overflows a word modulo {k.p}")
            return k.combine([(Value(words[0], bound), (pow(2, -32, k.p),))])
        low, high = words  # Montgomery's reduction
        multiple = k.f.op("mul", low, k.constants.fixed(-pow(k.p, -1, 2**32)))
        k.f.long("smlal", multiple, k.constants.fixed(k.p), to=(low, high))
        return Value(high, (bound + k.p * 2**31 >> 32) + 1)
