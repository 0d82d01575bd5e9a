"""Orders instructions for the core's pipeline, without needing more registers than there are.

Loads first sink to their uses, which frees registers. After spilling they rise again into runs, where they overlap.
Last, a neighbour is moved into each pair that still stalls. This is quick, and looks only at pairs; a tuned kernel
also gets the search of schedule_search.py.
"""

from __future__ import annotations

from functools import cache

from kemforge.asm.dependence import Limits, Node, counted_nodes, nodes_of, reorder
from kemforge.asm.ir import CONST, Block
from kemforge.asm.target import Target
from kemforge.machine.pipeline import Pipeline
from kemforge.machine.usage import Unit, Usage

_REACH = 96  # instructions that a load may cross
_NEARBY = 6  # and that any other may
_PLAIN = Usage(Unit.LOGIC)


def sink_loads(blocks: list[Block], target: Target) -> None:
    """Delay each load until its value is needed. So too a constant, unless setting it changes the flags."""
    for block, nodes in zip(blocks, nodes_of(blocks), strict=True):
        for start in reversed(range(len(nodes))):
            node, end = nodes[start], start
            if node.instr.is_load or (node.instr.op is CONST and target.backend.can_rebuild(0)):
                while end + 1 < min(len(nodes), start + _REACH) and node.commutes(nodes[end + 1]):
                    end += 1
                nodes[start : end + 1] = [*nodes[start + 1 : end + 1], node]
        reorder(block, [node.instr for node in nodes])


def schedule(blocks: list[Block], target: Target, limits: Limits) -> None:
    for block, (nodes, entering) in zip(blocks, counted_nodes(blocks, limits), strict=True):
        line = _Line(nodes, target, limits, entering)
        if target.favours_runs:
            line.gather_loads()
        line.fill_stalls()
        reorder(block, [node.instr for node in nodes])


@cache
def _cycles_after(pipeline: Pipeline, before: Usage, now: Usage) -> int:
    return pipeline.cycles(before, now) - pipeline.cycles(before)


def seen_from(usage: Usage, before: Usage) -> Usage:
    """The same with its registers renamed: 1 is a result of the instruction before, 2 its base, and 4 any other."""
    results, base = before.writes, before.updates
    masks = [mask and ((1 if mask & results else 0) | (2 if mask & base else 0) or 4) for mask in usage[2:9]]
    return Usage._make((*usage[:2], *masks, *usage[9:]))


class _Line:
    """One block. `live[p]` counts the registers in use before instruction p."""

    def __init__(self, nodes: list[Node], target: Target, limits: Limits, entering: int) -> None:
        self.nodes, self.pipeline, self.limits = nodes, target.core.pipeline, limits
        self.usages = {node: target.backend.usage(node.instr) for node in nodes}
        self.alone = {node: seen_from(usage, usage) for node, usage in self.usages.items()}
        self.apart = {node: seen_from(usage, _PLAIN) for node, usage in self.usages.items()}
        self.live = [entering]
        for node in nodes:
            self.live.append(self.live[-1] + node.born - sum(node.kills.values()))

    def _swap(self, p: int) -> bool:
        """Exchange instructions p and p + 1, and return whether the registers still suffice."""
        first, second = self.nodes[p + 1], self.nodes[p]
        self.nodes[p : p + 2] = first, second
        for r in second.reads.intersection(first.kills):
            second.kills[r] = first.kills.pop(r)
        self.live[p + 1] = self.live[p] + first.born - sum(first.kills.values())
        return self.limits.allow(self.live[p + 1] + first.dead) and self.limits.allow(self.live[p + 2] + second.dead)

    def _cycles(self, before: int, now: int) -> int:
        """Of the instruction at `now`, if it followed the one at `before`."""
        if now >= len(self.nodes):
            return 0
        second = self.nodes[now]
        if before < 0:
            return _cycles_after(self.pipeline, _PLAIN, self.apart[second])
        first = self.nodes[before]
        apart = first.writes.isdisjoint(second.reads)
        seen = self.apart[second] if apart else seen_from(self.usages[second], self.usages[first])
        opens_block = bool(second.instr.cond and not first.instr.cond and not second.instr.op.fixed)  # with an `it`
        return _cycles_after(self.pipeline, self.alone[first], seen) + opens_block

    def _move(self, start: int, end: int, gain: int = 1) -> bool:
        """Move an instruction if that is allowed and saves `gain` cycles."""
        if not (min(start, end) >= 0 and max(start, end) < len(self.nodes)):
            return False
        node, cycles, gap = self.nodes[start], self._cycles, end + (start < end)
        if not all(
            other is node or node.commutes(other) for other in self.nodes[min(start, end) : max(start, end) + 1]
        ):
            return False
        saved = cycles(start - 1, start) + cycles(start, start + 1) - cycles(start - 1, start + 1)
        if saved - (cycles(gap - 1, start) + cycles(start, gap) - cycles(gap - 1, gap)) < gain:
            return False
        done = []
        for p in range(start, end) if start < end else range(start - 1, end - 1, -1):
            done.append(p)
            if not self._swap(p):
                break
        else:
            return True
        for p in reversed(done):
            self._swap(p)
        return False

    def gather_loads(self) -> None:
        """Each load joins the run before it if it can, and else begins a run."""
        run_end = None
        for p in range(len(self.nodes)):
            if self.nodes[p].instr.is_load:
                joins = run_end is not None and 0 < p - run_end < _REACH and self._move(p, run_end, 0)
                run_end = (run_end if joins and run_end else p) + 1

    def fill_stalls(self) -> None:
        for p in range(1, len(self.nodes)):
            if self._cycles(p - 1, p) > max(self._cycles(-1, p), 1):
                any(self._move(start, end) for start, end in self._remedies(p))

    @staticmethod
    def _remedies(p: int) -> list[tuple[int, int]]:
        """Moves that part instruction p from the one before it, nearest first."""
        return [
            move
            for d in range(1, _NEARBY + 1)
            for move in ((p - 1, p - 1 + d), (p - 1, p - 1 - d), (p + d, p), (p - 1 - d, p - 1), (p, p + d))
        ]
