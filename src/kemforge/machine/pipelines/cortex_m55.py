"""Cortex-M55: one instruction a cycle, and three vector pipes that each take half of a vector in a cycle.

A vector instruction holds its pipe for two cycles, and the next may start after one if it uses another. The pipes and
latencies are those that Arm gave LLVM's scheduler. The rule on shifted operands and the wait of a load for a store's
bank are those that SLOTHY's authors found, and the banks are those of Arm's notes on optimising for Helium.
"""

from __future__ import annotations

from enum import IntEnum, auto
from typing import NamedTuple

from kemforge.machine.pipeline import Fetch, Pending, Pipeline, promise, wait_for
from kemforge.machine.usage import ACCESSES, BRANCHES, LOADS, MULTIPLIES, SCATTERED, VECTOR_ACCESSES, Facts, Unit, Usage


class _Pipe(IntEnum):
    NONE = auto()
    MEMORY = auto()
    INTEGER = auto()
    MULTIPLY = auto()


class _Slot(IntEnum):
    """What the last instruction offers to a 16-bit one after it."""

    FULL = auto()
    SIMPLE = auto()  # room for a move, an extension, a sum with a constant, a branch or `it`
    ANY = auto()


_PIPES = {
    **dict.fromkeys(VECTOR_ACCESSES, _Pipe.MEMORY),
    **dict.fromkeys((Unit.VECTOR_LOGIC, Unit.VECTOR_ADD, Unit.VECTOR_ROUND, Unit.VECTOR_NARROW), _Pipe.INTEGER),
    **dict.fromkeys((Unit.VECTOR_COMPARE, Unit.VECTOR_MULTIPLY), _Pipe.MULTIPLY),
}
_LATE = (*MULTIPLIES, Unit.LOAD, Unit.LOAD_MANY, Unit.LANES, Unit.SATURATE, Unit.EXTEND_ADD, Unit.TO_FPU, Unit.FLOAT)
_LATENCY = {
    **dict.fromkeys((*_LATE, Unit.VECTOR_ROUND, Unit.VECTOR_MULTIPLY, Unit.GATHER), 2),
    Unit.VECTOR_NARROW: 3,
    Unit.FLOAT_MULTIPLY_ADD: 4,
}
_CYCLES = {Unit.DIVIDE: 7, Unit.FLOAT_DIVIDE: 14, Unit.DOUBLE: 15, Unit.SYSTEM: 2}
_OFFSETS_EARLY = 4  # cycles by which a gather wants its offsets sooner than other operands
_REFILL = 2  # cycles after a taken branch
_SKIPPED = Usage(Unit.LOGIC)


class _State(NamedTuple):
    """Times count from the cycle after the last instruction's issue."""

    pending: Pending = ()
    early: Pending = ()  # the same, for a shifted operand and for a gather's offsets
    unstored: Pending = ()  # and for a store, to which most results have a short path
    pipe: _Pipe = _Pipe.NONE  # that is still at work on a second half
    banks: tuple[int, ...] = ()  # those that a vector store writes, in each of the next cycles
    slot: _Slot = _Slot.FULL
    written: int = 0  # by the instruction in the other slot


class CortexM55(Pipeline):
    start = _State()
    bank_bits = 12
    unpromised = frozenset(("mvn", "smlabb", "smlabt", "smlatb", "smlatt"))  # by Armv8.1-M's data-independent timing
    fetch = Fetch(width=4, queue=3, depth=3)

    def advance(self, state: _State, usage: Usage, facts: Facts) -> tuple[int, _State]:
        if facts.skipped:
            usage = _SKIPPED._replace(size=usage.size)
        unit = usage.unit
        if unit is Unit.LOOP and facts.taken:  # the core remembers the loop, and does not fetch its end again
            return 0, state._replace(slot=_Slot.FULL, written=0)

        stall, busy, simple = _stall(state, usage, facts), _busy(usage, facts), _is_simple(usage)
        fits = state.slot is _Slot.ANY or (state.slot is _Slot.SIMPLE and simple)
        waits = stall or (usage.sources & state.written and unit is not Unit.PREDICATE)
        paired = usage.size == 2 and fits and not waits
        cycles = stall + busy - paired
        if facts.taken:
            return cycles + _REFILL + (unit in LOADS), self.start

        latency, results = _LATENCY.get(unit, 1), usage.last_results(2)
        banks = state.banks[cycles:]
        if unit is Unit.VECTOR_STORE:
            banks = (sum(banks[:1]), _banks(usage, facts))
        is_open = usage.size == 2 and busy == 1 and not paired and unit not in BRANCHES
        return cycles, _State(
            promise(state.pending[cycles:], results, latency - 1),
            promise(state.early[cycles:], results, latency - 1 + (_OFFSETS_EARLY if unit in _PIPES else 1)),
            promise(state.unstored[cycles:], results, latency - 1 if unit is Unit.VECTOR_NARROW else 0),
            _PIPES.get(unit, _Pipe.NONE if cycles else state.pipe),
            banks if any(banks) else (),
            (_Slot.ANY if simple else _Slot.SIMPLE) if is_open else _Slot.FULL,
            usage.writes if is_open else 0,
        )

    def shows_condition(self, usage: Usage) -> bool:
        return True  # Arm promises no constant time for a conditional instruction


def _stall(state: _State, usage: Usage, facts: Facts) -> int:
    pipe = _Pipe.MEMORY if usage.unit in ACCESSES else _PIPES.get(usage.unit)
    stall = max(
        pipe is state.pipe,
        wait_for(state.pending, usage.sources & ~usage.stored & ~(0 if usage.floating else usage.addend)),
        wait_for(state.early, usage.shifted | (usage.address if usage.unit in SCATTERED else 0)),
        wait_for(state.unstored, usage.stored),
    )
    return stall + bool(usage.unit in LOADS and sum(state.banks[stall : stall + 1]) & _banks(usage, facts))


def _banks(usage: Usage, facts: Facts) -> int:
    """The banks, of four, that its first cycle touches."""
    if usage.unit in SCATTERED:
        return 15
    return (0x33 if usage.unit in VECTOR_ACCESSES else 0x11) << facts.address // 4 >> 4 & 15


def _busy(usage: Usage, facts: Facts) -> int:
    """Cycles for which it holds up any instruction after it."""
    if usage.unit in SCATTERED:  # two accesses a cycle, unless they share a bank; the last cycle overlaps
        return max(usage.words // 2 + facts.address, 2) - 1
    if usage.unit in (Unit.LOAD_MANY, Unit.STORE_MANY):  # eight aligned bytes at a time
        return (usage.words + 1 + facts.address // 4 % 2) // 2
    if usage.unit in ACCESSES:
        return 1 + bool(facts.address % (4 if usage.unit in VECTOR_ACCESSES else usage.width))
    return _CYCLES.get(usage.unit, 1)


def _is_simple(usage: Usage) -> bool:
    """Whether, in 16 bits, it can be issued beside another."""
    if usage.unit is Unit.ADD:
        return usage.reads.bit_count() <= 1
    return usage.unit in (Unit.NOP, Unit.PREDICATE, Unit.EXTEND, Unit.BRANCH)
