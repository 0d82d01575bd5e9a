"""A pipeline as an automaton: given its state and the next instruction, how many cycles pass, and what state follows.

A state is a small hashable value that holds only relative times, so each transition is worked out once and then
looked up. The scheduler, the tuner and the simulator all count cycles with `step`. Memory never stalls here: the
simulator adds what a part's flash costs.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

from kemforge.machine.usage import ORDINARY, Facts, Unit, Usage

State = Hashable
Pending = tuple[int, ...]  # entry n is the mask of the registers whose values are more than n cycles away


class Predictor(Enum):
    NONE = auto()
    COUNTERS = auto()  # a table of branches, each with its last target and a two-bit counter
    LOOP = auto()  # one entry: the last backward branch that was taken, until it falls through


class Fetch(NamedTuple):
    """How a core reads instructions. It matters only where memory can be late."""

    width: int = 4  # bytes in one read
    queue: int = 2  # reads that it may be ahead of the instruction that it decodes
    depth: int = 3  # cycles from asking for an instruction to executing it


class _Step(Protocol):
    def __call__(self, state: State, usage: Usage, facts: Facts = ORDINARY, /) -> tuple[int, State]: ...


class Pipeline(ABC):
    """`step` is `advance` with a memory of its answers."""

    start: State  # with nothing under way
    variable_time = frozenset((Unit.DIVIDE, Unit.FLOAT_DIVIDE, Unit.DOUBLE))  # their time depends on their operands
    unpromised = frozenset[str]()  # records whose time seems constant, but which its architecture does not vouch for
    bank_bits = 0  # of a data address, beyond its alignment, that timing depends on; all are below 16
    predictor = Predictor.NONE
    fetch = Fetch()

    @cached_property
    def step(self) -> _Step:
        return lru_cache(1 << 18)(lambda state, usage, facts=ORDINARY: self.advance(state, usage, facts))

    def __getstate__(self) -> dict[str, object]:
        """A copy for another process leaves that memory behind."""
        return {name: value for name, value in vars(self).items() if name != "step"}

    @abstractmethod
    def advance(self, state: Any, usage: Usage, facts: Facts) -> tuple[int, State]:
        """The cycles that this instruction adds to the count, stalls before it included, and the state after it."""

    @abstractmethod
    def shows_condition(self, usage: Usage) -> bool:
        """Whether skipping this arithmetic instruction can change the time that it, or any after it, takes."""

    def run(self, code: Iterable[Usage], state: State = None) -> tuple[int, State]:
        """Step through straight-line code whose accesses are aligned."""
        total, step = 0, self.step
        state = self.start if state is None else state
        for usage in code:
            cycles, state = step(state, usage)
            total += cycles
        return total, state

    def cycles(self, *code: Usage) -> int:
        return self.run(code)[0]

    def jump_cycles(self, branch: Usage, target: Usage) -> int:
        """What a foreseen branch adds by being taken, over falling through to the same instruction."""
        cycles, state = self.step(self.start, branch, Facts(taken=True))
        return cycles + self.step(state, target)[0] - self.cycles(branch, target)


def wait_for(pending: Pending, registers: int) -> int:
    """Cycles until all of these registers are ready."""
    cycles = len(pending)
    while cycles and not pending[cycles - 1] & registers:
        cycles -= 1
    return cycles


def promise(pending: Pending, registers: int, cycles: int) -> Pending:
    """Note that these registers will be ready in so many cycles, whatever was under way for them."""
    if not registers:
        return pending
    masks = [*pending, *[0] * (cycles - len(pending))]
    return tuple(filter(None, (mask | registers if n < cycles else mask & ~registers for n, mask in enumerate(masks))))
