"""Arithmetic on whole words, for cores whose long multiply takes a fixed time.

A product of two words has room for two more, which is Arm's `umaal`. So each column keeps a pool of words that wait
to be added, and each product takes two from it, gives back its low word, and passes its high word to the next pool.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from kemforge.asm import AssemblyError, Feature, Function, Range, Reg

WORDS, WORD = 8, Range(0, 2**32 - 1)
_STRIP = 4  # words of one operand that stay in registers while the other passes by

Element = Callable[[int], Reg]  # its word i


class Product(NamedTuple):
    words: list[Reg]  # all 16
    pending: Reg | None = None  # a carry of at most 2, which is yet to be added to word 12


def element(f: Function, pointer: Reg) -> Element:
    """Each word is loaded when it is first asked for."""
    return cache(lambda i: f.load(pointer, 4 * i))


class Words:
    NEEDS_ONE_OF = (Feature.DSP, Feature.HIGH_PRODUCT)  # for `umaal`, or `mulhu`

    def __init__(self, f: Function) -> None:
        self.f, self._constant = f, cache(f.const)
        self._pools: dict[int, list[Reg]] = defaultdict(list)

    def _accumulate(self, x: Reg, y: Reg | int, *addends: Reg) -> tuple[Reg, Reg]:
        """The two words of x y and up to two addends, which it may overwrite."""
        (WORD * WORD + WORD * len(addends)).unsigned(64, "a product and its addends")
        f, factor = self.f, self._constant(y) if isinstance(y, int) else y
        if f.target.has(Feature.DSP) and not addends:
            return f.long("umull", x, factor)
        if f.target.has(Feature.DSP):
            return f.long("umaal", x, factor, to=(addends[0], addends[1] if addends[1:] else f.const(0)))
        low, high = (x, None) if y == 1 else (f.op("mul", x, factor), f.op("mulhu", x, factor))
        for addend in addends:
            low = f.op("add", low, addend)
            carry = f.op("sltu", low, addend)
            high = f.op("add", high, carry) if high else carry
        assert high
        return low, high

    def multiply_add(self, low: Reg, carry: Reg | None, x: Reg, factor: int) -> tuple[Reg, Reg]:
        return self._accumulate(x, factor, *filter(None, (low, carry)))

    def add(self, a: Element, b: Element, carry: Reg, top: Reg) -> Iterator[Reg]:
        for i in range(WORDS - 1):
            word, carry = self._accumulate(b(i), 1, a(i), carry)
            yield word
        yield self.f.op("add", top, carry)

    def subtract(self, a: Element, b: Element, borrow: Reg, top: Reg) -> Iterator[Reg]:
        """As ~(~a + b + borrow), which needs no flags and leaves a alone."""

        def inverted(x: Reg) -> Reg:  # Armv8.1-M promises constant time for `eor`, but not for `mvn`
            return self.f.op("eor", x, 0xFFFF_FFFF)

        yield from map(inverted, self.add(lambda i: inverted(a(i)), b, borrow, inverted(top)))

    def _term(self, column: int, x: Reg, y: Reg, takes: int = 2) -> None:
        pool = self._pools[column]
        low, high = self._accumulate(x, y, *(pool.pop() for _ in pool[:takes]))
        pool.append(low)
        self._pools[column + 1].append(high)

    def _columns(self) -> Product:
        if any(len(pool) != 1 for pool in self._pools.values()):
            raise AssemblyError("this order of products leaves a column with more than one word")
        return Product([self._pools[column][0] for column in range(2 * WORDS)])

    def product(self, a: Reg, b: Reg) -> Product:
        """The first row takes no addends, which spares setting them to zero."""
        x, strip = element(self.f, a), _STRIP if len(self.f.target.registers) < 3 * WORDS else WORDS
        for first in range(0, WORDS, strip):
            for j in range(WORDS):
                y = self.f.load(b, 4 * j)
                for i in range(first, first + strip):
                    self._term(i + j, x(i), y, takes=2 if first or j else 0)
        return self._columns()

    def square(self, a: Reg) -> Product:
        """The sum over j of x_j (x_j + 2 (x mod 2^(32 j)) / 2^(32 j)) 2^(64 j), a column at a time.

        Word j of 2 x takes the place of x_j after column 2 j. The bit that leaves it adds x_(j+1) to column 2 j + 2.
        """
        f, x = self.f, element(self.f, a)
        doubled: list[Reg] = []
        for column in range(2 * WORDS - 1):
            half = column // 2
            for i in range(max(0, column - WORDS + 1), (column + 1) // 2):
                self._term(column, doubled[i], x(column - i))
            if column % 2 == 0:
                self._term(column, x(half), x(half))
            if column % 2 == 0 and half + 1 < WORDS:
                self._pools[column + 2].append(f.op("and", x(half + 1), x(half).asr(31)))
                if f.target.has(Feature.FLAGS):
                    doubled.append(f.op("adc" if half else "add", x(half), x(half), flags=True))
                else:
                    twice = f.op("lsl", x(half), 1)
                    doubled.append(f.op("orr", twice, x(half - 1).lsr(31)) if half else twice)
        return self._columns()
