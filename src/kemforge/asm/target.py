"""What a kernel is built for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from kemforge.asm.backend import BackEnd
from kemforge.asm.ir import VIRTUAL, VariableClass
from kemforge.asm.riscv import RiscVBackEnd
from kemforge.asm.thumb import ThumbBackEnd
from kemforge.machine.core import FLASH, Core
from kemforge.machine.isa import Feature, InstructionSet
from kemforge.machine.usage import Unit, Usage

_BACK_ENDS = {"thumb": ThumbBackEnd, "riscv": RiscVBackEnd}


@dataclass(frozen=True)
class Target:
    core: Core
    fpu: bool = False  # whether FPU registers may serve as scratch
    effort: int = 0  # how many orders the search for a schedule keeps; 0 for no search

    @property
    def isa(self) -> InstructionSet:
        return self.core.isa

    @cached_property
    def backend(self) -> BackEnd:
        return _BACK_ENDS[self.isa.family](self.isa, self.fetch_bound)

    @property
    def fetch_bound(self) -> bool:
        """Whether bytes of code, and not instructions, are what takes the time."""
        return self.core.tuning == FLASH

    @property
    def favours_runs(self) -> bool:
        """Whether loads take less time next to each other."""
        load, cycles = Usage(Unit.LOAD, words=1), self.core.pipeline.cycles
        return cycles(load, load) < 2 * cycles(load)

    def has(self, features: Feature) -> bool:
        return self.isa.has(features)

    @property
    def registers(self) -> tuple[int, ...]:
        return self.isa.registers

    @property
    def classes(self) -> tuple[VariableClass, ...]:
        return self.backend.classes

    def class_of(self, number: int) -> VariableClass:
        """Of a register, a variable or a slot."""
        return self.backend.class_of(number)

    def member_of(self, kind: VariableClass) -> Callable[[int], bool]:
        """The test for its variables, and for the registers that they may get."""
        registers, count, place = frozenset(kind.registers), len(self.classes), self.classes.index(kind)
        return lambda r: r % count == place if r >= VIRTUAL else r in registers
