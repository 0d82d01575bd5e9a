"""One level of Karatsuba or Toom as a routine: evaluate, multiply at each point, and join the products."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import lcm

from kemforge.catalogue.cores import Core
from kemforge.kernels.product.linear import Map, Value, part, trace
from kemforge.kernels.product.program import Call, Program, Repeat, Step, Sweep, multiply
from kemforge.kernels.product.tile import Shape
from kemforge.kernels.product.toom import Split
from kemforge.kernels.product.views import SCRATCH, Piece, Place, View, lanes

R, A, B = Place("r"), Place("a"), Place("b")


@dataclass(frozen=True)
class Level:
    """A split of one shape. With `wrap`, a Toeplitz matrix is read straight from the n coefficients of a ring's a."""

    split: Split
    shape: Shape
    core: Core
    unroll: int
    wrap: int = 0
    multiple: int = 1  # to which a block is padded

    @property
    def size(self) -> int:
        """Of a block."""
        width = lcm(lanes(self.core), self.multiple)
        return -(-self.shape.n // (self.split.parts * width)) * width

    @property
    def spans(self) -> tuple[int, int, int]:
        """Blocks in one point's product, left operand and right operand."""
        return (1, 2, 1) if self.shape.toeplitz else (2, 1, 1)

    @property
    def inner(self) -> Shape:
        return Shape(self.size, self.spans[0] * self.size, self.shape.toeplitz)

    def _blocks(self, side: int) -> list[View]:
        n, padded = self.shape.n, self.split.parts * self.size
        view = View.of((R, A, B)[side], n if side else self.shape.results)
        if side == 1 and self.shape.toeplitz:
            view = (diagonals(n, self.wrap) if self.wrap else View.of(A, 2 * n)).cut(n - padded, 2 * padded)
        return view.blocks(self.split.parts * self.spans[side], self.size)

    def _sweep(self, function: Map, inputs: Sequence[View], outputs: Sequence[View]) -> Sweep:
        return Sweep(function, inputs, outputs, self.size, self.unroll, self.core)

    def _views(self, places: Sequence[Place], side: int) -> list[View]:
        span = self.spans[side]
        return [view for place in places for view in View.of(place, span * self.size).blocks(span, self.size)]

    def _function(self, side: int) -> Map:
        return self.split.left if side == 1 else self.split.right

    def _operands(self, side: int) -> list[tuple[Value, ...]]:
        return _operands(self._function(side), self.split.parts, self.spans[side])

    def _as_it_lies(self, side: int, operand: tuple[Value, ...]) -> Place | None:
        """Where an operand is already, if it is just some blocks of the input."""
        blocks = self._blocks(side)
        if any(value.sign != 1 or value.node >= len(blocks) for value in operand):
            return None
        first, *rest = (blocks[value.node].place(self.size, lanes(self.core)) for value in operand)
        return first if first and rest in ([], [first.plus(self.size)]) else None

    def evaluate(self, side: int, places: Sequence[Place]) -> Sweep:
        return self._sweep(self._function(side), self._blocks(side), self._views(places, side))

    def join(self, products: Sequence[Place], into: Place = R) -> Sweep:
        results = View.of(into, self.shape.results).blocks(self.split.parts * self.spans[0], self.size)
        addends = View((Piece(self.shape.fresh, self.shape.results, into),)).blocks(len(results), self.size)
        return self._sweep(_finish(self.split), [*self._views(products, 0), *addends], results)

    def packed(self, in_line: bool) -> Program:
        """One call or tile for each point. Operands share blocks where they can, and products overwrite spent ones."""
        blocks: list[int] = []  # of scratch: the last point that needs each
        steps: list[Step] = []
        operands = []
        for side in (1, 2):
            places, outputs = self._lay_out(side, blocks, copy=in_line)
            steps.append(self._sweep(self._function(side), self._blocks(side), outputs))
            operands.append(places)
        products, span, count = [], self.spans[0], self.split.products
        for point, (a, b) in enumerate(zip(*operands, strict=True)):
            start = {0: 0, count - 1: (self.split.parts - 1) * span * self.size}.get(point)
            if start is None or start + span * self.size > self.shape.fresh or in_line:
                at = next(i for i in range(len(blocks) + 1) if all(last < point for last in blocks[i : i + span]))
                blocks[at : at + span] = [count] * span
                products.append(Place(SCRATCH, at * self.size))
            else:
                products.append(R.plus(start))
            steps.append(multiply(self.inner, (products[-1], a, b), self.core, in_line))
        return Program([*steps, self.join(products)], len(blocks) * self.size, None if in_line else self.inner)

    def _lay_out(self, side: int, blocks: list[int], copy: bool) -> tuple[list[Place], list[View]]:
        """Return where each point's operand lies, and where each output of the evaluation goes."""
        operands = self._operands(side)
        lying = [None if copy else self._as_it_lies(side, operand) for operand in operands]
        row = _overlap([operand for operand, place in zip(operands, lying, strict=True) if not place])
        first, places, outputs, written = len(blocks), [], [], set()
        blocks += [0] * len(row)
        for point, (operand, place) in enumerate(zip(operands, lying, strict=True)):
            if place:
                outputs += [View(())] * len(operand)
            else:
                at = first + next(i for i in range(len(row)) if tuple(row[i : i + len(operand)]) == operand)
                place = Place(SCRATCH, at * self.size)
                for block in range(at, at + len(operand)):
                    outputs.append(
                        View(()) if block in written else View.of(Place(SCRATCH, block * self.size), self.size)
                    )
                    written.add(block)
                    blocks[block] = point
            places.append(place)
        return places, outputs

    def looped(self, in_line: bool) -> Program:
        """A loop over records of two operands. Each product lands on the record before its own."""
        product, left, right = (span * self.size for span in self.spans)
        records = [Place(SCRATCH, point * (left + right)) for point in range(self.split.products)]
        places = (Place("record"), Place("record", product), Place("record", product + left))
        step = multiply(self.inner, places, self.core, in_line)
        steps: list[Step] = [
            self.evaluate(1, [record.plus(product) for record in records]),
            self.evaluate(2, [record.plus(product + left) for record in records]),
            Repeat(len(records), {"record": (records[0], left + right)}, [step], self.core, crowded=True),
            self.join(records),
        ]
        return Program(steps, product + len(records) * (left + right), None if in_line else self.inner)

    def serial(self) -> Program:
        """Toeplitz form with one point at a time in memory: each product is added into r as soon as it is made."""
        assert self.shape.toeplitz and self.shape.addend is None
        steps: list[Step] = []
        results, count = self._blocks(0), self.split.products
        spots = [Place(SCRATCH, start * self.size) for start in (0, 1, 3)]
        sums = [View(())] * len(results)
        for point in range(count):
            places = list(spots)
            for side in (1, 2):
                if place := self._as_it_lies(side, self._operands(side)[point]):
                    places[side] = place
                else:
                    one = _select(self._function(side), self.split.parts, point, self.spans[side])
                    steps.append(self._sweep(one, self._blocks(side), self._views([spots[side]], side)))
            steps.append(Call((places[0], places[1], places[2]), self.core))
            share, touched = _share(self.split, point)
            after = [view if changes else old for view, old, changes in zip(results, sums, touched, strict=True)]
            steps.append(self._sweep(share, [*self._views(spots[:1], 0), *sums], after))
            sums = after
        return Program(steps, 4 * self.size, self.inner)


def diagonals(n: int, wrap: int) -> View:
    """The 2n diagonals of the matrix that multiplies by a, where x^n = wrap."""
    return View.of(A, n) * wrap + View.of(A, n).cut(-n, 2 * n)


@cache
def _operands(function: Map, parts: int, span: int) -> list[tuple[Value, ...]]:
    values = trace(function, parts * span)[1]
    return [tuple(values[start : start + span]) for start in range(0, len(values), span)]


def _overlap(operands: Sequence[tuple[Value, ...]]) -> list[Value]:
    """A short row in which every operand occurs."""
    runs: list[list[Value]] = []
    for operand in operands:
        before = next((run for run in runs if run[-1] == operand[0]), None)
        after = next((run for run in runs if run[0] == operand[-1]), None)
        if before:
            before += operand[1:]
        elif after:
            after[:0] = operand[:-1]
        else:
            runs.append(list(operand))
    return [value for run in runs for value in run]


@cache
def _finish(split: Split) -> Map:
    """From the products, and then an addend for each block of the result."""

    def function(blocks: Sequence[Value]) -> list[Value]:
        cut = len(blocks) * split.products // (split.products + split.parts)
        return [
            (value >> split.bits) + addend for value, addend in zip(split.join(blocks[:cut]), blocks[cut:], strict=True)
        ]

    return function


@cache
def _select(function: Map, parts: int, point: int, span: int) -> Map:
    return part(function, parts * span, slice(point * span, (point + 1) * span))


@cache
def _share(split: Split, point: int) -> tuple[Map, list[bool]]:
    """The map from one product and the sums so far to the new sums, and which of those it adds to."""
    bits = split.bits if point == split.products - 1 else 0
    weights = [1 if other == point else 0 for other in range(split.products)]
    alone = part(lambda p: split.join([p[0] * weight for weight in weights]), 1, slice(None))

    def function(blocks: Sequence[Value]) -> list[Value]:
        return [(share + total) >> bits for share, total in zip(alone(blocks[:1]), blocks[1:], strict=True)]

    return function, [bool(share.sign) for share in trace(alone, 1)[1]]
