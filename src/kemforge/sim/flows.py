"""How an instruction moves secrets, and where its time or its addresses could show them, derived from its meaning.

The steps are for native/taint.c. They may taint too much, but never too little. They depend on no secret value, so one
run speaks for all secrets. Only a vector's look at values at all: a lane that a public mask drops is dropped here too.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from kemforge.machine.core import Core
from kemforge.machine.effects import NAMED, Effects, effects_of
from kemforge.machine.record import Instruction
from kemforge.machine.usage import ACCESSES, Unit
from kemforge.machine.words import Term, Value, bounds, cone, parts
from kemforge.sim.architecture import Architecture
from kemforge.sim.bridge import ffi, library
from kemforge.sim.executor import operations_of

ONES = 0xFFFF_FFFF
_TEMPORARIES = 2 * NAMED  # the first slot that is no register's shadow. Nothing reads it.


class Leak(IntEnum):
    BRANCH = 1
    ADDRESS = auto()
    CONDITIONAL_ACCESS = auto()
    DIVISION = auto()
    LONG_MULTIPLY = auto()
    CONDITIONAL_TIME = auto()
    PREDICATE = auto()
    VARIABLE_TIME = auto()
    RESIDUE = auto()
    OUTPUT = auto()


_VARIABLE = dict.fromkeys((Unit.DIVIDE, Unit.FLOAT_DIVIDE), Leak.DIVISION)
_VARIABLE |= dict.fromkeys((Unit.MULTIPLY_LONG, Unit.MULTIPLY_LONG_ADD), Leak.LONG_MULTIPLY)


class Bits(NamedTuple):
    """A slot, rotated right and then masked. A list of them stands for their union."""

    slot: int = _TEMPORARIES
    rotation: int = 0
    mask: int = ONES


def _moved(some: Iterable[Bits], up: int, mask: int = ONES) -> list[Bits]:
    """Shifted left, or by a negative amount right, and then masked."""
    found = (Bits(slot, (n - up) % 32, (bits << up if up > 0 else bits >> -up) & mask & ONES) for slot, n, bits in some)
    return [each for each in found if each.mask]


class _Step(NamedTuple):
    """A `struct step`."""

    action: str
    amount: int
    place: int
    to: int
    a: Bits
    b: Bits


class _Derivation:
    """The steps of one shape. `values` are the executor's, if the steps may look at them."""

    def __init__(self, effects: Effects, variable: Leak | None, values: Mapping[Value, int]) -> None:
        self._effects, self._values, record = effects, values, effects.instruction.record
        self._file, self._coarse = record.file, record.coarse(effects.instruction)
        self._steps: list[_Step] = []
        self._made: dict[tuple[Any, ...], Bits] = {}
        self._mixed: set[int] = set()  # the slots that are all ones or all zeros
        self._words: dict[tuple[Value, int], list[Bits]] = {}

        if variable:
            self._check(variable, *(x for x, n in effects.reads.items() if n >= NAMED or n < record.file.ordinary))
        self._check(Leak.PREDICATE, *effects.steering)
        self._check(Leak.ADDRESS, *(each.address for each in effects.transfers))
        for n, (stores, _, size, value, _) in enumerate(effects.transfers):
            place = effects.offsets[n] if effects.offsets else n
            if stores:
                self._put("STORE", self._word(value), size, place)
            elif size:
                self._words[value, 0] = self._put("LOAD", [], size, place)
        self._check(Leak.BRANCH, *(x for jump in effects.jumps for x in jump))
        self.steps = self._write(
            {number: self._result(number, x) for number, x in (effects.writes | effects.accrued).items()}
        )

    def _put(self, action: str, some: list[Bits], amount: int = 0, place: int = 0) -> list[Bits]:
        """One step on a union, into a new slot."""
        merged: dict[tuple[int, int], int] = {}
        for slot, rotation, mask in some:
            key = slot, 0 if slot in self._mixed else rotation
            merged[key] = merged.get(key, 0) | mask
        some = sorted(Bits(*key, mask) for key, mask in merged.items())
        if not some and action not in ("COPY", "LOAD", "STORE"):
            return []
        if action == "MIX" and len(some) == 1 and some[0].slot in self._mixed:
            return [Bits(some[0].slot)]
        while len(some) > 2:
            some = [*some[2:], self._step("COPY", some[0], some[1])]
        a, b, *_ = *some, Bits(mask=0), Bits(mask=0)
        return [self._step(action, a, b, amount, place)]

    def _step(self, action: str, a: Bits, b: Bits, amount: int = 0, place: int = 0) -> Bits:
        if (key := (action, a, b, amount, place)) not in self._made:
            self._made[key] = made = Bits(_TEMPORARIES + 1 + len(self._steps))
            self._steps.append(_Step(action, amount, place, made.slot, a, b))
            if action == "MIX":
                self._mixed.add(made.slot)
        return self._made[key]

    def _check(self, leak: Leak, *values: Value) -> None:
        if values:
            self._put("CHECK", [bits for x in values for bits in self._below(x, 32)], place=leak)

    def _result(self, number: int, x: Value) -> int:
        """The slot that holds the shadow of a result."""
        some = self._put("MIX", [*self._leaves(x)]) if self._coarse else self._word(x)
        whole = (1 << self._file.widths.get(number, 32)) - 1
        if len(some) == 1 and some[0].slot in self._mixed and some[0].mask & whole == whole:
            return some[0].slot
        is_made = len(some) == 1 and some[0] == Bits(some[0].slot) and some[0].slot > _TEMPORARIES
        return (some if is_made else self._put("COPY", some))[0].slot

    def _write(self, results: dict[int, int]) -> list[Any]:
        """A step writes straight to its register, unless a later one needs what is there. Unused steps go."""
        needed, kept, places = {*results.values()}, list[_Step](), dict[int, int]()
        read_later: set[int] = set()
        for step in reversed(self._steps):
            if step.to in needed or step.action in ("CHECK", "STORE"):
                if free := [n for n, slot in results.items() if slot == step.to and n not in read_later]:
                    places[step.to] = free[0]
                read_later |= {step.a.slot, step.b.slot}
                needed |= read_later
                kept.insert(0, step)
        kept += [_Step("COPY", 0, 0, n, Bits(x), Bits(mask=0)) for n, x in results.items() if places.get(x) != n]
        if any(places.get(step.to, step.to) >= library().SLOTS for step in kept):
            raise NotImplementedError
        return _renamed([(getattr(library(), step.action), *step[1:]) for step in kept], places)

    def _leaves(self, x: Value) -> Iterator[Bits]:
        """All the bits of registers that a value rests on."""

        def is_leaf(term: Term) -> bool:
            return term.op == "variable" or (term.op == "field" and term.args[0].op == "variable")

        return (bits for term in cone([x], is_leaf) if is_leaf(term) for bits in self._word(term))

    def _below(self, x: Value, end: int) -> list[Bits]:
        """Enough to tell whether any bit of x below `end` is secret."""
        if isinstance(x, Term) and x.op == "field" and x.args[1] == 0:
            return self._below(x.args[0], min(end, x.args[2]))
        found = (self._window(y, at, end - up - at) for y, up in _summands(x) for at in range(0, end - up, 32))
        return [bits for some in found for bits in some]

    def _window(self, x: Value, at: int, width: int) -> list[Bits]:
        """The shadow of at most 32 bits of x. Those below bit 0 are public."""
        n, skipped, mask = at // 32, at % 32, (1 << max(min(width, 32), 0)) - 1
        low = _moved(self._word(x, n), -skipped, mask) if n >= 0 and mask else []
        return low + (_moved(self._word(x, n + 1), 32 - skipped, mask) if n >= -1 and mask >> 32 - skipped else [])

    def _word(self, x: Value, n: int = 0) -> list[Bits]:
        """The shadow of the nth word of x, in two's complement."""
        low, high = bounds(x)
        if not isinstance(x, Term) or (low >= 0 and not high >> 32 * n):
            return []
        if (x, n) not in self._words:
            possible = ONES if low < 0 else (1 << (high >> 32 * n).bit_length()) - 1
            self._words[x, n] = _moved(self._derive(x, n), 0, possible)
        return self._words[x, n]

    def _derive(self, x: Term, n: int) -> list[Bits]:
        at, values = 32 * n, self._values
        match x.op, x.args:
            case "variable", _:
                return [] if (slot := self._effects.reads[x]) == self._file.pc else [Bits(slot)]
            case "field", (y, start, width):
                return self._window(y, start + at, width - at)
            case "signed", (y, width):
                sign = _moved(self._window(y, width - 1, 1), max(width - 1 - at, 0))
                return self._window(y, at, width - at) + self._put("CARRY", sign)
            case "join", _:
                found, start = [], 0
                for part, size in parts(x):
                    found += self._window(part, at - start, start + size - at) if start < at + 32 else []
                    start += size
                return found
            case "and" | "or", (y, int(constant)):
                return _moved(self._word(y, n), 0, (constant if x.op == "and" else ~constant) >> at)
            case "and", (y, z) if y in values and z in values:
                a, b = (self._put("COPY", self._word(each, n))[0] for each in (y, z))
                return [self._step("AND", a, b, at, values[z]), self._step("AND", b, a, at, values[y])]
            case "and" | "or" | "xor", (y, z):
                return self._word(y, n) + self._word(z, n)
            case "select", (bit, one, zero):
                arms = {"IF": self._word(one, n), "UNLESS": self._word(zero, n)}
                if bit in values and self._effects.rests_on(bit, *self._file.masks):
                    arms = {action: self._put(action, some, 0, values[bit]) for action, some in arms.items()}
                return arms["IF"] + arms["UNLESS"] + self._put("MIX", self._word(bit))
            case "add" | "sub" | "mul", _ if n == 0:  # each bit depends on those at and below it
                return self._put("CARRY", [bits for y, up in _summands(x) for bits in self._window(y, -up, 32)])
            case "add" | "sub" | "mul", _:
                return self._put("MIX", self._below(x, at + 32))
        return self._put("MIX", [bits for y in x.args for bits in self._below(y, 128)])


def _summands(x: Value, up: int = 0) -> Iterator[tuple[Value, int]]:
    """What a sum of products is made of, each with the place of the lowest bit that it can change."""
    if not isinstance(x, Term) or x.op not in ("add", "sub", "mul", "signed"):
        yield x, up
    elif x.op == "signed":
        yield from _summands(x.args[0], up)
    elif x.op == "mul" and isinstance(factor := x.args[1], int):
        yield from _summands(x.args[0], up + (factor & -factor).bit_length() - 1)
    else:
        yield from (each for y in x.args for each in _summands(y, up))


def _renamed(steps: list[Any], names: Mapping[int, int]) -> list[Any]:
    """The same steps on other slots, as plain tuples."""
    new = names.get
    return [
        (action, amount, place, new(to, to), (new(a[0], a[0]), *a[1:]), (new(b[0], b[0]), *b[1:]))
        for action, amount, place, to, a, b in steps
    ]


@lru_cache(1 << 14)
def _steps(effects: Effects, variable: Leak | None, executor: Architecture | None) -> list[Any]:
    return _Derivation(effects, variable, operations_of(executor, effects).numbers if executor else {}).steps


def _conditional_leak(core: Core, instruction: Instruction) -> Leak | None:
    """What it is if a secret decides whether this runs, or None if that is harmless."""
    usage = instruction.usage
    if usage.jumps or usage.unit in ACCESSES:
        return Leak.BRANCH if usage.jumps else Leak.CONDITIONAL_ACCESS
    if _VARIABLE.get(usage.unit) is Leak.DIVISION:
        return Leak.DIVISION
    is_barrier = usage.unit is Unit.SYSTEM and not instruction.operands
    return Leak.CONDITIONAL_TIME if is_barrier or core.pipeline.shows_condition(usage) else None


@lru_cache(1 << 16)
def flow_of(architecture: Architecture, core: Core, instruction: Instruction) -> tuple[Any, Any]:
    """A `struct flow`, and the steps that it points to. Raises NotImplementedError if the meaning is unknown."""
    record = instruction.record
    varies = record.unit in core.pipeline.variable_time or record.name in core.pipeline.unpromised
    variable = _VARIABLE.get(record.unit, Leak.VARIABLE_TIME) if varies else None
    executor = architecture if record.floating and architecture.executes(instruction) else None
    effects, names = effects_of(instruction, anywhere=not executor)
    steps = ffi.new(
        "struct step[]", _renamed(_steps(effects, variable, executor), dict(enumerate(names[NAMED:], NAMED)))
    )
    flags = effects.sources(instruction.condition.holds(effects.get)) if instruction.condition else []
    masks = (sum({1 << names[n] for n in each}) for each in (flags, effects.writes | effects.accrued))
    leak = instruction.condition and _conditional_leak(core, instruction)
    return ffi.new("struct flow *", (steps, *masks, len(steps), leak or 0)), steps
