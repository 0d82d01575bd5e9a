"""RV32's registers, and the kinds of operand that its records have."""

from __future__ import annotations

from kemforge.machine.operands import Kind, RegisterClass, RegisterFile

NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{n}" for n in range(8)),
    *(f"s{n}" for n in range(2, 12)),
    *(f"t{n}" for n in range(3, 7)),
)
ZERO, RA, SP, GP, TP = range(5)
PC = 32
ARGUMENTS, SAVED, TEMPORARIES = (tuple(x for x in range(5, 32) if NAMES[x][0] == letter) for letter in "ast")

CORE = RegisterClass("x", 0, 32)
FILE = RegisterFile((*NAMES, "pc"), SP, RA, PC, PC, zero=ZERO)
KINDS = {
    "r": Kind(lambda x: NAMES[x.numbers[0]], CORE),
    "list": Kind(lambda x: f"{{{', '.join(NAMES[n] for n in x.numbers)}}}", CORE, "l"),
    "constant": Kind(str, letter="i"),
    "upper": Kind(hex, letter="i"),
    "label": Kind(hex, letter="i"),
    "address": Kind(lambda a: f"{a.offset}({NAMES[a.base]})", letter="a"),
    "frame": Kind(lambda a: str(a.step), letter="a"),
}
