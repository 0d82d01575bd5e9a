"""Control flow and liveness, and the live ranges that both registers and slots are assigned by."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations

from kemforge.asm.ir import FLAGS, VIRTUAL, Block, Instr, Places
from kemforge.asm.neighbours import Neighbours
from kemforge.asm.verify import verify_places


def successors(blocks: list[Block]) -> list[list[int]]:
    places = {block.label: n for n, block in enumerate(blocks)}
    found = []
    for n, block in enumerate(blocks):
        branch = block.code[-1] if block.code and block.code[-1].op.jumps else None
        falls = n + 1 < len(blocks) and (branch is None or bool(branch.cond or branch.ins))
        found.append(([places[branch.symbol]] if branch else []) + ([n + 1] if falls else []))
    return found


def loops(blocks: list[Block]) -> list[range]:
    """The blocks of each loop, from the target of a backward branch to that branch."""
    return [range(to, n + 1) for n, targets in enumerate(successors(blocks)) for to in targets if to <= n]


def reads(i: Instr) -> tuple[int, ...]:
    return i.uses + i.op.tests + ((FLAGS,) if i.cond else ())


def writes(i: Instr) -> tuple[int, ...]:
    return i.defs + i.op.sets + ((FLAGS,) if i.flags else ())


def liveness(blocks: list[Block]) -> tuple[list[set[int]], list[set[int]]]:
    """What is live into, and out of, each block."""
    after = successors(blocks)
    into: list[set[int]] = []
    written: list[set[int]] = []
    for block in blocks:
        used, defined = set[int](), set[int]()
        for i in block.code:
            used.update(r for r in reads(i) if r not in defined)
            defined.update(writes(i))
        into.append(used)
        written.append(defined)
    out: list[set[int]] = [set() for _ in blocks]
    changed = True
    while changed:
        changed = False
        for n in reversed(range(len(blocks))):
            now = set[int]().union(*(into[s] for s in after[n]))
            if now != out[n]:
                out[n], changed = now, True
                into[n] |= now - written[n]
    return into, out


def live_after(blocks: list[Block]) -> list[list[set[int]]]:
    """For each instruction, which of the flags and the registers that it names are still needed after it."""
    found = []
    for block, live in zip(blocks, liveness(blocks)[1], strict=True):
        rows = []
        for i in reversed(block.code):
            read, written = reads(i), writes(i)
            rows.append(live.intersection((*read, *written, FLAGS)))
            live.difference_update(written)
            live.update(read)
        found.append(rows[::-1])
    return found


def remove_dead(blocks: list[Block]) -> None:
    """Drop instructions whose results nothing reads."""
    while True:
        into, out = liveness(blocks)
        settled = True
        for block, live, needed in zip(blocks, out, into, strict=True):
            code = []
            for i in reversed(block.code):
                if i.flags or i.op.stores or i.op.fixed or not live.isdisjoint(writes(i)):
                    live.difference_update(writes(i))
                    live.update(reads(i))
                    code.append(i)
            block.code = code[::-1]
            settled &= live == needed
        if settled:
            return


@dataclass(eq=False)
class Web:
    """The definitions of one variable that share a use, and so must share a place.

    Instruction p reads at point 2p and writes at 2p + 1. Bit n of `points` is set if the web is live at point n.
    """

    variable: int
    start: int
    points: int = 0
    weight: float = 0  # executed mentions
    place: int | None = None
    mentions: list[Instr] = field(default_factory=list)


class Webs:
    """The webs of the variables that `chosen` accepts, in order of their first point."""

    def __init__(self, blocks: list[Block], chosen: Callable[[int], bool], neighbours: Neighbours) -> None:
        self._blocks = blocks
        into, out = liveness(blocks)
        spans: list[list[int]] = []  # variable, first point, last point, parent
        self.position: dict[Instr, int] = {}

        def begin(variable: int, point: int) -> int:
            spans.append([variable, point, point, len(spans)])
            return len(spans) - 1

        def root(span: int) -> int:
            while spans[span][3] != span:
                spans[span][3] = span = spans[spans[span][3]][3]
            return span

        p = 0
        entries, exits, mentions = [], [], []
        for block, live_in, live_out in zip(blocks, into, out, strict=True):
            current = {r: begin(r, 2 * p) for r in sorted(live_in) if chosen(r)}
            entries.append(dict(current))
            for i in block.code:
                p += 1
                self.position[i] = p
                used = {r: current[r] for r in i.uses if chosen(r)}
                for r, span in used.items():
                    spans[span][2] = 2 * p + (r in i.kept or i.op.apart)
                made = {r: used[r] if r in i.kept else begin(r, 2 * p + 1) for r in i.defs if chosen(r)}
                current.update(made)
                if used or made:
                    mentions.append((i, block.times, used, made))
            for r in live_out & current.keys():
                spans[current[r]][2] = 2 * p + 1
            exits.append(current)
            p += 1
        for current, targets in zip(exits, successors(blocks), strict=True):
            for variable, span in (item for to in targets for item in entries[to].items()):
                first, second = sorted((root(span), root(current[variable])))
                spans[second][3] = first

        webs: dict[int, Web] = {}
        for n, (variable, first, last, _) in enumerate(spans):
            web = webs.get(root(n)) or webs.setdefault(n, Web(variable, first))
            web.points |= (1 << last - first + 1) - 1 << first
        self.all = list(webs.values())
        self.read: dict[Instr, dict[int, Web]] = {}
        self.written: dict[Instr, dict[int, Web]] = {}
        for i, times, used, made in mentions:
            self.read[i] = {r: webs[root(span)] for r, span in used.items()}
            self.written[i] = {r: webs[root(span)] for r, span in made.items()}
            for web in (*self.read[i].values(), *self.written[i].values()):
                web.weight += times
                web.mentions.append(i)
        self._part(neighbours, 2 * p + 2)

    def _part(self, neighbours: Neighbours, point: int) -> None:
        """Two webs that must stay apart share a point of their own, past the end of the code."""
        parted = [web for web in self.all if neighbours.foes.get(abs(web.variable))]
        for a, b in combinations(parted, 2):
            if abs(b.variable) in neighbours.foes[abs(a.variable)]:
                a.points, b.points, point = a.points | 1 << point, b.points | 1 << point, point + 1

    def rename(self) -> None:
        """Put each web's place in the instructions that mention it, once that is shown to be sound."""

        def of(webs: dict[int, Web]) -> dict[int, int]:
            return {variable: web.place for variable, web in webs.items() if web.place is not None}

        places = {i: Places(of(read), of(self.written[i])) for i, read in self.read.items()}
        verify_places(self._blocks, successors(self._blocks), places, lambda variable: 0 <= variable < VIRTUAL)
        for i, (read, written) in places.items():
            i.ins, i.kept = tuple(read.get(r, r) for r in i.ins), tuple(read.get(r, r) for r in i.kept)
            i.outs = tuple(written.get(r, r) for r in i.outs)
            i.places += (places[i],)
