"""Measuring one function of anyone's image."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from kemforge.errors import RequestError
from kemforge.machine.core import Core
from kemforge.machine.part import Part
from kemforge.measure.nist import HEAP
from kemforge.sim import Argument, Fault, Image, Machine, Out
from kemforge.sim.arguments import Parameter, missing_argument, place
from kemforge.sim.attributes import read_attributes
from kemforge.sim.debug import prototype

BUDGET = 2_000_000_000  # instructions in one call


@dataclass(frozen=True)
class FunctionMeasurement:
    """Its fields are those of `bench --elf --json`. All but `cold_cycles` describe a second call."""

    function: str
    core: str
    part: str | None
    megahertz: float | None
    wait_states: int
    cycles: int
    cold_cycles: int
    microseconds: float | None
    instructions: int
    stack: int
    status: int
    outputs: list[str]
    functions: dict[str, int]  # cycles in each, callees apart, largest first
    fetch_stalls: dict[str, int]  # those among them spent waiting for instructions
    read_stalls: dict[str, int]  # and for constants


def measure_function(
    image: Image, target: Core | Part, function: str, arguments: Sequence[Argument], budget: int = BUDGET
) -> FunctionMeasurement:
    machine = Machine(image, target, heap=HEAP if "malloc" in image.symbols else 0)
    part = target if isinstance(target, Part) else None
    machine.relax()
    abi, registers = read_attributes(image), machine.core.isa.convention.arguments
    if declared := prototype(image, image.entry(function)):
        words = len(place([Parameter("public", 0)] * len(declared), declared, abi, len(registers), "zeros").words)
        if len(arguments) < words:
            raise RequestError(f"{function} takes {words} words, as its debug data says: give an argument for each")
    unset = (*registers[len(arguments) :], *abi.float_arguments)
    try:
        cold = machine.call(function, *arguments, budget=budget, unset=unset)
    except Fault:
        if not machine.read_unset:
            raise
    if machine.read_unset:
        raise RequestError(f"{missing_argument(machine)}. Give every argument")
    warm = machine.call(function, *arguments, budget=budget, warm=True)
    buffers = [argument for argument in arguments if not isinstance(argument, int)]
    return FunctionMeasurement(
        function=function,
        core=machine.core.name,
        part=part.name if part else None,
        megahertz=part.megahertz if part else None,
        wait_states=part.flash.wait_states if part else 0,
        cycles=warm.cycles,
        cold_cycles=cold.cycles,
        microseconds=part.microseconds(warm.cycles) if part else None,
        instructions=warm.instructions,
        stack=max(cold.stack, warm.stack),
        status=warm.status,
        outputs=[data.hex() for data, buffer in zip(warm.buffers, buffers, strict=True) if isinstance(buffer, Out)],
        functions=warm.profile,
        fetch_stalls=warm.fetch_stalls,
        read_stalls=warm.read_stalls,
    )
