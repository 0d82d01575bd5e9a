"""A part: a core with a memory and a clock."""

from __future__ import annotations

from dataclasses import dataclass, replace

from kemforge.machine.core import FLASH, Core
from kemforge.machine.isa import Feature


@dataclass(frozen=True)
class Cache:
    """Its lines are those of the flash behind it."""

    bytes: int
    ways: int
    random: bool = False  # whether it evicts any line of a set, and not the least recently used


@dataclass(frozen=True)
class Flash:
    """Everything below 0x20000000. RAM never stalls."""

    line_bytes: int  # in one read
    wait_states: int
    divider: int = 1  # cycles of the core in one of the flash's
    prefetch: bool = False  # whether the line after the one in use is read ahead
    lazy: bool = False  # whether that is so only after a line that the core waited for, and yields to any other read
    instruction_cache: Cache | None = None
    data_cache: Cache | None = None
    cache: Cache | None = None  # for both, in place of those two
    sequential_wait_states: int | None = None  # for the line after the one that was read last, if they are fewer

    @property
    def wait(self) -> int:
        """Cycles of the core for which a read stalls."""
        return self.wait_states and (self.wait_states + 1) * self.divider - 1

    @property
    def sequential_wait(self) -> int:
        fewer = self.sequential_wait_states
        return self.wait if fewer is None else min(self.wait, (fewer + 1) * self.divider - 1)


@dataclass(frozen=True)
class Part:
    name: str
    core: Core
    megahertz: float
    flash: Flash
    checked: str = ""  # what has been compared with silicon, if anything

    @property
    def tuned_core(self) -> Core:
        """Its core, with the tuning for slow flash if 32-bit instructions come late and no cache holds a Keccak."""
        flash, cache = self.flash, self.flash.instruction_cache or self.flash.cache
        late = 4 * (flash.wait + 1) > flash.line_bytes if flash.prefetch else flash.wait
        slow = late and not (cache and cache.bytes >= 4096) and self.core.has(Feature.SHIFTED_OPERAND)
        return replace(self.core, tuning=FLASH) if slow and not self.core.tuning else self.core

    def with_wait_states(self, wait_states: int) -> Part:
        return replace(self, flash=replace(self.flash, wait_states=wait_states))

    def microseconds(self, cycles: int) -> float:
        return round(cycles / self.megahertz, 3)
