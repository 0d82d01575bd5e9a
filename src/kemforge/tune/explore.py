"""Sweeps of sizes and methods, by static cost: no whole plan is written out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from kemforge.errors import RequestError
from kemforge.kernels.product import toom
from kemforge.tune import search
from kemforge.tune.plan import Plan
from kemforge.tune.request import Request, Ring

_SPARSE = 16  # sizes at which transforms are priced, since that means writing their code


@dataclass(frozen=True)
class Row:
    n: int
    method: str
    plan: str
    cycles: int
    stack: int
    flash: int


@dataclass(frozen=True)
class Method:
    """A line of the plot: the fastest completion of one plan."""

    name: str
    plan: Plan
    bits: int | None = None  # of precision that it may spend, so that what lies below its first level is Karatsuba
    sparse: bool = False


def methods(request: Request) -> list[Method]:
    """Those that apply, simplest first."""
    ntt = Method("ntt", Plan("ntt"), sparse=True)
    if not request.splits:
        return [ntt] if request.binary else [Method("schoolbook", Plan("schoolbook_mod")), ntt]
    form = "toeplitz({})" if request.ring in (Ring.CYCLIC, Ring.NEGACYCLIC) else "{}"
    found = [Method("schoolbook", Plan("schoolbook"))]
    for name, method in toom.METHODS.items():
        if request.q << method.bits <= 1 << 16:
            found.append(Method(name, Plan.parse(form.format(f"{name}(auto)")), method.bits))
    return [*found, ntt] if request.small else found


def sizes(least: int, most: int, step: int, even: bool = False) -> list[int]:
    """Every size to 32, where one more coefficient shows, and then multiples of the step."""
    if step < 1 or least > most:
        raise RequestError("--step must be 1 or more, and --min-n at most --max-n")
    allowed = range(least + least % 2, most + 1, 2) if even else range(least, most + 1)
    if not allowed:
        raise RequestError("this ring needs an even n, and there is none from --min-n to --max-n")
    return [n for n in allowed if n <= 32 or n % step == 0 or n in (allowed[0], allowed[-1])]


def _rows(request: Request, lines: Sequence[Method], among: Sequence[int]) -> Iterator[Row]:
    """One size of a sweep over `among`. A method with no plan that fits is left out."""
    gap = max(len(among) // _SPARSE, 1)
    for method in lines:
        if method.sparse and request.n not in among[::-gap]:
            continue
        asked = request if method.bits is None else replace(request, q=1 << 16 - method.bits)
        found = next((c for c in search.candidates(asked, method.plan) if c.cost.fits(request)), None)
        if found:
            yield Row(request.n, method.name, str(found.plan), found.cost.cycles, found.cost.stack, found.cost.flash)


def sweep(request: Request, lines: Sequence[Method], among: Sequence[int], visited: Iterable[int]) -> list[Row]:
    """The table, method by method. `visited` gives the same sizes as `among`, and may show progress."""
    names = [line.name for line in lines]
    table = (row for n in visited for row in _rows(replace(request, n=n), lines, among))
    return sorted(table, key=lambda row: names.index(row.method))


def _leads(table: Sequence[Row]) -> Iterator[tuple[str, int, bool]]:
    """Each method that gets ahead of all before it, the size from which it does, and whether it was behind below that.

    Padding makes the lead change hands many times. This is the size from which its wins most outnumber its losses.
    """
    lines: dict[str, dict[int, int]] = {}
    for row in table:
        lines.setdefault(row.method, {})[row.n] = row.cycles
    before: dict[int, int] = {}
    for method, line in lines.items():
        shared = sorted(line.keys() & before.keys(), reverse=True)
        leads = accumulate(1 if line[n] < before[n] else -1 for n in shared)
        lead, n = max(zip(leads, shared, strict=True), key=lambda pair: (pair[0], -pair[1]), default=(0, 0))
        if lead > 0:
            yield method, n, n > shared[-1]
        before |= {n: min(cycles, before.get(n, cycles)) for n, cycles in line.items()}


def crossovers(table: Sequence[Row]) -> dict[str, int]:
    """The size at which each method overtakes all those before it, if the sweep shows it behind them first."""
    return {method: n for method, n, was_behind in _leads(table) if was_behind}


def early_leaders(table: Sequence[Row]) -> dict[str, int]:
    """The methods that are ahead from the first size at which they were compared, with that size."""
    return {method: n for method, n, was_behind in _leads(table) if not was_behind}


def front_rows(request: Request) -> list[Row]:
    """The Pareto front of one ring, fastest first."""
    found = search.pareto(search.candidates(search.every_size(request)))
    return [Row(request.n, _main_method(c.plan), str(c.plan), c.cost.cycles, c.cost.stack, c.cost.flash) for c in found]


def _main_method(plan: Plan) -> str:
    return (plan.inner if plan.inner and plan.method in ("toeplitz", "fold") else plan).method
