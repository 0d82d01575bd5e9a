"""Gives each spilled value a slot: a spare register, or else room on the stack."""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.flow import Webs
from kemforge.asm.ir import CALL, COPY, RELOAD, SLOTS, SPILL, VIRTUAL, Block, Instr
from kemforge.asm.neighbours import Neighbours
from kemforge.asm.slot_search import improve
from kemforge.asm.target import Target

_WORTH_SAVING = 8  # mentions that repay saving and restoring a register that belongs to the caller


def place_slots(
    blocks: list[Block], target: Target, spare: tuple[int, ...], neighbours: Neighbours, limit: int, moves: int
) -> int:
    """Turn spills and reloads into instructions, and return the bytes of stack that they need."""
    webs = Webs(blocks, lambda r: r < 0, neighbours)
    classes, class_of = target.backend.classes, target.backend.class_of
    narrow = [web for web in webs.all if class_of(web.variable) is classes[0]]
    waiting = sorted(narrow, key=lambda web: -web.weight / web.points.bit_count())
    calls = [(i, 1 << 2 * p + 1) for i, p in webs.position.items() if i.op is CALL]
    for register in spare:
        busy, chosen = sum(point for call, point in calls if register in call.outs), []
        for web in waiting:
            if not busy & web.points:
                busy |= web.points
                chosen.append(web)
        if register in target.isa.convention.scratch or sum(web.weight for web in chosen) >= _WORTH_SAVING:
            for web in chosen:
                web.place = register
            waiting = [web for web in waiting if web.place is None]
    if moves and waiting and target.fpu and not calls and len(narrow) == len(webs.all):
        improve(blocks, webs, limit, moves)
        waiting = [web for web in webs.all if web.place is None]

    waiting += [web for web in webs.all if class_of(web.variable) is not classes[0]]
    size = 0
    for kind in reversed(classes):  # wide accesses have the shortest reach
        slots: list[int] = []
        for web in sorted((web for web in waiting if class_of(web.variable) is kind), key=lambda web: web.start):
            slot = next((n for n, busy in enumerate(slots) if not busy & web.points), len(slots))
            if slot == len(slots):
                slots.append(0)
            slots[slot] |= web.points
            web.place = VIRTUAL + size + slot * kind.size
        size += len(slots) * kind.size
    webs.rename()
    for block in blocks:
        block.code = [_lower(i, target) if i.op in (SPILL, RELOAD) else i for i in block.code]
    return size


def _lower(i: Instr, target: Target) -> Instr:
    (place,), (variable,) = (i.outs, i.ins) if i.op is SPILL else (i.ins, i.outs)
    if place < VIRTUAL:
        return replace(i, op=COPY)
    load, store, _ = target.backend.class_of(variable).moves
    sp = target.backend.file.sp
    if i.op is SPILL:
        return Instr(store, (), (sp, variable), (place - VIRTUAL,), region=SLOTS, line=i.line)
    return Instr(load, i.outs, (sp,), (place - VIRTUAL,), region=SLOTS, line=i.line)
