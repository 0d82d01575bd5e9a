"""What the vector records share: their table, their types of lane, and the mask that switches lanes off."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from kemforge.machine.isa import Feature
from kemforge.machine.operands import Kind, RegisterClass, State
from kemforge.machine.record import Function, Instruction, Record
from kemforge.machine.table import form
from kemforge.machine.thumb.registers import FPSCR, NAMES, S0, table
from kemforge.machine.usage import Unit
from kemforge.machine.words import Value, field, join, lanes, saturate, select

ALL = 0xFFFF  # a mask has a bit for each byte of a vector
SATURATES: dict[str, Any] = {"sticky": (FPSCR,)}

_KINDS = {
    "word": Kind(lambda x: f"q{(x.numbers[0] - S0) // 4}", RegisterClass("s", S0, 32)),  # one word of a vector
    "bare": Kind(lambda address: NAMES[address.base], letter="a"),
    "block": Kind(lambda address: f"[{NAMES[address.base]}]{'!' if address.step else ''}", letter="a"),
}
TABLE = table("mve", _KINDS, floating=True, needs=Feature.VECTOR)
MASKABLE: list[Record] = []  # their effects take a mask as a third argument


class Lane(NamedTuple):
    """A type of lane. Its sign is `s`, `u`, or where that does not matter `i` or nothing."""

    sign: str
    width: int

    def __str__(self) -> str:
        return f"{self.sign}{self.width}"

    @property
    def wide(self) -> Lane:
        return Lane(self.sign, 2 * self.width)

    def of(self, vector: Value) -> list[Value]:
        return lanes(vector, self.width, self.sign == "s")

    def scalar(self, word: Value) -> Value:
        return lanes(word, self.width, self.sign == "s", self.width)[0]

    def vector(self, values: Iterable[Value]) -> Value:
        return join((x, self.width) for x in values)

    def saturate(self, x: Value) -> Value:
        return saturate(x, self.width, self.sign == "s")

    def active(self, mask: Value) -> list[Value]:
        """A lane runs if the bit of its lowest byte is set."""
        return [field(mask, at, 1) for at in range(0, 16, self.width // 8)]

    def each(self, function: Function) -> Function:
        return lambda *vectors: self.vector(map(function, *map(self.of, vectors)))

    def each_with_scalar(self, function: Function) -> Function:
        """The last operand is a general register, whose low bits serve every lane."""
        return lambda *x: self.each(lambda *values: function(*values, self.scalar(x[-1])))(*x[:-1])

    def encode(self, pattern: str) -> str:
        """Fill in `U`, which is set for an unsigned lane, and the size `zz`."""
        return pattern.replace("U", "01"[self.sign == "u"]).replace("zz", f"{self.width.bit_length() - 4:02b}")


def types(signs: str, widths: Iterable[int] = (8, 16, 32)) -> Iterator[Lane]:
    return (Lane(sign, width) for width in widths for sign in signs or [""])


def write_masked(s: State, i: Instruction, result: Value, mask: Value, words: Iterable[int] | None = None) -> None:
    """Bytes that are switched off keep their old values."""
    for n, number in enumerate(i.written if words is None else words):
        new = field(result, 32 * n, 32)
        if mask != ALL:
            pairs = zip(lanes(new, 8, bits=32), lanes(s.get(number), 8, bits=32), strict=True)
            new = join((select(field(mask, 4 * n + k, 1), *pair), 8) for k, pair in enumerate(pairs))
        s.set(number, new)


def _calculate(s: State, i: Instruction, mask: Value = ALL) -> None:
    inputs = i.inputs(s)
    if len(i.operands) == 3 == len(inputs) + 1 and i.operands[1] == i.operands[2]:
        inputs[1] = inputs[0]  # so that a square can be told from a product
    write_masked(s, i, i.record.compute(*inputs), mask)
    for number in i.record.sticky:
        s.accrue(number, *inputs)


def add(
    name: str,
    operands: str,
    unit: Unit,
    compute: Function | None,
    pattern: str,
    rules: dict[str, Any] | None = None,
    effect: Callable[..., None] = _calculate,
    **traits: Any,
) -> None:
    """A record that a predicate or the tail of a loop may mask."""
    MASKABLE.append(TABLE.add(name, operands, unit, compute, form(pattern, **rules or {}), effect=effect, **traits))
