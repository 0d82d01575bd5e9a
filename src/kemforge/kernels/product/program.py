"""What a routine is made of. Each step can say its price at once, and write its code later."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Protocol

from kemforge.asm import Buffer, Function, Reg, Routine
from kemforge.asm.fragment import Fitted
from kemforge.catalogue.cores import Core
from kemforge.kernels.product.column import Column, columns
from kemforge.kernels.product.linear import Map
from kemforge.kernels.product.prices import Price, jump, may_straddle, misaligned, pace
from kemforge.kernels.product.tile import Shape, tile
from kemforge.kernels.product.views import SCRATCH, Place, View, lanes
from kemforge.machine.isa import Feature
from kemforge.machine.usage import Unit

_MARGIN = 296  # bytes of a pointer's reach that are left for slots and unrolling


@dataclass(frozen=True)
class Scope:
    """A function being written, and what its steps may name."""

    f: Function
    bases: dict[str, Reg | Buffer]
    callee: Routine | None = None

    def pointer(self, place: Place) -> Reg:
        base = self.bases[place.base]
        if isinstance(base, Buffer):
            return self.f.address(base, 2 * place.at)
        return self.f.op("add", base, 2 * place.at) if place.at else self.f.copy(base)


class Step(Protocol):
    @property
    def core(self) -> Core: ...

    @property
    def price(self) -> Price: ...

    def emit(self, scope: Scope) -> None: ...


@dataclass(frozen=True)
class _Streams:
    """The pointers through which some places are reached."""

    places: tuple[Place, ...]
    core: Core
    moving: bool = False

    @cached_property
    def origins(self) -> dict[Place, Place]:
        found: dict[Place, Place] = {}
        near, origin = not self.core.has(Feature.LONG_IMMEDIATES), Place("")
        reach = self.core.isa.reach - _MARGIN
        for place in sorted(self.places):
            if place.base != origin.base or (not near and 2 * (place.at - origin.at) > reach):
                far = self.moving or near or 2 * max(p.at for p in self.places if p.base == place.base) > reach
                origin = Place(place.base, place.at - place.at % lanes(self.core) if far else 0)
            found[place] = origin
        return found

    @cached_property
    def held(self) -> list[Place]:
        """The origins that take a register."""
        by_sp = None if self.moving or not self.core.has(Feature.LONG_IMMEDIATES) else Place(SCRATCH)
        return [origin for origin in dict.fromkeys(self.origins.values()) if origin != by_sp]

    def offset(self, stream: int, offset: int) -> int:
        place = self.places[stream]
        return 2 * (place.at - self.origins[place].at) + offset

    def price(self, body: Fitted, shift: int = 0) -> Price:
        extra = Price()
        if not self.core.has(Feature.LONG_IMMEDIATES):  # a long offset is built in a register
            offsets = (self.offset(*i.imms) + shift for i in body.accesses)
            builds = (1 if x < 256 else 2 if x // (x & -x) < 256 else 3 for x in offsets if x >= 64)
            extra = Price.of(sum(builds), self.core)
        elif any(place.at % 2 for place in self.places):
            odd = sum(self.places[i.imms[0]].at % 2 for i in body.accesses if i.name in ("ldr", "str"))
            extra = Price(odd * misaligned(self.core))
        return Price(body.cycles + extra.cycles, body.size + extra.flash, 0, body.stack)

    def open(self, scope: Scope) -> dict[Place, Reg | Buffer]:
        def pointer(origin: Place) -> Reg | Buffer:
            as_it_is = origin not in self.held or not (self.moving or origin.at or origin.base == SCRATCH)
            return scope.bases[origin.base] if as_it_is else scope.pointer(origin)

        return {origin: pointer(origin) for origin in dict.fromkeys(self.origins.values())}

    def write(self, f: Function, pointers: dict[Place, Reg | Buffer], body: Fitted, shift: int = 0) -> None:
        body.paste(f, lambda stream, at: (pointers[self.origins[self.places[stream]]], self.offset(stream, at) + shift))


@dataclass(frozen=True)
class _Stretch:
    """Columns that all look alike."""

    column: Column
    places: tuple[Place, ...]
    count: int
    unroll: int
    core: Core

    @cached_property
    def streams(self) -> _Streams:
        return _Streams(self.places, self.core, moving=self.count >= 2 * self.unroll)

    def _bodies(self, count: int, thorough: bool = True) -> Iterator[tuple[Fitted, int]]:
        """Small columns go several at a time, to share their runs of loads."""
        far = self.core.has(Feature.LONG_IMMEDIATES)
        least = 6 if far else 4  # past that, pointers into a large scratch are spilled
        available = max(len(self.core.isa.registers) - len(self.streams.held) - self.streams.moving, least)
        loads = len({stream for terms in self.column.inputs for stream, _ in terms})
        group = 1 if not far else 4 if loads <= 3 else 2 if loads <= 6 else 1
        for start in range(0, count, group):
            body = columns(self.column, min(group, count - start), self.core, available, thorough)
            yield body, 2 * lanes(self.core) * start

    @cached_property
    def price(self) -> Price:
        def straight(count: int) -> Price:
            return Price.total(self.streams.price(body, shift) for body, shift in self._bodies(count, False))

        pointers = len(self.streams.held)
        opening = Price.of(pointers * (1 + self.streams.moving), self.core)
        if not self.streams.moving:
            return Price.total([opening, straight(self.count)])
        turns, rest = divmod(self.count, self.unroll)
        return Price.total([opening, straight(self.unroll).looped(turns, pointers, self.core), straight(rest)])

    def emit(self, scope: Scope) -> None:
        f, pointers, rest = scope.f, self.streams.open(scope), self.count
        if self.streams.moving:
            turns, rest = divmod(self.count, self.unroll)
            with f.loop(turns):
                for body, shift in self._bodies(self.unroll):
                    self.streams.write(f, pointers, body, shift)
                for pointer in pointers.values():
                    assert isinstance(pointer, Reg)
                    f.op("add", pointer, 2 * lanes(self.core) * self.unroll, to=pointer)
        for body, shift in self._bodies(rest):
            self.streams.write(f, pointers, body, shift)


@dataclass(frozen=True)
class Sweep:
    """Apply a linear map down the first `length` columns of some views. An output may be an input too."""

    function: Map
    inputs: Sequence[View]
    outputs: Sequence[View]
    length: int
    unroll: int
    core: Core

    @cached_property
    def _stretches(self) -> list[_Stretch]:
        width = lanes(self.core)
        edges = {edge for view in (*self.inputs, *self.outputs) for p in view.pieces for edge in (p.start, p.stop)}
        cuts = sorted({min(x, self.length) // width for edge in (0, *edges) for x in (edge, edge + width - 1)})
        stretches = (self._stretch(start * width, stop - start) for start, stop in pairwise(cuts))
        return [stretch for stretch in stretches if set(stretch.column.outputs) != {None}]

    def _stretch(self, index: int, count: int) -> _Stretch:
        streams: dict[tuple[Place, str], int] = {}

        def terms(view: View) -> tuple[tuple[int, int], ...]:
            found = view.at(index, lanes(self.core))
            return tuple((streams.setdefault((place, part), len(streams)), sign) for place, part, sign in found)

        inputs = tuple(map(terms, self.inputs))
        outputs = tuple(found[0][0] if found else None for found in map(terms, self.outputs))
        strict = not may_straddle(self.core)
        parts = tuple("split" if part == "both" and place.at % 2 and strict else part for place, part in streams)
        column = Column(self.function, parts, inputs, outputs)
        return _Stretch(column, tuple(place for place, _ in streams), count, self.unroll, self.core)

    @cached_property
    def price(self) -> Price:
        """The few odd columns at an edge are taken to cost what the others do, since drafting them is slow."""
        usual = max(self._stretches, key=lambda stretch: stretch.count, default=None)
        return Price.total(
            (replace(usual, count=stretch.count) if usual and stretch.count <= 4 else stretch).price
            for stretch in self._stretches
        )

    def emit(self, scope: Scope) -> None:
        for stretch in self._stretches:
            stretch.emit(scope)


@dataclass(frozen=True)
class Tile:
    """A schoolbook product in line, while `busy` registers serve a loop around it."""

    shape: Shape
    places: tuple[Place, Place, Place]
    core: Core
    busy: int = 0

    @cached_property
    def streams(self) -> _Streams:
        return _Streams(self.places, self.core)

    def _body(self, thorough: bool) -> Fitted:
        return tile(self.shape, self.core, len(self.core.isa.registers) - len(self.streams.held) - self.busy, thorough)

    @cached_property
    def price(self) -> Price:
        return self.streams.price(self._body(False))

    def emit(self, scope: Scope) -> None:
        self.streams.write(scope.f, self.streams.open(scope), self._body(True))


@dataclass(frozen=True)
class Call:
    places: tuple[Place, Place, Place]
    core: Core

    @cached_property
    def price(self) -> Price:
        fetches = sum(place.base != SCRATCH for place in self.places)
        jumps = jump(self.core, Unit.CALL) + jump(self.core, Unit.INDIRECT)
        return Price((4 + 2 * fetches) * pace(self.core, Unit.ADD) + jumps, 12 + 2 * fetches, calls=1)

    def emit(self, scope: Scope) -> None:
        assert scope.callee
        scope.f.call(scope.callee, *map(scope.pointer, self.places))


def multiply(shape: Shape, places: tuple[Place, Place, Place], core: Core, in_line: bool) -> Step:
    return Tile(shape, places, core) if in_line else Call(places, core)


@dataclass(frozen=True)
class Repeat:
    """A loop. Each cursor is a new base, which starts at a place and moves on by some coefficients every turn."""

    turns: int
    cursors: dict[str, tuple[Place, int]]
    steps: Sequence[Step]
    core: Core
    crowded: bool = False  # whether the steps leave no register for the count

    @cached_property
    def price(self) -> Price:
        body, cursors = Price.total(step.price for step in self.steps), len(self.cursors)
        if body.calls:  # the cursors and the count wait on the stack
            body = Price.total([body, Price.of(2 * cursors + 3, self.core)])
            body = body._replace(spills=body.spills + 4 * cursors + 4)
        elif self.crowded:
            body = Price.total([body, Price.of(2, self.core)._replace(spills=4)])
        loop = body.looped(self.turns, cursors, self.core) if self.turns > 1 else body
        return Price.total([Price.of(2 * cursors, self.core), loop])

    def emit(self, scope: Scope) -> None:
        pointers = {name: scope.pointer(place) for name, (place, _) in self.cursors.items()}
        with scope.f.loop(self.turns):
            for step in self.steps:
                step.emit(replace(scope, bases=scope.bases | pointers))
            for name, (_, stride) in self.cursors.items():
                scope.f.op("add", pointers[name], 2 * stride, to=pointers[name])


@dataclass(frozen=True, eq=False)
class Program:
    """One routine, all of whose calls are to one other."""

    steps: Sequence[Step]
    scratch: int = 0  # coefficients
    callee: Shape | None = None
    parameters: Sequence[str] = ("r", "a", "b")

    @property
    def core(self) -> Core:
        return self.steps[0].core

    @cached_property
    def price(self) -> Price:
        return Price.total(step.price for step in self.steps)

    def write(self, f: Function, callee: Routine | None) -> Routine:
        bases: dict[str, Reg | Buffer] = {name: f.argument(name) for name in self.parameters}
        scope = Scope(f, bases | {SCRATCH: f.buffer(2 * self.scratch)}, callee)
        for step in self.steps:
            step.emit(scope)
        return f.finish()
