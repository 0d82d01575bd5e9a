"""Arithmetic modulo p = 2^255 - 19 on eight words, as private routines from memory to memory.

Each routine knows the ranges that it takes and gives. A reduction starts at the top word: what overflows there wraps
round into the first carry, so one pass over the words is enough.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from kemforge.asm import Function, Range, Reg, Routine, Target
from kemforge.kernels.curve25519.halfwords import CARRY, Halfwords
from kemforge.kernels.curve25519.words import WORD, WORDS, Element, Product, Words, element

P, BYTES = 2**255 - 19, 4 * WORDS
LOOSE, TIGHT = Range(0, 2**256 - 1), Range(0, 2**255 + 2**242 - 1)
A24 = 121666  # (486662 + 2) / 4

_TOP = 2**224  # the weight of the top word
_APART = "result", "inputs", "inputs"
_SLACK = 2**27  # keeps a difference above zero, in units of 4 _TOP


class Multiplier(Protocol):
    """What differs between instruction sets."""

    f: Function

    def product(self, a: Reg, b: Reg) -> Product:
        """Of the elements at two addresses."""

    def square(self, a: Reg) -> Product: ...

    def multiply_add(self, low: Reg, carry: Reg | None, x: Reg, factor: int) -> tuple[Reg, Reg]:
        """The two words of low + carry + factor x. It may overwrite `low` and `carry`."""

    def add(self, a: Element, b: Element, carry: Reg, top: Reg) -> Iterator[Reg]:
        """The words of a + b + carry mod 2^256, where `top` stands for both top words. It may overwrite a."""

    def subtract(self, a: Element, b: Element, borrow: Reg, top: Reg) -> Iterator[Reg]:
        """Likewise of a - b - borrow."""


class FieldRoutine(NamedTuple):
    """The routine's arguments are the address of its results, which it also returns, and that of each input."""

    routine: Routine
    takes: tuple[Range, ...]
    gives: tuple[Range, ...]
    in_place: bool = False  # whether the result may lie over an input


def _begin(name: str, target: Target, contract: str, *regions: str | None) -> tuple[Multiplier, list[Reg]]:
    f = Function(f"kf_field25519_{name}", target, private=True, contract=contract)
    whole = any(map(target.has, Words.NEEDS_ONE_OF))
    return (Words if whole else Halfwords)(f), [f.argument(region) for region in regions]


def _folded(m: Multiplier, low: Element, high: Element, factor: int, pending: Reg | None = None) -> Iterator[Reg]:
    """The words of a number congruent to low + factor (high + 2^128 pending), each made when it is asked for."""
    f = m.f
    top, over = m.multiply_add(low(WORDS - 1), None, high(WORDS - 1), factor)
    carry = f.op("mul", f.op("add", f.op("add", over, over), top.lsr(31)), f.const(19))
    top = f.op("ubfx", top, 0, 31)
    if factor == 1:
        yield from m.add(low, high, carry, top)
        return
    for i in range(WORDS - 1):
        if pending and i == WORDS // 2:
            carry = f.op("mla", pending, f.const(factor), carry)
        word, carry = m.multiply_add(low(i), carry, high(i), factor)
        yield word
    yield f.op("add", top, carry)


def _folded_range(factor: int) -> Range:
    wrapped, pending = (WORD * (1 + factor) >> 31) * 19, Range(0, 2) * factor
    (wrapped | (WORD * (1 + factor) + CARRY >> 32) + pending).inside(CARRY, "a carry")
    lower = Range(0, _TOP - 1) * (1 + factor) + pending * 2**128 + wrapped
    return (Range(0, 2**31 - 1) * _TOP + lower).inside(TIGHT, "a folded element")


def _difference(m: Multiplier, a: Element, b: Element) -> Iterator[Reg]:
    """The words of a - b + k p. The top words decide k, from 0 to 3."""
    f = m.f
    times = f.op("lsr", f.op("add", f.op("sub", f.op("lsr", b(WORDS - 1), 2), a(WORDS - 1).lsr(2)), 2**29 + _SLACK), 29)
    top = f.op("add", f.op("sub", a(WORDS - 1), b(WORDS - 1)), times.lsl(31))
    return m.subtract(a, b, f.op("mul", times, f.const(19)), top)


def _difference_range() -> Range:
    """Of a tight a and a loose b."""
    estimate = ((LOOSE >> 226) - (TIGHT >> 226) + 2**29 + _SLACK).unsigned(32, "the estimate of b - a")
    left = Range.of(2**29 + _SLACK) - Range(0, 2**29 - 1)
    return ((left + Range.within(1)) * (4 * _TOP) - (estimate >> 29) * 19).inside(LOOSE, "a difference")


def _store(f: Function, r: Reg, results: dict[int, Iterator[Reg]]) -> None:
    """Make the elements r[n] side by side, a word at a time."""
    for i in range(WORDS):
        for n, words in results.items():
            f.store(next(words), r, n * BYTES + 4 * i)


def _finish(f: Function, r: Reg, results: dict[int, Iterator[Reg]]) -> Routine:
    _store(f, r, results)
    return f.finish(r)


def _reduced(m: Multiplier, r: Reg, product: Product, inputs: int) -> FieldRoutine:
    low, high = product.words[:WORDS], product.words[WORDS:]
    words = _folded(m, low.__getitem__, high.__getitem__, 2**256 % P, product.pending)
    return FieldRoutine(_finish(m.f, r, {0: words}), (LOOSE,) * inputs, (_folded_range(2**256 % P),), True)


def multiply(target: Target) -> FieldRoutine:
    m, (r, a, b) = _begin("multiply", target, "(r, a, b): r = a b, from loose to tight. r may be a or b.", *[None] * 3)
    return _reduced(m, r, m.product(a, b), 2)


def square(target: Target) -> FieldRoutine:
    m, (r, a) = _begin("square", target, "(r, a): r = a^2, from loose to tight. r may be a.", None, None)
    return _reduced(m, r, m.square(a), 1)


def add_a24(target: Target) -> FieldRoutine:
    m, (r, a, b) = _begin("add_a24", target, f"(r, a, b): r = a + {A24} b, from loose to tight.", *_APART)
    words = _folded(m, element(m.f, a), element(m.f, b), A24)
    return FieldRoutine(_finish(m.f, r, {0: words}), (LOOSE, LOOSE), (_folded_range(A24),))


def subtract(target: Target) -> FieldRoutine:
    m, (r, a, b) = _begin("subtract", target, "(r, a, b): r = a - b. a is tight; b and r are loose.", *_APART)
    words = _difference(m, element(m.f, a), element(m.f, b))
    return FieldRoutine(_finish(m.f, r, {0: words}), (TIGHT, LOOSE), (_difference_range(),))


def add_subtract(target: Target) -> FieldRoutine:
    contract = "(r, a, b): r[0] = a + b and r[1] = a - b. a and r[0] are tight; b and r[1] are loose."
    m, (r, a, b) = _begin("add_subtract", target, contract, *_APART)
    x, y = element(m.f, a), element(m.f, b)
    if isinstance(m, Words):  # one pass makes both, and the sum overwrites x
        words = {1: _difference(m, x, y), 0: _folded(m, x, y, 1)}
    else:
        _store(m.f, r, {1: _difference(m, x, y)})
        words = {0: _folded(m, element(m.f, a), element(m.f, b), 1)}
    return FieldRoutine(_finish(m.f, r, words), (TIGHT, LOOSE), (_folded_range(1), _difference_range()))
