"""What the common passes need from a family of instruction sets."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

from kemforge.asm.ir import COPY, VIRTUAL, AssemblyError, Block, Instr, Opcode, VariableClass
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


def rebase(i: Instr, bases: Mapping[str, int], reach: range) -> None:
    """Make an access to a region of the frame count from sp."""
    i.imms = (i.imms[0] + bases.get(i.region or "", 0),)
    if i.imms[0] not in reach:
        raise AssemblyError(f"sp + {i.imms[0]} is out of reach: take the buffer's address instead", i)


def overwriting_first(i: Instr) -> Instr:
    """16-bit forms overwrite the first operand, so two that commute may have to change places."""
    if i.op.commutes and not i.shift and i.outs == i.ins[1:]:
        i.ins = i.ins[::-1]
    return i


@dataclass(frozen=True)
class BackEnd(ABC):
    offered: ClassVar[Iterable[Opcode]]  # what a kernel may ask for, if its target has the features
    preamble: ClassVar[str]  # the directives that open a file
    landing_pad: ClassVar[tuple[str, ...]] = ()  # the lines that start a public routine, for branch protection

    isa: InstructionSet
    shortest: bool = False  # whether to take the shortest encoding even where that stalls the pipeline

    @property
    def file(self) -> RegisterFile:
        return FAMILIES[self.isa.family].file

    @cached_property
    @abstractmethod
    def classes(self) -> tuple[VariableClass, ...]:
        """The first holds single words, and so addresses."""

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

    def member_of(self, kind: VariableClass) -> Callable[[int], bool]:
        """The test for its variables, and for the registers that they may get."""
        registers, count, place = frozenset(kind.registers), len(self.classes), self.classes.index(kind)
        return lambda r: r % count == place if r >= VIRTUAL else r in registers

    @cached_property
    def opcodes(self) -> Mapping[str, list[Opcode]]:
        """Several may have one name, and differ in their operands."""
        found: dict[str, list[Opcode]] = {}
        for op in self.offered:
            if self.isa.has(op.needs):
                found.setdefault(op.name, []).append(op)
        return found

    def legalise(self, i: Instr, fresh: Fresh) -> Iterator[Instr]:
        """Instructions of this set that do what a kernel asked for."""
        if i.shift and i.shift[1] == 0:
            i = replace(i, shift=None)
        if i.shift and i.op is COPY:
            i = replace(i, op=self.opcodes[i.shift[0]][0], imms=i.shift[1:], shift=None)
        if (steps := self.rewrite(i, fresh)) is None:
            yield i
        for step in steps or ():
            yield from self.legalise(step, fresh)

    @abstractmethod
    def rewrite(self, i: Instr, fresh: Fresh) -> list[Instr] | None:
        """One step towards that, or None if the set has this instruction."""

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
