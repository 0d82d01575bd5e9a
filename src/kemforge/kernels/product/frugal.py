"""Routines around the levels: those that save stack or flash, and those that fit a plain product to a ring."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from kemforge.asm import Function, Target
from kemforge.catalogue.cores import Arch, Core
from kemforge.kernels.product.body import lanes
from kemforge.kernels.product.levels import A, B, R, diagonals
from kemforge.kernels.product.linear import Map, Value
from kemforge.kernels.product.steps import Call, Frame, Price, Program, Repeat, Step, Sweep, Tile
from kemforge.kernels.product.tile import Shape
from kemforge.kernels.product.views import SCRATCH, Place, View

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
    emit: Callable[[Frame], None]

    @cached_property
    def price(self) -> Price:
        routine = Program([self]).write(Function("trial", Target(self.core), private=True), None)
        return Price(routine.cycles - 4, routine.size - 4, 0, max(routine.stack - 4, 0))  # less its entry and exit


@cache
def schoolbook(shape: Shape, core: Core) -> Program:
    """A tile may count on its pointers' registers where it is soon done with them, or where they have a shelf."""
    if core.arch == Arch.ARMV6M:
        return Program([Tile(shape, (R, A, B), core, busy=-1)])
    if lanes(core) == 2 and shape.n <= 12:
        tries = (_Written(core, Tile(shape, (R, A, B), core, busy).emit) for busy in (0, -3))
        return Program([min(tries, key=lambda step: step.price)])
    return Program([Tile(shape, (R, A, B), core)])


def _differences(blocks: Sequence[Value]) -> list[Value]:
    a0, a1, b0, b1 = blocks
    return [a0 - a1, b1 - b0]


def _divide(blocks: Sequence[Value]) -> list[Value]:
    """By 1 + y, as a power series in y."""
    quotient = [blocks[0]]
    for block in blocks[1:]:
        quotient.append(block - quotient[-1])
    return quotient


def _multiply(blocks: Sequence[Value]) -> list[Value]:
    """By 1 + y."""
    return [blocks[0], *(high + low for low, high in pairwise(blocks))]


@cache
def in_place(shape: Shape, unroll: int, core: Core) -> Program:
    """Karatsuba as r += (1 + y)(a0 b0 + y a1 b1) + y (a0 - a1)(b1 - b0), with no room for any product.

    Dividing r by 1 + y first lets the outer products be added straight into it. The two differences lie in r itself,
    unless it holds an addend.
    """
    size = shape.n // 2
    r = View.of(R, shape.results).blocks(4, size)
    halves = [*View.of(A, shape.n).blocks(2, size), *View.of(B, shape.n).blocks(2, size)]
    home, middle = (_SPARE, R.plus(size)) if shape.add else (R, R.plus(2 * size))

    def sweep(function: Map, inputs: Sequence[View], outputs: Sequence[View]) -> Sweep:
        return Sweep(function, inputs, outputs, size, unroll, core)

    steps: list[Step] = [
        sweep(_differences, halves, View.of(home, shape.n).blocks(2, size)),
        *([] if shape.add else [_clear(middle, shape.results - shape.n, unroll, core)]),
        Call((middle, home, home.plus(size)), core),
        sweep(_divide, r if shape.add else [_NOTHING, r[2], r[3], _NOTHING], r),
        Call((R, A, B), core),
        Call((R.plus(size), A.plus(size), B.plus(size)), core),
        sweep(_multiply, r, r),
    ]
    return Program(steps, shape.n * shape.add, Shape(size, 2 * size - 1, add=True))


@cache
def tiles(shape: Shape, size: int, core: Core) -> Program:
    """Schoolbook in two loops over square tiles."""
    turns, step = shape.n // size, (Place("cell"), Place("factor"), Place("strip"))
    outer = {"strip": (B, size), "row": (A.plus(shape.n - size), -size) if shape.toeplitz else (R, size)}
    starts = (R, Place("row")) if shape.toeplitz else (Place("row"), A)
    row = Repeat(turns, {"cell": (starts[0], size), "factor": (starts[1], size)}, [Call(step, core)], core)
    steps: list[Step] = [] if shape.add else [_clear(R, shape.results, 1, core)]
    inner = Shape(size, size if shape.toeplitz else 2 * size - 1, shape.toeplitz, add=True)
    return Program([*steps, Repeat(turns, outer, [row], core)], 0, inner)


@cache
def peel(shape: Shape, edge: int, core: Core) -> Program:
    """Multiply all but the last `edge` coefficients by another plan, and those by schoolbook."""
    n, width = shape.n - edge, 2 * lanes(core)

    def strip(long: Place, short: Place, length: int) -> list[Step]:
        def tile(count: int, r: Place, a: Place, busy: int) -> Tile:
            return Tile(Shape(count, count + edge - 1, add=True, width=edge), (r, a, short.plus(n)), core, busy)

        turns, rest = divmod(length, width)
        cursors = {"cell": (R.plus(n), width), "factor": (long, width)}
        steps: list[Step] = [Repeat(turns, cursors, [tile(width, Place("cell"), Place("factor"), 1)], core)]
        return steps[: bool(turns)] + [tile(rest, R.plus(n + length - rest), long.plus(length - rest), 0)][: bool(rest)]

    clear = [] if shape.add else [_clear(R.plus(2 * n), shape.results - 2 * n, 1, core)]
    steps: list[Step] = [Call((R, A, B), core), *clear, *strip(A, B, shape.n), *strip(B, A, n)]
    return Program(steps, 0, Shape(n, 2 * n, add=shape.add))


def reduction(full: Place, n: int, wrap: Sequence[int], unroll: int, core: Core) -> Sweep:
    """Write r from a plain product, where x^n is the polynomial `wrap`."""
    folded = View.of(full, n)
    for power, sign in enumerate(wrap):
        folded += View.of(full.plus(n), n - 1).cut(-power, n) * sign
    return copy(folded, View.of(R, n), n, unroll, core)


def fold(n: int, wrap: Sequence[int], unroll: int, core: Core) -> Program:
    steps: list[Step] = [Call((_SPARE, A, B), core), reduction(_SPARE, n, wrap, unroll, core)]
    return Program(steps, 2 * n, Shape(n, 2 * n))


def spread(n: int, wrap: int, unroll: int, core: Core) -> Program:
    """Write out a ring element's diagonals, and multiply by them."""
    steps: list[Step] = [
        copy(diagonals(n, wrap), View.of(_SPARE, 2 * n), 2 * n, unroll, core),
        Call((R, _SPARE, B), core),
    ]
    return Program(steps, 2 * n, Shape(n, n, toeplitz=True))


@cache
def horner(n: int, wrap: tuple[int, ...], unroll: int, core: Core) -> Program:
    """r = r x + a b[j], for j from n - 1 down: the least code and stack for a ring."""

    def emit(frame: Frame) -> None:
        f, b = frame.f, frame.pointer(B.plus(n))
        with f.loop(n):
            r, a = frame.pointer(R), frame.pointer(A)
            factor, top = f.load(b, -2, "ldrh", step=-2), f.load(r, 2 * n - 2, "ldrh")
            carry = f.copy(top) if wrap[0] > 0 else f.op("rsb", top, 0)
            if len(wrap) > 1:  # x^n has a term in x: add it where the shift will move it into place
                f.store(f.op("add", f.load(r, 0, "ldrh"), top), r, 0, "strh")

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
