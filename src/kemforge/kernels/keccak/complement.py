"""Lane complementing, the Keccak designers' remedy for a machine with no and-not.

Six lanes are held inverted. Of two neighbours in a row one is then mostly inverted and the other not, and their
and-not is a plain and, or the inverse of a plain or. That leaves one inversion to each row of chi in place of five.
"""

from __future__ import annotations

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from kemforge.kernels.keccak.round import beside, neighbours, origin

_LANES = ((1, 0), (2, 0), (3, 1), (2, 2), (2, 3), (0, 4))
INVERTED = frozenset(10 * y + 5 * half + x for x, y in _LANES for half in (0, 1))


class Chi(NamedTuple):
    """How one word of the new state is made."""

    mask: str  # the operation on inputs x + 2 and x + 1
    inverts: tuple[bool, ...]  # whether each of inputs x, x + 1 and x + 2 is inverted first


PLAIN = (Chi("bic", (False, False, False)),) * 50


def _arrives_inverted(word: int) -> bool:
    source = origin(word)[0]
    columns = neighbours(source % 10)[:2]
    return sum((source in INVERTED, *(each % 10 in columns for each in INVERTED))) % 2 == 1


def _way(word: int, doubled: tuple[int, ...]) -> Chi | None:
    """`doubled` are the inputs that may be had either way up."""
    inputs = [beside(word, distance) for distance in range(3)]
    for inverts in product(*((False, True) if each in doubled else (False,) for each in inputs)):
        own, first, second = (_arrives_inverted(each) ^ again for each, again in zip(inputs, inverts, strict=True))
        if first != second and own ^ second == (word in INVERTED):
            return Chi("orr" if second else "and", inverts)
    return None


@cache
def complemented() -> tuple[Chi, ...]:
    """For each word, with the fewest inversions that leave INVERTED as it was."""
    found: list[Chi] = []
    for row in (range(start, start + 5) for start in range(0, 50, 5)):
        choices = (some for count in range(6) for some in combinations(row, count))
        found += filter(None, next(ways for some in choices if all(ways := [_way(word, some) for word in row])))
    return tuple(found)
