"""The instructions that make a number or a predicate of a vector, and the one that a predicate steers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import product
from typing import Any

from kemforge.machine.operands import State
from kemforge.machine.record import Function, Instruction
from kemforge.machine.thumb.helium.arithmetic import least, most, size
from kemforge.machine.thumb.helium.vectors import ALL, Lane, add, types, write_masked
from kemforge.machine.thumb.registers import MASKING, P0
from kemforge.machine.usage import Unit
from kemforge.machine.words import Value, field, invert, join, less, select

_Terms = Callable[..., Iterable[Value]]
_ONE: dict[str, Any] = {"d": lambda f: 2 * f.d}
_PAIR: dict[str, Any] = {"d": lambda f: 2 * f.d, "h": lambda f: 2 * f.h + 1}


def _sum(terms: _Terms, lane: Lane, s: State, i: Instruction, mask: Value = ALL) -> None:
    """Add a term for each lane that runs to one general register or two, which may start from zero."""
    inputs = i.inputs(s)
    words = len(i.written) if i.record.in_place else 0
    pairs = zip(lane.active(mask), terms(*map(lane.of, inputs[words:])), strict=True)
    i.write(s, sum((select(runs, term, 0) for runs, term in pairs), join((x, 32) for x in inputs[:words])))


def _products(subtracts: int, crossed: int, x: list[Value], y: list[Value]) -> Iterable[Value]:
    return (x[n ^ crossed] * y[n] * (-1 if subtracts and n % 2 else 1) for n in range(len(x)))


def _sums(name: str, lane: Lane, long: bool, pattern: str, terms: _Terms, crossed: int = 0) -> None:
    """Without and with the old value, which the bit `A` asks for."""
    for adds, mark in enumerate("=&"):
        operands = f"{mark}d {f'{mark}h' if long else ''} {'n:q' if 'nnn' in pattern else ''} m:q"
        spelt = f"{name}{'a' if adds else ''}{'x' if crossed else ''}.{lane}"
        encoded = lane.encode(pattern).replace("A", str(adds))
        add(spelt, operands, Unit.VECTOR_MULTIPLY, None, encoded, _PAIR if long else _ONE, partial(_sum, terms, lane))


for _lane in types("su"):
    _sums("vaddv", _lane, False, "111U 1110 1111 zz01 ddd0 1111 00A0 mmm0", lambda x: x)
    if _lane.width == 32:
        _sums("vaddlv", _lane, True, "111U 1110 1hhh 1001 ddd0 1111 00A0 mmm0", lambda x: x)
    for _minus, _x, _long in product((0, 1), (0, 1), (False, True)):
        _bytes = _lane.width == 8
        if not (_lane.sign == "u" and (_minus or _x)) and not (_bytes and _long):
            _start = f"111{int(_bytes) if _minus else 'U'} 1110 1{'hhh' if _long else '111'} nnn{_lane.width // 32}"
            _pattern = f"{_start} ddd{_x} 111{int(_bytes and not _minus)} 00A0 mmm{_minus}"
            _name = f"vml{'as'[_minus]}{'ldav' if _long else 'dav'}"
            _sums(_name, _lane, _long, _pattern, partial(_products, _minus, _x), _x)
    _distances = partial(_sum, lambda x, y: (size(a - b) for a, b in zip(x, y, strict=True)), _lane)
    _pattern = _lane.encode("111U 1110 10zz nnn0 dddd 1111 0000 mmm1")
    add(f"vabav.{_lane}", "&d n:q m:q", Unit.VECTOR_NARROW, None, _pattern, effect=_distances)


def _extreme(choose: Function, of_sizes: bool, lane: Lane, s: State, i: Instruction, mask: Value = ALL) -> None:
    start, vector = i.inputs(s)
    best = field(start, 0, lane.width) if of_sizes else lane.scalar(start)
    for runs, x in zip(lane.active(mask), lane.of(vector), strict=True):
        best = select(runs, choose(best, size(x) if of_sizes else x), best)
    i.write(s, best)


for _lane, _n, _sizes in product(types("su"), (0, 1), (False, True)):
    if _lane.sign == "s" or not _sizes:
        _name = f"{('vmax', 'vmin')[_n]}{'av' if _sizes else 'v'}.{_lane}"
        _pattern = _lane.encode(f"111U 1110 1110 zz{int(not _sizes)}0 dddd 1111 {_n}000 mmm0")
        _effect = partial(_extreme, (most, least)[_n], _sizes, _lane)
        add(_name, "&d m:q", Unit.VECTOR_NARROW, None, _pattern, effect=_effect)


def _predicate(lane: Lane, bits: Iterable[Value]) -> Value:
    return join((bit, 1) for bit in bits for _ in range(lane.width // 8))


def _set_predicate(s: State, i: Instruction, mask: Value = ALL) -> None:
    s.set(P0, i.record.compute(*i.inputs(s)) & mask)
    if i.record.name.startswith("vpt"):
        s.set(MASKING, i.operands[-1])


def _compare(holds: Function, by_scalar: bool, lane: Lane, a: Value, b: Value, *_: Value) -> Value:
    x = lane.of(a)
    return _predicate(lane, map(holds, x, [lane.scalar(b)] * len(x) if by_scalar else lane.of(b)))


_TESTS: dict[str, tuple[str, str, Function]] = {  # the sign of the lanes, and three bits of the encoding
    "eq": ("i", "000", lambda a, b: less(a ^ b, 1)),
    "ne": ("i", "010", lambda a, b: less(0, a ^ b)),
    "cs": ("u", "001", lambda a, b: less(a, b) ^ 1),
    "hi": ("u", "011", lambda a, b: less(b, a)),
    "ge": ("s", "100", lambda a, b: less(a, b) ^ 1),
    "lt": ("s", "110", less),
    "gt": ("s", "101", lambda a, b: less(b, a)),
    "le": ("s", "111", lambda a, b: less(b, a) ^ 1),
}
_SETS: dict[str, Any] = {"effect": _set_predicate, "writes": (P0,)}
for _test, (_sign, _op, _holds) in _TESTS.items():
    # The second operand is a vector, a general register or zero. `vpt` also opens a block, as its last operand says.
    for _lane, (_tag, _second, _end), _name in product(
        types(_sign),
        (("", "m:q", "000 mmm{}"), (" scalar", "m", "1{}0 mmmm"), (" zero", "#m", "1{}0 1111")),
        ("vcmp", "vpt"),
    ):
        _k = "0" if _name == "vcmp" else "k"
        _pattern = _lane.encode(f"11111110 0{_k}zz nnn1 {_k * 3}{_op[0]} 1111 {_op[1]}{_end.format(_op[2])}")
        _rules: dict[str, Any] = ({"m": 0} if _tag == " zero" else {}) | ({} if _k == "0" else {"when": lambda f: f.k})
        _operands, _compute = f"n:q {_second} {'' if _k == '0' else '#k'}", partial(_compare, _holds, bool(_tag), _lane)
        _syntax = f"{{name}} {_test}, {{0}}, {'zr' if _tag == ' zero' else '{1}'}"
        _name = f"{_name}.{_lane} {_test}{_tag}"
        add(_name, _operands, Unit.VECTOR_COMPARE, _compute, _pattern, _rules, syntax=_syntax, **_SETS)


def first_lanes(lane: Lane, count: Value) -> Value:
    """The mask under which so many lanes run."""
    return _predicate(lane, (less(n, count) for n in range(128 // lane.width)))


def _choose(s: State, i: Instruction, mask: Value = ALL) -> None:
    a, b, predicate = i.inputs(s)
    s.steer(predicate)
    byte = Lane("u", 8)
    write_masked(s, i, byte.vector(map(select, byte.active(predicate), byte.of(a), byte.of(b))), mask)


for _lane in types("", (8, 16, 32, 64)):
    _pattern = _lane.encode("11110000 00zz nnnn 1110 1000 0000 0001")
    add(f"vctp.{_lane}", "n", Unit.VECTOR_CONTROL, partial(first_lanes, _lane), _pattern, **_SETS)
_NOT, _SELECT = "11111110 0011 0001 0000 1111 0100 1101", "11111110 0011 nnn1 ddd0 1111 0000 mmm1"
add("vpnot", "", Unit.VECTOR_CONTROL, lambda predicate: invert(predicate, 16), _NOT, reads=(P0,), **_SETS)
add("vpsel", "=d:q n:q m:q", Unit.VECTOR_LOGIC, None, _SELECT, effect=_choose, reads=(P0,))
