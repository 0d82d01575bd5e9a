"""Nested loops over arrays, partly unrolled. A pointer moves only where a loop needs it to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from kemforge.asm import Feature, Function, Reg

Axis = tuple[int, int]  # a count, and a step in elements


@dataclass
class Cursor:
    """A place in an array of signed elements, `ahead` elements past where its register points."""

    f: Function
    reg: Reg
    width: int  # bytes an element
    ahead: int = 0
    _bases: dict[int, Reg] = field(default_factory=dict)  # for offsets beyond an instruction's reach
    _read: dict[int, Reg] = field(default_factory=dict)

    @classmethod
    def at(cls, f: Function, pointer: Reg, width: int, index: int = 0) -> Cursor:
        """A cursor that leaves `pointer` as it is."""
        return cls(f, f.op("add", pointer, width * index) if index else f.copy(pointer), width)

    def _place(self, index: int) -> tuple[Reg, int]:
        offset = (self.ahead + index) * self.width
        page = offset - offset % self.f.target.isa.reach
        if page <= 0 or not self.f.target.has(Feature.LONG_IMMEDIATES):
            return self.reg, offset
        if page not in self._bases:
            self._bases[page] = self.f.op("add", self.reg, page)
        return self._bases[page], offset - page

    def load(self, index: int = 0, *, signed: bool = True) -> Reg:
        return self.f.load(*self._place(index), "ldr" if self.width == 4 else "ldrsh" if signed else "ldrh")

    def load_once(self, index: int) -> Reg:
        """For an array that does not change: what this turn of the loop has loaded already is not loaded again."""
        if self.ahead + index not in self._read:
            self._read[self.ahead + index] = self.load(index)
        return self._read[self.ahead + index]

    def store(self, value: Reg, index: int = 0) -> None:
        self.f.store(value, *self._place(index), "str" if self.width == 4 else "strh")

    def catch_up(self) -> None:
        self._bases.clear()
        self._read.clear()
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
    together = min(range(most, most // 2, -1), key=lambda number: count % number) if count > most else count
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


@contextmanager
def walk(f: Function, pointer: Reg, turns: int, step: int) -> Iterator[None]:
    """A loop whose body moves the pointer by `step` bytes. Comparing it spares a counter."""
    if turns == 1:
        yield
        return
    end = f.op("add", pointer, turns * step)
    with f.do_while("ne", turns):
        yield
        f.compare("cmp", pointer, end)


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
