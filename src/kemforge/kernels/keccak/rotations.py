"""Lazy rotations (Adomnicăi, ePrint 2023/773): a register may owe a rotation, which a later shifted operand pays.

A result owes what its unshifted operand owed. So an input of chi owes what its effect does, plus rho; an output
follows input x or x + 2; a parity follows one of its words; and an effect follows one of its parities. The choices
here make a round leave every word owing what it owed before, so that rounds can loop with no rotate instruction.

Operands that owe the same need no shift. Such a step may be 16 bits wide, and an M7 can issue it beside any other.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from kemforge.kernels.keccak.round import EFFECT, PARITY, beside, origin

# From tools/keccak_debts.c, for the order `fewest`. They come round under any order.
_EFFECTS = (6, 12, 13, 24, 16, 2, 15, 16, 20, 16)
_PARITIES = (16, 2, 15, 16, 20, 2, 5, 11, 12, 23)


@dataclass(frozen=True)
class Debts:
    """The left rotation that each value owes. `sums[w]` is for a parity just after word w has joined it."""

    effects: Sequence[int]
    words: dict[int, int]
    sums: dict[int, int]
    parities: Sequence[int]


NONE = Debts([0] * 10, dict.fromkeys(range(50), 0), dict.fromkeys(range(50), 0), [0] * 10)


def _ways(column: int, words: list[int]) -> Iterator[tuple[int, tuple[int, ...], list[int]]]:
    """Each choice of debts for a column's words and running sums, after the number of its steps that need no shift."""
    options = [[(_EFFECTS[source % 10] + left) % 32 for source, left in map(origin, (w, beside(w, 2)))] for w in words]
    for debts, switches in product(product(*options), product((False, True), repeat=4)):
        sums, unshifted = [debts[0]], debts.count(_EFFECTS[column])
        for debt, switch in zip(debts[1:], switches, strict=True):
            unshifted += debt == sums[-1]
            sums.append(debt if switch else sums[-1])
        if sums[-1] == _PARITIES[column]:
            yield unshifted, debts, sums


def steady(order: list[int]) -> Debts:
    found = Debts(_EFFECTS, {}, {}, _PARITIES)
    for column in range(10):
        words = [step - PARITY for step in order if PARITY <= step < EFFECT and step % 10 == column]
        _, debts, sums = max(_ways(column, words))
        found.words.update(zip(words, debts, strict=True))
        found.sums.update(zip(words, sums, strict=True))
    return found
