"""Lays out the stack frame, saves what the caller owns, and expands what stood for several instructions."""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.backend import Layout, overwriting_first, rebase
from kemforge.asm.flow import loops
from kemforge.asm.ir import ARGUMENTS, BUFFERS, CONST, COPY, FRAME, RETURN, Block, Instr
from kemforge.asm.riscv.legalise import REACH, signed
from kemforge.asm.riscv.opcodes import OP
from kemforge.asm.riscv.syntax import size
from kemforge.machine.isa import Convention
from kemforge.machine.riscv import RA, SP

_BRANCH_REACH, _STEP = 4094, 2032  # bytes; the second is the most that one instruction moves sp either way


def lay_out(blocks: list[Block], convention: Convention, private: bool, slots: int, buffers: int) -> Layout:
    """From sp upwards: slots, buffers, saved registers, and the caller's arguments.

    sp stays aligned even in a leaf, since an interrupt's handler may build its frame straight below it.
    """
    for block in blocks:
        block.code = [i for i in block.code if not i.is_idle]
    changed = {r for block in blocks for i in block.code for r in i.defs}
    owned = set() if private else changed - convention.scratch
    saved = sorted(owned | (changed & {RA}))
    depth = slots + buffers + 4 * len(saved)
    depth += -depth % convention.stack_alignment
    near = min(depth, _STEP)  # the saved registers lie within an offset's reach of this

    def move_sp(sign: int, distance: int) -> list[Instr]:
        steps = (sign * min(left, _STEP) for left in range(distance, 0, -_STEP))
        return [Instr(OP["add"], (SP,), (SP,), (step,), unwind=(f"adjust_cfa_offset {-step}",)) for step in steps]

    places = [(r, near - 4 * n) for n, r in enumerate(saved, 1)]
    saves = [Instr(OP["str"], (), (SP, r), (at,), unwind=(f"rel_offset {r}, {at}",)) for r, at in places]
    restores = [Instr(OP["ldr"], (r,), (SP,), (at,), unwind=(f"restore {r}",)) for r, at in places]
    epilogue = [*move_sp(1, depth - near), *restores, *move_sp(1, near), Instr(OP["bx"], ins=(RA,))]
    bases = {BUFFERS: slots, ARGUMENTS: depth}
    for block in blocks:
        block.code = [step for i in block.code for step in (epilogue if i.op is RETURN else _expand(i, bases))]
    blocks[0].code[:0] = [*move_sp(-1, near), *saves, *move_sp(-1, depth - near)]
    _place_labels(blocks)
    return Layout(depth, frozenset(changed - owned))


def _expand(i: Instr, bases: dict[str, int]) -> list[Instr]:
    if i.op is CONST:
        return constant(i.outs[0], i.imms[0])
    if i.op is FRAME:
        if (offset := i.imms[0] + bases[BUFFERS]) in REACH:
            return [Instr(OP["add"], i.outs, (SP,), (offset,))]
        return [*constant(i.outs[0], offset), Instr(OP["add"], i.outs, (*i.outs, SP))]
    if i.op.width and i.ins[0] == SP:
        rebase(i, bases, REACH)
    return [overwriting_first(i)]


def constant(out: int, value: int) -> list[Instr]:
    low = (value + 2048) % 4096 - 2048
    if signed(value) == low:
        return [Instr(COPY, (out,), imms=(low,))]
    high = Instr(OP["lui"], (out,), imms=((value - low >> 12) % 2**20,))
    return [high, Instr(OP["add"], (out,), (out,), (low,))] if low else [high]


def _place_labels(blocks: list[Block]) -> None:
    """Start each loop on a word boundary, and give a branch that may not reach a jump to help it."""
    for start in {loop.start for loop in loops(blocks)}:
        blocks[start - 1].code.append(Instr(OP["align"]))
    places, at = {}, 0
    for block in blocks:  # as if nothing were compressed, and every branch were far
        places[block.label] = at
        at += sum(8 if i.symbol else 4 for i in block.code)
    at = 0
    for block in blocks:
        for n, i in enumerate(block.code):
            at += 8 if i.symbol else 4
            far = i.cond and abs(places[i.symbol] - at) > _BRANCH_REACH
            block.code[n] = replace(i, size=8 if far else size(i))
