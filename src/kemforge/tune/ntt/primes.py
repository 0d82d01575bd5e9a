"""The primes in which a product is computed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import islice
from math import isqrt, prod

from kemforge.kernels.modular.field import SHORT_PRIME_LIMIT

MAX_PRIMES = 4


@cache
def is_prime(n: int) -> bool:
    return n > 2 and n % 2 == 1 and all(n % factor for factor in range(3, isqrt(n) + 1, 2))


def _primes(order: int, above: int, limit: int) -> Iterator[int]:
    """Those below the limit with roots of unity of this order, upwards."""
    return filter(is_prime, range(above + 1 + -above % order, limit, order))


@cache
def short_primes(order: int, span: int) -> tuple[int, ...]:
    """The fewest primes for 16-bit lanes whose product exceeds `span`, as small as they can be. Empty if none do."""
    usable = list(_primes(order, 256, SHORT_PRIME_LIMIT + 1))
    windows = (usable[at : at + count] for count in range(1, MAX_PRIMES + 1) for at in range(len(usable)))
    return tuple(next((window for window in windows if prod(window) > span), ()))


@cache
def long_primes(order: int, span: int, limit: int) -> tuple[int, ...]:
    """Likewise for 32-bit lanes. One of the form i^2 + 1 is worth a little size: products by i need no reducing."""
    if span > limit // 2:
        for count in range(2, MAX_PRIMES + 1):
            least = isqrt(span) if count == 2 else int(span ** (1 / count)) + 1
            found = tuple(islice(_primes(order, least, limit), count))
            if prod(found) > span:
                return found
        return ()
    span = max(span, 2**16)
    squares = (i * i + 1 for i in range(isqrt(span) + 1, isqrt(span + span // 4)) if i * i % order == 0)
    return (next(filter(is_prime, squares), None) or next(_primes(order, span, limit)),)
