"""Schoolbook products, unrolled: a few sums at a time stay in registers while the operands stream past.

A DSP instruction takes two products from pairs of neighbours. For every other sum one operand's pairs straddle its
words, and are repacked or loaded off the word boundary.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from kemforge.asm import Target
from kemforge.asm.fragment import Fitted, Fragment, fastest
from kemforge.catalogue.cores import Core
from kemforge.kernels.product.prices import may_straddle
from kemforge.kernels.product.views import lanes
from kemforge.machine.isa import Feature

R, A, B = range(3)  # the streams


class Shape(NamedTuple):
    """What a routine (r, a, b) computes. It may read its operands, and only them, a word at a time.

    Plain, r[i] is the sum of a[i - j] b[j]. In Toeplitz form a has 2n entries, and the sum is of a[n + i - j] b[j].
    """

    n: int
    results: int  # n for Toeplitz; else 2n - 1, or 2n to end with a zero
    toeplitz: bool = False
    addend: int | None = None  # from this index up, the product is added to what r holds
    width: int = 0  # of b, if it is not n

    @property
    def fresh(self) -> int:
        """How many results, from the first, overwrite r."""
        return self.results if self.addend is None else self.addend

    @property
    def lead(self) -> int:
        """The entries of a before the one that b[0] meets in r[0]."""
        return self.n if self.toeplitz else 0

    def contract(self, name: str) -> str:
        operands = f"uint16_t r[{self.results}], a[{self.n + self.lead}], b[{self.width or self.n}]"
        index = f"{self.n} + i - j" if self.toeplitz else "i - j"
        added = "" if self.addend is None else f" From i = {self.addend} on, it is added to what r holds."
        return f"{name}(r, a, b), for {operands}\nr[i] is the sum of a[{index}] b[j], modulo q.{added}"


class Order(NamedTuple):
    sums: int  # in registers at once
    stride: int  # between them: 2 takes the odd ones first, and then the even
    straddler: int  # the operand that gives way
    repack: bool
    slack: int


def _orders(shape: Shape, core: Core, available: int) -> Iterator[Order]:
    half = available // 2
    if lanes(core) == 1:
        for sums in range(max(half - 1, 1), half + 1):
            yield Order(sums, 1, B, False, 0)
        return
    for sums in (1, 2, 3) if shape.n <= 16 else ():
        yield Order(sums, 2, A, True, 0)
        yield Order(sums, 2, B, True, 0)
    for sums in (half - 1, half - 2) if shape.n > 8 else ():
        yield Order(sums, 2, A, True, 0)
        yield Order(sums, 2, B, True, 1)
        if may_straddle(core):
            yield Order(sums, 2, A, False, 0)


@cache
def tile(shape: Shape, core: Core, available: int, thorough: bool) -> Fitted:
    """The best of a few orders, in `available` registers."""
    return fastest(_fits(shape, core, available), 8 if thorough else 3)


@lru_cache(maxsize=64)
def _fits(shape: Shape, core: Core, available: int) -> list[Fitted]:
    orders = _orders(shape, core, available)
    return [_draft(shape, core, order).fit(Target(core), available, order.slack) for order in orders]


@lru_cache(maxsize=256)
def _draft(shape: Shape, core: Core, order: Order) -> Fragment:
    draft, n = Fragment(), shape.n
    lengths = {A: 2 * n if shape.toeplitz else n, B: shape.width or n}

    def word(stream: int, index: int) -> int:
        """The word that holds a coefficient."""
        index -= index % lanes(core)
        return draft.load("ldr" if lanes(core) == 2 and index + 1 < lengths[stream] else "ldrh", stream, 2 * index)

    def pair(stream: int, index: int) -> tuple[int, bool]:
        """A coefficient and the next in one word, and whether they have changed places."""
        if index % 2 and order.repack:
            return draft.op("pkhbt", word(stream, index + 1), word(stream, index)), True
        return draft.load("ldr", stream, 2 * index), False

    def accumulate(total: int | None, i: int, j: int, count: int) -> int:
        """Add a[i] b[j], and a[i - 1] b[j + 1] if `count` is 2."""
        if count == 2:
            (x, x_swapped), (y, y_swapped) = pair(A, i - 1), pair(B, j)
            suffix = "x" if x_swapped == y_swapped else ""
            first, later = "smuad" + suffix, "smlad" + suffix
        elif lanes(core) == 2:
            x, y, suffix = word(A, i), word(B, j), "bt"[i % 2] + "bt"[j % 2]
            first, later = "smul" + suffix, "smla" + suffix
        else:
            x, y, first, later = word(A, i), word(B, j), "mul", "mla"
        if total is None:
            return draft.op(first, x, y)
        if not core.has(Feature.MULTIPLY_ADD):
            return draft.op("add", total, draft.op("mul", x, y))
        return draft.op(later, x, y, total)

    outputs = range(min(shape.results, n + lengths[B] - 1))
    phases = [outputs] if order.stride == 1 else [outputs[1::2], outputs[::2][::-1]]
    groups = [group for phase in phases for group in _groups(phase, order.sums)]
    for number, group in enumerate(groups):
        direction = -1 if number % 2 else 1
        work = [(j, count, k) for k in group for j, count in _terms(shape, k, lanes(core), order.straddler)]
        work.sort(key=lambda term: (direction * (2 * term[0] + term[1]), -direction * term[2]))
        totals = {k: draft.load("ldrh", R, 2 * k) if k >= shape.fresh else None for k in group}
        last = {k: j for j, _, k in work}
        for j, count, k in work:
            totals[k] = total = accumulate(totals[k], k - j + shape.lead, j, count)
            if j == last[k]:
                draft.store("strh", total, R, 2 * k)
    if shape.fresh > len(outputs):
        draft.store("strh", draft.const(0), R, 4 * n - 2)
    return draft


def _groups(outputs: range, most: int) -> list[range]:
    count = -(-len(outputs) // most)
    return [outputs[len(outputs) * i // count : len(outputs) * (i + 1) // count] for i in range(count)]


def _terms(shape: Shape, k: int, width: int, straddler: int) -> Iterator[tuple[int, int]]:
    """Cut the sum for r[k] into instructions: the first j of each, and how many products it takes."""
    n = shape.n
    j, stop = (0, n) if shape.toeplitz else (max(k - n + 1, 0), min(k + 1, shape.width or n))
    parity = 0 if straddler == A else (k + shape.lead + 1) % 2
    while j < stop:
        count = 2 if width == 2 and j % 2 == parity and j + 1 < stop else 1
        yield j, count
        j += count
