"""Arguments that the accelerators' commands share."""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated

import typer

from kemforge.errors import RequestError
from kemforge.hardware.design import Accelerator, AcceleratorDesign
from kemforge.hardware.families import ML_KEM, find_designs

RatioOption = Annotated[
    float, typer.Option("--clock-ratio", metavar="R", help="The accelerator's clock over the processor's: 0.25 to 16.")
]
CombinedOption = Annotated[bool, typer.Option("--combined", help="Use the one design for all of ML-KEM's sets.")]


def parse_ratio(ratio: float) -> Fraction:
    if not 0.25 <= ratio <= 16:
        raise RequestError(f"--clock-ratio must be from 0.25 to 16, not {ratio}")
    return Fraction(ratio).limit_denominator(1000)


def one_design(name: str) -> AcceleratorDesign:
    design, *others = find_designs([name])
    if others:
        raise RequestError(f"{name} names {len(others) + 1} accelerators: choose one")
    return design


def combined_designs(name: str) -> list[AcceleratorDesign]:
    designs = find_designs([name])
    if other := next((design for design in designs if design not in ML_KEM.sets), None):
        raise RequestError(f"--combined is for ML-KEM's sets, and {other.name} has a design of its own")
    return designs


def one_accelerator(name: str, combined: bool) -> Accelerator:
    if not combined:
        return one_design(name)
    combined_designs(name)
    return ML_KEM
