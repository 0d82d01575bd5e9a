"""Gathers the candidates of every family, and ranks them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from kemforge.asm import Routine, Target
from kemforge.errors import RequestError
from kemforge.kernels.product.prices import pace
from kemforge.machine.usage import Unit
from kemforge.tune import ntt, splitting
from kemforge.tune.family import NO_BUDGET, STAND_IN, Candidate, Cost, Family
from kemforge.tune.plan import Plan
from kemforge.tune.request import Request

FAMILIES: list[Family] = [splitting, ntt]

_MOST_CYCLES = 100_000_000  # beyond this a check takes too long
_EFFORT = 80_000  # bytes of code to write for candidates that may, but need not, fit or win


def candidates(request: Request, plan: Plan | None = None, terms: int | None = None) -> list[Candidate]:
    """Fastest first by their static cost, and within the budgets or not."""
    families = [family for family in FAMILIES if not plan or plan.method in family.METHODS]
    if plan and plan.method == "auto" and not (plan.inner or plan.options):
        return candidates(request, None, terms)
    if plan and not families:
        methods = ", ".join(method for family in FAMILIES for method in family.METHODS)
        raise RequestError(f"there is no method {plan.method!r}; choose from {methods}")
    found: list[Candidate] = []
    for family in families:
        sure = [c.cost.cycles for c in found if c.cost.fits(request) and request.max_flash != NO_BUDGET]
        found += family.candidates(replace(request, to_beat=min(sure, default=None)), plan, terms)
    return sorted((c for c in found if c.cost.cycles <= _MOST_CYCLES), key=lambda candidate: candidate.cost)


def pareto(found: Iterable[Candidate]) -> list[Candidate]:
    """Those of a sorted list that no other matches in cycles, stack and flash at once."""
    kept: list[Candidate] = []
    for candidate in found:
        if not any(other.cost.covers(candidate.cost) for other in kept):
            kept.append(candidate)
    return kept


def every_size(request: Request) -> Request:
    return replace(request, max_stack=NO_BUDGET, max_flash=NO_BUDGET)


def targets(request: Request) -> list[Target]:
    """The builds that one file serves. Plans are ranked by the cycles of the first."""
    return [Target(request.core, fpu) for fpu in ((True, False) if request.core.fpu else (False,))]


def exact(candidate: Candidate, request: Request) -> Cost:
    """Write the code and count. Stack and flash hold with and without an FPU."""
    costs = [count(candidate.emit(STAND_IN, target)) for target in targets(request)]
    return Cost(costs[0].cycles, max(cost.stack for cost in costs), max(cost.flash for cost in costs))


def count(routines: list[Routine]) -> Cost:
    parts = {part.name: part for routine in routines for part in routine.closure()}
    return Cost(
        sum(routine.cycles for routine in routines if routine.name != f"{STAND_IN}_accumulate"),
        max(routine.stack for routine in routines),
        sum(part.size + part.size % 4 for part in parts.values()),
    )


def best(request: Request, plan: Plan | None = None, terms: int | None = None) -> Candidate:
    """The fastest candidate that fits, with its exact cost. Only those that are still in doubt are built."""
    has_floor = request.splits or not request.binary
    if has_floor and not (plan or terms) and request.n >= 16 and (request.max_stack, request.max_flash) != (None, None):
        last_resort = _smallest(request, _floor(request), None)
    else:
        last_resort = None
    winner, effort = None, 0
    for candidate in candidates(request, plan, terms):
        cost, keen = candidate.cost, effort < _EFFORT
        if winner and (cost.cycles >= winner.cost.cycles * 1.01 + 20 or not keen):
            break
        if cost.fits(request) or (keen and Cost(0, cost.stack - 40, int(cost.flash * 0.92) - 100).fits(request)):
            cost = exact(candidate, request)
            effort += cost.flash + 3000
            if cost.fits(request) and (not winner or cost < winner.cost):
                winner = replace(candidate, cost=cost)
    return _paired(winner or last_resort or _smallest(request, plan, terms), request)


def _paired(plain: Candidate, request: Request) -> Candidate:
    """A core that issues two instructions at once repays the slow search for a schedule."""
    if pace(request.core, Unit.ADD) >= 1:
        return plain
    searched = replace(plain, emit=lambda name, target: plain.emit(name, replace(target, effort=2)))
    cost = exact(searched, request)
    return replace(searched, cost=cost) if cost.fits(request) and cost < plain.cost else plain


def _floor(request: Request) -> Plan:
    """The plan that takes least of stack and flash alike. Trying it first refuses a hopeless budget at once."""
    if not request.binary:
        return Plan.parse("schoolbook_mod[tile=0]")
    return Plan.parse("horner[columns=1]" if request.wrap else "schoolbook[tile=1]")


def _smallest(request: Request, plan: Plan | None, terms: int | None) -> Candidate:
    """The last hope for a tight budget is what takes least. If that fails too, say what would work."""
    found = candidates(every_size(request), plan, terms)
    if not found:
        raise RequestError(
            f"{plan or 'the request'} cannot be completed for n = {request.n} on {request.core.name}: "
            "name fewer options or levels, or leave the plan out (docs/tuner.md says where each applies)"
        )
    ends = [min(found, key=lambda c: (c.cost.stack, c.cost.flash)), min(found, key=lambda c: c.cost.flash)]
    ends = [replace(end, cost=exact(end, request)) for end in ends]
    if fitting := [end for end in ends if end.cost.fits(request)]:
        return min(fitting, key=lambda end: end.cost)
    ways = dict.fromkeys(f"--max-stack {end.cost.stack} --max-flash {end.cost.flash}" for end in ends)
    raise RequestError(f"nothing fits that budget; the least that would work is {', or '.join(ways)}")
