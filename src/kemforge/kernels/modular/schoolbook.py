"""Schoolbook products modulo an odd q, for operands too short or budgets too tight for a transform."""

from __future__ import annotations

from functools import cache
from itertools import pairwise

from kemforge.asm import Function, Reg
from kemforge.kernels.folds import Wrap, folds
from kemforge.kernels.modular.field import HALF_LIMIT, WORD_LIMIT, Field, Residue, scalar_field
from kemforge.kernels.modular.passes import Source
from kemforge.kernels.modular.wide import field_for


def _add_product(k: Field, total: Residue | None, x: Residue, y: Residue, op: str = "mla") -> Residue:
    if total is None and op == "mla":
        return Residue(k.f.op("mul", x.reg, y.reg), x.bound * y.bound)
    total = k.within(total or Residue(k.f.const(0), 0), WORD_LIMIT - x.bound * y.bound)
    return Residue(k.f.op(op, x.reg, y.reg, total.reg), total.bound + x.bound * y.bound)


def _load(source: Source) -> str:
    return "ldr" if source.width == 4 else "ldrsh" if source.signed else "ldrh"


def unrolled(f: Function, left: Source, right: Source, q: int, wrap: Wrap, tile: int) -> None:
    """f(r, a, b) in straight-line code, `tile` results at a time, for q below 2^15."""
    r, a, b = f.argument("r"), f.argument("a"), f.argument("b")
    k, n, width = scalar_field(f.target.isa)(f, q), left.n, left.width
    count = n if wrap else 2 * n - 1

    def read_a(i: int) -> Residue:
        return Residue(f.load(a, width * i, _load(left)), left.bound)

    def read_b(i: int) -> Residue:
        value = Residue(f.load(b, width * i, _load(right)), right.bound)
        return k.within(value, max(q, 2**24 // q))  # so that a product leaves a word room for a residue

    for first in range(0, count, tile):
        results = range(first, min(first + tile, count))
        totals: dict[int, Residue] = {}
        factor_a, factor_b = cache(read_a), cache(read_b)
        summed = cache(k.add)
        for i in range(n):
            for j in results:
                # The degrees of the whole product that land on x^j, less i. Those after the first have one sign.
                landing = [(j, 1), *((j + at, sign) for start, stop, at, sign in folds(n, wrap) if start <= j < stop)]
                parts = [(factor_b(degree - i), sign) for degree, sign in landing if 0 <= degree - i < n]
                if parts:
                    (y, sign), *others = parts
                    y = summed(y, others[0][0]) if others else y
                    totals[j] = _add_product(k, totals.get(j), factor_a(i), y, "mla" if sign > 0 else "mls")
        for j in results:
            f.store(k.canonical(totals[j]), r, width * j, "str" if width == 4 else "strh")


def looped(f: Function, left: Source, right: Source, q: int, wrap: Wrap) -> None:
    """f(r, a, b) in the least code, and no stack but for saved registers."""
    r, a, b = f.argument("r"), f.argument("a"), f.argument("b")
    n, width, product, wide = left.n, left.width, left.bound * right.bound, max(q, right.bound) > HALF_LIMIT
    k, store = field_for(f.target.isa, wide)(f, q), "str" if width == 4 else "strh"

    def dot(up: Reg, down: Reg, terms: Reg, usual: float) -> Residue:
        """The sum of up[i] down[-i]."""
        total, top, up, down = f.const(0), f.const(0), f.copy(up), f.copy(down)
        overflows = n * product + q > WORD_LIMIT
        with f.loop(f.copy(terms), usual):
            x, y = f.load(up, 0, _load(left), step=width), f.load(down, 0, _load(right), step=-width)
            if wide:
                divided = k.product(Residue(x, left.bound), Residue(y, right.bound))
                f.copy(k.within(k.add(Residue(total, q), divided), q).reg, to=total)
            elif overflows:
                term = f.op("mul", x, y)
                f.op("add", total, term, to=total)
                f.op("add", top, term.asr(16), to=top)
            else:
                f.op("mla", x, y, total, to=total)
        if wide:
            return k.times(Residue(total, q), (2**32 % q,))
        if not overflows:
            return Residue(total, n * product)
        bottom = Residue(f.op("sub", total, top.lsl(16)), n << 16)  # the sum of the low halves, which never wrapped
        return k.add_unreduced(bottom, [(k.within(Residue(top, n * ((product >> 16) + 1)), q), (2**16 % q,))])

    terms, out = f.const(0), f.copy(r)
    with f.loop(n):
        f.op("add", terms, 1, to=terms)
        f.store(k.canonical(dot(a, b, terms, (n + 1) / 2)), out, 0, store, step=width)
        f.op("add", b, width, to=b)
    if n == 1:
        return
    f.op("sub", b, width, to=b)
    out = r if wrap else out  # it moves as the degree does, from r for degree n
    f.op("sub", terms, 1, to=terms)
    spans = [(fold.start + fold.offset, fold.stop + fold.offset, fold) for fold in folds(n, wrap)]
    for first, stop in pairwise(sorted({n, 2 * n - 1, *(edge for span in spans for edge in span[:2])})):
        last = stop == 2 * n - 1
        with f.loop(terms, stop - first) if last else f.loop(stop - first):
            total = dot(f.op("add", a, width, to=a), b, terms, 2 * n - (first + stop + 1) / 2)
            for fold in (fold for low, high, fold in spans if low <= first < high):
                at = width * (n - fold.offset)
                before = Residue(f.load(out, at, _load(left)), q - 1)
                f.store(k.canonical(k.add(before, total, fold.sign)), out, at, store)
            if not wrap:
                f.store(k.canonical(total), out, 0, store)
            f.op("add", out, width, to=out)
            if not last:
                f.op("sub", terms, 1, to=terms)
