"""The `ntt` plans: which lengths, primes and passes are worth building for a request."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import product
from math import log2, pow

from kemforge.asm import Function, Target
from kemforge.kernels.modular.field import HALF_LIMIT, LONG_PRIME_LIMIT, SHORT_PRIME_LIMIT, scalar_field
from kemforge.kernels.modular.leaves import Evaluated, Tiling, multiply_leaves
from kemforge.kernels.modular.passes import Source, Transform
from kemforge.kernels.modular.roots import Factoring, Roots
from kemforge.kernels.modular.wide import WIDE_PRIME_LIMIT
from kemforge.machine.isa import Feature
from kemforge.tune.ntt import estimate
from kemforge.tune.ntt.design import TransformDesign
from kemforge.tune.ntt.primes import is_prime, long_primes, short_primes
from kemforge.tune.request import Request, Ring

MAX_LEAF = 16


@dataclass(frozen=True)
class Route:
    """What is computed: the operands as they are read, the factors of the ring, and the primes."""

    request: Request
    a: Source
    b: Source
    shape: Factoring
    primes: tuple[int, ...]
    width: int
    terms: int

    @property
    def options(self) -> dict[str, int]:
        lift = 0 if self.primes == (self.request.q,) else len(self.primes)
        return {"length": self.shape.length, "leaf": self.shape.leaf, "lanes": 8 * self.width, "lift": lift}

    @property
    def leaf_fits(self) -> bool:
        """Whether a leaf's sum of products fits what the reduction takes, once its operands are reduced."""
        capacity = scalar_field(self.request.core.isa).capacity
        return self.width == 4 or all(self.shape.leaf * (p // 2) ** 2 <= capacity(p) for p in self.primes)

    @property
    def _prices(self) -> estimate.Prices:
        return estimate.prices(self.request.core, self.width)

    @property
    def _padded(self) -> bool:
        return self.request.n <= self.shape.size(1)

    @cached_property
    def estimate(self) -> float:
        return sum(estimate.cycles(self._prices, self.shape, self._padded, self.terms, p) for p in self.primes)

    @property
    def may_beat_splitting(self) -> bool:
        """Whether it is worth building for a power of two, where Karatsuba's n^1.585 products are always to be had."""
        return self.estimate < 6 * self.terms * self._prices.product * pow(self.request.n, log2(3))

    @property
    def compactness(self) -> float:
        """Rises with the bytes of its smallest code and tables."""
        tables = 8 * self.width * self.shape.leaves if self.request.core.has(Feature.SYMBOLS) else 0
        return len(self.primes) * (tables + 8 * self.shape.leaf**2 + 60 * sum(self.shape.radices))

    @property
    def evaluated_bytes(self) -> int:
        size = len(self.primes) * self.shape.length * self.width
        return size + -size % 4

    def _piece_depth(self, lean: int) -> int:
        """A coefficient of a piece takes about four of b, or if `lean` is 2, eight."""
        return min(1 + lean + self._padded, len(self.shape.radices)) if lean else 0

    def buffer_bytes(self, lean: int) -> int:
        return self.evaluated_bytes + self.shape.size(self._piece_depth(lean)) * self.width

    def design(self, merge: int, unroll: int, lean: int) -> TransformDesign:
        def cuts(top: int, inverse: bool) -> tuple[int, ...]:
            return estimate.merge(self._prices, self.shape, merge, top, inverse, self._padded)[1]

        pieces = cuts(self._piece_depth(lean), False) if lean else ()
        target = Target(self.request.core, self.request.core.fpu)
        tiling = _best_tiling(target, self.width, self.shape.leaf)
        return TransformDesign(
            *(self.request, self.a, self.b, self.shape, self.primes, self.width),
            *(cuts(0, False), cuts(int(self.shape.trinomial), True), unroll, tiling, pieces),
        )


def routes(request: Request, terms: int) -> list[Route]:
    """Every way to the sum of `terms` products, the most promising first."""
    core, q, found = request.core, request.q, []
    dsp = core.has(Feature.DSP)
    lifts: dict[int, Callable[[int, int], tuple[int, ...]]] = {}  # by the bytes of an element
    if dsp or core.has(Feature.HIGH_PRODUCT) or q > SHORT_PRIME_LIMIT or (request.small or 0) > HALF_LIMIT:
        lifts[4] = partial(long_primes, limit=LONG_PRIME_LIMIT if dsp else WIDE_PRIME_LIMIT)
    lifts[2] = short_primes
    for shape in _shapes(request):
        if q % shape.order == 1 and is_prime(q):
            widths = [2] if q <= SHORT_PRIME_LIMIT else [2, 4] if dsp and q <= HALF_LIMIT else [4]
            found += [Route(request, *sources(request, centred=False), shape, (q,), width, terms) for width in widths]
        for width, lift in lifts.items():
            ways = []
            for a, b in dict.fromkeys(sources(request, centred) for centred in (width == 2, True)):
                if primes := lift(shape.order, 2 * terms * request.most_products * a.bound * b.bound):
                    ways.append(Route(request, a, b, shape, primes, width, terms))
            found += sorted(ways, key=lambda route: len(route.primes))[:1]
    return sorted((route for route in found if route.leaf_fits), key=lambda route: route.estimate)


def sources(request: Request, centred: bool) -> tuple[Source, Source]:
    """Centring takes an instruction a coefficient and halves the bound. It also drops any bits above q."""
    n, q, small = request.n, request.q, request.small
    if request.split is not None and small is not None:
        return Source(n, q - 1, False, request.split), Source(n, small, True, 16 - request.split, request.split)
    source = partial(Source, n, width=request.width)
    a = any_b = source(q - 1, False)
    if request.binary:
        any_b = source(q // 2, True, q.bit_length() - 1)
        a = any_b if centred or small is None or q == 2**16 else a
    return a, any_b if small is None or (request.binary and small > q // 2) else source(small, True)


def _shapes(request: Request) -> Iterator[Factoring]:
    """The ring itself where it splits, and for each size of leaf the shortest cyclic rings that hold a whole product.

    Layers of radix 3 come near the top, where the forward transform has no twiddles for them.
    """
    n, ring = request.n, request.ring
    # A trinomial's twiddles do not rise evenly, so they need a table.
    splits = ring in (Ring.CYCLIC, Ring.NEGACYCLIC) or (ring is Ring.TRINOMIAL and request.core.has(Feature.SYMBOLS))
    for leaf, threes in product(range(1, MAX_LEAF + 1), range(4)):
        shapes = [Factoring((2, *[3] * threes, *[2] * twos), leaf, False) for twos in range(12)]
        for shape in shapes if splits else ():
            if shape.length == n:
                yield replace(shape, negacyclic=ring is Ring.NEGACYCLIC, trinomial=ring is Ring.TRINOMIAL)
        padded = next(shape for shape in shapes if shape.length >= 2 * n)
        if padded.length < 4 * n:
            yield padded


@cache
def _best_tiling(target: Target, width: int, leaf: int) -> Tiling:
    """Found by building each for a sample transform."""

    def cycles(tiling: Tiling) -> int:
        f = Function("sample", target)
        t = Transform(Factoring((2, 2, 2), leaf, True), Roots(3329, 16), width, 1)
        x, y = (Evaluated(f.argument(), 3329) for _ in "xy")
        multiply_leaves(f, t, tiling, y.pointer, x, y)
        return f.finish().cycles

    if width == 4:
        return min((Tiling(outputs) for outputs in range(min(1 + leaf // 5, 3), min(leaf // 2, 3) + 2)), key=cycles)
    sizes = [outputs for outputs in ((2, 3) if len(target.registers) <= 8 else (3, 4, 6)) if outputs < leaf]
    return min((Tiling(1), Tiling(2), *(Tiling(outputs, reread=True) for outputs in sizes)), key=cycles)
