"""Nested loops over arrays, partly unrolled. A pointer moves only where a loop needs it to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kemforge.asm import Function, Reg

Axis = tuple[int, int]  # a count, and a step in elements


@dataclass
class Cursor:
    """A place in an array of signed elements, `ahead` elements past where its register points."""

    f: Function
    reg: Reg
    width: int  # bytes an element
    ahead: int = 0

    @classmethod
    def at(cls, f: Function, pointer: Reg, width: int, index: int = 0) -> Cursor:
        """A cursor that leaves `pointer` as it is."""
        return cls(f, f.op("add", pointer, width * index) if index else f.copy(pointer), width)

    def load(self, index: int = 0, *, signed: bool = True) -> Reg:
        op = "ldr" if self.width == 4 else "ldrsh" if signed else "ldrh"
        return self.f.load(self.reg, (self.ahead + index) * self.width, op)

    def store(self, value: Reg, index: int = 0) -> None:
        self.f.store(value, self.reg, (self.ahead + index) * self.width, "str" if self.width == 4 else "strh")

    def catch_up(self) -> None:
        if self.ahead:
            self.f.op("add", self.reg, self.ahead * self.width, to=self.reg)
            self.ahead = 0


def sweep(f: Function, axes: Sequence[Axis], cursors: Sequence[Cursor], copies: int) -> Iterator[None]:
    """Yield for each copy of a body that runs at every point of the axes, outermost first, with the cursors there.

    About `copies` bodies are written. Afterwards the cursors are back at the first point.
    """
    if not axes:
        yield
        return
    (count, step), inner = axes[0], axes[1:]
    most = max(spare_copies(inner, copies), 1)
    together = next((u for u in range(most, most // 2, -1) if count % u == 0), most)
    turns = count // together if count >= 2 * together else 0

    def points(number: int) -> Iterator[None]:
        for _ in range(number):
            yield from sweep(f, inner, cursors, copies)
            for cursor in cursors:
                cursor.ahead += step

    if turns:
        for cursor in cursors:
            cursor.catch_up()
        with f.loop(turns):
            yield from points(together)
            for cursor in cursors:
                cursor.catch_up()
    yield from points(count - turns * together)
    for cursor in cursors:
        cursor.ahead -= count * step


def spare_copies(axes: Sequence[Axis], copies: int) -> int:
    """How many copies of a whole sweep fit in `copies` bodies."""
    for count, _ in axes:
        copies //= count
    return copies


def visited(axes: Sequence[Axis]) -> list[int]:
    """The elements at which a sweep stops, in order."""
    places = [0]
    for count, step in axes:
        places = [place + k * step for place in places for k in range(count)]
    return places
