"""The condition codes, and how arithmetic sets the flags that they read."""

from __future__ import annotations

from collections.abc import Callable

from kemforge.machine.operands import Condition, Getter, State, Words
from kemforge.machine.record import Effect, Instruction
from kemforge.machine.thumb.registers import C, N, V, Z
from kemforge.machine.words import SHIFTS, Value, by_amount, field, less, select, signed, word

_PAIRS: dict[str, Callable[[Getter], Value]] = {
    "eq ne": lambda get: get(Z),
    "hs lo": lambda get: get(C),
    "mi pl": lambda get: get(N),
    "vs vc": lambda get: get(V),
    "hi ls": lambda get: get(C) & (get(Z) ^ 1),
    "ge lt": lambda get: get(N) ^ get(V) ^ 1,
    "gt le": lambda get: (get(Z) | get(N) ^ get(V)) ^ 1,
}


def _pair(names: str, holds: Callable[[Getter], Value]) -> tuple[Condition, Condition]:
    return Condition(names[:2], holds), Condition(names[3:], lambda get: holds(get) ^ 1)


ENCODED = tuple(condition for item in _PAIRS.items() for condition in _pair(*item))  # by number
CONDITIONS = {each.name: each for each in ENCODED} | {"cs": ENCODED[2], "cc": ENCODED[3]}
OPPOSITE = {each.name: ENCODED[n ^ 1].name for n, each in enumerate(ENCODED)} | {"cs": "cc", "cc": "cs"}


def encoded(number: int) -> Condition | None:
    return ENCODED[number] if number < len(ENCODED) else None


def is_plain(constant: int) -> bool:
    """Whether it is a byte, alone or repeated as a modified immediate can be."""
    low = constant & 255
    return constant & 0xFFFF_FFFF in (low, low * 0x10001, low * 0x1010101, (constant & 0xFF00) * 0x10001)


def is_rotated(constant: int) -> bool:
    """Whether it is the other kind of modified immediate: a shifted byte."""
    return not is_plain(constant) and (constant & 0xFFFF_FFFF) // (constant & -constant) < 256


def _result(s: State, i: Instruction) -> tuple[list[Value], Value]:
    """Compute, write, and set N and Z if any flags are set."""
    inputs = i.inputs(s)
    i.write(s, result := i.record.compute(*inputs))
    if i.sets_flags:
        s.defer(N, lambda: field(result, 31, 1))
        s.defer(Z, lambda: less(word(result), 1))
    return inputs, result


def _shifted_out(kind: str, x: Value, amount: Value) -> Value:
    """The last bit to leave, for an amount from 1 to 256."""
    return field(by_amount(SHIFTS[kind], x, field(amount - 1, 0, 8)), 31 if kind == "lsl" else 0, 1)


def of_sum(borrows: bool) -> Effect:
    """After a subtraction, C says that nothing was borrowed."""

    def effect(s: State, i: Instruction) -> None:
        (a, b, *carry), result = _result(s, i)

        def overflows() -> Value:
            exact = i.record.compute(signed(a), signed(b), *carry)
            return field(exact, 31, 1) ^ field(exact, 32, 1)

        if i.sets_flags:
            s.defer(C, lambda: field(result + (1 << 32 if borrows else 0), 32, 1))
            s.defer(V, overflows)

    return effect


def of_logic(s: State, i: Instruction) -> None:
    """C comes from the shifter, if the last operand went through it."""
    _result(s, i)
    last = i.operands[-1]
    if i.sets_flags and isinstance(last, int) and is_rotated(last):
        s.defer(C, lambda: last >> 31)
    elif i.sets_flags and isinstance(last, Words) and last.shift:
        x, (kind, amount) = s.get(last.numbers[0]), last.shift
        s.defer(C, lambda: _shifted_out("lsr" if kind == "rrx" else kind, x, amount))


def of_shift(s: State, i: Instruction) -> None:
    (x, amount), _ = _result(s, i)
    if i.sets_flags:
        amount = field(amount, 0, 8)
        old = 0 if isinstance(amount, int) and amount else s.get(C)
        s.defer(C, lambda: select(less(amount, 1), old, _shifted_out(i.record.mnemonic, x, amount)))


def of_rotation_with_carry(s: State, i: Instruction) -> None:
    (x, _), _ = _result(s, i)
    if i.sets_flags:
        s.defer(C, lambda: field(x, 0, 1))
