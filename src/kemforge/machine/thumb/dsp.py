"""The DSP extension: arithmetic on packed halfwords and bytes."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from kemforge.machine.isa import Feature
from kemforge.machine.operands import State
from kemforge.machine.record import Function, Instruction, calculate
from kemforge.machine.table import form
from kemforge.machine.thumb.arithmetic import rotated, shifted
from kemforge.machine.thumb.registers import GE, Q, table
from kemforge.machine.usage import Unit
from kemforge.machine.words import Value, field, join, less, saturate, select, signed

TABLE = table("dsp", needs=Feature.DSP)
add = TABLE.add

# Its opcode, and for each lane of the result: the lane of the second operand, and whether it is added.
_LANES = {
    "add16": ("001", (0, True), (1, True)),
    "sub16": ("101", (0, False), (1, False)),
    "asx": ("010", (1, False), (0, True)),
    "sax": ("110", (1, True), (0, False)),
    "add8": ("000", *((n, True) for n in range(4))),
    "sub8": ("100", *((n, False) for n in range(4))),
}


def _lane(x: Value, n: int, width: int = 16, is_signed: bool = True) -> Value:
    return signed(x, width, n * width) if is_signed else field(x, n * width, width)


def _sums(lanes: Any, is_signed: bool, a: Value, b: Value) -> Iterator[Value]:
    width = 32 // len(lanes)
    for n, (other, adds) in enumerate(lanes):
        x, y = _lane(a, n, width, is_signed), _lane(b, other, width, is_signed)
        yield x + y if adds else x - y


def _lanewise(way: str, lanes: Any, a: Value, b: Value) -> Value:
    width, is_signed = 32 // len(lanes), "u" not in way
    sums = _sums(lanes, is_signed, a, b)
    return join((saturate(x, width, is_signed) if "q" in way else x >> 1 if "h" in way else x, width) for x in sums)


def _with_lane_flags(is_signed: bool, lanes: Any, s: State, i: Instruction) -> None:
    def flags() -> Value:
        pairs = zip(_sums(lanes, is_signed, *inputs), lanes, strict=True)
        each = (1 - less(x, 1 << 32 // len(lanes) if adds and not is_signed else 0) for x, (_, adds) in pairs)
        return join((flag, 1) for flag in each for _ in range(4 // len(lanes)))

    inputs = i.inputs(s)
    calculate(s, i)
    s.defer(GE, flags)


for (_way, _code), (_kind, (_op, *_lanes)) in product(
    {"s": "000", "q": "001", "sh": "010", "u": "100", "uq": "101", "uh": "110"}.items(), _LANES.items()
):
    _sets_ge = {"effect": partial(_with_lane_flags, _way == "s", _lanes), "writes": (GE,)} if _way in ("s", "u") else {}
    _unit, _form = Unit.SATURATE if "q" in _way else Unit.LANES, form(f"11111010 1{_op} nnnn 1111 dddd 0{_code} mmmm")
    add(_way + _kind, "=d n m", _unit, partial(_lanewise, _way, _lanes), _form, **_sets_ge)


def _extend(width: int, is_signed: bool, *operands: Value) -> Value:
    return sum(operands[:-1]) + _lane(operands[-1], 0, width, is_signed)


def _extend_pair(is_signed: bool, *operands: Value) -> Value:
    return join((_extend(8, is_signed, *(field(x, at, 16) for x in operands)), 16) for at in (0, 16))


for _u, _sign in enumerate("su"):
    _pair, _pattern = partial(_extend_pair, not _u), f"11111010 0{{}}{_u} {{}} 1111 dddd 10rr mmmm"
    add(f"{_sign}xtb16", "=d m:x", Unit.EXTEND, _pair, form(_pattern.format("01", "1111"), m=rotated))
    _kinds = {"h": partial(_extend, 16, not _u), "b16": _pair, "b": partial(_extend, 8, not _u)}
    for _n, (_kind, _sum) in enumerate(_kinds.items()):
        add(
            f"{_sign}xta{_kind}",
            "=d +n ^m:x",
            Unit.EXTEND_ADD,
            _sum,
            form(_pattern.format(f"{_n:02b}", "nnnn"), m=rotated),
        )


def _halves(x: int, y: int, a: Value, b: Value) -> Value:
    return _lane(a, x) * _lane(b, y)


def _dual(combine: Function, crossed: int, a: Value, b: Value) -> Value:
    return combine(_halves(0, crossed, a, b), _halves(1, 1 - crossed, a, b))


def _wide(y: int, a: Value, b: Value) -> Value:
    return signed(a) * _lane(b, y) >> 16


def _top(sign: int, rounding: int, a: Value, b: Value) -> Value:
    return signed(a) * signed(b) * sign + rounding >> 32


def _distances(a: Value, b: Value) -> Value:
    return sum(select(less(x, 0), -x, x) for x in _sums(_LANES["sub8"][1:], False, a, b))


def _products(names: str, op: str, multiply: Function, long_op: str = "", saturates: bool = True) -> None:
    """The product alone, added to a word, and added to a pair of words."""
    alone, summed, long = names.split()
    pattern, sticky = f"11111011 0{op[:3]} nnnn {{}} dddd 00{op[4:]} mmmm", (Q,) if saturates else ()
    units = (Unit.SATURATE, Unit.SATURATE) if multiply is _distances else (Unit.MULTIPLY, Unit.MULTIPLY_ADD)
    if alone != "-":
        add(alone, "=d n m", units[0], multiply, form(pattern.format("1111")), sticky=sticky if "uad" in alone else ())
    operands = "=d n m a" if multiply is _distances else "=d n m +a"
    add(summed, operands, units[1], lambda a, b, c: multiply(a, b) + c, form(pattern.format("aaaa")), sticky=sticky)
    if long != "-":
        pair = form(f"11111011 1{long_op[:3]} nnnn llll hhhh {long_op[4:]} mmmm")
        add(long, "+=l +=h n m", Unit.MULTIPLY_LONG_ADD, lambda lo, hi, a, b: multiply(a, b) + lo + (hi << 32), pair)


for _x, _y in product((0, 1), repeat=2):
    _xy = "bt"[_x] + "bt"[_y]
    _products(f"smul{_xy} smla{_xy} smlal{_xy}", f"001 {_x}{_y}", partial(_halves, _x, _y), f"100 10{_x}{_y}")
for _n, (_half, _crossed, _rounds) in enumerate((("b", "", ""), ("t", "x", "r"))):
    _products(f"smulw{_half} smlaw{_half} -", f"011 0{_n}", partial(_wide, _n))
    _products(
        f"smuad{_crossed} smlad{_crossed} smlald{_crossed}",
        f"010 0{_n}",
        partial(_dual, operator.add, _n),
        f"100 110{_n}",
    )
    _products(
        f"smusd{_crossed} smlsd{_crossed} smlsld{_crossed}",
        f"100 0{_n}",
        partial(_dual, operator.sub, _n),
        f"101 110{_n}",
    )
    _products(f"smmul{_rounds} smmla{_rounds} -", f"101 0{_n}", partial(_top, 1, _n << 31), saturates=False)
    _products(f"- smmls{_rounds} -", f"110 0{_n}", partial(_top, -1, _n << 31), saturates=False)
_products("usad8 usada8 -", "111 00", _distances, saturates=False)


def _saturating(sign: int, doubles: bool, a: Value, b: Value) -> Value:
    return saturate(signed(a) + sign * (saturate(2 * signed(b), 32, True) if doubles else signed(b)), 32, True)


def _saturate_halves(is_signed: bool, width: int, x: Value) -> Value:
    return join((saturate(_lane(x, n), width, is_signed), 16) for n in (0, 1))


def _select_bytes(a: Value, b: Value, ge: Value) -> Value:
    return join((select(field(ge, n, 1), field(a, 8 * n, 8), field(b, 8 * n, 8)), 8) for n in range(4))


_PACK, _HALVES = "11101010 1100 nnnn 0iii dddd ii{}0 mmmm", "11110011 {}010 nnnn 0000 dddd 0000 wwww"
# fmt: off
for _n, _name in enumerate(("qadd", "qdadd", "qsub", "qdsub")):
    add(_name, "=d m n", Unit.SATURATE, partial(_saturating, -1 if "sub" in _name else 1, "qd" in _name),
        form(f"11111010 1000 nnnn 1111 dddd 10{_n:02b} mmmm"), sticky=(Q,))
add("ssat16", "=d #w n", Unit.SATURATE, partial(_saturate_halves, True),
    form(_HALVES.format(0), w=lambda f: f.w + 1), sticky=(Q,))
add("usat16", "=d #w n", Unit.SATURATE, partial(_saturate_halves, False), form(_HALVES.format(1)), sticky=(Q,))
add("sel", "=d n m", Unit.LANES, _select_bytes, form("11111010 1010 nnnn 1111 dddd 1000 mmmm"), reads=(GE,))
add("pkhbt", "=d n ^m:x", Unit.PACK, lambda a, b: join(((a, 16), (field(b, 16, 16), 16))),
    form(_PACK.format(0), m=lambda f: shifted(f.m, 0, f.i)))
add("pkhtb", "=d ^n ^m:x", Unit.PACK, lambda a, b: join(((b, 16), (field(a, 16, 16), 16))),
    form(_PACK.format(1), m=lambda f: shifted(f.m, 2, f.i)))
add("umaal", "+=l +=h n m", Unit.MULTIPLY_LONG_ADD, lambda low, high, a, b: a * b + low + high,
    form("11111011 1110 nnnn llll hhhh 0110 mmmm"))
# fmt: on
