"""The tuner's Python interface: `polymul` and `front`."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass, field, replace

from kemforge import asm
from kemforge.catalogue import Core, choose, find_core
from kemforge.errors import RequestError
from kemforge.machine.pipeline import Predictor
from kemforge.tune import search
from kemforge.tune.family import STAGES, STAND_IN, Cost, Sizes, contract
from kemforge.tune.plan import Plan
from kemforge.tune.request import Request, Ring
from kemforge.tune.verify import simulated_cycles, verify

MAX_TERMS = 64
_NAME = "polymul"
_FPU = "defined(__ARM_FP) && defined(KF_USE_FPU) && !defined(KF_NO_FPU)"
_KEYWORDS = """alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern
false float for goto if inline int long nullptr register restrict return short signed sizeof static static_assert struct
switch thread_local true typedef typeof typeof_unqual union unsigned void volatile while"""


@dataclass(frozen=True)
class Multiplier:
    """A plan with nothing left open, and its exact cost. `sizes` is given when the stages are apart.

    `cost.cycles` is that of a default build, and `fpu_cycles` that under KF_USE_FPU, if the code then differs.
    """

    request: Request
    plan: Plan
    cost: Cost
    sizes: Sizes | None
    terms: int | None
    asked: Plan | None  # the plan that was forced
    _text: str = field(repr=False)
    fpu_cycles: int | None = None

    def assembly(self, name: str = _NAME) -> str:
        """The bare code, not yet checked."""
        check_name(name)
        return self._text.replace(STAND_IN, name)

    def source(self, name: str = _NAME) -> str:
        """A complete .S file. It has been assembled and checked in the simulator; CheckError says if it failed."""
        text = f"{self._header(name)}\n{self.assembly(name)}"
        verify(text, name, self.request, self.cost, self.sizes, self.terms or 1, self.fpu_cycles)
        return text

    def _header(self, name: str) -> str:
        prototype, *meaning = contract(self.request, name).splitlines()
        prototypes = [f"{prototype};"]
        if sizes := self.sizes:
            notes = (f"ea: {sizes.a} bytes", f"eb: {sizes.b} bytes", f"p: {sizes.product} bytes")
            prototypes = [
                f"{contract(self.request, name, stage).splitlines()[0]};    {note}"
                for stage, note in zip(STAGES, (*notes, f"to {self.terms} terms in all", "may destroy p"), strict=True)
            ]
        with_fpu = f", or {self.fpu_cycles} with an FPU and KF_USE_FPU defined" if self.fpu_cycles else ""
        lines = [
            *prototypes,
            "",
            *meaning,
            "Buffers are word-aligned, and no output overlaps an input. Time is constant. The stack is not wiped.",
            "",
            f"Plan:    {self.plan}",
            f"Core:    {self.request.core.name}",
            f"Cycles:  {self.cost.cycles} (simulated, no wait states){with_fpu}",
            f"Stack:   {self.cost.stack} bytes",
            f"Flash:   {self.cost.flash} bytes",
            f"Command: {self.command(name)}",
        ]
        return "/*\n" + "".join(f" * {line}".rstrip() + "\n" for line in lines) + " */\n"

    def command(self, name: str = _NAME) -> str:
        """The command that writes the same file."""
        request = self.request
        options = {"n": request.n, "q": request.q, "ring": request.ring, "core": request.core.name}
        options |= {"small": request.small, "max-stack": request.max_stack, "max-flash": request.max_flash}
        options |= {"terms": self.terms, "plan": self.asked, "name": name}
        words = (word for key, value in options.items() if value is not None for word in (f"--{key}", str(value)))
        return shlex.join(["kemforge", "polymul", *words, *(["--wide"] if request.wide else []), "-o", f"{name}.S"])


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,199}", name) or name in _KEYWORDS.split():
        raise RequestError(
            f"{name[:80]!r} is no C identifier: use up to 200 letters, digits and _, with no digit first and no keyword"
        )
    if re.match(r"_[A-Z_]|KF_(NO|USE)_FPU$", name):
        raise RequestError(f"{name!r} may be a macro of the compiler or of kemforge: try poly_{name.strip('_')}")


def make_request(
    n: int,
    q: int,
    ring: str,
    core: Core | str,
    small: int | None,
    max_stack: int | None,
    max_flash: int | None,
    wide: bool = False,
) -> Request:
    known = choose("ring", ring, {known.value: known for known in Ring})
    return Request(
        n, q, known, find_core(core) if isinstance(core, str) else core, small, max_stack, max_flash, wide=wide
    )


def polymul(
    n: int,
    q: int,
    ring: str = "plain",
    core: Core | str = "cortex-m4",
    small: int | None = None,
    max_stack: int | None = None,
    max_flash: int | None = None,
    plan: Plan | str | None = None,
    terms: int | None = None,
    wide: bool = False,
) -> Multiplier:
    """Find the fastest multiplier within the budgets, or raise RequestError to say what would work.

    With `terms` the stages come apart, and up to that many products may be summed before one interpolation.
    """
    return multiplier_for(make_request(n, q, ring, core, small, max_stack, max_flash, wide), plan, terms)


def multiplier_for(request: Request, plan: Plan | str | None = None, terms: int | None = None) -> Multiplier:
    if terms is not None and not 1 <= terms <= MAX_TERMS:
        raise RequestError(f"--terms must be from 1 to {MAX_TERMS}, not {terms}")
    asked = Plan.parse(plan) if isinstance(plan, str) else plan
    found = search.best(request, asked, terms)
    text = asm.source(lambda target: found.emit(STAND_IN, target), request.core, _FPU)
    pipeline = request.core.pipeline

    def cycles(fpu: bool) -> int:
        if pipeline.predictor is not Predictor.NONE or pipeline.bank_bits:  # then no count of the code alone is exact
            return simulated_cycles(text, STAND_IN, request, found.sizes, terms or 1, fpu)
        return search.count(found.emit(STAND_IN, asm.Target(request.core, fpu))).cycles

    cost, fpu_cycles = replace(found.cost, cycles=cycles(False)), cycles(True) if _FPU in text else None
    return Multiplier(request, found.plan, cost, found.sizes, terms, asked, text, fpu_cycles)


def front(
    n: int, q: int, ring: str = "plain", core: Core | str = "cortex-m4", small: int | None = None
) -> list[tuple[Plan, Cost]]:
    """The plans that no other matches in cycles, stack and flash at once, fastest first, by their static cost."""
    found = search.candidates(search.every_size(make_request(n, q, ring, core, small, None, None)))
    return [(candidate.plan, candidate.cost) for candidate in search.pareto(found)]
