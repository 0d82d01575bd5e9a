"""Every RV32 instruction that is modelled: those of I, M, C, Zba, Zbb, Zbs, Zbkb, Zcb and Zcmp.

A compressed instruction is one more encoding of what it expands to.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from kemforge.machine.operands import Address, Label, State, Words
from kemforge.machine.record import Function, Instruction, transfer
from kemforge.machine.riscv.registers import ARGUMENTS, FILE, KINDS, PC, RA, SAVED, SP, ZERO
from kemforge.machine.table import Family, Form, Rule, Table, form, signed_field
from kemforge.machine.usage import Unit, Usage
from kemforge.machine.words import (
    SHIFTS,
    Value,
    by_amount,
    field,
    invert,
    join,
    leading_zeros,
    less,
    opaque,
    rotate_right,
    select,
    shift_left,
    shuffle,
    side_by_side,
    signed,
    word,
)

TABLE = Table(FILE, KINDS, ("c", "i"))
add = TABLE.add


def _bits(places: str, is_signed: bool = False) -> Rule:
    """An immediate as the specification draws it: from its top down, the field i holds the bits at `places`."""
    spans = [[*map(int, part.split(":"))] for part in places.split()]
    order = [place for span in spans for place in range(span[0], span[-1] - 1, -1)]

    def rule(f: Any) -> int:
        value = sum((f.i >> n & 1) << place for n, place in enumerate(reversed(order)))
        return signed_field(value, max(order) + 1) if is_signed else value

    return rule


def _compact(letter: str) -> Rule:
    return lambda f: 8 + getattr(f, letter)


_TWELVE, _SIX = _bits("11:0", True), _bits("5:0", True)
_SAME: dict[str, Any] = {"d": _compact("d"), "n": _compact("d")}  # a compact register that is read and written
_PAIR: dict[str, Any] = {**_SAME, "m": _compact("m")}
_ZCB, _SHARED = "c zcb", "zbb|zbkb"
_UNITS = {"mul": Unit.MULTIPLY, "mulh": Unit.MULTIPLY_LONG, "div": Unit.DIVIDE, "rem": Unit.DIVIDE}


def _binary(name: str, funct: str, extension: str, compute: Function, *forms: Form, **traits: Any) -> None:
    unit = _UNITS.get(name.removesuffix("u").removesuffix("s"), Unit.LOGIC)
    wide = form(f"{funct[:7]} mmmmm nnnnn {funct[8:]} ddddd 0110011", extension)
    add(name, "=d n m", unit, compute, wide, *forms, exact=unit is not Unit.DIVIDE, **traits)


def _immediate(name: str, of: str, *forms: Form) -> None:
    """It takes a constant where another record takes its second register, and is encoded much as that is."""
    wide, record = next(pair for pair in TABLE.forms if pair[1].name == of)
    funct7, funct3 = wide.pattern[:7], wide.pattern[17:20]
    top, rules = (f"{funct7} iiiii", {}) if funct3 in ("001", "101") else ("i" * 12, {"i": _TWELVE})
    each = form(f"{top} nnnnn {funct3} ddddd 0010011", wide.extensions, when=None, sp="", pc="", **rules)
    add(name, "=d n #i", Unit.LOGIC, record.compute, each, *forms)


def _unary(name: str, funct: str, extension: str, compute: Function, *forms: Form) -> None:
    add(name, "=d n", Unit.LOGIC, compute, form(f"{funct[:12]} nnnnn {funct[13:]} ddddd 0010011", extension), *forms)


def _shift(shift: Callable[[Value, int], Value]) -> Function:
    return lambda a, b: by_amount(shift, a, field(b, 0, 5))


def _bit(b: Value) -> Value:
    return by_amount(shift_left, 1, field(b, 0, 5))


def _signed_less(a: Value, b: Value) -> Value:
    return less(signed(a), signed(b))


# fmt: off
_binary("add", "0000000 000", "i", operator.add, form("1001 ddddd mmmmm 10", n="d", when=lambda f: f.m),
        form("1000 ddddd mmmmm 10", n=ZERO, when=lambda f: f.m), commutes=True)
_binary("sub", "0100000 000", "i", operator.sub, form("100011 ddd 00 mmm 01", **_PAIR))
_binary("xor", "0000000 100", "i", operator.xor, form("100011 ddd 01 mmm 01", **_PAIR), commutes=True)
_binary("or", "0000000 110", "i", operator.or_, form("100011 ddd 10 mmm 01", **_PAIR), commutes=True)
_binary("and", "0000000 111", "i", operator.and_, form("100011 ddd 11 mmm 01", **_PAIR), commutes=True)
_binary("sll", "0000000 001", "i", _shift(SHIFTS["lsl"]))
_binary("srl", "0000000 101", "i", _shift(SHIFTS["lsr"]))
_binary("sra", "0100000 101", "i", _shift(SHIFTS["asr"]))
_binary("slt", "0000000 010", "i", _signed_less)
_binary("sltu", "0000000 011", "i", less)
_binary("mul", "0000001 000", "m", operator.mul, form("100111 ddd 10 mmm 01", _ZCB, **_PAIR), commutes=True)
_binary("mulh", "0000001 001", "m", lambda a, b: signed(a) * signed(b) >> 32)
_binary("mulhsu", "0000001 010", "m", lambda a, b: signed(a) * b >> 32)
_binary("mulhu", "0000001 011", "m", lambda a, b: a * b >> 32)
for _n, _name in enumerate(("div", "divu", "rem", "remu"), 4):
    _binary(_name, f"0000001 {_n:03b}", "m", opaque)
for _n in (1, 2, 3):
    _binary(f"sh{_n}add", f"0010000 {2 * _n:03b}", "zba", partial(lambda n, a, b: b + shift_left(a, n), _n))
_binary("andn", "0100000 111", _SHARED, lambda a, b: a & invert(b))
_binary("orn", "0100000 110", _SHARED, lambda a, b: a | invert(b))
_binary("xnor", "0100000 100", _SHARED, lambda a, b: invert(a ^ b))
_binary("rol", "0110000 001", _SHARED, _shift(lambda a, bits: rotate_right(a, -bits)))
_binary("ror", "0110000 101", _SHARED, _shift(rotate_right))
_binary("min", "0000101 100", "zbb", lambda a, b: select(_signed_less(a, b), a, b))
_binary("minu", "0000101 101", "zbb", lambda a, b: select(less(a, b), a, b))
_binary("max", "0000101 110", "zbb", lambda a, b: select(_signed_less(a, b), b, a))
_binary("maxu", "0000101 111", "zbb", lambda a, b: select(less(a, b), b, a))
_binary("pack", "0000100 100", "zbkb", lambda a, b: join(((a, 16), (b, 16))),  # with x0 it is zext.h
        form("0000100 00000 nnnnn 100 ddddd 0110011", _SHARED, m=ZERO),
        form("100111 ddd 11010 01", _ZCB, m=ZERO, **_SAME))
_binary("packh", "0000100 111", "zbkb", lambda a, b: join(((a, 8), (b, 8))))
_binary("bclr", "0100100 001", "zbs", lambda a, b: a & invert(_bit(b)))
_binary("bext", "0100100 101", "zbs", lambda a, b: field(_shift(SHIFTS["lsr"])(a, b), 0, 1))
_binary("binv", "0110100 001", "zbs", lambda a, b: a ^ _bit(b))
_binary("bset", "0010100 001", "zbs", lambda a, b: a | _bit(b))

_immediate("addi", "add", form("000 i ddddd iiiii 01", n="d", i=_SIX), form("010 i ddddd iiiii 01", n=ZERO, i=_SIX),
           form("000 iiiiiiii ddd 00", d=_compact("d"), n=SP, i=_bits("5:4 9:6 2 3"), when=lambda f: f.i),
           form("011 i 00010 iiiii 01", d=SP, n=SP, i=_bits("9 4 6 8:7 5", True), when=lambda f: f.i))
_immediate("andi", "and", form("100 i 10 ddd iiiii 01", i=_SIX, **_SAME),
           form("100111 ddd 11000 01", _ZCB, i=255, **_SAME))
_immediate("xori", "xor", form("100111 ddd 11101 01", _ZCB, i=-1, **_SAME))
_immediate("slli", "sll", form("0000 ddddd iiiii 10", n="d"))
_immediate("srli", "srl", form("100000 ddd iiiii 01", **_SAME))
_immediate("srai", "sra", form("100001 ddd iiiii 01", **_SAME))
_immediate("sltiu", "sltu")
for _name in ("or", "slt", "ror", "bclr", "bext", "binv", "bset"):
    _immediate(f"{_name}i", _name)

_unary("clz", "011000000000 001", "zbb", leading_zeros)
_unary("ctz", "011000000001 001", "zbb", lambda a: leading_zeros(shuffle(a, reversed(range(32)))))
_unary("cpop", "011000000010 001", "zbb", lambda a: sum(field(a, n, 1) for n in range(32)))
_unary("sext.b", "011000000100 001", "zbb", lambda a: signed(a, 8), form("100111 ddd 11001 01", _ZCB, **_SAME))
_unary("sext.h", "011000000101 001", "zbb", lambda a: signed(a, 16), form("100111 ddd 11011 01", _ZCB, **_SAME))
_unary("orc.b", "001010000111 101", "zbb",
       lambda a: join((255 * less(0, field(a, at, 8)), 8) for at in range(0, 32, 8)))
_unary("rev8", "011010011000 101", _SHARED, lambda a: shuffle(a, (3, 2, 1, 0), 8))
_unary("brev8", "011010000111 101", "zbkb", lambda a: shuffle(a, (n ^ 7 for n in range(32))))
_unary("zip", "000010001111 001", "zbkb", lambda a: shuffle(a, (n // 2 + 16 * (n % 2) for n in range(32))))
_unary("unzip", "000010001111 101", "zbkb", lambda a: shuffle(a, (*range(0, 32, 2), *range(1, 32, 2))))

_UPPER = "i" * 20
add("lui", "=d #i:upper", Unit.LOGIC, lambda x: x << 12, form(f"{_UPPER} ddddd 0110111"),
    form("011 i ddddd iiiii 01", i=lambda f: _SIX(f) % 2**20, when=lambda f: f.i))
add("auipc", "=d #i:upper", Unit.LOGIC, lambda x, here: here + (x << 12), form(f"{_UPPER} ddddd 0010111"), reads=(PC,))
# fmt: on


def _at(offset: Rule, base: Rule = operator.attrgetter("n")) -> Rule:
    return lambda f: Address(base(f), offset(f))


def _short(pattern: str, places: str, extensions: str = _ZCB) -> Form:
    return form(f"{pattern} ttt 00", extensions, t=_compact("t"), a=_at(_bits(places), _compact("n")))


def _access(name: str, funct3: int, *forms: Form) -> None:
    traits: dict[str, Any] = {"effect": transfer, "width": 1 << funct3 % 4, "signed": name in ("lb", "lh")}
    if name[0] == "l":
        wide = form(f"iiiiiiiiiiii nnnnn {funct3:03b} ttttt 0000011", a=_at(_TWELVE))
        add(name, "=t @a", Unit.LOAD, None, wide, *forms, **traits)
    else:
        wide = form(f"iiiiiii ttttt nnnnn {funct3:03b} iiiii 0100011", a=_at(_TWELVE))
        add(name, ">t @a", Unit.STORE, None, wide, *forms, **traits)


_access("lb", 0)
_access("lh", 1, _short("100001 nnn 1i", "1"))
_access("lbu", 4, _short("100000 nnn ii", "0 1"))
_access("lhu", 5, _short("100001 nnn 0i", "1"))
_access("sb", 0, _short("100010 nnn ii", "0 1"))
_access("sh", 1, _short("100011 nnn 0i", "1"))
_FROM_STACK = form("010 i ttttt iiiii 10", a=_at(_bits("5 4:2 7:6"), lambda _: SP), when=lambda f: f.t)
_TO_STACK = form("110 iiiiii ttttt 10", a=_at(_bits("5:2 7:6"), lambda _: SP))
_access("lw", 2, _short("010 iii nnn ii", "5:3 2 6", "c"), _FROM_STACK)
_access("sw", 2, _short("110 iii nnn ii", "5:3 2 6", "c"), _TO_STACK)


def _label(places: str) -> Rule:
    distance = _bits(places, True)
    return lambda f: Label(distance(f))


def _branch(s: State, i: Instruction) -> None:
    s.jump(i.target(s), i.record.compute(*i.inputs(s)))


def _call(s: State, i: Instruction) -> None:
    s.jump(i.target(s) if i.find(Label) else i.start(s))
    i.write(s, s.get(PC) + i.size)


# 1 if the branch is taken, and otherwise 0.
BRANCHES: dict[str, Function] = {
    "beq": lambda a, b: less(word(a - b), 1),
    "bne": lambda a, b: less(0, word(a - b)),
    "blt": _signed_less,
    "bge": lambda a, b: _signed_less(a, b) ^ 1,
    "bltu": less,
    "bgeu": lambda a, b: less(a, b) ^ 1,
}
for _n, (_name, _taken) in zip((0, 1, 4, 5, 6, 7), BRANCHES.items(), strict=True):
    _forms = [form(f"iiiiiii mmmmm nnnnn {_n:03b} iiiii 1100011", l=_label("12 10:5 4:1 11"))]
    if _n < 2:
        _forms += [form(f"11{_n} iii nnn iiiii 01", n=_compact("n"), m=ZERO, l=_label("8 4:3 7:6 2:1 5"))]
    add(_name, "n m #l:label", Unit.BRANCH, _taken, *_forms, effect=_branch)
# A jump is a call even if it links nothing, since a predictor does not take it for a branch.
_NEAR: dict[str, Any] = {"d": lambda f: ZERO if f.j else RA, "l": _label("11 4 9:8 10 6 7 3:1 5")}
_THROUGH: dict[str, Any] = {"d": lambda f: RA if f.j else ZERO, "a": _at(lambda _: 0), "when": lambda f: f.n}
# fmt: off
add("jal", "=d #l:label", Unit.CALL, None, form(f"{_UPPER} ddddd 1101111", l=_label("20 10:1 11 19:12")),
    form("j01 iiiiiiiiiii 01", **_NEAR), effect=_call)
add("jalr", "=d a:address", Unit.INDIRECT, None, form("iiiiiiiiiiii nnnnn 000 ddddd 1100111", a=_at(_TWELVE)),
    form("100 j nnnnn 00000 10", **_THROUGH), effect=_call)
# fmt: on
add("fence", "", Unit.LOGIC, None, form(f"{'-' * 17} 000 ----- 0001111"), exact=False)
add("ecall", "", Unit.LOGIC, None, form(f"{0x73:032b}"), exact=False)
add("ebreak", "", Unit.LOGIC, None, form(f"{0x100073:032b}"), form(f"{0x9002:016b}"), exact=False)


# Zcmp. For a pipeline, `words` counts the steps that one of these takes after its first.
def _saved(f: Any) -> Words:
    return Words((RA, *SAVED[: 12 if f.l == 15 else f.l - 4]))


def _frame(pushes: bool, f: Any) -> Address:
    size = 4 * len(_saved(f).numbers)
    depth = -(-size & -16) + 16 * f.i
    return Address(SP, -size, -depth) if pushes else Address(SP, depth - size, depth)


def _pop_and_return(s: State, i: Instruction) -> None:
    transfer(s, i)
    s.jump(s.load(i.start(s), 4))
    if ARGUMENTS[0] in i.record.writes:
        s.set(ARGUMENTS[0], 0)


def _steps(i: Instruction, usage: Usage) -> Usage:
    """A return moves the stack pointer in the same step, which then waits if the return address was the only load."""
    words = usage.words + len(i.record.writes) - (1 if usage.jumps and usage.words > 1 else 0)
    return usage._replace(writes=usage.writes | usage.updates, words=words)


for _name, _op, _writes in (("push", 0, ()), ("pop", 1, ()), ("popretz", 2, (PC, ARGUMENTS[0])), ("popret", 3, (PC,))):
    _form = form(
        f"10111 {_op:02b} 0 llll ii 10", "c zcmp", l=_saved, a=partial(_frame, not _op), when=lambda f: f.l > 3
    )
    _role, _unit = ("=", Unit.LOAD_MANY) if _op else (">", Unit.STORE_MANY)
    _effect = _pop_and_return if _writes else transfer
    add(f"cm.{_name}", f"{_role}l:list @a:frame", _unit, None, _form, effect=_effect, writes=_writes, refine=_steps)
_MOVED: dict[str, Any] = {"s": lambda f: SAVED[f.s], "t": lambda f: SAVED[f.t], "a": ARGUMENTS[0], "b": ARGUMENTS[1]}
for _op, (_name, _operands, _syntax) in enumerate(
    (("mvsa01", "=s =t a b", "{0}, {1}"), ("mva01s", "=a =b s t", "{2}, {3}"))
):
    add(
        f"cm.{_name}",
        _operands,
        Unit.LOGIC,
        side_by_side,
        form(f"101011 sss {_op}1 ttt 10", "c zcmp", **_MOVED),
        syntax=f"{{name}} {_syntax}",
        refine=lambda _, usage: usage._replace(words=1),
    )

RISCV = Family(
    [TABLE],
    size_of=lambda start: 4 if start[0] & 3 == 3 else 2,
    number=partial(int.from_bytes, byteorder="little"),
    keys=(0xE003, 0x707F),
)
