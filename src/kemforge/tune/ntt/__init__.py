"""The plans that compute modulo odd numbers, as a family of tune/family.py. docs/tuner.md is the manual."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product

from kemforge.asm import Function, Routine, Target
from kemforge.errors import RequestError
from kemforge.kernels.modular import schoolbook
from kemforge.kernels.modular.field import HALF_LIMIT
from kemforge.tune.family import NO_BUDGET, STAND_IN, Candidate, Cost, Sizes, contract
from kemforge.tune.ntt.design import TransformDesign
from kemforge.tune.ntt.routes import MAX_LEAF, Route, routes, sources
from kemforge.tune.plan import Plan
from kemforge.tune.request import Request

METHODS = ("ntt", "schoolbook_mod")

_MAX_UNROLLED = 40  # coefficients; transforms win before that
_OPTIONS = {
    "ntt": {
        "length": range(2, 8193),
        "leaf": range(1, MAX_LEAF + 1),
        "lanes": range(16, 33, 16),
        "lift": range(5),
        "merge": range(2, 9),
        "unroll": range(1, 25),
        "lean": range(3),
    },
    "schoolbook_mod": {"tile": range(9)},
}
_STYLES = ((8, 24), (8, 8), (8, 3), (4, 1), (2, 1))  # merge and unroll, from the fastest to the smallest
_FRAME = 36  # bytes that every transform takes for saved registers
_SPILLS = 320  # and more than any takes for spilled ones

Styles = Sequence[tuple[int, int]]
Emit = Callable[[str, Target], list[Routine]]


def candidates(request: Request, plan: Plan | None, terms: int | None) -> Iterator[Candidate]:
    chosen = _options(plan) if plan else {}
    if plan and plan.method == "schoolbook_mod" and (request.binary or terms):
        raise RequestError("schoolbook_mod gives whole products modulo an odd q only: use schoolbook or ntt")
    if not request.binary and not terms and (not plan or plan.method == "schoolbook_mod"):
        yield from _schoolbooks(request, chosen)
    if not plan or plan.method == "ntt":
        yield from _transforms(request, chosen, terms, forced=plan is not None)


def _options(plan: Plan) -> dict[str, int]:
    allowed, chosen = _OPTIONS[plan.method], dict[str, int]()
    if plan.inner:
        raise RequestError(f"{plan.method} takes no inner plan: write {Plan(plan.method, None, plan.options)}")
    for key, value in plan.options:
        if key not in allowed:
            raise RequestError(f"{plan.method} has no option {key!r}; it has {', '.join(allowed)}")
        if value is None or value not in allowed[key] or chosen.setdefault(key, value) != value:
            word = "or" if len(allowed[key]) == 2 else "to"
            raise RequestError(f"give {key} one value, {allowed[key][0]} {word} {allowed[key][-1]}")
    return chosen


def _built(request: Request, plan: Plan, emit: Emit, sizes: Sizes | None = None) -> Candidate:
    """A budget must hold without an FPU too, so that build is counted where it may matter."""

    def cost(fpu: bool) -> Cost:
        routines = emit(STAND_IN, Target(request.core, fpu))
        parts = {part.name: part.size for routine in routines for part in routine.closure()}
        cycles = sum(routine.cycles for routine in routines if not routine.name.endswith("_accumulate"))
        return Cost(cycles, max(routine.stack for routine in routines), sum(parts.values()))

    first = cost(request.core.fpu)
    close = first.fits(request) and not Cost(0, first.stack + _SPILLS, first.flash * 11 // 10).fits(request)
    plain = cost(False) if close else first
    return Candidate(
        plan, Cost(first.cycles, max(first.stack, plain.stack), max(first.flash, plain.flash)), emit, sizes
    )


def _schoolbooks(request: Request, chosen: Mapping[str, int]) -> Iterator[Candidate]:
    """A tile of 0 results stands for the looped one."""

    def emit(tile: int, name: str, target: Target) -> list[Routine]:
        f = Function(name, target, contract=contract(request, name))
        ring = (*sources(request, centred=False), request.q, request.wrap)
        schoolbook.unrolled(f, *ring, tile) if tile else schoolbook.looped(f, *ring)
        return [f.finish()]

    unrolls = request.n <= _MAX_UNROLLED and request.q <= HALF_LIMIT
    if chosen.get("tile") and not unrolls:
        raise RequestError(
            f"schoolbook_mod is unrolled up to n = {_MAX_UNROLLED} and q = {HALF_LIMIT}: use tile=0, or ntt"
        )
    tiles = [0, 2 if len(request.core.isa.registers) <= 8 else 4] if unrolls else [0]
    for tile in [chosen["tile"]] if chosen else tiles:
        yield _built(request, Plan("schoolbook_mod", None, (("tile", tile),)), partial(emit, tile))


def _transforms(request: Request, chosen: Mapping[str, int], terms: int | None, forced: bool) -> Iterator[Candidate]:
    every = routes(replace(request, max_stack=None, max_flash=None, to_beat=None), terms or 1)
    found = [route for route in every if all(chosen.get(key, value) == value for key, value in route.options.items())]
    if forced and not found:
        examples = " or ".join(str(Plan("ntt", None, tuple(route.options.items()))) for route in every[:3])
        raise RequestError(f"no such transform fits this ring and core; try {examples or 'another method'}")
    if request.to_beat:
        found = [route for route in found if route.estimate < 1.07 * request.to_beat * (terms or 1)]
    elif request.splits and not forced:
        found = [route for route in found if route.may_beat_splitting]
    if terms and chosen.get("lean"):
        raise RequestError("a lean transform never holds an evaluated b, so its stages do not come apart: use lean=0")

    leans = [chosen["lean"]] if "lean" in chosen else [0] if terms or request.max_stack is None else [0, 1, 2]
    ways = sorted(product(found, leans), key=_guess)
    yield from _shortlist(request, ways, partial(_styled, request, chosen, terms), apart=bool(terms))


def _guess(way: tuple[Route, int]) -> float:
    return way[0].estimate * (1 + way[1] / 10)


def _styled(
    request: Request, chosen: Mapping[str, int], terms: int | None, route: Route, lean: int, styles: Styles
) -> Iterator[Candidate]:
    """One route in ever less flash."""
    for merge, unroll in dict.fromkeys((chosen.get("merge", m), chosen.get("unroll", u)) for m, u in styles):
        design, size = route.design(merge, unroll, lean), route.evaluated_bytes
        plan = Plan("ntt", None, (*route.options.items(), ("merge", merge), ("unroll", unroll), ("lean", lean)))
        yield _built(request, plan, partial(_emit, design, terms), Sizes(size, size, size) if terms else None)


@lru_cache(maxsize=64)
def _emit(design: TransformDesign, terms: int | None, name: str, target: Target) -> list[Routine]:
    return design.apart(name, target, terms) if terms else design.whole(name, target)


def _shortlist(
    request: Request,
    ways: list[tuple[Route, int]],
    styled: Callable[[Route, int, Styles], Iterator[Candidate]],
    apart: bool,
) -> Iterator[Candidate]:
    """Building is slow, so build the few that may be fastest, and those that take least only if none of them fits.

    With no budget to speak of, the whole front is wanted.
    """
    room = NO_BUDGET if apart or request.max_stack is None else request.max_stack - _FRAME
    fitting = [(route, lean) for route, lean in ways if route.buffer_bytes(lean) <= room]
    fast = [way for way in fitting[:2] if _guess(way) <= 1.04 * _guess(fitting[0])]
    flash, front, served = request.max_flash or NO_BUDGET, request.max_flash == NO_BUDGET, False
    roomy = [(route, lean) for route, lean in fitting if route.buffer_bytes(lean) + _SPILLS <= room]
    for way in dict.fromkeys(fast + roomy[:1]):
        if served and way not in fast:
            break
        lone_word = way[0].width == 4 and len(way[0].primes) == 1  # no other repays the most unrolling
        cramped = flash < 6000 * len(way[0].primes) and request.n > 100
        for candidate in styled(*way, _STYLES[2 if cramped else 0 if lone_word else 1 :]):
            yield candidate
            served |= candidate.cost.fits(request)
            if candidate.cost.flash <= flash and not (front and way == fast[0]):
                break
    if fitting and (front or not (served or request.to_beat)):
        least_flash = min(fitting, key=lambda way: (way[0].compactness, way[1]))
        least_stack = min(ways, key=lambda way: way[0].buffer_bytes(way[1]))
        for way in dict.fromkeys((least_flash, least_stack)):
            yield from () if way in fast else styled(*way, _STYLES[2:])
