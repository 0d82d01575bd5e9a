"""The products of the leaves, modulo x^leaf - w. Each comes out divided by 2^32."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from kemforge.asm import Function, RangeError, Reg
from kemforge.kernels.modular.field import WORD_LIMIT, Field, LongField, Residue
from kemforge.kernels.modular.loops import Cursor, sweep
from kemforge.kernels.modular.passes import Transform
from kemforge.kernels.modular.plantard import Factor
from kemforge.kernels.modular.roots import centred


@dataclass(frozen=True)
class Tiling:
    outputs: int  # that are summed side by side
    reread: bool = False  # whether each tile loads the first operand anew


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
    for _ in sweep(f, rows, list(cursors.values()), max(t.copies * 8 // t.shape.leaf**2, 1)):
        k.constants.next_row()
        leaf = _Leaf(k, t, (cursors[x.pointer], x.bound), (cursors[y.pointer], y.bound), t.roots.powers(blocks))
        for low in range(0, t.shape.leaf, tiling.outputs):
            tile = range(low, min(low + tiling.outputs, t.shape.leaf))
            for index, value in zip(tile, leaf.products(tile, tiling.reread), strict=True):
                value = k.within(value, half)
                stored = max(stored, value.bound)
                if terms > 1 and terms * value.bound <= t.limit:
                    value = k.add(value, Residue(target.load(index), (terms - 1) * value.bound))
                elif terms > 1:
                    value = k.within(k.add(value, Residue(target.load(index), half)), half)
                stored = max(stored, value.bound)
                target.store(value.reg, index)
    k.constants.close()
    return stored


class _WordSum:
    """A sum of products that fits a word."""

    def __init__(self, k: Field) -> None:
        self.k, self.bound = k, 0
        self.words: tuple[Reg, ...] = ()

    def add(self, x: Residue, y: Residue) -> None:
        self.bound += x.bound * y.bound
        self.words = (self.k.f.op("mla" if self.words else "mul", x.reg, y.reg, *self.words),)

    def divided(self) -> Residue:
        """By 2^32, modulo p."""
        k = self.k
        if self.bound > k.capacity(k.p):
            raise RangeError(f"a sum of products modulo {k.p} may reach {self.bound}")
        return k.combine([(Residue(self.words[0], self.bound), (pow(2, -32, k.p),))])


class _LongSum:
    """One in two words."""

    def __init__(self, k: LongField) -> None:
        self.k, self.bound = k, 0
        self.words: tuple[Reg, Reg] | None = None

    def add(self, x: Residue, y: Residue) -> None:
        self.bound += x.bound * y.bound
        if self.words:
            self.k.f.long("smlal", x.reg, y.reg, to=self.words)
        else:
            self.words = self.k.f.long("smull", x.reg, y.reg)

    def divided(self) -> Residue:
        assert self.words
        return self.k.divided(self.words, self.bound)


class _DividedSum:
    """One whose products are divided as they come, for a core that cannot sum two words cheaply."""

    def __init__(self, k: Field) -> None:
        self.k = k
        self.total: Residue | None = None

    def add(self, x: Residue, y: Residue) -> None:
        product = self.k.product(x, y)
        self.total = self.k.add(self.total, product) if self.total else product

    def divided(self) -> Residue:
        assert self.total
        return self.total


class _Leaf:
    """Output j is the sum of x[i] y[j - i], where y[m] for negative m stands for w y[m + leaf].

    With long multiplies, w goes into the sum of those terms instead, which takes fewer registers. The first tile
    reads all of y, before anything is stored.
    """

    def __init__(self, k: Field, t: Transform, x: tuple[Cursor, int], y: tuple[Cursor, int], w: Factor) -> None:
        self.k, self.size, self.long, self.w = k, t.shape.leaf, t.width == 4, w
        room = ((WORD_LIMIT - 2 * k.p) << 32 if self.long else k.capacity(k.p)) // self.size
        reduced = 3 * k.p // 4 if self.long else k.p // 2
        y_limit = max(y[1], reduced) if x[1] * y[1] <= room else reduced
        x_limit = x[1] if x[1] * y_limit <= room else reduced
        self.x = cache(lambda i: k.within(Residue(x[0].load(i), x[1]), x_limit))
        self.y = cache(
            lambda m: k.within(Residue(y[0].load(m), y[1]), y_limit) if m >= 0 else k.times(self.y(m + self.size), w)
        )

    def _sum(self) -> _WordSum | _LongSum | _DividedSum:
        if not self.long:
            return _WordSum(self.k)
        return _LongSum(self.k) if isinstance(self.k, LongField) else _DividedSum(self.k)

    def products(self, tile: range, reread: bool) -> list[Residue]:
        k, size = self.k, self.size
        if reread:
            self.x.cache_clear()
        sums = {j: self._sum() for j in tile}
        pairs = [(i, j) for i in range(size) for j in reversed(tile)]
        if self.long and isinstance(k, LongField):
            wrapped = {j: self._sum() for j in tile if j < size - 1}
            for i, j in reversed(pairs):
                if i > j:
                    wrapped[j].add(self.x(i), self.y(j - i + size))
            for j, total in wrapped.items():
                sums[j].add(total.divided(), Residue(k.constants.word(_scaled(self.w, k.p)), k.p // 2))
            pairs = [(i, j) for i, j in sorted(pairs) if i <= j]
        for i, j in pairs:
            y = self.y(j - i)
            sums[j].add(self.x(i), y)
        return [total.divided() for total in sums.values()]


@cache
def _scaled(w: Factor, p: int) -> Factor:
    return tuple(centred(value << 32, p) for value in w)
