"""Which instructions of a block may change places, and what each does to the count of live registers."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Mapping

from kemforge.asm.flow import live_after, liveness, reads, writes
from kemforge.asm.ir import BUFFERS, SLOTS, AssemblyError, Block, Instr, Mode, VariableClass
from kemforge.asm.target import Target

_FIELD = 16  # bits


class Limits:
    """How many registers of each class may be live. A count is one integer, with a field for each class."""

    def __init__(self, target: Target, most: Mapping[VariableClass, int]) -> None:
        self._ones = [(target.backend.member_of(kind), 1 << _FIELD * n) for n, kind in enumerate(most)]
        self._overflow = sum(one << _FIELD - 1 for _, one in self._ones)
        self._bias = self._overflow - sum((limit + 1) << _FIELD * n for n, limit in enumerate(most.values()))

    def count(self, registers: Iterable[int]) -> int:
        return sum(one for r in registers for is_member, one in self._ones if is_member(r))

    def allow(self, count: int) -> bool:
        return not count + self._bias & self._overflow


class Node:
    """An instruction, with what it depends on and what it does to the count of live registers."""

    __slots__ = ("born", "dead", "instr", "kills", "reads", "writes")

    def __init__(self, i: Instr, wanted: set[int]) -> None:
        """Of the registers that it sets unasked, only the `wanted` ones matter."""
        self.instr, self.reads, self.writes = i, set(reads(i)), set(writes(i))
        self.writes.difference_update(r for r in i.op.sets if r not in wanted)
        self.kills: dict[int, int] = {}  # each register that it frees, and the count of that
        self.born = self.dead = 0  # the counts of its results that stay, and of what it needs only for the moment

    def count(self, live: set[int], limits: Limits) -> None:
        i, defs = self.instr, self.instr.defs
        self.kills = {r: one for r in i.uses if (r not in live or r in defs) and (one := limits.count((r,)))}
        self.born = limits.count(r for r in defs if r in live)
        self.dead = limits.count(r for r in defs if r not in live) + (sum(self.kills.values()) if i.op.apart else 0)

    def commutes(self, other: Node) -> bool:
        if self.instr.op.fixed or other.instr.op.fixed or not self.writes.isdisjoint(other.reads):
            return False
        if not (other.writes.isdisjoint(self.reads) and other.writes.isdisjoint(self.writes)):
            return False
        return not _may_clash(self.instr, other.instr)


def _may_clash(a: Instr, b: Instr) -> bool:
    if not ((a.op.stores and (b.op.loads or b.op.stores)) or (a.op.loads and b.op.stores)):
        return False
    if a.region != b.region and (None not in (a.region, b.region) or SLOTS in (a.region, b.region)):
        return False
    early = a if a.ahead else b
    if a.ahead != b.ahead and early.op.loads and early.region not in (SLOTS, BUFFERS):  # as the kernel has promised
        return False
    if a.ins[0] == b.ins[0] and all(i.mode is Mode.OFFSET and i.op.width for i in (a, b)):
        return a.imms[0] < b.imms[0] + b.op.width and b.imms[0] < a.imms[0] + a.op.width
    return True


def nodes_of(blocks: list[Block]) -> list[list[Node]]:
    wanted = {r for block in blocks for i in block.code for r in i.op.tests}
    return [[Node(i, wanted) for i in block.code] for block in blocks]


def counted_nodes(blocks: list[Block], limits: Limits) -> list[tuple[list[Node], int]]:
    """Each block's nodes, and the count of the registers in use as it begins."""
    found = nodes_of(blocks)
    for nodes, lives in zip(found, live_after(blocks), strict=True):
        for node, live in zip(nodes, lives, strict=True):
            node.count(live, limits)
    return list(zip(found, map(limits.count, liveness(blocks)[0]), strict=True))


def reorder(block: Block, code: list[Instr]) -> None:
    """Give a block a new order, once it is shown to compute what the old one does.

    Every read must find the same write, each register end with the same value, and accesses that may clash keep their
    order. This shares only `_may_clash` with the schedulers.
    """

    def sources(order: list[Instr]) -> tuple[dict[Instr, list[Instr | None]], dict[int, Instr]]:
        last: dict[int, Instr] = {}
        found, barrier = {}, None
        for i in order:
            found[i] = [barrier, *map(last.get, reads(i))]
            last.update(dict.fromkeys(writes(i), i))
            barrier = i if i.op.fixed else barrier
        return found, {r: i for r, i in last.items() if r not in i.op.sets}

    (old, ends), (new, new_ends) = sources(block.code), sources(code)
    wrong = [i for i in block.code if old[i] != new.get(i)] + [i for r, i in ends.items() if new_ends.get(r) is not i]
    place, seen = {i: n for n, i in enumerate(block.code)}, list[int]()
    for i in (i for i in code if i.op.loads or i.op.stores):
        seen.insert(at := bisect(seen, place[i]), place[i])
        wrong += [i for passed in seen[at + 1 :] if _may_clash(i, block.code[passed])]
    if wrong or len(code) != len(block.code):
        raise AssemblyError("a new order of the instructions would change their meaning", next(iter(wrong), None))
    block.code = code
