"""What a kernel is built for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from kemforge.asm.backend import BackEnd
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
