"""Cortex-M0, M0+ and M23. Nothing overlaps, so each instruction has the fixed time that Arm's manuals give."""

from __future__ import annotations

from kemforge.machine.pipeline import Fetch, Pipeline
from kemforge.machine.usage import ACCESSES, Facts, Unit, Usage


class CortexM0(Pipeline):
    """The M0 has three stages, and the others two. A chip's maker chooses a multiplier of 1 or 32 cycles."""

    start = ()

    def __init__(self, stages: int, multiply: int = 1) -> None:
        self.fetch = Fetch(queue=stages - 1, depth=2)
        self._refill = stages - 1
        self._cycles = {Unit.MULTIPLY: multiply, Unit.CALL: 2, Unit.DIVIDE: 17, Unit.SYSTEM: stages + 1}

    def advance(self, state: tuple[()], usage: Usage, facts: Facts) -> tuple[int, tuple[()]]:
        cycles = 1 + usage.words if usage.unit in ACCESSES else self._cycles.get(usage.unit, 1)
        return cycles + (self._refill if facts.taken else 0), state

    def shows_condition(self, usage: Usage) -> bool:
        return False  # only branches are conditional
