"""Vector logic, sums and products, lane by lane. A record whose last operand is a general register is `scalar`."""

from __future__ import annotations

import operator
from functools import partial, reduce
from itertools import product
from typing import Any

from kemforge.machine.record import Function
from kemforge.machine.thumb.helium.vectors import SATURATES, Lane, add, types
from kemforge.machine.usage import Unit
from kemforge.machine.words import Value, field, invert, join, less, select

_WORD = Lane("u", 32)
_ADD, _MULTIPLY = Unit.VECTOR_ADD, Unit.VECTOR_MULTIPLY


def size(x: Value) -> Value:
    return select(less(x, 0), -x, x)


def least(a: Value, b: Value) -> Value:
    return select(less(a, b), a, b)


def most(a: Value, b: Value) -> Value:
    return select(less(a, b), b, a)


_COPY = "11101111 0010 nnn0 ddd0 0001 0101 mmm0"  # the `vorr` of a register with itself, so it must come first
add("vmov", "=d:q m:q", Unit.VECTOR_LOGIC, lambda x: x, _COPY, {"when": lambda f: f.n == f.m})
_LOGIC: dict[str, tuple[str, Function]] = {
    "vand": ("0 1111 0000", operator.and_),
    "vbic": ("0 1111 0001", lambda a, b: a & invert(b)),
    "vorr": ("0 1111 0010", operator.or_),
    "vorn": ("0 1111 0011", lambda a, b: a | invert(b)),
    "veor": ("1 1111 0000", operator.xor),
}
for _name, (_op, _function) in _LOGIC.items():
    _pattern, _commutes = f"111{_op} nnn0 ddd0 0001 0101 mmm0", _name in ("vand", "vorr", "veor")
    add(_name, "=d:q n:q m:q", Unit.VECTOR_LOGIC, _WORD.each(_function), _pattern, commutes=_commutes)
add("vmvn", "=d:q m:q", Unit.VECTOR_LOGIC, _WORD.each(invert), "11111111 1011 0000 ddd0 0101 1100 mmm0")


def _binary(
    name: str, signs: str, unit: Unit, function: Function, vector: str, scalar: str = "", **traits: Any
) -> None:
    """`function` takes the type and two lanes. A `q` after the `v` saturates its result."""
    for lane in types(signs):
        exact = partial(function, lane)
        each = partial(_saturated, lane, exact) if name[1] == "q" else exact
        sticky = SATURATES if name[1] == "q" else {}
        read = Lane("s", lane.width) if signs == "i" else lane  # either sign would do, and proofs follow this one
        add(f"{name}.{lane}", "=d:q n:q m:q", unit, read.each(each), lane.encode(vector), **traits, **sticky)
        if scalar:
            add(f"{name}.{lane} scalar", "=d:q n:q m", unit, read.each_with_scalar(each), lane.encode(scalar), **sticky)


def _saturated(lane: Lane, function: Function, *operands: Value) -> Value:
    return lane.saturate(function(*operands))


def _doubled_high(rounds: int, lane: Lane, product: Value) -> Value:
    """The upper half of twice the product."""
    return product + (rounds << lane.width - 2) >> lane.width - 1


def _three(top: str, op: str) -> str:
    return f"111{top} 1111 00zz nnn0 ddd0 {op} mmm0"


def _two(top: str, op: str) -> str:
    return f"111{top} 1110 00zz nnn{op[0]} ddd{op[1:]} mmmm"


_HIGH = "111U 1110 00zz nnn1 ddd{} 1110 0000 mmm1"
# fmt: off
_binary("vadd", "i", _ADD, lambda _, a, b: a + b, _three("0", "1000 0100"), _two("0", "10 1111 0100"), commutes=True)
_binary("vsub", "i", _ADD, lambda _, a, b: a - b, _three("1", "1000 0100"), _two("0", "11 1111 0100"))
_binary("vqadd", "su", _ADD, lambda _, a, b: a + b, _three("U", "0000 0101"), _two("U", "00 1111 0110"))
_binary("vqsub", "su", _ADD, lambda _, a, b: a - b, _three("U", "0010 0101"), _two("U", "01 1111 0110"))
_binary("vhadd", "su", _ADD, lambda _, a, b: a + b >> 1, _three("U", "0000 0100"), _two("U", "00 1111 0100"))
_binary("vhsub", "su", _ADD, lambda _, a, b: a - b >> 1, _three("U", "0010 0100"), _two("U", "01 1111 0100"))
_binary("vrhadd", "su", _ADD, lambda _, a, b: a + b + 1 >> 1, _three("U", "0001 0100"))
_binary("vabd", "su", _ADD, lambda _, a, b: size(a - b), _three("U", "0111 0100"))
_binary("vmax", "su", _ADD, lambda _, a, b: most(a, b), _three("U", "0110 0100"), commutes=True)
_binary("vmin", "su", _ADD, lambda _, a, b: least(a, b), _three("U", "0110 0101"), commutes=True)
_binary("vmul", "i", _MULTIPLY, lambda _, a, b: a * b, _three("0", "1001 0101"), _two("0", "11 1110 0110"),
        commutes=True)
_binary("vmulh", "su", _MULTIPLY, lambda lane, a, b: a * b >> lane.width, _HIGH.format(0))
_binary("vrmulh", "su", _MULTIPLY, lambda lane, a, b: a * b + (1 << lane.width - 1) >> lane.width, _HIGH.format(1))
_binary("vqdmulh", "s", _MULTIPLY, lambda lane, a, b: _doubled_high(0, lane, a * b), _three("0", "1011 0100"),
        _two("0", "10 1110 0110"))
_binary("vqrdmulh", "s", _MULTIPLY, lambda lane, a, b: _doubled_high(1, lane, a * b), _three("1", "1011 0100"),
        _two("1", "10 1110 0110"))
# fmt: on


def _leading(lane: Lane, x: Value) -> Value:
    """Zeros, or for a signed lane the copies of its sign."""
    is_signed = lane.sign == "s"
    x = select(less(x, 0), -1 - x, x) if is_signed else x
    return sum(less(x, 1 << n) for n in range(lane.width - is_signed))


for _name, _sign, _op, _function in (
    ("vabs", "s", "01 ddd0 0011 0100", lambda _, x: size(x)),
    ("vneg", "s", "01 ddd0 0011 1100", lambda _, x: -x),
    ("vqabs", "s", "00 ddd0 0111 0100", lambda lane, x: lane.saturate(size(x))),
    ("vqneg", "s", "00 ddd0 0111 1100", lambda lane, x: lane.saturate(-x)),
    ("vcls", "s", "00 ddd0 0100 0100", _leading),
    ("vclz", "i", "00 ddd0 0100 1100", _leading),
):
    for _lane in types(_sign):
        _pattern, _sticky = _lane.encode(f"11111111 1011 zz{_op} mmm0"), SATURATES if _name[1] == "q" else {}
        add(f"{_name}.{_lane}", "=d:q m:q", _ADD, _lane.each(partial(_function, _lane)), _pattern, **_sticky)


def _against_size(choose: Function, lane: Lane, old: Value, x: Value) -> Value:
    return lane.vector(map(choose, Lane("u", lane.width).of(old), map(size, lane.of(x))))


def _accumulate(rounds: int | None, to_scalar: int, lane: Lane, old: Value, x: Value, scalar: Value) -> Value:
    """The old lane is the addend, or with `to_scalar` a factor. Without `rounds` the low half is kept."""
    product, addend = (old * x, scalar) if to_scalar else (x * scalar, old)
    return product + addend if rounds is None else lane.saturate(_doubled_high(rounds, lane, product) + addend)


def _dual(sign: int, crossed: int, rounds: int, lane: Lane, old: Value, a: Value, b: Value) -> Value:
    """Each pair of lanes gives one result, in its lower lane or if `crossed` its upper."""
    result, x, y = lane.of(old), lane.of(a), lane.of(b)
    for n in range(0, len(x), 2):
        total = x[n + crossed] * y[n] + sign * (x[n + 1 - crossed] * y[n + 1])
        result[n + crossed] = lane.saturate(_doubled_high(rounds, lane, total))
    return lane.vector(result)


def _rotated_sum(halves: int, turn: int, lane: Lane, a: Value, b: Value, _: Value) -> Value:
    """Pairs of lanes are complex numbers, and the second is turned by 90 or 270 degrees."""
    x, y = lane.of(a), lane.of(b)
    sums = (x[n] + y[n ^ 1] if n % 2 != turn else x[n] - y[n ^ 1] for n in range(len(x)))
    return lane.vector(total >> 1 if halves else total for total in sums)


_compute: Function
for _lane, (_n, _s) in product(types("s"), enumerate(("", "s"))):
    _compute = partial(_against_size, (most, least)[_n], _lane)
    _pattern = _lane.encode(f"11101110 0011 zz11 ddd{_n} 1110 1000 mmm1")
    add(f"{('vmaxa', 'vmina')[_n]}.{_lane}", "&d:q m:q", _ADD, _compute, _pattern)
    for _name, _top, _op, _rounds in (
        (f"vmla{_s}", "-", f"1{_n} 1110 0100", None),
        (f"vqdmla{_s}h", "0", f"0{_n} 1110 0110", 0),
        (f"vqrdmla{_s}h", "0", f"0{_n} 1110 0100", 1),
    ):
        _compute = _lane.each_with_scalar(partial(_accumulate, _rounds, _n, _lane))
        _sticky = {} if _rounds is None else SATURATES
        add(f"{_name}.{_lane}", "&d:q n:q m", _MULTIPLY, _compute, _lane.encode(_two(_top, _op)), **_sticky)
    for (_x, _crossed), (_r, _rounded) in product(enumerate(("", "x")), enumerate(("", "r"))):
        _name = f"vq{_rounded}dml{'as'[_n]}dh{_crossed}.{_lane}"
        _pattern = _lane.encode(f"111{_n} 1110 00zz nnn0 ddd{_x} 1110 0000 mmm{_r}")
        add(_name, "&d:q n:q m:q", _MULTIPLY, partial(_dual, 1 - 2 * _n, _x, _r, _lane), _pattern, **SATURATES)
    for _turn in (0, 1):
        _name = f"{('vhcadd.s', 'vcadd.i')[_n]}{_lane.width} {90 + 180 * _turn}"
        _pattern = _lane.encode(f"111{_n} 1110 00zz nnn0 ddd{_turn} 1111 0000 mmm0")
        _compute = partial(_rotated_sum, 1 - _n, _turn, _lane)
        add(_name, "=d:q n:q m:q #r", _ADD, _compute, _pattern, {"r": 90 + 180 * _turn}, apart=_lane.width == 32)


def _carryless(width: int, a: Value, b: Value) -> Value:
    if a is b:  # the cross terms of a square cancel
        return join((field(a, n, 1), 2) for n in range(width))
    return reduce(operator.xor, (select(field(b, n, 1), join(((0, n), (a, width))), 0) for n in range(width)))


def _long(multiply: Function, top: int, by_scalar: bool, lane: Lane, a: Value, b: Value) -> Value:
    """Of the even lanes, or of the odd ones."""
    x = lane.of(a)[top::2]
    y = [lane.scalar(b)] * len(x) if by_scalar else x if a is b else lane.of(b)[top::2]
    return lane.wide.vector(map(multiply, x, y))


def _doubled(lane: Lane, a: Value, b: Value) -> Value:
    return lane.wide.saturate(2 * (a * b))


for _t, _half in enumerate("bt"):
    _long_form = f"111{{}} 1110 00{{}} nnn1 ddd{_t} 1110 0000 mmm0"
    for _lane in types("su"):
        _compute, _pattern = partial(_long, operator.mul, _t, False, _lane), _lane.encode(_long_form.format("U", "zz"))
        add(f"vmull{_half}.{_lane}", "=d:q n:q m:q", _MULTIPLY, _compute, _pattern, apart=_lane.width == 32)
    for _n, _lane in enumerate(types("p", (8, 16))):
        _compute = partial(_long, partial(_carryless, _lane.width), _t, False, _lane)
        add(f"vmull{_half}.{_lane}", "=d:q n:q m:q", Unit.VECTOR_ROUND, _compute, _long_form.format(_n, "11"))
    for (_n, _lane), _by_scalar in product(enumerate(types("s", (16, 32))), (False, True)):
        _name, _operands = (" scalar", "=d:q n:q m") if _by_scalar else ("", "=d:q n:q m:q")
        _pattern = f"111{_n} 1110 0011 nnn0 ddd{_t} 1111 {'0110 mmmm' if _by_scalar else '0000 mmm1'}"
        _compute = partial(_long, partial(_doubled, _lane), _t, _by_scalar, _lane)
        add(f"vqdmull{_half}.{_lane}{_name}", _operands, _MULTIPLY, _compute, _pattern, apart=_n == 1, **SATURATES)
