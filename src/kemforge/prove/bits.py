"""Each bit as an exclusive or of atoms. An atom is an input bit, or the product of two such sums.

Equal sums are equal functions, and no order of instructions, rotation or complement of lanes changes a sum.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count
from operator import xor
from typing import TypeAlias

from kemforge.machine.words import Term, Value, cone, parts
from kemforge.prove.memory import require

MAX_ATOMS = 128  # in a sum. Those of a right Keccak stay short, and those of a wrong one would fill the memory.

Bit: TypeAlias = frozenset[int]
ZERO: Bit = frozenset()
ONE: Bit = frozenset((0,))


class Bits:
    def __init__(self) -> None:
        self._atoms = count(1)
        self._products: dict[frozenset[Bit], Bit] = {}
        self._known: dict[Term, list[Bit]] = {}

    def _atom(self) -> Bit:
        return frozenset((next(self._atoms),))

    def plus_product(self, c: Bit, a: Bit, b: Bit) -> Bit:
        """c + a b. If the product is new, the new atom stands for this whole sum, which keeps later sums short."""
        if 0 in a:
            a, c = a ^ ONE, c ^ b
        if 0 in b:
            b, c = b ^ ONE, c ^ a
        if not a or not b or a == b:
            return c ^ a if a == b else c
        if (key := frozenset((a, b))) not in self._products:
            self._products[key] = self._atom() ^ c
        return c ^ self._products[key]

    def of(self, words: Iterable[Value], width: int) -> list[Bit]:
        """The bits of the words, lowest first."""
        words = list(words)
        for term in cone(words, self._known.__contains__):
            if term not in self._known:
                bits = self._known[term] = self._evaluate(term)
                require(max(map(len, bits), default=0) <= MAX_ATOMS, "its bits stop following the specification")
        return [bit for word in words for bit in self._low(word, width)]

    def _low(self, x: Value, width: int) -> list[Bit]:
        if not isinstance(x, Term):
            return [ONE if x >> n & 1 else ZERO for n in range(width)]
        bits = self._known[x]
        return bits[:width] + [bits[-1] if x.low < 0 else ZERO] * (width - len(bits))

    def _evaluate(self, term: Term) -> list[Bit]:
        width = max(term.high, ~term.low).bit_length() + (term.low < 0)
        match term.op, term.args:
            case "field", (x, at, size):
                return self._low(x, at + size)[at:]
            case "signed", (x, size):
                return self._low(x, size)
            case "join", _:
                return [bit for part, size in parts(term) for bit in self._low(part, size)]
            case "mul", (x, int(factor)) if factor > 0 and factor.bit_count() == 1:
                zeros = factor.bit_length() - 1
                return [ZERO] * zeros + self._low(x, width - zeros)
            case "xor", (x, y):
                return list(map(xor, self._low(x, width), self._low(y, width)))
            case "and" | "or", (x, y):
                pairs = zip(self._low(x, width), self._low(y, width), strict=True)
                return [self.plus_product(a ^ b if term.op == "or" else ZERO, a, b) for a, b in pairs]
            case "add", (x, y):
                total, carry = [], ZERO
                for a, b in zip(self._low(x, width), self._low(y, width), strict=True):
                    total.append(a ^ b ^ carry)
                    carry = self.plus_product(carry, a ^ carry, b ^ carry)
                return total
        return [self._atom() for _ in range(width)]  # a variable, or a value of which nothing is known
