"""Cortex-M85: two instructions a cycle through three execute stages, and four vector pipes beside them.

Scalar arithmetic runs in the first stage that can do it and has its operands, so one of a pair may feed the other. A
vector instruction holds its pipe for two cycles. The rules are those that jnk0le measured on an RA8D1
(github.com/jnk0le/random), with the vector pipes and latencies that Arm gave LLVM's scheduler.
"""

from __future__ import annotations

from typing import NamedTuple

from kemforge.machine.pipeline import Fetch, Pending, Pipeline, Predictor, promise, wait_for
from kemforge.machine.pipelines.cortex_m55 import CortexM55
from kemforge.machine.usage import BRANCHES, LOADS, MULTIPLIES, SCATTERED, VECTOR_ACCESSES, Facts, Unit, Usage

# What only one instruction of a pair can have. A vector instruction holds its pipe in the next cycle too.
_SPECIAL, _MULTIPLIER, _BRANCH, _SCALAR, _LOAD, _STORE, _A, _B, *_BANKS = (1 << n for n in range(12))
_CLOSED = -1  # no second instruction can issue in this cycle

_PIPES = {  # that it may choose from
    **dict.fromkeys((Unit.VECTOR_LOAD, Unit.INTERLEAVED_LOAD), (_LOAD,)),
    **dict.fromkeys(SCATTERED, (_LOAD | _STORE,)),
    Unit.VECTOR_STORE: (_STORE,),
    **dict.fromkeys((Unit.VECTOR_ADD, Unit.VECTOR_ROUND, Unit.VECTOR_NARROW, Unit.VECTOR_COMPARE), (_A,)),
    Unit.VECTOR_MULTIPLY: (_B,),
    Unit.VECTOR_LOGIC: (_A, _B),
}
_VECTOR_LATENCY = {
    **dict.fromkeys((Unit.VECTOR_ROUND, Unit.VECTOR_NARROW, Unit.VECTOR_MULTIPLY, Unit.FLOAT), 2),
    Unit.INTERLEAVED_LOAD: 4,
    Unit.FLOAT_MULTIPLY_ADD: 5,
}
_SECOND_STAGE = frozenset((Unit.EXTEND, Unit.EXTEND_ADD, Unit.PACK, Unit.LANES, Unit.SATURATE))
_STAGELESS = frozenset((Unit.NOP, Unit.PREDICATE, Unit.BRANCH, Unit.LOOP))
_ALONE = {Unit.DIVIDE: 7, Unit.FLOAT_DIVIDE: 14, Unit.DOUBLE: 6, Unit.SYSTEM: 3}


class _Stages(NamedTuple):
    """They count from 0. An instruction starts between `first` and `last`, and its result follows `length` later."""

    first: int
    last: int
    length: int = 1


class _State(NamedTuple):
    """Times count from the cycle in which the last instruction issued."""

    taken: int = _CLOSED  # what that instruction holds, if the second slot is still free
    third: bool = False  # whether an instruction that needs no stage can still join them
    pending: Pending = ()  # until the first stage could read each result
    held: tuple[int, ...] = (0, 0)  # the vector pipes at work in this cycle and the next


class CortexM85(Pipeline):
    start = _State()
    bank_bits = 12
    unpromised = CortexM55.unpromised
    predictor = Predictor.COUNTERS
    fetch = Fetch(width=8, queue=4, depth=4)

    def advance(self, state: _State, usage: Usage, facts: Facts) -> tuple[int, _State]:
        unit = usage.unit
        if unit in _STAGELESS and state.third and not facts.mispredicted:
            return 0, state._replace(third=False)

        stages, alone, needs = _stages(usage), _alone(usage, facts), _needs(usage, facts)
        pairs = state.taken != _CLOSED and not (alone or state.taken & needs)
        wait = _operand_wait(state.pending, usage, stages)
        delay, pipes = max(not pairs, wait - stages.last), _PIPES.get(unit, (_SCALAR,))
        while delay < 2 and all(state.held[delay] & pipe for pipe in pipes):
            delay += 1
        now, then = (*state.held[delay:], 0, 0)[:2]
        if unit in _PIPES:
            pipe = next(pipe for pipe in pipes if not now & pipe)
            now, then = now | pipe, then | pipe | (_SCALAR if unit in VECTOR_ACCESSES else 0)

        busy = max(alone - 1, 0) + (unit in (Unit.LOAD, Unit.STORE) and bool(facts.address % usage.width))
        cycles = delay + busy
        if facts.mispredicted:
            return cycles + (3 if unit in (Unit.BRANCH, Unit.CALL) and not usage.reads else 7), self.start
        ready = max(stages.first, wait - delay) + stages.length
        pending = promise(promise(state.pending[cycles:], usage.last_results(2), ready), usage.updates, 1)
        is_open = delay > 0 and not (alone or busy or unit in VECTOR_ACCESSES)
        third = not busy and (delay > 0 or state.third)
        return cycles, _State(needs if is_open else _CLOSED, third, pending, (0, 0) if busy else (now, then))

    def shows_condition(self, usage: Usage) -> bool:
        return True  # a skipped instruction claims no stage, which its neighbours can show


def _stages(usage: Usage) -> _Stages:
    unit = usage.unit
    if unit in _PIPES or unit in _VECTOR_LATENCY:  # its scalar operands and results are those of the third stage
        return _Stages(2, 2, _VECTOR_LATENCY.get(unit, 1))
    if unit in LOADS:
        return _Stages(0, 0, 2 if usage.width == 4 else 3)
    if unit in MULTIPLIES:
        return _Stages(1, 1, 2)
    if unit in _SECOND_STAGE:
        return _Stages(1, 1)
    if unit in (Unit.SHIFT, Unit.FIELD):
        return _Stages(0, 1)
    return _Stages(0 if unit is Unit.ADD and not _through_shifter(usage) else 1, 2)


def _through_shifter(usage: Usage) -> bool:
    """The second register of a 32-bit sum or logical operation passes a shifter, even if it is not shifted."""
    two = usage.size == 4 and usage.reads.bit_count() > 1
    return usage.unit in (Unit.ADD, Unit.LOGIC) and (bool(usage.shifted) or two)


def _operand_wait(pending: Pending, usage: Usage, stages: _Stages) -> int:
    """The first stage in which it could start, were it issued now."""
    if usage.unit in BRANCHES or usage.unit is Unit.PREDICATE:  # it is predicted, or only marks what follows
        return 0
    early = usage.shifted if usage.unit in (Unit.ADD, Unit.LOGIC, Unit.PACK, Unit.EXTEND_ADD) else 0
    last = stages.last
    return max(
        wait_for(pending, usage.reads | usage.shifted),
        (wait := wait_for(pending, early)) and wait + 1,
        wait_for(pending, usage.addend) - (usage.unit in MULTIPLIES),
        wait_for(pending, usage.address) + last,
        wait_for(pending, usage.stored) - 2 + last,
    )


def _alone(usage: Usage, facts: Facts) -> int:
    """The cycles of an instruction that cannot be paired, or else 0."""
    if usage.unit in SCATTERED:  # two accesses a cycle, unless they share a bank, and nothing overlaps the last
        return max(usage.words // 2 + facts.address, 2)
    if usage.unit in (Unit.LOAD_MANY, Unit.STORE_MANY) and usage.words > 2:
        return (usage.words + 1) // 2
    return _ALONE.get(usage.unit, 0)


def _needs(usage: Usage, facts: Facts) -> int:
    unit = usage.unit
    if unit in _PIPES or unit in _SECOND_STAGE or unit in (Unit.TO_FPU, Unit.FROM_FPU, *_VECTOR_LATENCY):
        return _SPECIAL
    if unit in LOADS:  # stores wait in a buffer, and so claim no bank
        return sum(_BANKS[(facts.address // 4 + word) % 4] for word in range(min(usage.words, 4)))
    return _MULTIPLIER if unit in MULTIPLIES else _BRANCH if unit in BRANCHES else 0
