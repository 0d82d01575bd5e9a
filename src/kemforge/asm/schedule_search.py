"""A beam search for the order of a block that the pipeline runs soonest.

Orders grow by one instruction at a time, drawn from a window of those that are left. Only orders that could be
finished as the block was written, within the registers, are kept, so the search never runs into a dead end.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from kemforge.asm.cost import facts
from kemforge.asm.dependence import Limits, Node, counted_nodes, reorder
from kemforge.asm.ir import Block, Instr
from kemforge.asm.neighbours import Neighbours
from kemforge.asm.schedule import seen_from
from kemforge.asm.target import Target
from kemforge.machine.pipeline import Pipeline, State
from kemforge.machine.usage import Unit, Usage

_WINDOW = 24  # instructions, from the first that has no place yet
_DISORDER = 0.001  # cycles that an order owes for each place by which an instruction comes early
_MEETING = 1000  # and for values that meet, but must stay apart


class _Order(NamedTuple):
    score: float
    done: int  # bit n is set once node n has its place
    state: int
    cycles: int
    credit: float
    live: int
    path: Any  # the last node's number, and the path before it


def search(blocks: list[Block], target: Target, limits: Limits, neighbours: Neighbours, width: int) -> None:
    """`width` is the number of orders that are kept in the hottest block. Colder blocks get fewer."""
    hottest = max(block.times for block in blocks)
    for block, (nodes, entering) in zip(blocks, counted_nodes(blocks, limits), strict=True):
        if not block.overlaps:
            beam = _Beam(nodes, target, limits, neighbours)
            best = beam.run(entering, max(2, round(width * (block.times / hottest) ** 0.5)))[0]
            if beam.cycles(best)[0] < beam.cycles(range(len(nodes)))[0]:
                reorder(block, [nodes[n].instr for n in best])


def loop_orders(
    blocks: list[Block], target: Target, limits: Limits, neighbours: Neighbours
) -> list[tuple[int, list[Instr]]]:
    """The best few orders of blocks[1], which is a loop, after the cycles that each takes when it follows itself."""
    nodes, entering = counted_nodes(blocks, limits)[1]
    beam, found = _Beam(nodes, target, limits, neighbours), []
    for order in (range(len(nodes)), *beam.run(entering, target.effort, beam.cycles(range(len(nodes)))[1])):
        reorder(loop := replace(blocks[1]), [nodes[n].instr for n in order])
        found.append((beam.cycles(order, beam.cycles(order)[1])[0], loop.code))
    return sorted(found, key=lambda option: option[0])[:2]


def _scarcity(pipeline: Pipeline, usages: list[Usage]) -> list[float]:
    """How badly each instruction goes with the others of its block. Orders that put off the awkward ones owe this."""
    kinds = [seen_from(usage, Usage(Unit.LOGIC))._replace(writes=0, updates=0) for usage in usages]
    counts = Counter(kinds)
    prices = {
        a: sum(n * (pipeline.cycles(*(a, b) * 4) - pipeline.cycles(*(a, b) * 2)) for b, n in counts.items())
        for a in counts
    }
    return [prices[kind] / len(kinds) / 2 for kind in kinds]


class _Beam:
    def __init__(self, nodes: list[Node], target: Target, limits: Limits, neighbours: Neighbours) -> None:
        self.nodes, self.allow, pipeline = nodes, limits.allow, target.core.pipeline
        self.needs = [
            sum(1 << m for m in range(max(n - _WINDOW, 0), n) if not node.commutes(nodes[m]))
            for n, node in enumerate(nodes)
        ]
        self.frees: list[list[tuple[int, int]]] = [[] for _ in nodes]  # each value read: its readers, and its count
        readers: dict[int, list[int]] = {}
        for n, node in enumerate(nodes):
            for r in set(node.instr.uses):
                readers.setdefault(r, []).append(n)
            for r, one in node.kills.items():
                for reader in readers[r]:
                    self.frees[reader].append((sum(1 << m for m in readers[r]), one))
            for r in node.instr.defs:
                readers.pop(r, None)

        usages = [target.backend.usage(node.instr) for node in nodes]
        known = [facts(node.instr, target.core) for node in nodes]
        self.credits = [price - _DISORDER * n for n, price in enumerate(_scarcity(pipeline, usages))]
        states: list[tuple[State, frozenset[Any]]] = [(pipeline.start, frozenset())]  # with what the ports hold
        numbers = {states[0]: 0}

        @cache
        def step(state: int, n: int) -> tuple[int, int]:
            before, ports = states[state]
            cycles, later = pipeline.advance(before, usages[n], known[n])
            if neighbours.foes:
                held, met = neighbours.drive(dict(ports), neighbours.ports(nodes[n].instr))
                cycles, ports = cycles if met is None else cycles + _MEETING, frozenset(held.items())
            after = later, ports
            if numbers.setdefault(after, len(states)) == len(states):
                states.append(after)
            return cycles, numbers[after]

        self.step, self.fits = step, cache(self._fits)

    def cycles(self, order: Iterable[int], state: int = 0) -> tuple[int, int]:
        total = 0
        for n in order:
            cycles, state = self.step(state, n)
            total += cycles
        return total, state

    def _place(self, n: int, done: int, live: int) -> int:
        """The registers in use after node n, which is among those done."""
        for readers, one in self.frees[n]:
            if readers & done == readers:
                live -= one
        return live + self.nodes[n].born

    def _fits(self, done: int, live: int) -> bool:
        while done & done + 1:
            n = _first_left(done)
            done |= 1 << n
            if not self.allow((live := self._place(n, done, live)) + self.nodes[n].dead):
                return False
        return True

    def _extensions(self, order: _Order) -> Iterator[_Order]:
        _, done, state, cycles, credit, live, path = order
        first, left, end = _first_left(done), ~done, len(self.nodes)
        for n in range(first, min(first + _WINDOW, end)):
            if left >> n & 1 and not self.needs[n] & left:
                now = done | 1 << n
                if self.allow((then := self._place(n, now, live)) + self.nodes[n].dead) or n == first:
                    added, after = self.step(state, n)
                    earned = credit + self.credits[n]
                    yield _Order(cycles + added - earned, now, after, cycles + added, earned, then, (n, path))

    def run(self, entering: int, width: int, state: int = 0) -> list[list[int]]:
        """The orders that last to the end, best first."""
        beam = [_Order(0, 0, state, 0, 0, entering, None)]
        for _ in self.nodes:
            offers = sorted((offer for order in beam for offer in self._extensions(order)), key=lambda o: o.score)
            kept: dict[tuple[int, int], _Order] = {}
            for offer in offers:
                if (offer.done, offer.state) not in kept and self.fits(offer.done, offer.live):
                    kept[offer.done, offer.state] = offer
                    if len(kept) == width:
                        break
            beam = list(kept.values())
        return [list(_unwound(order.path))[::-1] for order in beam]


def _unwound(path: Any) -> Iterator[int]:
    while path:
        n, path = path
        yield n


def _first_left(done: int) -> int:
    return (~done & done + 1).bit_length() - 1
