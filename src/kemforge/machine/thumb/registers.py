"""Thumb's registers, and the kinds of operand that its records have."""

from __future__ import annotations

from typing import Any

from kemforge.machine.operands import Address, Getter, Kind, RegisterClass, RegisterFile, Words, read_plainly
from kemforge.machine.table import Table
from kemforge.machine.words import SHIFTS, Value, field, join

R12, SP, LR, PC, S0 = 12, 13, 14, 15, 16
FPU = tuple(range(S0, S0 + 32))
# P0 is the vector predicate, with a bit for each byte. MASKING is zero unless lanes may be off: see predication.py.
N, GE, P0, Z, C, V, Q, FPSCR, SYSTEM, MASKING = range(48, 58)

CORE = RegisterClass("r", 0, 16)
SINGLE = RegisterClass("s", S0, 32)
DOUBLE = RegisterClass("d", S0, 16, 2)
VECTOR = RegisterClass("q", S0, 8, 4)

NAMES = (
    *(*map(CORE.name, range(13)), "sp", "lr", "pc", *map(SINGLE.name, FPU)),
    *("flag N", "flags GE", "p0", "flag Z", "flag C", "flag V", "flag Q", "fpscr", "system", "vpr"),
)
_WIDTHS = dict.fromkeys((N, Z, C, V, Q), 1) | {GE: 4, P0: 16, MASKING: 8}
_STICKY = {Q: 1, FPSCR: 1 << 27, SYSTEM: 0xFF}
FILE = RegisterFile(NAMES, SP, LR, PC, N, None, (N, Z, C, V), _WIDTHS, _STICKY, (MASKING, P0), ahead=4, code_bit=1)


def _number(value: int) -> str:
    return f"#{value}" if value < 4096 else f"#{value:#x}"


def _shifted(x: Words | int) -> str:
    if isinstance(x, int):
        return _number(x)
    return NAMES[x.numbers[0]] + (
        "" if not x.shift else ", rrx" if x.shift[0] == "rrx" else ", {} #{}".format(*x.shift)
    )


def _read_shifted(get: Getter, x: Words | int) -> Value:
    value = read_plainly(get, x)
    if isinstance(x, int) or not x.shift:
        return value
    kind, amount = x.shift
    return join(((field(value, 1, 31), 31), (get(C), 1))) if kind == "rrx" else SHIFTS[kind](value, amount)


def _address(a: Address) -> str:
    base = NAMES[a.base]
    if a.indexer is not None:
        return f"[{base}, {_shifted(Words((a.indexer,), ('lsl', a.shift) if a.shift else None))}]"
    if a.step is not None:
        return f"[{base}, #{a.step}]!" if a.offset else f"[{base}], #{a.step}"
    return f"[{base}, #{a.offset}]" if a.offset else f"[{base}]"


def _one(registers: RegisterClass) -> Kind:
    return Kind(lambda x: registers.name(x.numbers[0]), registers)


def listed(registers: RegisterClass) -> Kind:
    """A list of registers, which the rule of an encoding gives as `Words`."""
    name = NAMES.__getitem__ if registers is CORE else registers.name
    return Kind(lambda x: f"{{{', '.join(map(name, x.numbers[:: registers.words]))}}}", registers, "l")


KINDS = {
    "r": Kind(_shifted, CORE),
    "x": Kind(_shifted, CORE, "s", _read_shifted),  # it may be shifted
    "o": Kind(_shifted, CORE, "o", _read_shifted),  # or a constant too
    "s": _one(SINGLE),
    "d": _one(DOUBLE),
    "q": _one(VECTOR),
    "list": listed(CORE),
    "slist": listed(SINGLE),
    "dlist": listed(DOUBLE),
    "qlist": listed(VECTOR),
    "constant": Kind(_number, letter="i"),
    "name": Kind(str, letter="i"),
    "label": Kind(lambda address: f"#{address:#x}", letter="i"),
    "condition": Kind(lambda x: x.name, letter="i"),
    "address": Kind(_address, letter="a"),
    "base": Kind(lambda a: NAMES[a.base] + ("" if a.step is None else "!"), letter="a"),
}


def table(wide: str = "thumb2", kinds: dict[str, Kind] | None = None, **traits: Any) -> Table:
    """For records whose 32-bit encodings belong to this extension, and which have these traits in common."""
    return Table(FILE, KINDS | (kinds or {}), ("thumb", wide), **traits)
