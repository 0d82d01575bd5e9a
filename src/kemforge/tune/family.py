"""What the search asks of a family of plans. A family is a module with the members of `Family`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

from kemforge.asm import Routine, Target
from kemforge.tune.plan import Plan
from kemforge.tune.request import Request

NO_BUDGET = 1 << 30  # as both budgets, it asks for the whole Pareto front
STAND_IN = "kf_name_to_come"  # code is written once, under this name
STAGES = ("evaluate_a", "evaluate_b", "pointwise", "accumulate", "interpolate")

_FUNCTIONS = {  # by suffix: the parameters, and what it does
    "": ("uint16_t *r, const uint16_t *a, const uint16_t *b", "{formula}.\n{a} {b}\n{r}"),
    "evaluate_a": ("void *ea, const uint16_t *a", "Evaluates a, for {formula}.\n{a}"),
    "evaluate_b": ("void *eb, const uint16_t *b", "Evaluates b, for {formula}.\n{b}"),
    "pointwise": ("void *p, const void *ea, const void *eb", "p = ea eb, at each point."),
    "accumulate": ("void *p, const void *ea, const void *eb", "p += ea eb, at each point."),
    "multiply_b": ("void *ea, const uint16_t *b", "Multiplies ea in place by b, at each point.\n{b}"),
    "interpolate": ("uint16_t *r, void *p", "Recovers r from the products p, which it may destroy.\n{r}"),
}


def contract(request: Request, name: str, stage: str = "") -> str:
    """The comment above a whole product or one of its stages. Its first line is the prototype."""
    n, q, small = request.n, request.q, request.small
    parameters, does = _FUNCTIONS[stage]
    bits = 8 * request.width
    parameters = parameters.replace("uint16_t", f"uint{bits}_t")
    if request.split is not None:
        does += f"\nOf each halfword, a uses the low {request.split} bits and b the others, so they may share an array."
    return f"void {name}{stage and '_'}{stage}({parameters})\n" + does.format(
        formula=request.formula,
        a=f"a has {n} coefficients in [0, {q}).",
        b=f"b has {n} " + (f"int{bits}_t values in [-{small}, {small}]." if small else f"coefficients in [0, {q})."),
        r=f"r has {request.results} coefficients"
        + (", whose bits above q are unspecified." if request.binary else f" in [0, {q})."),
    )


@dataclass(frozen=True, order=True)
class Cost:
    """Cycles from entry to return, and bytes of stack and of flash, tables included."""

    cycles: int
    stack: int
    flash: int

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.cycles + other.cycles, self.stack + other.stack, self.flash + other.flash)

    def covers(self, other: Cost) -> bool:
        """Whether this is no worse in any respect."""
        return self.cycles <= other.cycles and self.stack <= other.stack and self.flash <= other.flash

    def fits(self, request: Request) -> bool:
        budgets = ((self.stack, request.max_stack), (self.flash, request.max_flash))
        return all(budget is None or used <= budget for used, budget in budgets)


@dataclass(frozen=True)
class Sizes:
    """Bytes of an evaluated a, an evaluated b and their pointwise product."""

    a: int
    b: int
    product: int


@dataclass(frozen=True)
class Candidate:
    """A plan with nothing left open, its static cost, and the way to its code.

    `emit(name, target)` gives the exported routines. Whole, it exports `name(r, a, b)`. Apart, it exports

        name_evaluate_a(ea, a)      name_pointwise(p, ea, eb)      name_interpolate(r, p), which may destroy p
        name_evaluate_b(eb, b)      name_accumulate(p, ea, eb)

    and `cost.cycles` is that of one product. Every other symbol is local and starts with `name`.
    """

    plan: Plan
    cost: Cost
    emit: Callable[[str, Target], list[Routine]]
    sizes: Sizes | None = None  # when apart


class Family(Protocol):
    @property
    def METHODS(self) -> tuple[str, ...]:
        """The outermost methods of its plans."""

    def candidates(self, request: Request, plan: Plan | None, terms: int | None) -> Iterable[Candidate]:
        """Offer plans for `request`, within its budgets or not; the search filters and ranks them.

        With no `plan`, offer nothing where the family does not apply. With one, offer only its completions, or
        raise RequestError to say why it cannot work. `terms` is None for a whole product; otherwise the stages
        come apart, and up to that many products are summed before one interpolation.
        """
