"""Proves that a loop makes a fixed number of trips, although a compiler counts them from a secret.

GCC turns `for (i = 0; i < 4; i++) use(x + i)` into a loop from x to x + 4, whose test then reads two secrets. The proof
finds an instruction that every path to that test passes, and runs from there with every register and all memory
unknown. If each branch on the way can go only one way, the path shows nothing.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

from kemforge.machine.operands import Address, Label, RegisterFile
from kemforge.machine.record import Instruction, transfer
from kemforge.machine.table import Family
from kemforge.machine.words import Value, select, variable, word
from kemforge.prove.solver import equal
from kemforge.sim.image import Image

MAX_STEPS = 20_000
_STARTS = 3  # that are tried, the nearest first

Unknown = Callable[[int], Value]  # gives any value of so many bits


class _Function:
    """Its instructions and their edges. `whole` says that no edge is missing."""

    def __init__(self, image: Image, family: Family, address: int) -> None:
        found = dict(pair for stretch in image.code_around(address) for pair in family.walk(*stretch))
        self.code = {at: i for at, i in found.items() if i}
        self.whole = all(found.values())
        self.entry = min(self.code)
        self.sources: dict[int, list[int]] = {at: [] for at in self.code}
        for at, i in self.code.items():
            for target in self._targets(image, at, i):
                self.sources.get(target, []).append(at)

    def _targets(self, image: Image, at: int, i: Instruction) -> Iterator[int]:
        label, file = i.find(Label), i.record.file
        if not i.usage.jumps or i.decides or i.condition or i.calls:
            yield at + i.size
        if i.usage.jumps and label:
            yield at + label.distance
            self.whole &= not image.place(at + label.distance).startswith("__gnu_thumb1_case")  # returns elsewhere
        elif i.usage.jumps and not i.calls:
            popped = i.record.loads and i.usage.updates == file.mask([file.sp])
            self.whole &= popped or (not i.record.loads and i.usage.reads | i.usage.address == file.mask([file.link]))

    def reaching(self, branch: int, start: int | None) -> set[int]:
        """The instructions from which the branch can be reached without passing `start`."""
        found, left = {branch}, [branch]
        while left:
            fresh = [at for at in self.sources[left.pop()] if at not in found and at != start]
            found.update(fresh)
            left += fresh
        return found

    def starts(self, branch: int) -> Iterator[tuple[int, set[int]]]:
        """The first instruction of each block that every path to the branch passes, with what lies between."""
        for at in sorted(self.reaching(branch, None), key=lambda at: abs(branch - at)):
            before = self.sources[at]
            if at != branch and (len(before) != 1 or self.code[before[0]].usage.jumps):
                between = self.reaching(branch, at)
                if self.entry not in between and branch not in before:
                    yield at, between


class _State:
    """As machine/operands.py asks. Words at a fixed offset from sp are remembered until any other store."""

    def __init__(self, file: RegisterFile, unknown: Unknown) -> None:
        self._file, self._unknown = file, unknown
        self._registers: dict[int, Value] = {}
        self._written: dict[int, Value] = {}
        self._slots: dict[int, Value] = {}
        self._offsets: Iterator[int] = iter(())  # of the words that this instruction moves, if they are slots
        self._here = 0
        self._guard: Value = 1
        self._taken: Value = 0

    def step(self, i: Instruction, here: int) -> Value:
        """Returns whether it jumps."""
        self._here, self._taken = here, 0
        self._guard = i.condition.holds(self.get) if i.condition else 1
        at, sp = i.find(Address), self._file.sp
        in_frame = at and (at.base, at.indexer, at.step) == (sp, None, None) and at.offset % 4 == 0 <= at.offset
        plain = in_frame and i.record.effect is transfer and i.record.width == 4 and not i.condition
        self._offsets = count(at.offset, 4) if plain else iter(())
        i.record.effect(self, i)
        if sp in self._written:
            self._slots.clear()
        self._registers |= self._written
        self._written = {}
        return self._taken

    def get(self, number: int) -> Value:
        if number == self._file.pc:
            return self._here
        if number not in self._registers:
            self._registers[number] = self._unknown(self._file.widths.get(number, 32))
        return self._registers[number]

    def set(self, number: int, value: Value) -> None:
        self._written[number] = select(self._guard, word(value), self.get(number))

    def defer(self, number: int, value: Callable[[], Value]) -> None:
        self.set(number, value())

    def accrue(self, number: int, *causes: Value) -> None:
        self.set(number, self._unknown(32))

    def load(self, address: Value, size: int, when: Value = 1) -> Value:
        offset = next(self._offsets, None)
        return self._slots[offset] if offset in self._slots else self._unknown(8 * size)

    def store(self, address: Value, size: int, value: Value, when: Value = 1) -> None:
        if (offset := next(self._offsets, None)) is None:
            self._slots.clear()
        else:
            self._slots[offset] = word(value)

    def jump(self, target: Value, when: Value = 1) -> None:
        self._taken = select(self._guard, when, 0)

    def steer(self, mask: Value) -> None:
        pass


def _path(
    function: _Function, start: int, between: set[int], unknown: Unknown, like: list[int] | None = None
) -> list[int] | None:
    """The instructions that run from the start for as long as the branch is ahead. On symbols, they must be `like`."""
    state, at, path = _State(function.code[start].record.file, unknown), start, list[int]()
    while not path or at in between:
        i = function.code[at]
        plain = i.record.exact and not i.record.floating and not i.calls and (not i.usage.jumps or i.find(Label))
        if not plain or len(path) == MAX_STEPS:
            return None
        taken = state.step(i, at)
        path.append(at)
        if like is not None and i.usage.jumps:
            expected = int(like[len(path)] != at + i.size)
            if not equal(taken, expected):
                return None
            taken = expected
        at += i.find(Label).distance if taken == 1 else i.size
    return [*path, at]


def fixed_trips(image: Image, family: Family, branch: int) -> int | None:
    """How often a compiled branch runs each time that its loop does, if no value at all can change its path."""
    function = _Function(image, family, branch)
    if not function.whole or branch not in function.code:
        return None
    for (start, between), _ in zip(function.starts(branch), range(_STARTS), strict=False):
        run = partial(_path, function, start, between)
        first, second = (run(random.Random(seed).getrandbits) for seed in (0, 1))  # these spare the solver most leaks
        if first and first == second and first.count(branch) > 1 and run(_symbol, first):
            return first.count(branch)
    return None


def _symbol(bits: int) -> Value:
    return variable("unknown", 0, (1 << bits) - 1)
