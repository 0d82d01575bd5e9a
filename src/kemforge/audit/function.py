"""The audit of one function in anyone's image."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from kemforge.audit.findings import Audit, Log
from kemforge.audit.placements import LONG, Arguments, moved, placements
from kemforge.audit.variables import variables_at
from kemforge.catalogue import Core
from kemforge.errors import RequestError
from kemforge.measure.nist import HEAP
from kemforge.prose import counted
from kemforge.sim import Fault, Image, Run
from kemforge.sim.arguments import FILLINGS, Parameter, missing_argument, place
from kemforge.sim.attributes import Attributes, read_attributes
from kemforge.sim.debug import Kind, prototype
from kemforge.sim.taint import Secret, TaintMachine

BUDGET = 200_000_000  # instructions in one run
_HOW_TO_GIVE = "Give every argument, and the type of any that is not a word, as in secret=5:int64 or secret=1.5:float"


def audit_function(
    elf: Image | Path,
    core: Core,
    function: str,
    parameters: Sequence[Parameter],
    budget: int = BUDGET,
    accept: Sequence[str] = (),
    relax: bool = False,
) -> Audit:
    """A leak counts however its run ends. A pass needs every run to return, and the secret to have been read."""
    image = elf if isinstance(elf, Image) else Image(elf)
    machine = TaintMachine(image, core, heap=HEAP if "malloc" in image.symbols else 0)
    if relax:
        machine.relax()
    abi, registers = read_attributes(image), core.isa.convention.arguments
    kinds = _kinds(image, function, parameters, abi, len(registers))
    if not any(parameter.role == "secret" for parameter in parameters):
        raise RequestError("no argument is secret, so there is nothing to audit: give secret:BYTES or secret=NUMBER")
    log, unfinished = Log(machine), []
    notes: list[str] = []
    left: dict[str, None] = {}
    varies = any(p.size and p.role != "out" and not p.data for p in parameters)
    for filling in FILLINGS if varies else ("zeros",):
        run = f"buffers of {filling}" if varies else "the given arguments"
        words, floats = place(parameters, kinds, abi, len(registers), filling)
        unset = [*registers[len(words) :], *(n for n in abi.float_arguments if n not in floats)]
        if len(words) > len(registers) and len(words) % 2:  # in case the last is only half of a 64-bit argument
            words.append(Secret(0))
        call, aligned = partial(machine.call, function, budget=budget, registers=floats, unset=unset), None
        try:
            aligned = call(*words)
        except Fault as fault:
            unfinished.append(f"with {run}, {fault}")
        if machine.read_unset:
            unfinished.insert(0, f"{missing_argument(machine)}. {_HOW_TO_GIVE}")
        log.add(function, run)
        if machine.instructions >= budget or machine.read_unset:
            break
        if aligned:
            left |= dict.fromkeys(variables_at(image, machine.residue.globals))
            notes = _run_elsewhere(log, function, run, words, aligned, call) or notes
    notes += [f"it leaves secrets in the global {name}" for name in left]
    audit = log.audit(function, accept, [*notes, *_notes(machine, function)])
    if not audit.findings and unfinished:
        hint = "" if machine.read_unset else ". Check the sizes, or give contents that it takes with public:@FILE"
        raise RequestError(f"{function} was not audited to its end: {unfinished[0]}{hint}")
    if not machine.has_read_a_secret:
        raise RequestError(f"{function} never read a secret: check the arguments, or give contents with public:@FILE")
    return replace(audit, unfinished=unfinished, builds=[str(image.path)])


def _run_elsewhere(
    log: Log, function: str, run: str, words: Arguments, aligned: Run, call: Callable[..., Run]
) -> list[str]:
    """A function may need aligned buffers, and so fault on others. But it must not give another result in silence.

    A result that holds an address, or depends on earlier calls, changes anyway. A second aligned run shows that.
    """
    before = [getattr(word.argument if isinstance(word, Secret) else word, "data", None) for word in words]
    only_returns = aligned.buffers == [data for data in before if data is not None]

    def differs(other: Run) -> bool:
        return other.buffers != aligned.buffers or (only_returns and other.status != aligned.status)

    notes: list[str] = []
    for where, others in placements(words, apart=aligned.instructions < LONG):
        try:
            other = call(*others)
        except Fault as fault:
            other, notes = None, notes or [f"audited only until it faults with {where}: {fault}"]
        log.add(function, f"{run}, {where}")
        with suppress(Fault):
            if other and differs(other) and not differs(call(*moved(words, [64] * len(words)))):
                log.add_wrong_result(function)
    return notes


def _kinds(image: Image, function: str, parameters: Sequence[Parameter], abi: Attributes, registers: int) -> list[Kind]:
    """What the user says, or else the debug data."""
    address = image.entry(function)
    declared = prototype(image, address)
    typed = [parameter.kind or Kind.WORD for parameter in parameters]
    if declared is None:
        return typed
    words, floats = place([Parameter("public", 0)] * len(declared), declared, abi, registers, "zeros")
    if not floats and len(declared) < len(words) and typed == [Kind.WORD] * len(words):  # given word by word
        return typed
    given = [
        parameter.kind or (Kind.WORD if parameter.size else kind)
        for parameter, kind in zip(parameters, declared, strict=False)
    ]
    if given != declared or any(parameter.role == "secret" for parameter in parameters[len(declared) :]):
        takes = counted(len(declared), "argument") + (f" ({', '.join(declared)})" if declared else "")
        raise RequestError(f"{function} takes {takes}, as its debug data says: give one --arg for each")
    return given + typed[len(declared) :]


def _notes(machine: TaintMachine, function: str) -> list[str]:
    names = machine.image.functions
    notes = [
        f"{name}, a copy that the compiler made, is audited only if {function} calls it"
        for name in names
        if name.startswith(f"{function}.")
    ]
    if function.startswith("kf_") and machine.sightings and not machine.marks:
        notes.append("the image has no declassification marks: `strip -x` removes them, which causes false findings")
    return notes
