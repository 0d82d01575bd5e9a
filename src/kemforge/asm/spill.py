"""Keeps no more variables in registers than there are, by evicting the one whose next use is furthest.

This is Belady's rule, carried over loops as Braun and Hack describe (CC 2009). The walk inserts reloads only. A
spill then follows every definition, and those that no reload reads are removed as dead code.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from kemforge.asm.flow import loops, remove_dead, successors
from kemforge.asm.ir import CONST, COPY, RELOAD, SPILL, VIRTUAL, AssemblyError, Block, Instr, VariableClass
from kemforge.asm.target import Target

_BEYOND_LOOP = 100_000  # added to the distance of a use that comes only after a loop ends
_CLEAN_BIAS = 2  # a value that is already in its slot leaves with no store, so it counts as this much further


def spill(blocks: list[Block], target: Target, kind: VariableClass, limit: int) -> list[Block]:
    """Return a copy of the blocks in which at most `limit` variables of this class are ever live in registers."""
    plan = _Plan(blocks, target, kind, limit)
    walks = [_Walk(plan, {})]
    while walks[-1].reloads and plan.loops and len(walks) < 3:  # enter each loop as its last turn left it
        walks.append(_Walk(plan, walks[-1].at_latch))
    best = min(walks, key=lambda walk: walk.reloads)

    def spills(variables: Collection[int]) -> list[Instr]:
        return [Instr(SPILL, (-r,), (r,)) for r in variables if r in best.reloaded]

    result = []
    for n, (block, code) in enumerate(zip(blocks, best.code, strict=True)):
        # A spill where a loop ends spares the one in its every turn.
        ended = [b for loop in plan.loops if loop.stop == n for b in loop]
        changed = {r for b in ended for i in blocks[b].code for r in i.defs}
        full = spills([r for r in best.entry[n] if r in changed])
        for i in code:
            full.append(replace(i))
            if i.op is not RELOAD or i.ins[0] != -i.outs[0]:
                full += spills(i.defs)
        result.append(replace(block, code=full))
    remove_dead(result)
    return result


def rematerialise(code: list[Instr], recipes: dict[int, Instr], target: Target, limit: int) -> tuple[list[Instr], int]:
    """Straight-line code with its reloads, and how many spills those need.

    Each recipe sets a variable that the code only reads. It stands for every reload until the variable is `kept`.
    """
    plan = _Plan([Block(code=code)], target, target.backend.classes[0], limit)
    plan.recipes |= recipes
    walk = _Walk(plan, {})
    return walk.code[0], len(walk.reloaded)


class _Plan:
    """What every walk needs to know of the program."""

    def __init__(self, blocks: list[Block], target: Target, kind: VariableClass, limit: int) -> None:
        self.blocks, self.limit = blocks, limit
        self.loops = loops(blocks)
        self.after = successors(blocks)
        self._is_member = target.backend.member_of(kind)
        counts = Counter(r for block in blocks for i in block.code for r in i.defs)
        self.recipes = {
            i.outs[0]: i
            for block in blocks
            for i in block.code
            if i.op is CONST and counts[i.outs[0]] == 1 and target.backend.can_rebuild(i.imms[0])
        }
        self.on_entry: list[dict[int, int]] = [{} for _ in blocks]
        scans = [self._scan(block) for block in blocks]
        changed = True
        while changed:
            changed = False
            for n, (first, defined) in reversed(list(enumerate(scans))):
                now = {r: d for r, d in self.on_exit(n).items() if r not in defined} | first
                changed |= now != self.on_entry[n]
                self.on_entry[n] = now

    def tracked(self, registers: tuple[int, ...]) -> list[int]:
        return list(filter(self._is_member, dict.fromkeys(registers)))

    def _scan(self, block: Block) -> tuple[dict[int, int], set[int]]:
        first: dict[int, int] = {}
        defined: set[int] = set()
        for p, i in enumerate(block.code):
            for r in self.tracked(i.uses):
                if r not in defined:
                    first.setdefault(r, p)
            defined.update(i.defs)
        return first, defined

    def on_exit(self, n: int) -> dict[int, int]:
        """The next use of each variable that outlives block n, counted from the block's start."""
        found: dict[int, int] = {}
        for to in self.after[n]:
            left = sum(n in loop and to not in loop for loop in self.loops)
            for r, distance in self.on_entry[to].items():
                distance += len(self.blocks[n].code) + left * _BEYOND_LOOP
                found[r] = min(distance, found.get(r, distance))
        return found


@dataclass
class _Walk:
    plan: _Plan
    wishes: dict[int, list[int]]  # what to hold on entering each loop
    entry: dict[int, list[int]] = field(default_factory=dict)
    at_latch: dict[int, list[int]] = field(default_factory=dict)
    code: list[list[Instr]] = field(default_factory=list)
    reloaded: set[int] = field(default_factory=set)
    reloads: float = 0
    instr: Instr | None = None  # the one being served

    def __post_init__(self) -> None:
        self.recipes = dict(self.plan.recipes)
        self.entry[0] = [r for r in self.plan.on_entry[0] if r not in self.recipes]
        self.clean: set[int] = set()
        for n in range(len(self.plan.blocks)):
            self._block(n)

    def _block(self, n: int) -> None:
        plan, block = self.plan, self.plan.blocks[n]
        leaving = plan.on_exit(n)
        upcoming, rows = dict(leaving), []
        for p, i in reversed(list(enumerate(block.code))):
            uses, defs = plan.tracked(i.uses), plan.tracked(i.defs)
            rows.append((p, i, uses, defs, {r: upcoming.get(r) for r in uses + defs}))
            for r in defs:
                upcoming.pop(r, None)
            upcoming.update(dict.fromkeys(uses, p))

        self.held = {r: upcoming[r] for r in self.entry.setdefault(n, [])}
        self.times, self.now = block.times, 0
        self.code.append([])
        for self.now, i, uses, defs, next_use in reversed(rows):
            self.instr = i
            if i.op.jumps:
                self._edge(n, plan.after[n][0], leaving, uses)
            elif i.op is COPY and uses and defs and uses[0] not in self.held and not (i.flags or i.cond):
                i, uses = self._reload(defs[0], uses[0]), []
            self._fetch(dict.fromkeys(uses, self.now))
            if i.op.apart:
                self._make_room([r for r in defs if r not in self.held], uses + defs)
            self._settle(uses, next_use)
            self._make_room([r for r in defs if r not in self.held], defs)
            self.code[-1].append(i)
            self._settle(defs, next_use)
            self.clean.difference_update(defs)
            for r in i.kept:
                self.recipes.pop(r, None)
        if n + 1 in plan.after[n]:
            self._edge(n, n + 1, leaving)

    def _settle(self, variables: list[int], next_use: dict[int, int | None]) -> None:
        for r in variables:
            if (when := next_use[r]) is None:
                self.held.pop(r, None)
            else:
                self.held[r] = when

    def _edge(self, n: int, to: int, leaving: dict[int, int], compared: Collection[int] = ()) -> None:
        """Agree with the block that we go to on what is in registers. No label follows a branch directly."""
        needed = self.plan.on_entry[to]
        self._fetch(dict.fromkeys(compared, self.now))
        natural = [r for r in self.held if r in needed]
        if to <= n:
            self.at_latch[to] = natural
        elif to not in self.entry and any(loop.start == to for loop in self.plan.loops):
            useful = [r for r in needed if needed[r] < _BEYOND_LOOP or r in self.held]
            latch = {r for loop in self.plan.loops if loop.start == to for r in self.plan.blocks[loop[-1]].code[-1].ins}
            useful.sort(key=lambda r: (r not in latch, needed[r]))  # the branch back needs room for its operands too
            self.entry[to] = self.wishes.get(to, useful[: self.plan.limit - len(latch - needed.keys())])
        self._fetch({r: leaving[r] for r in self.entry.setdefault(to, natural)} | dict.fromkeys(compared, self.now))

    def _fetch(self, wanted: dict[int, int]) -> None:
        for r, when in wanted.items():
            if r not in self.held:
                self._make_room([r], wanted)
                self.code[-1].append(self._reload(r, r))
                self.held[r] = when
                self.clean.add(r)

    def _reload(self, out: int, variable: int) -> Instr:
        self.reloads += self.times
        if recipe := self.recipes.get(variable):
            return recipe if out == variable else replace(recipe, outs=(out,))
        self.reloaded.add(variable)
        return Instr(RELOAD, (out,), (-variable,), line=self.instr.line if self.instr else None)

    def _make_room(self, coming: list[int], staying: Collection[int]) -> None:
        def distance(r: int) -> int:
            return (self.held[r] - self.now) * (_CLEAN_BIAS if r in self.clean or r in self.recipes else 1)

        while len(self.held) + len(coming) > self.plan.limit:
            victims = [r for r in self.held if r >= VIRTUAL and r not in staying]
            if not victims and max(coming, default=0) < VIRTUAL:
                return  # a call may change every register, whatever the limit
            if not victims:
                raise AssemblyError(f"one instruction needs more than {self.plan.limit} registers", self.instr)
            del self.held[max(victims, key=distance)]
