"""How a whole product of 2n - 1 coefficients folds into a ring of n."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import NamedTuple

Wrap = tuple[int, ...]  # the polynomial that x^n equals, lowest coefficient first; empty where nothing wraps


class Fold(NamedTuple):
    """Each result j, for start <= j < stop, gains `sign` times coefficient j + offset of the whole product."""

    start: int
    stop: int
    offset: int
    sign: int


@cache
def folds(n: int, wrap: Wrap) -> tuple[Fold, ...]:
    """All but the n coefficients that stay where they are. They are found by reducing each power of x in turn."""
    power, runs = {n - 1: 1}, dict[tuple[int, int], list[int]]()
    for degree in range(n, 2 * n - 1):
        shifted = Counter({j + 1: sign for j, sign in power.items() if j < n - 1})
        if top := power.get(n - 1):
            shifted.update({j: top * sign for j, sign in enumerate(wrap) if sign})
        power = {j: sign for j, sign in sorted(shifted.items()) if sign}
        for j, sign in power.items():
            runs.setdefault((degree - j, sign), []).append(j)
    assert all(abs(sign) == 1 and run[-1] - run[0] < len(run) for (_, sign), run in runs.items())
    return tuple(Fold(run[0], run[-1] + 1, offset, sign) for (offset, sign), run in runs.items())
