"""A design is a complete plan for q a power of two, with its routines and their static cost."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from kemforge.asm import Function, Routine, Target
from kemforge.catalogue.cores import Core
from kemforge.kernels.product.prices import saving
from kemforge.kernels.product.program import Program
from kemforge.tune.family import Cost
from kemforge.tune.plan import Plan

CALLER_STACK, PUBLIC_STACK = 16, 32  # bytes: a routine's link and parameters, and the registers that a public one saves


@dataclass(frozen=True, eq=False)
class Design:
    plan: Plan
    cost: Cost
    program: Program
    inner: Design | None = None

    @staticmethod
    def of(plan: Plan, program: Program, inner: Design | None = None) -> Design:
        return Design(plan, cost_of(program, inner), program, inner)


def cost_of(program: Program, inner: Design | None) -> Cost:
    price, below = program.price, inner.cost if inner else Cost(0, 0, 0)
    saved = CALLER_STACK if inner or program.scratch else 4
    return Cost(
        round(saving(program.core, saved // 4) + price.cycles + price.calls * below.cycles),
        saved + 2 * program.scratch + price.spills + below.stack,
        min(saved, 12) + price.flash + below.flash,
    )


def public(core: Core) -> Cost:
    """What the calling convention adds to the outermost routine."""
    return Cost(saving(core, PUBLIC_STACK // 4 + 1) - saving(core, 1), PUBLIC_STACK, 4)


def build(
    program: Program, inner: Design | None, target: Target, name: str, contract: str, suffix: str = ""
) -> Routine:
    """A public routine, using no FPU. Those below it are named for their height, and shared by every suffix."""
    return _build(program, inner, replace(target, fpu=False), name, contract, suffix, False)


@lru_cache(maxsize=64)
def _build(
    program: Program, inner: Design | None, target: Target, name: str, contract: str, suffix: str, private: bool
) -> Routine:
    callee = None
    if inner and program.callee:
        level = f"_level{_height(inner)}"
        callee = _build(inner.program, inner.inner, target, name, program.callee.contract(name + level), level, True)
    return program.write(Function(name + suffix, target, private=private, contract=contract), callee)


def _height(design: Design) -> int:
    return 1 + _height(design.inner) if design.inner else 0


def thin(designs: Iterable[Design], stack: bool, flash: bool) -> list[Design]:
    """The Pareto front of cycles and of the sizes asked for. Being slower has to save more than a hair.

    If only cycles count, a close second stays too, since an estimate cannot tell it from the first.
    """
    kept: list[Design] = []
    for design in sorted(designs, key=lambda design: design.cost):
        most_stack = 1.015 * design.cost.stack if stack else float("inf")
        most_flash = 1.04 * design.cost.flash if flash else float("inf")
        tie = len(kept) == 1 and not (stack or flash) and design.cost.cycles < 1.005 * kept[0].cost.cycles
        if tie or not any(
            other.cost.stack <= most_stack and other.cost.flash <= most_flash for other in reversed(kept)
        ):
            kept.append(design)
    return kept
