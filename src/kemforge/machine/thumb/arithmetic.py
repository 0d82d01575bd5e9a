"""Thumb's arithmetic on whole words, from the Armv7-M and Armv8-M Architecture Reference Manuals."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any

from kemforge.machine.isa import Feature
from kemforge.machine.operands import State, Words
from kemforge.machine.record import Function, Instruction
from kemforge.machine.table import Form, form
from kemforge.machine.thumb import flags
from kemforge.machine.thumb.registers import PC, SP, C, Q, table
from kemforge.machine.usage import Unit, Usage
from kemforge.machine.words import (
    SHIFTS,
    Value,
    by_amount,
    field,
    insert,
    invert,
    join,
    leading_zeros,
    opaque,
    saturate,
    select,
    shuffle,
    signed,
    word,
)

TABLE = table()
add = TABLE.add
_FIELDS, _LONG = Feature.BIT_FIELDS, Feature.LONG_MULTIPLY


def _constant(f: Any) -> int | None:
    """A modified immediate: a byte in one of four patterns, or rotated."""
    byte, rotation = f.i & 255, f.i >> 7
    if rotation < 8:
        return byte * (1, 0x10001, 0x1000100, 0x1010101)[f.i >> 8] if byte or not f.i else None
    return (byte | 128) << 32 - rotation  # type: ignore[no-any-return]


def shifted(register: int, kind: int, amount: int) -> Words:
    name = [*SHIFTS][kind]
    return Words((register,), (name, amount) if amount else (None, (name, 32), (name, 32), ("rrx", 1))[kind])


def _refine(i: Instruction, usage: Usage) -> Usage:
    if usage.shifted and i.record.name == "mov":
        return usage._replace(unit=Unit.SHIFT, reads=usage.reads | usage.shifted, shifted=0)
    last = i.operands[-1]
    return usage._replace(rotated=True) if i.size == 4 and isinstance(last, int) and flags.is_rotated(last) else usage


def _wide(op: str, d: str = "dddd", n: str = "nnnn", sp: str = "") -> tuple[Form, Form]:
    """With a constant, and with a shifted register."""
    s = "S" if d == "dddd" else "1"
    return (
        form(f"11110i0 {op} {s} {n} 0iii {d} iiiiiiii", sp=sp, m=_constant),
        form(f"1110101 {op} {s} {n} 0iii {d} ii tt mmmm", sp=sp, m=lambda f: shifted(f.m, f.t, f.i)),
    )


def _short(op: str, **rules: Any) -> Form:
    usual: dict[str, Any] = {"n": "d", "S": 1}
    return form(f"010000 {op} mmm ddd", **usual | rules)


def _flexible(name: str, operands: str, compute: Function, *forms: Form, **traits: Any) -> None:
    traits = {"effect": flags.of_logic, "may_set_flags": True, "compares": "=" not in operands} | traits
    unit = Unit.ADD if name in ("add", "sub", "mov") else Unit.LOGIC
    add(name, operands, unit, compute, *forms, refine=_refine, **traits)


def _immediate(f: Any) -> Any:
    return f.i


def _words(f: Any) -> Any:
    return 4 * f.i


_SUM, _DIFFERENCE, _THREE = flags.of_sum(False), flags.of_sum(True), "=d n m:o"
_WITH_CARRY: dict[str, Any] = {"reads": (C,), "needs": Feature.FLAGS}
# fmt: off
_flexible("add", _THREE, operator.add, *_wide("1000", sp="dn"),
          form("0001100 mmm nnn ddd", S=1), form("0001110 iii nnn ddd", S=1, m=_immediate),
          form("00110 ddd iiiiiiii", S=1, n="d", m=_immediate), form("01000100 d mmmm ddd", n="d", sp="dnm", pc="dnm"),
          form("10101 ddd iiiiiiii", n=SP, m=_words, sp="n"), form("101100000 iiiiiii", d=SP, n=SP, m=_words, sp="dn"),
          effect=_SUM, commutes=True)
_flexible("sub", _THREE, operator.sub, *_wide("1101", sp="dn"),
          form("0001101 mmm nnn ddd", S=1), form("0001111 iii nnn ddd", S=1, m=_immediate),
          form("00111 ddd iiiiiiii", S=1, n="d", m=_immediate),
          form("101100001 iiiiiii", d=SP, n=SP, m=_words, sp="dn"), effect=_DIFFERENCE)
_flexible("rsb", _THREE, lambda a, b: b - a, *_wide("1110"), _short("1001", n="m", m=0), effect=_DIFFERENCE)
_flexible("adc", _THREE, lambda a, b, carry: a + b + carry, *_wide("1010"), _short("0101"),
          effect=_SUM, commutes=True, **_WITH_CARRY)
_flexible("sbc", _THREE, lambda a, b, carry: a - b + (carry - 1), *_wide("1011"), _short("0110"),
          effect=_DIFFERENCE, **_WITH_CARRY)
_flexible("and", _THREE, operator.and_, *_wide("0000"), _short("0000"), commutes=True)
_flexible("bic", _THREE, lambda a, b: a & invert(b), *_wide("0001"), _short("1110"))
_flexible("orr", _THREE, operator.or_, *_wide("0010"), _short("1100"), commutes=True)
_flexible("orn", _THREE, lambda a, b: a | invert(b), *_wide("0011"))
_flexible("eor", _THREE, operator.xor, *_wide("0100"), _short("0001"), commutes=True)
_flexible("mov", "=d m:o", lambda a: a, _wide("0010", n="1111")[0],
          form("1110101 0010 S 1111 0000 dddd 0000 mmmm", sp="dm"), form("00100 ddd iiiiiiii", S=1, m=_immediate),
          form("0000000000 mmm ddd", S=1), form("01000110 d mmmm ddd", sp="dm", pc="dm"))
_flexible("mvn", "=d m:o", invert, *_wide("0011", n="1111"), _short("1111"))
_flexible("cmp", "n m:o", operator.sub, *_wide("1101", d="1111", sp="n"), _short("1010"),
          form("00101 nnn iiiiiiii", m=_immediate), form("01000101 n mmmm nnn", sp="nm"), effect=_DIFFERENCE)
_flexible("cmn", "n m:o", operator.add, *_wide("1000", d="1111", sp="n"), _short("1011"), effect=_SUM)
_flexible("tst", "n m:o", operator.and_, *_wide("0000", d="1111"), _short("1000"))
_flexible("teq", "n m:o", operator.xor, *_wide("0100", d="1111"), needs=Feature.CONDITIONAL)
# fmt: on


def _shift(name: str, x: Value, amount: Value) -> Value:
    return by_amount(SHIFTS[name], x, field(amount, 0, 8))


def _amount(name: str, f: Any) -> Any:
    return f.i or (32 if name in ("lsr", "asr") else None)


def _by_register(i: Instruction) -> bool:
    return isinstance(i.operands[-1], Words)


_SHIFT_TRAITS: dict[str, Any] = {"effect": flags.of_shift, "may_set_flags": True, "coarse": _by_register}
for _kind, (_name, _op) in enumerate(zip(SHIFTS, ("0010", "0011", "0100", "0111"), strict=True)):
    _by = partial(_amount, _name)
    _forms = [
        form(f"1110101 0010 S 1111 0iii dddd ii {_kind:02b} nnnn", m=_by),
        form(f"11111010 0 {_kind:02b} S nnnn 1111 dddd 0000 mmmm"),
        _short(_op),
        *([form(f"000 {_kind:02b} iiiii nnn ddd", S=1, m=_by)] if _name != "ror" else []),
    ]
    add(_name, _THREE, Unit.SHIFT, partial(_shift, _name), *_forms, **_SHIFT_TRAITS)


def _locate(s: State, i: Instruction) -> None:
    i.write(s, (s.get(PC) & 0xFFFF_FFFC) + (4 + i.operands[1]))


def _reversal(name: str, compute: Function, op: str, short: str = "", **traits: Any) -> None:
    """Its long form names the source twice."""
    forms = [form(f"11111010 10{op[:2]} nnnn 1111 dddd 10{op[2:]} mmmm", when=lambda f: f.n == f.m)]
    forms += [form(f"10111010 {short} mmm ddd")] if short else []
    operands, unit = ("=d m", Unit.EXTEND) if name == "clz" else ("=d ^m", Unit.FIELD)
    add(name, operands, unit, compute, *forms, **traits)


def rotated(f: Any) -> Words:
    return Words((f.m,), ("ror", 8 * f.r) if f.r else None)


def _saturated(f: Any) -> Words | None:
    return shifted(f.n, 2 * f.s, f.i) if f.i or not f.s else None


_TWELVE = "11110i1 {} {} 0iii dddd iiiiiiii"
_BITS = "11110011 {} 0iii dddd ii0 wwwww"
_TAKEN: dict[str, Any] = {"w": lambda f: f.w + 1, "when": lambda f: f.i + f.w < 32}
_PUT: dict[str, Any] = {"w": lambda f: f.w + 1 - f.i, "when": lambda f: f.i <= f.w}
_PRODUCT, _LONG_PRODUCT = "11111011 0000 nnnn {} dddd 000{} mmmm", "11111011 1{} nnnn llll hhhh 0000 mmmm"
_QUOTIENT = "11111011 10{}1 nnnn 1111 dddd 1111 mmmm"
# fmt: off
add("rrx", "=d ^m", Unit.LOGIC, lambda x, carry: join(((field(x, 1, 31), 31), (carry, 1))),
    form("1110101 0010 S 1111 0000 dddd 0011 mmmm"), effect=flags.of_rotation_with_carry,
    reads=(C,), may_set_flags=True)
add("addw", "=d n #i", Unit.ADD, operator.add, form(_TWELVE.format("00000", "nnnn"), sp="dn"))
add("subw", "=d n #i", Unit.ADD, operator.sub, form(_TWELVE.format("01010", "nnnn"), sp="dn"))
add("adr", "=d #i", Unit.ADD, None, form("10100 ddd iiiiiiii", i=_words), form(_TWELVE.format("00000", "1111")),
    form(_TWELVE.format("01010", "1111"), i=lambda f: -f.i), effect=_locate)
add("movw", "=d #i", Unit.ADD, lambda x: x,
    form(_TWELVE.format("00100", "hhhh"), "baseline", i=lambda f: f.h << 12 | f.i))
add("movt", "|d #i", Unit.LOGIC, lambda old, top: join(((old, 16), (top, 16))),
    form(_TWELVE.format("01100", "hhhh"), "baseline", i=lambda f: f.h << 12 | f.i), needs=_FIELDS)

add("ubfx", "=d ^n #i #w", Unit.FIELD, field, form(_BITS.format("1100 nnnn"), **_TAKEN))
add("sbfx", "=d ^n #i #w", Unit.FIELD, lambda x, at, width: signed(x, width, at),
    form(_BITS.format("0100 nnnn"), **_TAKEN))
add("bfi", "&d ^n #i #w", Unit.FIELD, insert, form(_BITS.format("0110 nnnn"), **_PUT), needs=_FIELDS)
add("bfc", "&d #i #w", Unit.FIELD, lambda old, at, width: insert(old, 0, at, width),
    form(_BITS.format("0110 1111"), **_PUT), needs=_FIELDS)
add("ssat", "=d #w ^n:x", Unit.SATURATE, lambda width, x: saturate(signed(x), width, True),
    form(_BITS.format("00s0 nnnn"), w=lambda f: f.w + 1, n=_saturated), sticky=(Q,), needs=_FIELDS)
add("usat", "=d #w ^n:x", Unit.SATURATE, lambda width, x: saturate(signed(x), width, False),
    form(_BITS.format("10s0 nnnn"), n=_saturated), sticky=(Q,), needs=_FIELDS)
_reversal("rev", lambda x: shuffle(x, (3, 2, 1, 0), 8), "0100", "00")
_reversal("rev16", lambda x: shuffle(x, (1, 0, 3, 2), 8), "0101", "01")
_reversal("revsh", lambda x: signed(shuffle(x, (1, 0), 8), 16), "0111", "11")
_reversal("rbit", lambda x: shuffle(x, reversed(range(32))), "0110", needs=_FIELDS)
_reversal("clz", leading_zeros, "1100", needs=_FIELDS)
for _name, _op, _extend in (
    ("sxth", "000 00", partial(signed, width=16)), ("sxtb", "100 01", partial(signed, width=8)),
    ("uxth", "001 10", partial(field, at=0, width=16)), ("uxtb", "101 11", partial(field, at=0, width=8)),
):
    add(_name, "=d m:x", Unit.EXTEND, _extend,
        form(f"11111010 0{_op[:3]} 1111 1111 dddd 10rr mmmm", m=rotated), form(f"10110010 {_op[4:]} mmm ddd"))

add("mul", "=d n m", Unit.MULTIPLY, operator.mul, form(_PRODUCT.format("1111", 0)), _short("1101", n="m", m="d"),
    effect=flags.of_logic, may_set_flags=True, commutes=True)
add("mla", "=d n m +a", Unit.MULTIPLY_ADD, lambda a, b, c: c + a * b, form(_PRODUCT.format("aaaa", 0)))
add("mls", "=d n m +a", Unit.MULTIPLY_ADD, lambda a, b, c: c - a * b, form(_PRODUCT.format("aaaa", 1)))
add("smull", "=l =h n m", Unit.MULTIPLY_LONG, lambda a, b: signed(a) * signed(b),
    form(_LONG_PRODUCT.format("000")), needs=_LONG)
add("umull", "=l =h n m", Unit.MULTIPLY_LONG, operator.mul, form(_LONG_PRODUCT.format("010")), needs=_LONG)
add("smlal", "+=l +=h n m", Unit.MULTIPLY_LONG_ADD, lambda low, high, a, b: signed(a) * signed(b) + low + (high << 32),
    form(_LONG_PRODUCT.format("100")), needs=_LONG | Feature.MULTIPLY_ADD)
add("umlal", "+=l +=h n m", Unit.MULTIPLY_LONG_ADD, lambda low, high, a, b: a * b + low + (high << 32),
    form(_LONG_PRODUCT.format("110")), needs=_LONG | Feature.MULTIPLY_ADD)
add("sdiv", "=d n m", Unit.DIVIDE, opaque, form(_QUOTIENT.format(0), "baseline"), exact=False)
add("udiv", "=d n m", Unit.DIVIDE, opaque, form(_QUOTIENT.format(1), "baseline"), exact=False)
# fmt: on


# Armv8.1-M. In a conditional select, register 15 stands for zero.
def _or_zero(number: int) -> Words | int:
    return 0 if number == PC else Words((number,))


def _choice(name: str, op: str, other: Function) -> None:
    pattern = form(
        f"11101010 0101 nnnn 10{op} dddd cccc mmmm",
        "v8.1",
        n=lambda f: _or_zero(f.n),
        m=lambda f: _or_zero(f.m),
        c=lambda f: flags.encoded(f.c),
    )
    add(
        name,
        "=d n:o m:o #c:condition",
        Unit.LOGIC,
        lambda a, b, holds: select(holds, a, word(other(b))),
        pattern,
        needs=Feature.VECTOR,
    )


def _long_shift(name: str, op: str, shift: Function) -> None:
    """By a constant, or either way by the signed low byte of a register."""

    def compute(low: Value, high: Value, amount: Value) -> Value:
        x, back = join(((low, 32), (high, 32))), _LONG_SHIFTS["lsrl" if name == "lsll" else "lsll"]
        ahead = by_amount(shift, x, field(amount, 0, 7))
        return select(field(amount, 7, 1), by_amount(back, x, field(-amount, 0, 8)), ahead)

    pair: dict[str, Any] = {"l": lambda f: 2 * f.l, "h": lambda f: 2 * f.h + 1}
    forms = [form(f"11101010 0101 lll0 0iii hhh1 ii{op} 1111", "mve", m=lambda f: f.i or 32, **pair)]
    forms += [form(f"11101010 0101 lll0 mmmm hhh1 00{op} 1101", "mve", **pair)] if name != "lsrl" else []
    add(name, "&l &h m:o", Unit.SHIFT, compute, *forms, needs=Feature.VECTOR, coarse=_by_register)


_LONG_SHIFTS: dict[str, Function] = {
    "lsll": lambda x, bits: join(((0, bits), (x, 64 - bits))) if bits < 64 else 0,
    "lsrl": lambda x, bits: field(x, bits, 64),
    "asrl": lambda x, bits: field(signed(x, 64 - min(bits, 63), min(bits, 63)), 0, 64),
}
_choice("csel", "00", lambda x: x)
_choice("csinc", "01", lambda x: x + 1)
_choice("csinv", "10", invert)
_choice("csneg", "11", operator.neg)
for _kind, _name in enumerate(_LONG_SHIFTS):
    _long_shift(_name, f"{_kind:02b}", _LONG_SHIFTS[_name])
