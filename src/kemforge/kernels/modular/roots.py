"""How x^length -+ 1 or a trinomial splits into small factors modulo a prime. No code is written here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod


@dataclass(frozen=True)
class Factoring:
    """Each layer splits every block into `radix` blocks, until leaves of `leaf` coefficients are left.

    With y = x^leaf and a root g of the given order, a block of s leaves is a residue modulo y^s - g^e. Blocks are
    named by that exponent e. A trinomial x^length - x^(length/2) + 1 is no such block, but its first layer splits
    it into two, at the primitive sixth roots of unity.
    """

    radices: tuple[int, ...]  # 2 or 3, from the top
    leaf: int
    negacyclic: bool
    trinomial: bool = False

    @property
    def leaves(self) -> int:
        return prod(self.radices)

    @property
    def length(self) -> int:
        return self.leaves * self.leaf

    @property
    def order(self) -> int:
        return self.leaves * (3 if self.trinomial else 2 if self.negacyclic else 1)

    @property
    def whole(self) -> int:
        """The exponent of the one block that there is before any layer."""
        return self.leaves if self.negacyclic else 0

    def size(self, depth: int) -> int:
        """The coefficients in a block below that many layers."""
        return self.length // prod(self.radices[:depth])

    def split(self, exponent: int, radices: Iterable[int]) -> list[int]:
        """The blocks that these layers make of one, in the order of memory."""
        blocks = [exponent]
        for radix in radices:
            blocks = [(e + k * self.order) // radix for e in blocks for k in range(radix)]
        return blocks

    def blocks(self, depth: int) -> list[int]:
        if self.trinomial and depth:
            return [e for sixths in (1, 5) for e in self.split(sixths * self.order // 6, self.radices[1:depth])]
        return self.split(self.whole, self.radices[:depth])


@dataclass(frozen=True)
class Roots:
    """The powers of a primitive root of unity modulo a prime p = 1 mod order."""

    p: int
    order: int

    @cached_property
    def _powers(self) -> list[int]:
        candidates = (pow(base, (self.p - 1) // self.order, self.p) for base in range(2, self.p))
        factors = [factor for factor in (2, 3) if self.order % factor == 0]
        root = next(g for g in candidates if all(pow(g, self.order // factor, self.p) != 1 for factor in factors))
        return [pow(root, e, self.p) for e in range(self.order)]

    def powers(self, exponents: Sequence[int], times: int = 1) -> tuple[int, ...]:
        return tuple(self._powers[e * times % self.order] for e in exponents)


def centred(value: int, modulus: int) -> int:
    return (value + modulus // 2) % modulus - modulus // 2
