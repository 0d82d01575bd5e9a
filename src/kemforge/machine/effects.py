"""What an instruction does, as terms over what it reads: the result of running its meaning on symbols."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from kemforge.machine.operands import Address, Label, Words
from kemforge.machine.record import Instruction, Record
from kemforge.machine.words import Term, Value, cone, opaque, substitute, variable, word

NAMED = 64  # where the numbers of a shape's own registers start


class Transfer(NamedTuple):
    stores: bool
    address: Value
    size: int
    value: Value  # a variable, for a load
    when: Value


class Effects:
    """A `State` that takes notes. Raises NotImplementedError if the record has no meaning for these operands."""

    def __init__(self, instruction: Instruction) -> None:
        self.instruction, self._file = instruction, instruction.record.file
        self.reads: dict[Value, int] = {}  # the register that each variable stands for
        self.writes: dict[int, Value] = {}
        self.accrued: dict[int, Value] = {}  # written as well, but with values that are not exact
        self.transfers: list[Transfer] = []
        self.jumps: list[tuple[Value, Value]] = []  # a target, and whether
        self.steering: list[Value] = []
        self._variables: dict[int, Value] = {}
        instruction.record.effect(self, instruction)

    def get(self, number: int) -> Value:
        if number not in self._variables:
            self._variables[number] = variable("register", 0, (1 << self._file.widths.get(number, 32)) - 1)
            self.reads[self._variables[number]] = number
        return self._variables[number]

    def set(self, number: int, value: Value) -> None:
        self.writes[number] = value

    def defer(self, number: int, value: Callable[[], Value]) -> None:
        self.writes[number] = value()

    def accrue(self, number: int, *causes: Value) -> None:
        self.accrued[number] = self.get(number) | opaque(*causes) & self._file.sticky[number]

    def load(self, address: Value, size: int, when: Value = 1) -> Value:
        self.transfers.append(Transfer(False, address, size, variable("loaded", 0, (1 << 8 * size) - 1), when))
        return self.transfers[-1].value

    def store(self, address: Value, size: int, value: Value, when: Value = 1) -> None:
        self.transfers.append(Transfer(True, address, size, value, when))

    def jump(self, target: Value, when: Value = 1) -> None:
        self.jumps.append((target, when))

    def steer(self, mask: Value) -> None:
        self.steering.append(mask)

    def sources(self, *values: Value) -> list[int]:
        """The registers that these depend on."""
        return [self.reads[term] for term in cone(values) if term in self.reads]

    @cached_property
    def offsets(self) -> list[int] | None:
        """Where each transfer lies past the start of the `Address`, if together they are sure to fill one span."""
        if not (self.transfers and self.instruction.address) or any(each.when != 1 for each in self.transfers):
            return None
        start = self.instruction.start(self)
        if any({*self.sources(each.address)} != {*self.sources(start)} for each in self.transfers):
            return None
        zeros: dict[Any, Value] = dict.fromkeys(self.reads, 0)
        offsets: list[Any] = [word(substitute(x.address - start, zeros)) for x in self.transfers]
        touched = {at + n for at, each in zip(offsets, self.transfers, strict=True) for n in range(each.size)}
        return offsets if touched == {*range(len(touched))} else None

    def rests_on(self, value: Term, *numbers: int | None) -> bool:
        return any(number in numbers for number in self.sources(value))


@lru_cache(1 << 14)
def _effects(record: Record, operands: tuple[Any, ...], size: int, sets_flags: bool) -> Effects:
    return Effects(Instruction(record, operands, size, sets_flags))


def effects_of(instruction: Instruction, anywhere: bool = False) -> tuple[Effects, list[int]]:
    """Those of its shape, which all share that differ only in their registers, and the true number of each register.

    With `anywhere` they may also differ in their offsets and labels, so the effects say only what depends on what.
    """
    file, names = instruction.record.file, [*range(NAMED)]
    numbers = {n: n for n in (file.sp, file.link, file.pc, file.zero, None)}  # a meaning may know these by name

    def renamed(number: Any) -> Any:
        if number not in numbers:
            numbers[number] = len(names)
            names.append(number)
        return numbers[number]

    def shape(x: Any) -> Any:
        if isinstance(x, Words):
            return Words(tuple(map(renamed, x.numbers)), x.shift)
        if isinstance(x, Address):
            return Address(renamed(x.base), 0 if anywhere else x.offset, x.step, renamed(x.indexer), x.shift)
        return Label(0) if anywhere and isinstance(x, Label) else x

    operands = tuple(map(shape, instruction.operands))
    return _effects(instruction.record, operands, instruction.size, instruction.sets_flags), names
