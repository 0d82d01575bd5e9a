"""Values that are made of shares and masks, and a sufficient test that some of them together reveal nothing.

The test is that of Barthe and others (EUROCRYPT 2015): a sum with a mask that is used nowhere else is itself a fresh
mask, and what then holds one share at most of each secret is independent of them all.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

# Each result is uniform if any one operand is. A `narrowed` mask has lost its top few bits so that sums of it cannot
# wrap. It hides only a small value, and that but for a statistical distance that its kernel states.
_BIJECTIVE = frozenset(("eor", "add", "sub", "rsb", "mvn", "ror", "narrowed"))


@dataclass(frozen=True, eq=False)
class Hidden:
    """A value that is not public. `holds` has, for each of the two shares, a bit for every secret that it rests on."""

    op: str
    args: tuple[Hidden, ...] = ()
    holds: tuple[int, int] = (0, 0)
    uniform: bool = False  # it is an input, and uniform as long as its other share is not seen


ANYTHING = Hidden("anything")  # what unknown code may hold: it is safe beside public values alone


@cache
def _bit(secret: object) -> int:
    return 1 << _bit.cache_info().currsize


@cache
def mask(name: object) -> Hidden:
    return Hidden("mask", uniform=True)


@cache
def share(secret: object, side: int, uniform: bool = True) -> Hidden:
    """One that is not `uniform` is only known to be independent of the secret, so it cannot serve as a mask."""
    return Hidden("share", holds=(0, _bit(secret)) if side else (_bit(secret), 0), uniform=uniform)


@cache
def result(op: str, args: tuple[Hidden, ...], constants: object) -> Hidden:
    """`constants` tells apart results whose public operands may differ."""
    narrows = op == "lsr" and args[0].op == "mask"
    return Hidden("narrowed" if narrows else op, args, _held(args))


def _held(values: Iterable[Hidden]) -> tuple[int, int]:
    first = second = 0
    for value in values:
        first, second = first | value.holds[0], second | value.holds[1]
    return first, second


@cache
def is_safe(*values: Hidden) -> bool:
    """Whether they are shown to be jointly independent of every secret."""
    if ANYTHING in values:
        return False
    first, second = _held(values)
    fresh: set[Hidden] = set()
    while both := first & second:
        order, uses = _cone(values, fresh)
        first, second = _held(each for each in order if not each.args)
        both, known = first & second, len(fresh)
        for each in order:
            masks = (x for x in each.args if x in fresh or (x.uniform and not sum(x.holds) & both))
            if each.op in _BIJECTIVE and any(uses[x] == 1 for x in masks):
                fresh.add(each)
        if both and len(fresh) == known:
            return False
    return True


def _cone(values: Iterable[Hidden], fresh: set[Hidden]) -> tuple[list[Hidden], Counter[Hidden]]:
    """All that they rest on, each after its operands, and how often each is used."""
    order: list[Hidden] = []
    uses: Counter[Hidden] = Counter()

    def visit(value: Hidden) -> None:
        uses[value] += 1
        if uses[value] == 1 and value not in fresh:
            for each in value.args:
                visit(each)
            order.append(value)

    for value in set(values):
        visit(value)
    return order, uses
