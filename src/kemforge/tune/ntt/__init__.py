"""The plans that compute modulo odd numbers, as a family of tune/family.py. docs/ntt.md is the manual."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial

from kemforge.asm import Function, Routine, Target
from kemforge.errors import RequestError
from kemforge.kernels.modular import schoolbook
from kemforge.tune.family import Candidate, Cost, Sizes
from kemforge.tune.plan import Plan
from kemforge.tune.request import Request

from .routes import MAX_LEAF, Route, routes

METHODS = ("ntt", "schoolbook_mod")

_MAX_UNROLLED = 40  # coefficients; transforms win before that
_OPTIONS = {
    "ntt": {
        "length": range(2, 8193),
        "leaf": range(1, MAX_LEAF + 1),
        "lanes": range(16, 33, 16),
        "lift": range(5),
        "merge": range(2, 9),
        "unroll": range(1, 17),
        "lean": range(2),
    },
    "schoolbook_mod": {"tile": range(9)},
}
_STYLES = ({"merge": 8, "unroll": 8}, {"merge": 8, "unroll": 4}, {"merge": 4, "unroll": 1}, {"merge": 2, "unroll": 1})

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
    emit = cache(emit)
    routines = emit("f", Target(request.core, request.core.fpu))
    parts = {part.name: part.size for routine in routines for part in routine.closure()}
    cycles = sum(routine.cycles for routine in routines if routine.name != "f_accumulate")
    return Candidate(plan, Cost(cycles, max(r.stack for r in routines), sum(parts.values())), emit, sizes)


def _schoolbooks(request: Request, chosen: Mapping[str, int]) -> Iterator[Candidate]:
    """A tile of 0 results stands for the looped one."""

    def emit(tile: int, name: str, target: Target) -> list[Routine]:
        f, ring = Function(name, target), (request.n, request.q, request.small or 0, request.ring.wrap)
        schoolbook.unrolled(f, *ring, tile) if tile else schoolbook.looped(f, *ring)
        return [f.finish()]

    if chosen.get("tile") and request.n > _MAX_UNROLLED:
        raise RequestError(f"schoolbook_mod is unrolled up to n = {_MAX_UNROLLED}: use tile=0, or ntt")
    tiles = [0, 2 if Target(request.core).thumb1 else 4] if request.n <= _MAX_UNROLLED else [0]
    for tile in [chosen["tile"]] if chosen else tiles:
        yield _built(request, Plan("schoolbook_mod", None, (("tile", tile),)), partial(emit, tile))


def _transforms(request: Request, chosen: Mapping[str, int], terms: int | None, forced: bool) -> Iterator[Candidate]:
    every = routes(request, terms or 1)
    found = [route for route in every if all(chosen.get(key, value) == value for key, value in route.options.items())]
    if forced and not found:
        examples = " or ".join(str(Plan("ntt", None, tuple(route.options.items()))) for route in every[:3])
        raise RequestError(f"no such transform fits this ring and core; try {examples or 'another method'}")
    if not forced and request.binary:
        found = [route for route in found if route.may_beat_splitting]
    if terms and chosen.get("lean"):
        raise RequestError("a lean transform never holds an evaluated b, so its stages do not come apart: use lean=0")

    leans = [chosen["lean"]] if "lean" in chosen else [0] if terms or request.max_stack is None else [0, 1]
    styles = {key: chosen[key] for key in _STYLES[0] if key in chosen}
    for route, lean, varied in _shortlist(request, found, leans, terms):
        for style in dict.fromkeys(tuple((s | styles | {"lean": lean}).items()) for s in _STYLES[: 4 if varied else 1]):
            design, size = route.design(dict(style)), route.evaluated_bytes
            plan = Plan("ntt", None, (*route.options.items(), *style))
            if terms:
                yield _built(request, plan, partial(design.apart, terms=terms), Sizes(size, size, size))
            else:
                yield _built(request, plan, design.whole)


def _shortlist(
    request: Request, found: list[Route], leans: list[int], terms: int | None
) -> Iterator[tuple[Route, int, bool]]:
    """What to build, since building is slow: a route, whether it is lean, and whether to try every style of it.

    That is the few that may be fastest within the stack, and where there is a budget, the one that takes least.
    """
    ways = sorted(((route, lean) for route in found for lean in leans), key=lambda w: w[0].estimate * (1 + w[1] / 16))
    room = 1 << 30 if terms or request.max_stack is None else request.max_stack - 36
    fitting = [(route, lean) for route, lean in ways if route.buffer_bytes(lean) <= room]
    fast = [way for way in fitting[:3] if way[0].estimate <= 1.04 * fitting[0][0].estimate]
    tight = request.max_flash is not None
    listed = {way: tight and way == fast[0] for way in fast}
    if tight and fitting:
        listed[min(fitting, key=lambda way: (way[0].compactness, way[1]))] = True
    if request.max_stack is not None and ways:
        listed.setdefault(min(ways, key=lambda way: way[0].buffer_bytes(way[1])), False)
    yield from ((*way, varied) for way, varied in listed.items())
