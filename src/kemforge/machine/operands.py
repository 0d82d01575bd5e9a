"""Registers, and the operands that name them.

A family numbers the 32-bit words of its state from 0, flags included. A wider register is several words, so two
registers overlap exactly if they share a number.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from kemforge.machine.words import Value, side_by_side, word

Getter = Callable[[int], Value]


class RegisterClass(NamedTuple):
    prefix: str
    first: int  # the number of its lowest word
    length: int  # registers
    words: int = 1  # in each

    def member(self, n: int) -> tuple[int, ...]:
        return tuple(range(self.first + n * self.words, self.first + (n + 1) * self.words))

    def name(self, first_word: int) -> str:
        return f"{self.prefix}{(first_word - self.first) // self.words}"


@dataclass(frozen=True, eq=False)
class RegisterFile:
    names: Sequence[str]  # of every word
    sp: int
    link: int
    pc: int
    ordinary: int  # so many words hold data, and the rest status
    zero: int | None = None  # the register that is always 0
    flags: Sequence[int] = ()  # the condition flags. In a `Usage` the first stands for them all.
    widths: Mapping[int, int] = field(default_factory=dict)  # of the words that have fewer than 32 bits
    sticky: Mapping[int, int] = field(default_factory=dict)  # the bits of each status that `accrue` may set
    masks: Sequence[int] = ()  # the words that switch lanes off. While the first is zero, none is off.
    ahead: int = 0  # bytes by which an operand sees the program counter past its instruction
    code_bit: int = 0  # is set in a pointer to code

    def mask(self, numbers: Iterable[int]) -> int:
        """As a `Usage` has them."""
        found = 0
        for n in numbers:
            if n != self.pc and n != self.zero:
                found |= 1 << (self.flags[0] if n in self.flags else n)
        return found


class Words(NamedTuple):
    """A register, or a list of them."""

    numbers: tuple[int, ...]
    shift: tuple[str, int] | None = None


class Address(NamedTuple):
    """An access starts at base + (indexer << shift) + offset. Afterwards the base has moved by `step`, if any."""

    base: int
    offset: int = 0
    step: int | None = None
    indexer: int | None = None
    shift: int = 0

    @property
    def numbers(self) -> tuple[int, ...]:
        return (self.base,) if self.indexer is None else (self.base, self.indexer)


class Label(NamedTuple):
    distance: int  # from the start of the instruction


class Condition(NamedTuple):
    name: str
    holds: Callable[[Getter], Value]  # 1 or 0, from the flags


class Role(StrEnum):
    """What an instruction does with an operand, by the mark that a record puts before its letter."""

    READ = ""
    RESULT = "="
    KEPT = "&"  # read, and then written
    MERGED = "|"  # the same, but no pipeline waits for the old value
    EARLY = "^"  # shifted, or a field is taken from it, on its way in
    ADDEND = "+"
    SUM = "+="  # an addend that is written
    STORED = ">"
    ADDRESS = "@"
    CONSTANT = "#"

    @property
    def is_written(self) -> bool:
        return self in WRITTEN


WRITTEN = frozenset((Role.RESULT, Role.KEPT, Role.MERGED, Role.SUM))


class State(Protocol):
    """What a meaning acts on. Nothing that it writes takes effect until the instruction ends."""

    def get(self, number: int) -> Value:
        """The program counter holds the address of this instruction."""

    def set(self, number: int, value: Value) -> None: ...

    def defer(self, number: int, value: Callable[[], Value]) -> None:
        """Set a flag, whose value need be worked out only if it is read."""

    def accrue(self, number: int, *causes: Value) -> None:
        """A sticky status may change with these values. It is followed for secrets, but never computed."""

    def load(self, address: Value, size: int, when: Value = 1) -> Value:
        """At most a word. Unless `when` is 1, nothing is touched and the result is 0."""

    def store(self, address: Value, size: int, value: Value, when: Value = 1) -> None: ...

    def jump(self, target: Value, when: Value = 1) -> None:
        """The target is a pointer to code."""

    def steer(self, mask: Value) -> None:
        """This value chooses which lanes run, so it must not be a secret."""


def read_plainly(get: Getter, operand: Any) -> Value:
    if isinstance(operand, Words):
        return side_by_side(*map(get, operand.numbers))
    if isinstance(operand, Condition):
        return operand.holds(get)
    return word(operand) if operand < 0 else operand


class Kind(NamedTuple):
    """A sort of operand: how it is written, which registers it may name, and how its value is found."""

    show: Callable[[Any], str]
    registers: RegisterClass | None = None
    letter: str = "r"  # r a register, s one that may be shifted, i a constant, o any such, a an address, l a list
    read: Callable[[Getter, Any], Value] = read_plainly


class Operand(NamedTuple):
    letter: str
    role: Role
    kind: Kind
