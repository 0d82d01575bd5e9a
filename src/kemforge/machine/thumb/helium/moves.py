"""Vector constants, and the instructions that move and reorder lanes."""

from __future__ import annotations

from functools import partial
from itertools import product
from typing import Any

from kemforge.machine.operands import State
from kemforge.machine.record import Function, Instruction
from kemforge.machine.table import form
from kemforge.machine.thumb.helium.vectors import ALL, TABLE, Lane, add, types, write_masked
from kemforge.machine.usage import Unit
from kemforge.machine.words import (
    Value,
    by_amount,
    field,
    insert,
    invert,
    less,
    select,
    shift_right,
    shuffle,
    side_by_side,
    word,
)

_LOGIC, _PLAIN = Unit.VECTOR_LOGIC, Unit.VECTOR_ADD


def _filled(lane: Lane, x: Value) -> Value:
    return lane.vector([x] * (128 // lane.width))


def _constant(f: Any) -> int:
    """A byte in one place of a lane, with zeros or ones below it, or a bit for each of eight bytes."""
    if f.c == 14:
        return sum((f.i >> n & 1) * 0xFF << 8 * n for n in range(8)) if f.o else int(f.i)
    return int((f.i + 1 << 8 * (f.c - 11)) - 1 if f.c >= 12 else f.i << 4 * (f.c & 6))


def _with_constant(function: Function, lane: Lane, *operands: Value) -> Value:
    return lane.each(function)(*operands[:-1], _filled(lane, operands[-1]))


def _constants(name: str, width: int, op: int, modes: tuple[int, ...], function: Function) -> None:
    lane, pattern = Lane("i", width), "111i 1111 1000 0iii ddd0 cccc 01o1 iiii"
    rules = {"i": _constant, "when": lambda f: f.c in modes and f.o == op}
    operands, unit = ("=d:q #i", Unit.VECTOR_MULTIPLY) if name[1] == "m" else ("&d:q #i", _LOGIC)
    add(f"{name}.{lane}", operands, unit, partial(_with_constant, function, lane), pattern, rules)


for _width, _moved, _combined in ((32, (0, 2, 4, 6, 12, 13), (1, 3, 5, 7)), (16, (8, 10), (9, 11))):
    _constants("vmov", _width, 0, _moved, lambda x: x)
    _constants("vmvn", _width, 1, _moved, invert)
    _constants("vorr", _width, 0, _combined, lambda old, x: old | x)
    _constants("vbic", _width, 1, _combined, lambda old, x: old & invert(x))
_constants("vmov", 8, 0, (14,), lambda x: x)
_constants("vmov", 64, 1, (14,), lambda x: x)


def _reversed_in(span: int, lane: Lane, x: Value) -> Value:
    return shuffle(x, (n ^ span // lane.width - 1 for n in range(128 // lane.width)), lane.width)


def _reversed_bits(lane: Lane, x: Value, count: Value) -> Value:
    """Its lowest `count` bits, in the other order."""
    kept = select(less(field(count, 0, 8), lane.width), field(count, 0, 8), lane.width)
    return by_amount(shift_right, shuffle(x, reversed(range(lane.width))), field(lane.width - kept, 0, 6))


def _count(step: int, lane: Lane, s: State, i: Instruction, mask: Value = ALL) -> None:
    """Lanes take successive values of a general register, which may wrap at a limit."""
    vector, counter, *limit, by = i.operands
    value, values = s.get(counter.numbers[0]), []
    for _ in range(128 // lane.width):
        values.append(value)
        if limit and step < 0:
            value = select(less(value, 1), s.get(limit[0].numbers[0]), value)
        value = word(value + step * by)
        if limit and step > 0:
            value = select(less(value ^ s.get(limit[0].numbers[0]), 1), 0, value)
    write_masked(s, i, lane.vector(values), mask, vector.numbers)
    s.set(counter.numbers[0], value)


_COUNTER: dict[str, Any] = {"n": lambda f: 2 * f.n, "i": lambda f: 1 << f.i}
for _lane, _b, _e in zip(types(""), "100", "010", strict=True):
    add(f"vdup.{_lane}", "=d:q t", _PLAIN, partial(_filled, _lane), f"11101110 1{_b}10 ddd0 tttt 1011 00{_e}1 0000")
    _compute = _lane.each_with_scalar(partial(_reversed_bits, _lane))
    add(f"vbrsr.{_lane}", "=d:q n:q m", _PLAIN, _compute, _lane.encode("11111110 00zz nnn1 ddd1 1110 0110 mmmm"))
    for _span, _op in ((16, "10"), (32, "01"), (64, "00")):
        if _span > _lane.width:
            _pattern, _compute = f"11111111 1011 zz00 ddd0 000{_op}100 mmm0", partial(_reversed_in, _span, _lane)
            add(f"vrev{_span}.{_lane}", "=d:q m:q", _PLAIN, _compute, _lane.encode(_pattern), apart=_span == 64)
    for _down, _way in enumerate("id"):
        _pattern = _lane.encode(f"11101110 00zz nnn1 ddd{_down} 1111 i110 {{}}i")
        _effect, _limit = partial(_count, 1 - 2 * _down, _lane), _COUNTER | {"m": lambda f: 2 * f.m + 1}
        add(f"v{_way}dup.u{_lane}", "=d:q &n #i", _PLAIN, None, _pattern.format("111"), _COUNTER, _effect)
        add(f"v{_way}wdup.u{_lane}", "=d:q &n m #i", _PLAIN, None, _pattern.format("mmm"), _limit, _effect)


def _to_lane(lane: Lane, old: Value, index: int, x: Value) -> Value:
    return insert(old, x, index * lane.width % 32, lane.width)


def _from_lane(lane: Lane, x: Value, index: int) -> Value:
    return lane.of(x)[index % (32 // lane.width)]


def _word(f: Any) -> int:
    return int(2 * f.w + f.h)


def _index(lane: Lane, f: Any) -> int:
    return _word(f) % 4 * (32 // lane.width) + int(f.x)


# No predicate applies to the moves of single lanes.
for _width, _sign in product((8, 16), ("", "s", "u")):
    _lane, _index_bits = Lane(_sign, _width), ("1", "xx") if _width == 8 else ("0", "x1")
    _pattern = f"11101110 {int(_sign == 'u')}{{}}h{int(bool(_sign))} wwww tttt 1011 0{{}}1 0000".format(*_index_bits)
    _form = form(_pattern, w=_word, x=partial(_index, _lane))
    if _sign:
        _operands, _syntax, _compute = "=t w:word #x:name", "{name} {0}, {1}[{2}]", partial(_from_lane, _lane)
    else:
        _operands, _syntax, _compute = "|w:word #x:name t", "{name} {0}[{1}], {2}", partial(_to_lane, _lane)
    TABLE.add(f"vmov.{_lane} lane", _operands, Unit.VECTOR_COMPARE, _compute, _form, syntax=_syntax)

for _x, _in in product((0, 1), repeat=2):
    _words: dict[str, Any] = {"a": lambda f, x=_x: 4 * f.d + x, "b": lambda f, x=_x: 4 * f.d + x + 2}
    _form = form(f"11101100 000{_in} uuuu ddd0 1111 000{_x} tttt", **_words)
    _pair = f"{{{2 - 2 * _in}}}[{_x + 2}], {{{2 - 2 * _in}}}[{_x}]"
    _operands, _syntax = (
        ("=a:word =b:word t u", f"{_pair}, {{2}}, {{3}}") if _in else ("=t =u a:word b:word", f"{{0}}, {{1}}, {_pair}")
    )
    _name = f"vmov {('from', 'to')[_in]} {('even', 'odd')[_x]} lanes"
    TABLE.add(_name, _operands, Unit.VECTOR_COMPARE, side_by_side, _form, syntax="{name} " + _syntax)

# Compilers shuffle 16-bit lanes with these two moves of the half-precision extension.
_HALVES: dict[str, Any] = {"d": lambda f: 2 * f.d + f.D, "m": lambda f: 2 * f.m + f.M}
for _name, _operands, _bit, _compute in (
    ("vmovx.f16", "=d:s m:s", 0, lambda x: field(x, 16, 16)),
    ("vins.f16", "|d:s m:s", 1, lambda old, x: insert(old, x, 16, 16)),
):
    TABLE.add(_name, _operands, Unit.TO_FPU, _compute, form(f"11111110 1D11 0000 dddd 1010 {_bit}1M0 mmmm", **_HALVES))
