"""Vector shifts, and the instructions that widen and narrow lanes."""

from __future__ import annotations

from functools import partial
from itertools import product
from typing import Any

from kemforge.machine.operands import State
from kemforge.machine.record import Function, Instruction
from kemforge.machine.thumb.helium.vectors import ALL, SATURATES, Lane, add, types, write_masked
from kemforge.machine.usage import Unit
from kemforge.machine.words import Value, by_amount, field, invert, join, select

_PLAIN, _ROUND, _NARROW = Unit.VECTOR_ADD, Unit.VECTOR_ROUND, Unit.VECTOR_NARROW


def _right(rounds: int, x: Value, bits: int) -> Value:
    return x + (1 << bits - 1) >> bits if rounds and bits else x >> bits


def _left(saturates: int, lane: Lane, x: Value, bits: int) -> Value:
    bits = min(bits, lane.width)
    return lane.saturate(x << bits) if saturates else join(((0, bits), (x, lane.width - bits)))


def _by_signed_byte(rounds: int, saturates: int, lane: Lane, x: Value, amount: Value) -> Value:
    """A negative amount shifts right. Its inverse is one less than its size, which leaves the bit that rounds."""
    low = field(amount, 0, 7)
    right = _right(rounds, by_amount(partial(_right, 0), x, invert(low, 7)), 1)
    return select(field(amount, 7, 1), right, by_amount(partial(_left, saturates, lane), x, low))


for _lane, _r, _q in product(types("su"), (0, 1), (0, 1)):
    _name, _shift = f"{'vq' if _q else 'v'}{'rshl' if _r else 'shl'}.{_lane}", partial(_by_signed_byte, _r, _q, _lane)
    _unit, _sticky = _ROUND if _r or _q else _PLAIN, SATURATES if _q else {}
    _pattern = _lane.encode(f"111U 1111 00zz nnn0 ddd0 010{_r} 010{_q} mmm0")
    add(f"{_name} vector", "=d:q m:q n:q", _unit, _lane.each(_shift), _pattern, **_sticky)
    _pattern = _lane.encode(f"111U 1110 0011 zz{_r}1 ddd1 1110 {_q}110 mmmm")
    add(f"{_name} scalar", "&d:q m", _unit, _lane.each_with_scalar(_shift), _pattern, **_sticky)


def _amount(width: int) -> str:
    """Six bits, whose highest set one gives the width."""
    return f"1{'i' * (width.bit_length() - 1)}".rjust(6, "0")


def _rightwards(width: int) -> dict[str, Any]:
    return {"i": lambda f: width - f.i}


def _by_constant(function: Function, lane: Lane, *operands: Any) -> Value:
    return lane.each(lambda *x: function(lane, *x, operands[-1]))(*operands[:-1])


def _insert_left(lane: Lane, old: Value, x: Value, bits: int) -> Value:
    return join(((old, bits), (x, lane.width - bits)))


def _insert_right(lane: Lane, old: Value, x: Value, bits: int) -> Value:
    return join(((field(x, bits, lane.width - bits), lane.width - bits), (field(old, lane.width - bits, bits), bits)))


for _name, _signs, _op, _unit, _function in (
    ("vshl", "i", "0 0101", _PLAIN, partial(_left, 0)),
    ("vsli", "", "1 0101", _PLAIN, _insert_left),
    ("vqshl", "su", "U 0111", _ROUND, partial(_left, 1)),
    ("vqshlu", "s", "1 0110", _ROUND, lambda lane, x, bits: _left(1, Lane("u", lane.width), x, bits)),
    ("vshr", "su", "U 0000", _PLAIN, lambda _, x, bits: _right(0, x, bits)),
    ("vrshr", "su", "U 0010", _ROUND, lambda _, x, bits: _right(1, x, bits)),
    ("vsri", "", "1 0100", _PLAIN, _insert_right),
):
    for _lane in types(_signs):
        _operands = f"{'=' if _signs else '&'}d:q m:q #i"
        _pattern = _lane.encode(f"111{_op[0]} 1111 10{_amount(_lane.width)} ddd0 {_op[2:]} 0101 mmm0")
        _rules, _sticky = None if "l" in _name else _rightwards(_lane.width), SATURATES if "q" in _name else {}
        add(f"{_name}.{_lane}", _operands, _unit, partial(_by_constant, _function, _lane), _pattern, _rules, **_sticky)


def _widen(top: int, lane: Lane, x: Value, bits: int = 0) -> Value:
    return lane.wide.vector(each << bits for each in lane.of(x)[top::2])


def _narrow(top: int, rounds: int, to: Lane, source: Lane, old: Value, x: Value, bits: int = 0) -> Value:
    """Into the even lanes or the odd ones. A lane with a sign saturates."""
    result = to.of(old)
    shifted = [_right(rounds, each, bits) for each in source.of(x)]
    result[top::2] = shifted if to.sign == "i" else map(to.saturate, shifted)
    return to.vector(result)


for (_t, _half), _width in product(enumerate("bt"), (8, 16)):
    _bits = _amount(_width)[1:]
    for _lane in types("su", [_width]):
        _compute, _pattern = partial(_widen, _t, _lane), _lane.encode(f"111U 1110 101{{}} ddd{_t} 1111 0100 mmm0")
        add(f"vmovl{_half}.{_lane}", "=d:q m:q", _PLAIN, _compute, _pattern.format(_bits.replace("i", "0")))
        add(f"vshll{_half}.{_lane}", "=d:q m:q #i", _PLAIN, _compute, _pattern.format(_bits))
        _pattern = _lane.encode(f"111U 1110 0011 zz01 ddd{_t} 1110 0000 mmm1")
        add(f"vshll{_half}.{_lane} whole", "=d:q m:q #i", _PLAIN, _compute, _pattern, {"i": _width})
    # For the signs of the source and the result: the move's bits, and the shift's without and with rounding.
    for _signs, _move, _shifts in (
        ("ii", "1 01 1", ("0 1 1", "1 1 1")),
        ("ss", "0 11 0", ("0 0 0", "0 0 1")),
        ("uu", "1 11 0", ("1 0 0", "1 0 1")),
        ("su", "0 01 1", ("0 1 0", "1 1 0")),
    ):
        _source, _to = Lane(_signs[0], 2 * _width), Lane(_signs[1], _width)
        _start, _end = "v" if _signs == "ii" else "vq", f"{'u' if _signs == 'su' else ''}n{_half}.{_source}"
        _sticky = {} if _signs == "ii" else SATURATES
        _pattern = _to.encode(f"111{{}} 1110 0011 zz{{}} ddd{_t} 1110 {{}}000 mmm1".format(*_move.split()))
        add(f"{_start}mov{_end}", "&d:q m:q", _NARROW, partial(_narrow, _t, 0, _to, _source), _pattern, **_sticky)
        for _r, _op in enumerate(_shifts):
            _pattern = f"111{{}} 1110 100{_bits} ddd{_t} 1111 {{}}100 mmm{{}}".format(*_op.split())
            _name, _compute = f"{_start}{'rshr' if _r else 'shr'}{_end}", partial(_narrow, _t, _r, _to, _source)
            add(_name, "&d:q m:q #i", _NARROW, _compute, _pattern, _rightwards(_width), **_sticky)


def _shift_with_carry(s: State, i: Instruction, mask: Value = ALL) -> None:
    """The whole vector moves left. A general register gives the bits that enter, and takes those that leave."""
    vector, carrier, bits = i.operands
    carry, words = s.get(carrier.numbers[0]), []
    for number, runs in zip(vector.numbers, Lane("u", 32).active(mask), strict=True):
        words.append(join(((carry, bits), (s.get(number), 32 - bits))))
        carry = select(runs, field(s.get(number), 32 - bits, bits), carry)
    write_masked(s, i, Lane("u", 32).vector(words), mask, vector.numbers)
    s.set(carrier.numbers[0], carry)


_WHOLE = "11101110 101i iiii ddd0 1111 1100 mmmm"
add("vshlc", "&d:q &m #i", _PLAIN, None, _WHOLE, {"i": lambda f: f.i or 32}, _shift_with_carry)
