"""The order of the passes."""

from __future__ import annotations

from dataclasses import dataclass

from kemforge.asm.allocate import allocate
from kemforge.asm.backend import FarBranch, Fresh
from kemforge.asm.cost import count_cycles
from kemforge.asm.dependence import Limits
from kemforge.asm.flow import liveness, remove_dead, successors
from kemforge.asm.ir import VIRTUAL, AssemblyError, Block, Routine, Table, VariableClass
from kemforge.asm.neighbours import Neighbours
from kemforge.asm.overlap import overlap
from kemforge.asm.schedule import schedule, sink_loads
from kemforge.asm.schedule_search import search
from kemforge.asm.slots import place_slots
from kemforge.asm.spill import spill
from kemforge.asm.target import Target
from kemforge.machine.isa import Feature

_MOST_RESERVED = 3
_QUICK = 3  # the effort of a trial


@dataclass
class Program:
    """A function as the builder leaves it."""

    name: str
    target: Target
    private: bool
    contract: str
    blocks: list[Block]
    buffers: int
    needs: tuple[Routine | Table, ...]
    neighbours: Neighbours
    moves: int


def assemble(program: Program, fresh: Fresh) -> Routine:
    blocks, target = program.blocks, program.target
    remove_dead(blocks)
    if unset := {r for r in liveness(blocks)[0][0] if r >= VIRTUAL}:
        culprit = next(i for block in blocks for i in block.code if unset.intersection(i.uses))
        raise AssemblyError("a variable may be read before it is written", culprit)
    used = {target.backend.class_of(r) for block in blocks for i in block.code for r in i.outs if r >= VIRTUAL}
    classes = [target.backend.classes[0], *(kind for kind in target.backend.classes[1:] if kind in used)]
    if _may_reorder(program, classes):
        sink_loads(blocks, target)
    target.backend.constrain(blocks, fresh)
    if not target.effort:
        return _build(program, classes, 0, _QUICK if program.neighbours.foes else 0)
    if len(classes) > 1:
        return _build(program, classes, 0, target.effort)
    reserve, cycles = 0, _build(program, classes, 0, _QUICK).cycles
    while reserve < _MOST_RESERVED and (fewer := _build(program, classes, reserve + 1, _QUICK).cycles) < cycles:
        reserve, cycles = reserve + 1, fewer
    return _build(program, classes, reserve, target.effort)


def _may_reorder(program: Program, classes: list[VariableClass]) -> bool:
    """By rule of thumb, and not by the search. Wide registers are so few that the author's order is best kept."""
    return len(classes) == 1 and not program.neighbours.keeps_order


def _build(program: Program, classes: list[VariableClass], reserve: int, effort: int) -> Routine:
    """Spilling leaves `reserve` registers free, with which the schedule can overlap more."""
    p, target, far = program, program.target, False
    most = {kind: len(kind.registers) for kind in classes}
    covered = target.backend.parts(r for kind in classes[1:] for r in kind.registers)
    while True:
        code, limits = p.blocks, Limits(target, most)
        for kind in classes:
            code = spill(code, target, kind, most[kind] - reserve)
        taken = covered | {target.backend.file.link} if far else covered
        spare = tuple(r for r in target.backend.spare_registers(target.fpu) if r not in taken)
        slots = place_slots(code, target, spare, p.neighbours, most[classes[0]], p.moves)
        may_move = target.has(Feature.THREE_OPERANDS)  # elsewhere nearly every instruction sets the flags
        if may_move and _may_reorder(p, classes):
            schedule(code, target, limits)
        if effort:
            overlap(code, target, limits, p.neighbours)
            search(code, target, limits, p.neighbours, effort)
        if short := next((kind for kind in classes if not allocate(code, target, kind, p.private, p.neighbours)), None):
            most[short] -= 1
            continue
        p.neighbours.separate(code)
        try:
            frame = target.backend.lay_out(code, p.private, slots, p.buffers, far)
        except FarBranch:
            far = True
            continue
        p.neighbours.verify(code, successors(code))
        stack = frame.stack + max((need.stack for need in p.needs if isinstance(need, Routine)), default=0)
        size = sum(i.size for block in code for i in block.code)
        cycles = count_cycles(code, target.core)
        return Routine(p.name, p.private, p.contract, tuple(code), cycles, stack, size, frame.clobbers, p.needs)
