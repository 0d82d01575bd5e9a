"""Gives each web a register. Spilling has made the count fit; only loops and calls can still get in the way."""

from __future__ import annotations

import random
from collections import defaultdict
from itertools import pairwise

from kemforge.asm.flow import Web, Webs
from kemforge.asm.ir import COPY, VIRTUAL, Block, Instr, VariableClass
from kemforge.asm.neighbours import Neighbours
from kemforge.asm.target import Target

_PATIENCE = 100  # failed tries before a colouring is given up
_SHUFFLES = 40  # random trades after each
_NARROWING = 20  # trades tried for each instruction that could be 16 bits wide
_HEAT = 0.3  # at first, in such instructions of the hottest block


def allocate(blocks: list[Block], target: Target, kind: VariableClass, private: bool, neighbours: Neighbours) -> bool:
    """Rename the variables of a class to registers. Return False, with nothing changed, if no way was found."""
    for merge in (True, False):
        webs = Webs(blocks, target.backend.member_of(kind), neighbours)
        colouring = _Colouring(webs, target, kind, private)
        if merge:
            colouring.merge_copies()
        if colouring.colour(_PATIENCE):
            if target.fetch_bound:
                colouring.narrow({i: block.times for block in blocks for i in block.code})
            colouring.order_lists()
            for web in webs.all:
                web.place = colouring.find(web).place
            webs.rename()
            return True
    return False


def can_allocate(blocks: list[Block], target: Target, neighbours: Neighbours) -> bool:
    """Whether registers are found with ease."""
    backend = target.backend
    all_webs = ((kind, Webs(blocks, backend.member_of(kind), neighbours)) for kind in backend.classes)
    return all(_Colouring(webs, target, kind, True).colour(_PATIENCE // 10) for kind, webs in all_webs)


def _is_copy(i: Instr) -> bool:
    return i.op is COPY and not i.cond


class _Colouring:
    def __init__(self, webs: Webs, target: Target, kind: VariableClass, private: bool) -> None:
        self.webs, self.backend = webs, target.backend
        self.merged: dict[Web, Web] = {}
        self.order = self.backend.allocation_order(private) if kind is self.backend.classes[0] else kind.registers
        self.barred: dict[Web, set[int]] = defaultdict(set)
        for i, read in webs.read.items():
            for r, allowed in self.backend.restrictions(i).items():
                if web := read.get(r) or webs.written[i].get(r):
                    self.barred[web] |= set(self.order).difference(allowed)
        self.enough = self._most_live()
        self.busy = dict.fromkeys(self.order, 0)
        self.members: dict[int, dict[Web, None]] = {r: {} for r in self.order}

    def _most_live(self) -> int:
        changes = sorted(e for w in self.webs.all for e in ((w.start, 1), (w.points.bit_length(), -1)))
        live = most = 0
        for _, change in changes:
            live += change
            most = max(most, live)
        return most

    def find(self, web: Web) -> Web:
        while web in self.merged:
            web = self.merged[web]
        return web

    def _operands(self, i: Instr) -> tuple[list[Web], list[Web]]:
        read, written = self.webs.read[i], self.webs.written[i]
        return [self.find(read[r]) for r in i.ins if r in read], [self.find(written[r]) for r in i.outs if r in written]

    def merge_copies(self) -> None:
        for i in filter(_is_copy, self.webs.read):
            sources, results = self._operands(i)
            if sources and results and not sources[0].points & results[0].points:
                first, second = sorted((*sources, *results), key=lambda web: web.start)
                if min(first.variable, second.variable) >= VIRTUAL:
                    first.points |= second.points
                    first.mentions += second.mentions
                    self.barred[first] |= self.barred[second]
                    self.merged[second] = first

    def _put(self, web: Web, register: int | None) -> None:
        if web.place is not None:
            self.busy[web.place] ^= web.points
            del self.members[web.place][web]
        web.place = register
        if register is not None:
            self.busy[register] ^= web.points
            self.members[register][web] = None

    def colour(self, patience: int) -> bool:
        chance = random.Random(0)
        for web in self.webs.all:
            if web.variable < VIRTUAL:
                self._put(web, web.variable)
        for web in sorted(self.webs.all, key=lambda web: -len(self.barred[web])):
            while web.place is None and web not in self.merged:
                register = next((r for r in self._preferences(web) if not self.busy[r] & web.points), None)
                self._put(web, self._free_by_swapping(web, chance) if register is None else register)
                if web.place is None and (patience := patience - 1) < 0:
                    return False
        return True

    def _preferences(self, web: Web) -> list[int]:
        """First what removes a copy, then what allows 16-bit instructions, then what is cheapest to save."""
        copies, overwritten, narrowable = [], [], False
        for i in web.mentions:
            if _is_copy(i):
                copies += [other.place for side in self._operands(i) for other in side]
            elif self.backend.may_narrow(i):
                narrowable = True
                if ties := self.backend.narrow_ties(i):
                    sources, results = self._operands(i)
                    if web in results:
                        overwritten += [source.place for source in sources[:ties]]
        compact = self.backend.is_compact
        usual = sorted(self.order[: self.enough], key=lambda r: (compact(r) != narrowable, r))
        hints = [r for r in copies if r is not None] + [r for r in overwritten if r is not None and compact(r)]
        return [r for r in (*hints, *usual, *self.order[self.enough :]) if r not in self.barred[web]]

    def _chain(self, seeds: list[Web], a: int, b: int) -> list[Web] | None:
        """The webs that must trade registers a and b along with the seeds (a Kempe chain), unless one is pinned."""
        chain, covered = list(seeds), 0
        for web in seeds:
            covered |= web.points
        rest = sorted((w for w in (*self.members[a], *self.members[b]) if w not in seeds), key=lambda w: w.start)
        while True:
            outside = []
            for web in rest:
                if web.points & covered:
                    covered |= web.points
                    chain.append(web)
                else:
                    outside.append(web)
            if len(outside) == len(rest):
                free = all(web.variable >= VIRTUAL and self.barred[web].isdisjoint((a, b)) for web in chain)
                return chain if free else None
            rest = outside[::-1]

    def _trade(self, chain: list[Web], a: int, b: int) -> None:
        for web in chain:
            self._put(web, a if web.place == b else b)

    def _free_by_swapping(self, web: Web, chance: random.Random) -> int | None:
        """Clear a register for the web by one trade. Failing that, trade at random, so that a later try may succeed."""
        clashes = {r: [other for other in self.members[r] if other.points & web.points] for r in self.order}
        allowed = (r for r in self.order if r not in self.barred[web])
        likely = sorted(allowed, key=lambda r: (self.busy[r] & web.points).bit_count())[:4]
        for a in likely:
            for b in self.order:
                chain = self._chain(clashes[a], a, b) if a != b else None
                if chain and set(clashes[b]).isdisjoint(chain):
                    self._trade(chain, a, b)
                    return a
        for _ in range(_SHUFFLES):
            a, b = chance.choice(likely), chance.choice(self.order)
            if a != b and self.busy[a] and (chain := self._chain([chance.choice(list(self.members[a]))], a, b)):
                self._trade(chain, a, b)
        return None

    def _is_wide(self, i: Instr) -> bool:
        sources, results = ([web.place or 0 for web in side] for side in self._operands(i))
        ties = self.backend.narrow_ties(i)
        return not all(map(self.backend.is_compact, sources + results)) or (
            ties > 0 and results[0] not in sources[:ties]
        )

    def narrow(self, times: dict[Instr, float]) -> None:
        """Anneal, by trades of registers, for the most 16-bit instructions executed."""
        chance, hottest = random.Random(0), max(times.values())
        wide = {i: self._is_wide(i) for i in self.webs.read if self.backend.may_narrow(i) and not _is_copy(i)}
        seeds = [web for i in wide for side in self._operands(i) for web in side]
        moves = _NARROWING * len(wide)
        for move in range(moves):
            web, other = chance.choice(seeds), chance.choice(self.order)
            mine = web.place or 0
            if other == mine or not (chain := self._chain([web], mine, other)):
                continue
            self._trade(chain, mine, other)
            now = {i: self._is_wide(i) for each in chain for i in each.mentions if i in wide}
            worse = sum(times[i] if is_wide else -times[i] for i, is_wide in now.items() if is_wide != wide[i])
            if worse <= chance.expovariate(1) * _HEAT * hottest * (1 - move / moves) ** 2:
                wide |= now
            else:
                self._trade(chain, mine, other)

    def _flaws(self, i: Instr) -> int:
        """Extra instructions: a list is split wherever its registers descend, and a copy between two stays."""
        if _is_copy(i):
            return len({web.place for side in self._operands(i) for web in side}) - 1
        listed = self._operands(i)[1] if i.op.loads else []
        return sum((a.place or 0) >= (b.place or 0) for a, b in pairwise(listed))

    def order_lists(self) -> None:
        """Trade registers so that those of each load of a list ascend."""
        for i in self.webs.read:
            if not i.op.loads or not self._flaws(i):
                continue
            listed, trades = self._operands(i)[1], []
            before: dict[Instr, int] = {}
            for web, wanted in zip(listed, sorted(web.place or 0 for web in listed), strict=True):
                now = web.place or 0
                if now != wanted and (chain := self._chain([web], now, wanted)):
                    before |= {m: self._flaws(m) for w in chain for m in w.mentions if m not in before}
                    self._trade(chain, now, wanted)
                    trades.append((chain, now, wanted))
            if sum(map(self._flaws, before)) >= sum(before.values()):
                for trade in reversed(trades):
                    self._trade(*trade)
