"""Software pipelining: a loop begins each turn while it ends the one before.

A turn is cut in two. Its head runs once before the loop and its tail once after, and the loop runs a tail mixed with
the next head, one time fewer.
"""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.allocate import can_allocate
from kemforge.asm.dependence import Limits
from kemforge.asm.flow import liveness, remove_dead
from kemforge.asm.ir import RETURN, Block, Instr
from kemforge.asm.neighbours import Neighbours
from kemforge.asm.schedule_search import loop_orders
from kemforge.asm.target import Target

_CUTS = 8  # that are tried, in the first half of a turn


def overlap(blocks: list[Block], target: Target, limits: Limits, neighbours: Neighbours) -> None:
    """Such a loop ends in the back end's `loop_end`, whose count the block before it sets."""
    for n, loop in enumerate(blocks):
        if loop.overlaps:
            before, after = blocks[n - 1], blocks[n + 1]
            head, loop.code, tail = _best(loop, tuple(liveness(blocks)[0][n + 1]), target, limits, neighbours)
            if head:
                count = next(i for i in reversed(before.code) if i.outs == loop.code[-1].ins)
                count.imms = (count.imms[0] - 1,)
                before.code += map(replace, head)
                after.code[:0] = map(replace, tail)
                loop.times -= before.times
                loop.code[-1].taken -= before.times
            loop.overlaps = bool(head)
    remove_dead(blocks)


def _best(
    loop: Block, needed: tuple[int, ...], target: Target, limits: Limits, neighbours: Neighbours
) -> tuple[list[Instr], list[Instr], list[Instr]]:
    """The head, the loop's new code, and the tail. It is the fastest for which registers can be found."""

    def alone(code: list[Instr], tail: list[Instr]) -> list[Block]:
        return [Block(), replace(loop, code=code), Block(code=[*map(replace, tail), Instr(RETURN, ins=needed)])]

    *turn, end = loop_orders(alone(loop.code, []), target, limits, neighbours)[0][1]
    options = []
    for cut in sorted({len(turn) * n // (2 * _CUTS) for n in range(_CUTS + 1)}):
        head, tail = turn[:cut], turn[cut:]
        early = [replace(i, ahead=True) for i in head]
        for cycles, code in loop_orders(alone([*tail, *early, end], tail), target, limits, neighbours):
            options.append((cycles, head, code, tail if head else []))
    options.sort(key=lambda option: option[0])
    fitting = (option[1:] for option in options if can_allocate(alone(*option[2:]), target, neighbours))
    return next(fitting, ([], loop.code, []))
