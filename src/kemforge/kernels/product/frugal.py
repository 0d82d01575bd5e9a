"""Routines around the levels: those that save stack or flash, and those that fit a plain product to a ring."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from kemforge.asm import Function, Target
from kemforge.catalogue.cores import Core
from kemforge.kernels.folds import Wrap, folds
from kemforge.kernels.product.levels import A, B, R, diagonals
from kemforge.kernels.product.linear import Map, Value
from kemforge.kernels.product.prices import Price
from kemforge.kernels.product.program import Call, Program, Repeat, Scope, Step, Sweep, Tile, multiply
from kemforge.kernels.product.tile import Shape
from kemforge.kernels.product.views import SCRATCH, Piece, Place, View, lanes

_SPARE = Place(SCRATCH)
_NOTHING = View(())


def copy(source: View, target: View, length: int, unroll: int, core: Core) -> Sweep:
    return Sweep(list, [source], [target], length + length % lanes(core), unroll, core)


def _clear(place: Place, length: int, unroll: int, core: Core) -> Sweep:
    return copy(_NOTHING, View.of(place, length), length, unroll, core)


@dataclass(frozen=True)
class _Written:
    """A step that is short, or whose registers are the allocator's affair: it is priced by writing it."""

    core: Core
    emit: Callable[[Scope], None]

    @cached_property
    def price(self) -> Price:
        routine = Program([self]).write(Function("trial", Target(self.core), private=True), None)
        return Price(routine.cycles - 4, routine.size - 4, 0, max(routine.stack - 4, 0))  # less its entry and exit


@cache
def schoolbook(shape: Shape, core: Core) -> Program:
    """A tile may count on its pointers' registers where it is soon done with them, or spare ones can hold them."""
    if core.isa.spare:
        return Program([Tile(shape, (R, A, B), core, busy=-1)])
    if lanes(core) == 2 and shape.n <= 12:
        tries = (_Written(core, Tile(shape, (R, A, B), core, busy).emit) for busy in (0, -3))
        return Program([min(tries, key=lambda step: step.price)])
    return Program([Tile(shape, (R, A, B), core)])


def _differences(blocks: Sequence[Value]) -> list[Value]:
    a0, a1, b0, b1 = blocks
    return [a0 - a1, b1 - b0]


def _set_aside(blocks: Sequence[Value]) -> list[Value]:
    low, high = blocks
    return [low - high, low]


def _prepare_lowest(blocks: Sequence[Value]) -> list[Value]:
    r0, r1, r2, r3 = blocks
    return [r1 + r2, r3 - r0]


def _add_lower(blocks: Sequence[Value]) -> list[Value]:
    return [high + low for low, high in pairwise(blocks)]


@cache
def in_place(shape: Shape, unroll: int, core: Core) -> Program:
    """Karatsuba with no room for any product, after Roche (ISSAC 2009), for r whose upper half may hold an addend.

    With y = x^(n/2), a b = (1 + y)(a0 b0 + y a1 b1) + y (a0 - a1)(b1 - b0). Each product lands on two of r's four
    blocks, overwriting the lower and adding to the upper, while block 0 keeps what would be lost. One difference lies
    there too, and the other in block 1 or, if there is an addend, on the stack.
    """
    size, adds = shape.n // 2, shape.addend is not None
    r = View.of(R, shape.results).blocks(4, size)
    halves = [*View.of(A, shape.n).blocks(2, size), *View.of(B, shape.n).blocks(2, size)]
    other, middle = (_SPARE, 1) if adds else (R.plus(size), 2)

    def sweep(function: Map, inputs: Sequence[View], outputs: Sequence[View]) -> Sweep:
        return Sweep(function, inputs, outputs, size, unroll, core)

    steps: list[Step] = [
        sweep(_differences, halves, [r[0], View.of(other, size)]),
        sweep(list, [r[2] + r[3] * -1 if adds else _NOTHING], [r[middle + 1]]),
        Call((R.plus(middle * size), R, other), core),
        sweep(_set_aside, r[middle : middle + 2], r[:2]),
        *([] if adds else [sweep(list, [_NOTHING], r[3:])]),
        Call((R.plus(2 * size), A.plus(size), B.plus(size)), core),
        sweep(_prepare_lowest, r, r[1:3]),
        Call((R, A, B), core),
        sweep(_add_lower, r[:3], r[1:3]),
    ]
    return Program(steps, size if adds else 0, Shape(size, 2 * size - 1, addend=size))


@cache
def tiles(shape: Shape, size: int, core: Core) -> Program:
    """Schoolbook in two loops over square tiles."""
    turns = shape.n // size
    inner = Shape(size, size if shape.toeplitz else 2 * size - 1, shape.toeplitz, addend=0)
    tile = Tile(inner, (Place("cell"), Place("factor"), Place("strip")), core, -bool(core.isa.spare))
    outer = {"strip": (B, size), "row": (A.plus(shape.n - size), -size) if shape.toeplitz else (R, size)}
    starts = (R, Place("row")) if shape.toeplitz else (Place("row"), A)
    row = Repeat(turns, {"cell": (starts[0], size), "factor": (starts[1], size)}, [tile], core, crowded=size > 4)
    return Program([_clear(R, shape.fresh, 4 if size > 8 else 1, core), Repeat(turns, outer, [row], core, size > 4)])


@cache
def peel(shape: Shape, edge: int, core: Core) -> Program:
    """Multiply all but the last `edge` coefficients by another plan, and those by schoolbook."""
    n, width = shape.n - edge, 2 * lanes(core)

    def strip(long: Place, short: Place, length: int) -> Iterator[Step]:
        def tile(count: int, r: Place, a: Place, busy: int) -> Tile:
            return Tile(Shape(count, count + edge - 1, addend=0, width=edge), (r, a, short.plus(n)), core, busy)

        turns, rest = divmod(length, width)
        if turns:
            cursors = {"cell": (R.plus(n), width), "factor": (long, width)}
            yield Repeat(turns, cursors, [tile(width, Place("cell"), Place("factor"), 1)], core)
        if rest:
            yield tile(rest, R.plus(n + length - rest), long.plus(length - rest), 0)

    inner = Shape(n, 2 * n, addend=None if shape.addend is None else n)
    clear = _clear(R.plus(inner.fresh), shape.fresh - inner.fresh, 1, core)
    return Program([clear, Call((R, A, B), core), *strip(A, B, shape.n), *strip(B, A, n)], 0, inner)


def reduction(full: Place, n: int, wrap: Wrap, unroll: int, core: Core) -> Sweep:
    """Write r from a plain product, where x^n is the polynomial `wrap`."""
    folded = View.of(full, n)
    folded += View(tuple(Piece(start, stop, full.plus(at), sign) for start, stop, at, sign in folds(n, wrap)))
    return copy(folded, View.of(R, n), n, unroll, core)


def fold(n: int, wrap: Wrap, unroll: int, core: Core, in_line: bool) -> Program:
    inner = Shape(n, 2 * n)
    steps = [multiply(inner, (_SPARE, A, B), core, in_line), reduction(_SPARE, n, wrap, unroll, core)]
    return Program(steps, 2 * n, None if in_line else inner)


def toeplitz(n: int, wrap: Wrap, unroll: int, core: Core, in_line: bool) -> Program:
    """Write out a ring element's diagonals, and multiply by them."""
    inner = Shape(n, n, toeplitz=True)
    write_out = copy(diagonals(n, *wrap), View.of(_SPARE, 2 * n), 2 * n, unroll, core)
    return Program([write_out, multiply(inner, (R, _SPARE, B), core, in_line)], 2 * n, None if in_line else inner)


@cache
def horner(n: int, wrap: Wrap, unroll: int, core: Core) -> Program:
    """r = r x + a b[j], for j from n - 1 down: the least code and stack for a ring."""

    def emit(scope: Scope) -> None:
        f, b = scope.f, scope.pointer(B.plus(n))
        with f.loop(n):
            r, a = scope.pointer(R), scope.pointer(A)
            factor, top = f.load(b, -2, "ldrh", step=-2), f.load(r, 2 * n - 2, "ldrh")
            carry = f.copy(top) if wrap[0] > 0 else f.op("rsb", top, 0)
            if len(wrap) > 1:  # x^n has a second term: add it where the shift will move it into place
                at = 2 * (len(wrap) - 2)
                f.store(f.op("add", f.load(r, at, "ldrh"), top), r, at, "strh")

            def advance(count: int) -> None:
                below = carry
                for offset in range(0, 2 * count, 2):
                    old = f.load(r, offset, "ldrh")
                    f.store(f.op("mla", f.load(a, offset, "ldrh"), factor, below), r, offset, "strh")
                    below = old
                for pointer in (r, a):
                    f.op("add", pointer, 2 * count, to=pointer)
                f.copy(below, to=carry)

            if n >= unroll:
                with f.loop(n // unroll):
                    advance(unroll)
            advance(n % unroll)

    return Program([_clear(R, n, 1, core), _Written(core, emit)])
