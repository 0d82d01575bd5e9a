"""The cycles of an encoded function, from its core's pipeline and the counts of its loops."""

from __future__ import annotations

from collections import defaultdict
from itertools import accumulate

from kemforge.asm.ir import Block, Instr, Mode
from kemforge.asm.target import Target
from kemforge.machine.core import Core
from kemforge.machine.pipeline import State
from kemforge.machine.usage import ORDINARY, TAKEN, Facts, Unit, Usage

_RETURN = Usage(Unit.INDIRECT, size=2, jumps=True)


def facts(i: Instr, core: Core) -> Facts:
    """An access is taken to have a base that is aligned to eight bytes, unless its offset is odd."""
    if not i.op.width or i.mode is not Mode.OFFSET or i.imms[0] % 2:
        return ORDINARY
    return Facts(address=i.imms[0] & (i.op.width - 1 | core.pipeline.bank_bits))


def count_cycles(blocks: list[Block], core: Core) -> int:
    """Every branch is taken to be foreseen. A block is entered from the one before it, or by the last jump to it."""
    pipeline, usage = core.pipeline, Target(core).backend.usage
    jumps: dict[str, float] = defaultdict(float)
    for i in (i for block in blocks for i in block.code if i.taken):
        jumps[i.symbol] += i.taken
    landed = pipeline.step(pipeline.start, Usage(Unit.BRANCH, jumps=True), TAKEN)[1]
    whole = [i for block in blocks for i in block.code]
    starts = dict(zip(whole, accumulate((i.size for i in whole), initial=0), strict=False))

    def run(code: list[Instr], state: State, times: float, taken: float) -> tuple[float, State]:
        total = 0.0
        for i in code:
            now, halfword = usage(i), starts[i] % 4 != 0
            jump = TAKEN._replace(halfword=halfword)
            if now.unit is Unit.CALL and not i.taken:
                cycles, state = pipeline.step(state, now, jump)
                if i.callee:
                    first = usage(next(first for block in i.callee.blocks for first in block.code))
                    cycles += i.callee.cycles + pipeline.step(state, first)[0] - pipeline.cycles(first)
                total += times * (cycles + pipeline.step(pipeline.start, _RETURN, TAKEN)[0] - pipeline.cycles(_RETURN))
                continue
            cycles, after = pipeline.step(state, now, facts(i, core)._replace(halfword=halfword))
            total += times * cycles + (times * taken * (pipeline.step(state, now, jump)[0] - cycles) if i.taken else 0)
            state = after
        return total, state

    total, state, landings = 0.0, pipeline.start, 0.0
    for block in blocks:
        landings += jumps[block.label]
        if block.code and block.times:
            taken = block.code[-1].taken / block.times
            falls = max(block.times - landings, 0)
            ways = [run(block.code, *way, taken) for way in ((state, falls), (landed, landings)) if way[1]]
            total, state, landings = total + sum(cycles for cycles, _ in ways), ways[-1][1], 0
    return round(total)
