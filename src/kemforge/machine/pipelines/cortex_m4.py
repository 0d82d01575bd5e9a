"""Cortex-M3 and M4: three stages, in which only accesses to memory, `nop` and `it` overlap with their neighbours.

The rules are those of Arm's manuals, and those that jnk0le measured on an STM32F103 and F407
(github.com/jnk0le/random).
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum, auto
from typing import NamedTuple

from kemforge.machine.pipeline import Pipeline
from kemforge.machine.usage import ACCESSES, BRANCHES, Facts, Unit, Usage

_QUEUE = 3  # words of instructions


class _Last(IntEnum):
    OTHER = auto()
    ARITHMETIC = auto()
    LOAD = auto()
    STORE = auto()
    JUMP = auto()


class _State(NamedTuple):
    """The instruction before."""

    last: _Last = _Last.OTHER
    writes: int = 0
    narrow: bool = False
    updates: int = 0
    # A slow instruction lets the queue fill, and fetching pauses. It restarts too late if the next three instructions
    # each lie across two words. This counts them down.
    queued: int = 0


class CortexM4(Pipeline):
    """With `coupled_ram`, data is on the core's own bus, where a store also hides the second cycle of a load."""

    start = _State()
    _slow: Mapping[Unit, int] = {Unit.DIVIDE: 7, Unit.FLOAT_MULTIPLY_ADD: 3, Unit.FLOAT_DIVIDE: 14}

    def __init__(self, coupled_ram: bool = False) -> None:
        self._coupled_ram = coupled_ram

    def advance(self, state: _State, usage: Usage, facts: Facts) -> tuple[int, _State]:
        narrow, unit = usage.size == 2, usage.unit
        straddles = facts.halfword and not narrow
        starved = straddles and (state.last is _Last.JUMP or state.queued == 1)
        if facts.skipped:
            cycles, after = 1, _State()
        elif unit in ACCESSES:
            cycles, after = self._access(state, usage, facts)
        elif unit is Unit.PREDICATE:  # folded onto a 16-bit instruction, with which it was decoded
            cycles, after = int(not state.narrow), _State()
        elif unit is Unit.NOP or unit in BRANCHES:
            cycles, after = int(unit is not Unit.NOP or state.last is not _Last.LOAD), _State()
        else:
            cycles, after = self._arithmetic(usage), _State(_Last.ARITHMETIC, usage.writes)
        if facts.taken:  # the target of a label is fetched a cycle early, from the decode stage
            return starved + cycles + (1 if unit in (Unit.BRANCH, Unit.CALL) else 2), _State(_Last.JUMP)
        queued = _QUEUE if cycles > 1 else max(state.queued - 1, 0) if straddles else 0
        return starved + cycles, after._replace(narrow=narrow, queued=queued)

    def shows_condition(self, usage: Usage) -> bool:
        return self._arithmetic(usage) > 1

    def _arithmetic(self, usage: Usage) -> int:
        return self._slow.get(usage.unit, usage.words or 1)

    def _chains(self, state: _State, usage: Usage) -> bool:
        """Whether a load may overlap with the one before it, given the bases that they write back."""
        return not state.updates & usage.updates

    def _access(self, state: _State, usage: Usage, facts: Facts) -> tuple[int, _State]:
        """An address is formed a stage early, and its data moves in the next cycle, beside the next address."""
        waits, after_store = bool(state.writes & usage.address), state.last is _Last.STORE
        overlaps = state.last is _Last.LOAD and not waits
        cycles = 1 + (waits and state.last is _Last.ARITHMETIC)
        if facts.address:  # split into aligned transfers
            cycles += 2 if usage.width == 4 and facts.address % 2 else 1
        if usage.unit is Unit.LOAD:
            cycles += after_store + (not (overlaps and self._chains(state, usage)))
            return cycles, _State(_Last.LOAD, usage.writes, updates=usage.updates)
        if usage.unit is Unit.STORE:
            slow = usage.indexed or usage.floating
            cycles += (slow and not overlaps) or (after_store and bool(state.updates & usage.updates))
            return cycles - (self._coupled_ram and overlaps and not slow), _State(_Last.STORE, updates=usage.updates)
        return cycles + usage.words + (after_store and usage.unit is Unit.LOAD_MANY), _State()


class CortexM3(CortexM4):
    """Its long multiplications end early on small operands. These are their worst cases."""

    _slow: Mapping[Unit, int] = {
        **CortexM4._slow,
        Unit.MULTIPLY_ADD: 2,
        Unit.MULTIPLY_LONG: 5,
        Unit.MULTIPLY_LONG_ADD: 7,
    }
    variable_time = Pipeline.variable_time | {Unit.MULTIPLY_LONG, Unit.MULTIPLY_LONG_ADD}

    def _chains(self, state: _State, usage: Usage) -> bool:
        return not usage.updates
