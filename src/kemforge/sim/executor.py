"""Turns the meaning of an instruction that Unicorn lacks into a program for native/execute.c."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from kemforge.machine.effects import Effects, effects_of
from kemforge.machine.record import Instruction
from kemforge.machine.words import Term, Value, parts
from kemforge.sim.architecture import Architecture
from kemforge.sim.bridge import ffi, library


class Operations:
    """Those of one shape. Raises NotImplementedError if a value is unknown, or needs more than 128 bits."""

    def __init__(self, architecture: Architecture, effects: Effects) -> None:
        self._architecture, self._effects = architecture, effects
        self._list: list[tuple[int, int, int, int, int]] = []
        self.numbers: dict[Value, int] = {}  # of each value
        self.reads: set[int] = set()
        last = []
        for stores, address, size, value, when in effects.transfers:
            access = self._add("PLACE" if stores else "LOAD", self._of(address), self._of(when), k=size)
            if stores:
                last.append(("STORE", self._of(address), access, self._of(value), size))
            else:
                self.numbers[value] = access
        last += [("WRITE", self._of(value), 0, 0, number) for number, value in effects.writes.items()]
        last += [("JUMP", self._of(target), self._of(when), 0, 0) for target, when in effects.jumps]
        for mask in effects.steering:
            self._of(mask)
        self.pure = len(self._list)
        for each in last:
            self._add(*each)
        too_many = len(self._list) > library().MAX_VALUES or len(effects.transfers) > library().MAX_LANES
        if too_many or any(number in architecture.flag_bits for number in effects.writes):
            raise NotImplementedError
        self.native = ffi.new("struct operation[]", self._list)

    def _add(self, code: str, a: int = 0, b: int = 0, c: int = 0, k: int = 0) -> int:
        self._list.append((getattr(library(), f"OP_{code}"), a, b, c, k))
        return len(self._list) - 1

    def _of(self, x: Value) -> int:
        if x not in self.numbers:
            self.numbers[x] = self._term(x) if isinstance(x, Term) else self._constant(x)
        return self.numbers[x]

    def _constant(self, x: int) -> int:
        if x.bit_length() < 64:
            return self._add("CONSTANT", k=x)
        return self._add("JOIN", self._of(x & 0xFFFF_FFFF), self._of(x >> 32), k=32)

    def _read(self, number: int) -> int:
        self.reads.add(number)
        return self._add("READ", k=number)

    def _term(self, x: Term) -> int:
        match x.op, x.args:
            case "variable", _ if (number := self._effects.reads[x]) in self._architecture.flag_bits:
                status = self._read(self._architecture.status)
                return self._add("FIELD", status, self._architecture.flag_bits[number], 1)
            case "variable", _:
                return self._read(self._effects.reads[x])
            case "add" | "sub" | "mul" | "and" | "or" | "xor" | "select", _:
                return self._add(x.op.upper(), *map(self._of, x.args))
            case "field", (y, at, width) if at + width <= 128 or max(y.high, ~y.low).bit_length() < 128:
                return self._add("FIELD", self._of(y), min(at, 127), min(width, 128))
            case "signed", (y, width) if y.op == "field" and y.args[2] == width <= 128 - y.args[1]:
                return self._add("SIGNED", self._of(y.args[0]), y.args[1], width)
            case "signed", (y, width) if width <= 128:
                return self._add("SIGNED", self._of(y), 0, width)
            case "join", _ if x.high.bit_length() <= 128:
                (first, at), *rest = parts(x)
                joined = self._of(first)
                for part, size in rest:
                    joined, at = joined if part == 0 else self._add("JOIN", joined, self._of(part), k=at), at + size
                return joined
        raise NotImplementedError


operations_of = lru_cache(1 << 14)(Operations)


def _exchanges(architecture: Architecture, words: Collection[int]) -> Any:
    """The fewest of Unicorn's registers that hold just these words."""
    left, found = {*words}, []
    for group, number in architecture.groups.items():
        if left.issuperset(group):
            left -= {*group}
            found.append((number, group[0]))
    found += [(architecture.registers[n], n) for n in left - {architecture.file.pc} if n in architecture.registers]
    return ffi.new("struct exchange[]", [*found, (0, 0)])


@lru_cache(1 << 16)
def program_of(architecture: Architecture, instruction: Instruction) -> tuple[Any, ...]:
    """A `struct program`, and all that it points to."""
    effects, names = effects_of(instruction)
    shared = operations_of(architecture, effects)
    exchanges = (_exchanges(architecture, [names[n] for n in side]) for side in (shared.reads, effects.writes))
    fields = shared.native, shared.pure, len(shared.native), ffi.new("uint8_t[]", names), *exchanges
    return ffi.new("struct program *", fields), fields
