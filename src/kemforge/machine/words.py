"""Integers that may be symbols, so that one definition of an instruction or an algorithm serves tests and proofs.

All arithmetic is exact: nothing wraps until `field` or `signed` says so. An operation on numbers gives a number, and
one on a `Term` gives a term. Moving bits about leaves no trace: a field of a join is the part that was put there.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any, TypeAlias

serials = count()
BINARY: dict[str, Callable[[Any, Any], Any]] = {
    op: getattr(operator, f"__{op}__") for op in ("add", "sub", "mul", "and", "or", "xor")
}


class Term:
    """An operation on `args`, whose value lies in [low, high]. Its serial number is greater than theirs.

    variable (name)    add, sub, mul (a, b)    div, mod (a, positive number)    and, or, xor (a, b), both unsigned
    field (a, at, width)    signed (a, width), of an unsigned a    join (part, width, part, width...), lowest first
    select (bit, one, zero)    opaque (a, b...), a word of which we know only that it may depend on these
    """

    __slots__ = ("args", "high", "low", "op", "serial")

    def __init__(self, op: str, args: tuple[Any, ...], low: int, high: int) -> None:
        self.op, self.args, self.low, self.high, self.serial = op, args, low, high, next(serials)

    def __bool__(self) -> bool:
        raise TypeError("a symbol has no truth value")

    def __add__(self, other: Value) -> Value:
        low, high = bounds(other)
        packs = isinstance(other, Term) and "join" in (self.op, other.op) and min(low, self.low) >= 0
        if packs and not _occupied(self) & _occupied(other):
            return self | other
        return self if other == 0 else Term("add", (self, other), self.low + low, self.high + high)

    def __sub__(self, other: Value) -> Value:
        if other is self:
            return 0
        low, high = bounds(other)
        return self if other == 0 else Term("sub", (self, other), self.low - high, self.high - low)

    def __rsub__(self, other: int) -> Value:
        return Term("sub", (other, self), other - self.high, other - self.low)

    def __neg__(self) -> Value:
        return 0 - self

    def __mul__(self, other: Value) -> Value:
        if other in (0, 1):
            return self if other else 0
        corners = [a * b for a in (self.low, self.high) for b in bounds(other)]
        return Term("mul", (self, other), min(corners), max(corners))

    def __floordiv__(self, divisor: int) -> Value:
        return Term("div", (self, divisor), self.low // divisor, self.high // divisor)

    def __mod__(self, divisor: int) -> Value:
        return Term("mod", (self, divisor), 0, divisor - 1)

    def __lshift__(self, bits: int) -> Value:
        return self * (1 << bits)

    def __rshift__(self, bits: int) -> Value:
        width = max(max(self.high, ~self.low).bit_length() - bits, 0)
        return field(self, bits, width) if self.low >= 0 else signed(self, width + 1, bits)

    def __and__(self, other: Value) -> Value:
        return _bitwise("and", self, other)

    def __or__(self, other: Value) -> Value:
        return _bitwise("or", self, other)

    def __xor__(self, other: Value) -> Value:
        return _bitwise("xor", self, other)

    __radd__, __rmul__, __rand__, __ror__, __rxor__ = __add__, __mul__, __and__, __or__, __xor__


Value: TypeAlias = int | Term
Part: TypeAlias = tuple[Value, int]  # and its width


def variable(name: str, low: int = 0, high: int = 2**32 - 1) -> Value:
    return Term("variable", (name,), low, high) if low < high else low


def bounds(x: Value) -> tuple[int, int]:
    return (x.low, x.high) if isinstance(x, Term) else (x, x)


def parts(x: Term) -> list[Part]:
    """An unsigned term as its parts, lowest first."""
    return list(zip(x.args[::2], x.args[1::2], strict=True)) if x.op == "join" else [(x, x.high.bit_length())]


def field(x: Value, at: int, width: int) -> Value:
    """Bits `at` to `at + width - 1` of x in two's complement, as an unsigned number."""
    mask = (1 << width) - 1
    if not isinstance(x, Term):
        return x >> at & mask
    if at == 0 and x.low >= 0 and x.high <= mask:
        return x
    low, high = x.low >> at, x.high >> at
    if low == high or width == 0:
        return low & mask
    if x.op == "field":
        return field(x.args[0], x.args[1] + at, min(width, x.args[2] - at))
    if x.op == "signed" and at + width <= x.args[1]:
        return field(x.args[0], at, width)
    if x.op == "mul" and isinstance(factor := x.args[1], int) and factor > 0 and factor.bit_count() == 1:
        zeros = factor.bit_length() - 1 - at  # it is a shift
        if zeros <= 0:
            return field(x.args[0], -zeros, width)
        return join(((0, zeros), (x.args[0], width - zeros))) if zeros < width else 0
    if x.op == "join":
        kept, start = [], 0
        for part, size in parts(x):
            first, last = max(at, start), min(at + width, start + size)
            if first < last:
                kept.append((field(part, first - start, last - first), last - first))
            start += size
        return join(kept)
    low, high = (low & mask, high & mask) if low >> width == high >> width else (0, mask)
    return Term("field", (x, at, width), low, high)


def word(x: Value) -> Value:
    return field(x, 0, 32)


def signed(x: Value, width: int = 32, at: int = 0) -> Value:
    """The same bits as `field`, as a signed number."""
    x, half = field(x, at, width), 1 << width - 1
    if not isinstance(x, Term):
        return (x ^ half) - half
    if x.high < half:
        return x
    if x.op == "field" and x.args[1:] == (0, width) and -half <= (whole := x.args[0]).low and whole.high < half:
        return whole  # type: ignore[no-any-return]
    return Term("signed", (x, width), -half, half - 1)


def join(pieces: Iterable[Part]) -> Value:
    """The low bits of each value, side by side from the lowest."""
    found: list[Part] = []
    for value, width in pieces:
        value = field(value, 0, width)
        inner = parts(value) if isinstance(value, Term) and value.op == "join" else [(value, width)]
        for part, size in (*inner, (0, width - sum(size for _, size in inner))):
            size = max(min(size, width), 0)
            width -= size
            if size and found and (both := _adjoined(*found[-1], part, size)) is not None:
                found[-1] = both, found[-1][1] + size
            elif size:
                found.append((part, size))
    while found and found[-1][0] == 0:
        found.pop()
    if len(found) <= 1:
        return found[0][0] if found else 0
    low = high = 0
    for part, size in reversed(found):
        least, most = bounds(part)
        low, high = (low << size) + least, (high << size) + most
    return Term("join", tuple(item for part in found for item in part), low, high)


def side_by_side(*words: Value) -> Value:
    return words[0] if len(words) == 1 else join((x, 32) for x in words)


def insert(old: Value, x: Value, at: int, width: int) -> Value:
    """A word with one field replaced."""
    return join(((old, at), (x, width), (field(old, at + width, 32), 32 - at - width)))


def _adjoined(low: Value, width: int, high: Value, more: int) -> Value | None:
    """Two neighbouring parts as one, if they are numbers or were neighbours before."""
    if not isinstance(low, Term) or not isinstance(high, Term):
        return None if isinstance(low, Term) or isinstance(high, Term) else low | high << width
    if low.op == high.op == "field" and low.args[0] is high.args[0]:
        source, at, size = low.args
        if size == width and high.args[1] == at + width:
            return field(source, at, width + min(more, high.args[2]))
    return None


def _occupied(x: Value) -> int:
    """The bits that may be set."""
    if not isinstance(x, Term):
        return x
    mask = 0
    for part, size in reversed(parts(x)):
        mask = mask << size | ((1 << part.high.bit_length()) - 1 if isinstance(part, Term) else part)
    return mask


def _runs(mask: int, width: int) -> list[tuple[int, int]]:
    """Where each run of equal bits starts, and its length."""
    starts = [at for at in range(width) if at == 0 or (mask >> at ^ mask >> at - 1) & 1]
    return [(at, end - at) for at, end in zip(starts, [*starts[1:], width], strict=True)]


def _bitwise(op: str, a: Term, b: Value) -> Value:
    assert a.low >= 0 and bounds(b)[0] >= 0, "bitwise operations take unsigned values"
    if b == 0:
        return 0 if op == "and" else a
    if b is a:
        return 0 if op == "xor" else a
    for x, y in ((a, b), (b, a)):
        if op == "xor" and isinstance(x, Term) and x.op == "xor" and y in x.args:
            return x.args[x.args[0] == y]  # type: ignore[no-any-return]
    first, second = _occupied(a), _occupied(b)
    width = (first | second).bit_length()
    if op == "and" and isinstance(b, int) and (b ^ b << 1).bit_count() <= 4:  # one or two fields
        return join((field(a, at, size) if b >> at & 1 else 0, size) for at, size in _runs(b, width))
    if op != "and" and not first & second:
        return join((field(a if first >> at & 1 else b, at, size), size) for at, size in _runs(first, width))
    return Term(op, (a, b), 0, first & second if op == "and" else first | second)


def invert(x: Value, width: int = 32) -> Value:
    return x ^ (1 << width) - 1


def rotate_right(x: Value, bits: int) -> Value:
    bits %= 32
    return join(((field(x, bits, 32 - bits), 32 - bits), (x, bits)))


def less(a: Value, b: Value) -> Value:
    """1 if a < b, and otherwise 0. They must differ by less than 2^32."""
    return field(a - b, 32, 1)


def select(bit: Value, one: Value, zero: Value) -> Value:
    if not isinstance(bit, Term):
        return one if bit else zero
    if one is zero or one == zero:
        return zero
    lows, highs = zip(bounds(one), bounds(zero), strict=True)
    return Term("select", (bit, one, zero), min(lows), max(highs))


def opaque(*causes: Value) -> Value:
    return Term("opaque", causes, 0, 2**32 - 1)


def saturate(x: Value, width: int, is_signed: bool) -> Value:
    """The nearest number that fits."""
    low = -(1 << width - 1) if is_signed else 0
    high, (least, most) = low + (1 << width) - 1, bounds(x)
    if low <= least and most <= high:
        return x
    sign = max(most - low, high - least).bit_length()
    chosen = select(field(x - low, sign, 1), low, select(field(high - x, sign, 1), high, x))
    return Term(chosen.op, chosen.args, max(low, least), min(high, most)) if isinstance(chosen, Term) else chosen


def by_amount(shift: Callable[[Value, int], Value], x: Value, amount: Value) -> Value:
    """A shift or rotation by an amount that may be a symbol."""
    if not isinstance(amount, Term):
        return shift(x, amount)
    for n in range(amount.high.bit_length()):
        x = select(field(amount, n, 1), shift(x, 1 << n), x)
    return x


def shift_left(x: Value, bits: int) -> Value:
    return join(((0, bits), (x, 32 - bits))) if bits < 32 else 0


def shift_right(x: Value, bits: int) -> Value:
    return field(x, bits, 32)


def shift_right_signed(x: Value, bits: int) -> Value:
    bits = min(bits, 31)
    return word(signed(x, 32 - bits, bits))


SHIFTS: dict[str, Callable[[Value, int], Value]] = {
    "lsl": shift_left,
    "lsr": shift_right,
    "asr": shift_right_signed,
    "ror": rotate_right,
}


def lanes(x: Value, width: int, is_signed: bool = False, bits: int = 128) -> list[Value]:
    """The lanes of a vector, lowest first."""
    return [signed(x, width, at) if is_signed else field(x, at, width) for at in range(0, bits, width)]


def shuffle(x: Value, order: Iterable[int], width: int = 1) -> Value:
    """The fields of x with these numbers, lowest first."""
    return join((field(x, n * width, width), width) for n in order)


def leading_zeros(x: Value) -> Value:
    return sum(less(x, 1 << n) for n in range(32))


def cone(roots: Iterable[Value], stop: Callable[[Term], bool] = lambda _: False) -> list[Term]:
    """The terms that the roots rest on, each after its arguments. Those of a term that `stop` names are left out."""
    found: set[Term] = set()
    waiting = list(roots)
    while waiting:
        if isinstance(term := waiting.pop(), Term) and term not in found:
            found.add(term)
            if not stop(term):
                waiting += term.args
    return sorted(found, key=operator.attrgetter("serial"))


def substitute(root: Value, values: Mapping[Term, Value]) -> Value:
    """The same computation with some of its terms replaced."""
    new: dict[Any, Value] = dict(values.items())
    for term in cone([root], values.__contains__):
        if term not in new and any(x in new for x in term.args):
            new[term] = _REBUILD[term.op](*(new.get(x, x) for x in term.args))
    return new.get(root, root)


_REBUILD: dict[str, Callable[..., Value]] = {
    **BINARY,
    "div": operator.floordiv,
    "mod": operator.mod,
    "field": field,
    "signed": signed,
    "select": select,
    "join": lambda *args: join(zip(args[::2], args[1::2], strict=True)),
}
