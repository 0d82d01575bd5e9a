"""Thumb's branches, hints and system instructions."""

from __future__ import annotations

from functools import partial
from typing import Any

from kemforge.machine.operands import Condition, Kind, Label, State
from kemforge.machine.record import Instruction, nothing, unknown
from kemforge.machine.table import form, signed_field
from kemforge.machine.thumb.flags import ENCODED, encoded
from kemforge.machine.thumb.registers import GE, LR, PC, SP, SYSTEM, C, N, Q, V, Z, table
from kemforge.machine.usage import Unit
from kemforge.machine.words import field, join, less, opaque, word


def _show_block(block: tuple[Condition, ...]) -> str:
    return f"{''.join('t' if each is block[0] else 'e' for each in block[1:])} {block[0].name}"


TABLE = table(kinds={"block": Kind(_show_block, letter="i")})
add = TABLE.add


def _branch(s: State, i: Instruction) -> None:
    """`compute` says whether it is taken. Without a label, it goes to where its register points."""
    inputs = i.inputs(s)
    if LR in i.record.writes:
        s.set(LR, word(s.get(PC) + (i.size + 1)))
    if i.find(Label):
        s.jump(i.target(s), i.record.compute(*inputs))
    else:
        s.jump(inputs[0])


def _near(width: int, f: Any) -> Label:
    return Label(4 + 2 * signed_field(f.i, width))


def _far(f: Any) -> Label:
    return Label(4 + 2 * signed_field(f.s << 23 | (f.j ^ f.s ^ 1) << 22 | (f.k ^ f.s ^ 1) << 21 | f.i, 24))


def _middling(f: Any) -> Label:
    return Label(4 + 2 * signed_field(f.s << 19 | f.k << 18 | f.j << 17 | f.i, 20))


def _condition(f: Any) -> Condition | None:
    return encoded(f.c)


def _block(f: Any) -> tuple[Condition, ...] | None:
    lows = [f.c & 1, *(f.m >> n & 1 for n in (3, 2, 1) if f.m % (1 << n))]
    return tuple(ENCODED[f.c & ~1 | low] for low in lows) if f.m and f.c < len(ENCODED) else None


_FORWARD: dict[str, Any] = {"l": lambda f: Label(4 + 2 * f.i)}
# fmt: off
add("b", "#l:label", Unit.BRANCH, lambda: 1, form("11100 iiiiiiiiiii", l=partial(_near, 11)),
    form("11110 s iiiiiiiiii 10j1k iiiiiiiiiii", "baseline", l=_far), effect=_branch)
add("b if", "#c:condition #l:label", Unit.BRANCH, lambda holds: holds,
    form("1101 cccc iiiiiiii", c=_condition, l=partial(_near, 8)),
    form("11110 s cccc iiiiii 10j0k iiiiiiiiiii", c=_condition, l=_middling), effect=_branch, syntax="b{0} {1}")
add("cbz", "n #l:label", Unit.BRANCH, lambda x: less(x, 1),
    form("1011 00i1 iiiii nnn", "baseline", **_FORWARD), effect=_branch)
add("cbnz", "n #l:label", Unit.BRANCH, lambda x: less(0, x),
    form("1011 10i1 iiiii nnn", "baseline", **_FORWARD), effect=_branch)
add("bl", "#l:label", Unit.CALL, lambda: 1, form("11110 s iiiiiiiiii 11j1k iiiiiiiiiii", "thumb", l=_far),
    effect=_branch, writes=(LR,))
add("bx", "m", Unit.INDIRECT, None, form("010001110 mmmm 000"), effect=_branch)
add("blx", "m", Unit.INDIRECT, None, form("010001111 mmmm 000"), effect=_branch, writes=(LR,))
add("it", "#b:block", Unit.PREDICATE, None, form("10111111 cccc mmmm", "thumb2", b=_block),
    effect=nothing, syntax="it{0}")
# fmt: on

_HINT, _BARRIER = "11110011 1010 1111 1000 0000 {:08b}", "11110011 1011 1111 1000 1111 {:04b} ----"
for _n, _name in enumerate(("nop", "yield", "wfe", "wfi", "sev")):
    _forms = form(f"10111111 {_n:04b} 0000"), form(_HINT.format(_n))
    add(_name, "", Unit.NOP if _n < 2 else Unit.LOGIC, None, *_forms, exact=_n < 2)
# These do nothing unless pointers are authenticated or the targets of branches checked, which the simulator never does.
for _name, _n in {"pacbti": 0x0D, "bti": 0x0F, "csdb": 0x14, "pac": 0x1D, "aut": 0x2D}.items():
    add(_name, "", Unit.LOGIC, None, form(_HINT.format(_n)), exact=_name == "bti")
for _n, _name in enumerate(("dsb", "dmb", "isb"), 4):
    add(_name, "", Unit.SYSTEM, None, form(_BARRIER.format(_n), "thumb"), exact=False)
add("clrex", "", Unit.LOGIC, None, form(_BARRIER.format(2), "baseline"), exact=False)
for _n, _name in enumerate(("cpsie", "cpsid")):
    _form = form(f"10110110 011{_n} 00mm", m=lambda f: (None, "f", "i", "if")[f.m])
    add(_name, "#m:name", Unit.SYSTEM, None, _form, effect=nothing, exact=False)
add("bkpt", "#i", Unit.LOGIC, None, form("10111110 iiiiiiii"), exact=False)
add("svc", "#i", Unit.LOGIC, None, form("11011111 iiiiiiii"), effect=unknown, exact=False)
add(
    "udf",
    "#i",
    Unit.LOGIC,
    None,
    form("11011110 iiiiiiii"),
    form("11110111 1111 iiii 1010 iiiiiiiiiiii", "thumb"),
    exact=False,
)

_STATUS = {N: 31, Z: 30, C: 29, V: 28, Q: 27}  # and GE from bit 16
_SPECIAL = {0: "apsr", 1: "iapsr", 2: "eapsr", 3: "xpsr", 5: "ipsr", 6: "epsr", 7: "iepsr", 8: "msp", 9: "psp"}
_SPECIAL |= {
    10: "msplim",
    11: "psplim",
    16: "primask",
    17: "basepri",
    18: "basepri_max",
    19: "faultmask",
    20: "control",
}


def _read_special(s: State, i: Instruction) -> None:
    name = i.operands[1]
    if "psr" in name:
        flags = ((s.get(flag), 1) for flag in reversed(_STATUS))
        i.write(s, join(((opaque(), 16), (s.get(GE), 11), *flags)))
    else:
        i.write(s, opaque(s.get(SYSTEM), s.get(SP) if name.endswith("sp") else 0))


def _write_special(s: State, i: Instruction) -> None:
    (name, _, fields), value = i.operands[0].partition("_"), s.get(i.operands[1].numbers[0])
    if "psr" in name:
        for flag, at in _STATUS.items() if "n" in fields else ():
            s.set(flag, field(value, at, 1))
        if "g" in fields:
            s.set(GE, field(value, 16, 4))
    elif name in ("primask", "basepri", "faultmask"):
        s.accrue(SYSTEM, value)
    else:
        unknown()  # it could switch stacks


def _written(f: Any) -> str | None:
    return _SPECIAL.get(f.s) if f.s > 3 else _SPECIAL[f.s] + ("", "_g", "_nzcvq", "_nzcvqg")[f.k]


_MRS = form("11110011 1110 1111 1000 dddd ssssssss", "thumb", s=lambda f: _SPECIAL.get(f.s))
_MSR = form("11110011 1000 nnnn 1000 kk00 ssssssss", "thumb", s=_written, when=lambda f: f.k)
add("mrs", "=d #s:name", Unit.SYSTEM, None, _MRS, effect=_read_special, exact=False)
add("msr", "#s:name n", Unit.SYSTEM, None, _MSR, effect=_write_special, exact=False)
