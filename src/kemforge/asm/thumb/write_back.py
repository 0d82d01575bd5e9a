"""Moves a pointer once for a run of accesses. Those that each write it back cannot overlap, nor change places."""

from __future__ import annotations

from kemforge.asm.ir import Block, Instr, Mode
from kemforge.asm.thumb.forms import steps


def merge_steps(block: Block) -> None:
    """The first access of a run takes the later ones' steps, and they look back from where it left the pointer."""
    runs: dict[int, list[Instr]] = {}
    for i in block.code:
        is_plain = i.op.width and i.mode in (Mode.OFFSET, Mode.AFTER) and not i.cond
        base = i.ins[0] if is_plain and i.ins[0] not in (*i.ins[1:], *i.outs) else None
        for r in {*i.uses, *i.defs} - {base}:
            runs.pop(r, None)
        if base is None or (base not in runs and i.mode is Mode.OFFSET):
            continue
        run = runs.setdefault(base, [])
        if i.mode is Mode.AFTER and run:
            first, step = run[0], i.imms[0]
            moved = [first.imms[0] + step, -step, *(later.imms[0] - step for later in run[1:])]
            accesses = first, i, *run[1:]
            if all(offset in steps(access) for access, offset in zip(accesses, moved, strict=True)):
                i.mode, i.kept = Mode.OFFSET, ()
                for access, offset in zip(accesses, moved, strict=True):
                    access.imms = (offset,)
            else:
                run.clear()
        run.append(i)
