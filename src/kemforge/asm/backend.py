"""What the common passes need from a family of instruction sets."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kemforge.asm.ir import COPY, VIRTUAL, Block, Instr, Opcode, VariableClass
from kemforge.machine.families import FAMILIES
from kemforge.machine.isa import InstructionSet
from kemforge.machine.operands import RegisterFile
from kemforge.machine.usage import Usage

Fresh = Callable[[], int]  # gives a new variable of the first class


class FarBranch(Exception):
    """A branch must become a call, so the return address must be saved and its register hold nothing."""


class Layout(NamedTuple):
    stack: int  # bytes of the frame
    clobbers: frozenset[int]


@dataclass(frozen=True)
class BackEnd(ABC):
    isa: InstructionSet
    shortest: bool = False  # whether to take the shortest encoding even where that stalls the pipeline

    @property
    def file(self) -> RegisterFile:
        return FAMILIES[self.isa.family].file

    @cached_property
    def classes(self) -> tuple[VariableClass, ...]:
        moves = self.opcodes["ldr"][0], self.opcodes["str"][0], COPY
        return (VariableClass("r", 4, self.isa.registers, moves), *self.wide_classes())

    def wide_classes(self) -> Iterable[VariableClass]:
        return ()

    def parts(self, registers: Iterable[int]) -> set[int]:
        """The single words of which these consist."""
        covers = {r: parts for kind in self.classes for r, parts in kind.covers.items()}
        return {part for r in registers for part in covers.get(r, (r,))}

    def overlapping(self, registers: Iterable[int]) -> set[int]:
        parts = self.parts(registers)
        return parts | {r for kind in self.classes for r, own in kind.covers.items() if parts.intersection(own)}

    def class_of(self, number: int) -> VariableClass:
        """A variable's number, modulo the number of classes, is its class. A spare register belongs with the first."""
        classes = self.classes
        if abs(number) >= VIRTUAL:
            return classes[abs(number) % len(classes)]
        return next((kind for kind in classes if number in kind.registers), classes[0])

    @property
    @abstractmethod
    def offered(self) -> Iterable[Opcode]:
        """What a kernel may ask for, if its target has the features."""

    @cached_property
    def opcodes(self) -> Mapping[str, list[Opcode]]:
        """Several may have one name, and differ in their operands."""
        found: dict[str, list[Opcode]] = {}
        for op in self.offered:
            if self.isa.has(op.needs):
                found.setdefault(op.name, []).append(op)
        return found

    @property
    @abstractmethod
    def preamble(self) -> str:
        """The directives that open a file."""

    @property
    def landing_pad(self) -> tuple[str, ...]:
        """The lines that start a routine which a pointer or a linker's veneer may reach, for branch protection."""
        return ()

    @abstractmethod
    def legalise(self, i: Instr, fresh: Fresh) -> Iterator[Instr]:
        """Instructions of this set that do what a kernel asked for."""

    @abstractmethod
    def constrain(self, blocks: list[Block], fresh: Fresh) -> None:
        """The last changes that may need new variables, once the whole function is known."""

    def loop_end(self) -> Instr | None:
        """The jump, if there is one, that counts a register down for free."""
        return None

    @abstractmethod
    def can_rebuild(self, value: int) -> bool:
        """Whether one instruction with no other effect sets a register to this value."""

    def spare_registers(self, fpu: bool) -> tuple[int, ...]:
        """Those that can stand in for a spill slot of the first class."""
        return self.isa.spare

    @abstractmethod
    def allocation_order(self, private: bool) -> tuple[int, ...]:
        """The registers of the first class, the cheapest to use first."""

    def restrictions(self, i: Instr) -> Mapping[int, Collection[int]]:
        """The operands that only some registers of their class can be, and those registers."""
        return {}

    @abstractmethod
    def is_compact(self, register: int) -> bool:
        """Whether every 16-bit form can name it."""

    @abstractmethod
    def may_narrow(self, i: Instr) -> bool:
        """Whether it has a 16-bit form for compact registers."""

    @abstractmethod
    def narrow_ties(self, i: Instr) -> int:
        """How many of its first operands would give a 16-bit form by sharing the result's register."""

    @abstractmethod
    def lay_out(self, blocks: list[Block], private: bool, slots: int, buffers: int, far: bool) -> Layout:
        """Add the frame, expand what stood for several instructions, and choose encodings. May raise FarBranch."""

    @abstractmethod
    def usage(self, i: Instr) -> Usage:
        """What it asks of a pipeline. Its operands may still be variables, and its size unknown."""

    @abstractmethod
    def text(self, i: Instr) -> str:
        """As both GCC and Clang assemble it."""
