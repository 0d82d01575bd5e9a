"""A kernel's constraint on neighbouring values: some must never follow one another through a register, a spill slot
or a port of the core. The two shares of a masked secret are such a pair.

The allocator never gives them one place, the search for a schedule avoids a meeting in a port, and `verify` then
checks the finished code.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace

from kemforge.asm.ir import SLOTS, VIRTUAL, AssemblyError, Block, Instr

Held = Mapping[Hashable, frozenset[int]]  # for each place, the variables that may have been the last in it


class Neighbours:
    def __init__(self, keeps_order: bool = False) -> None:
        self.keeps_order = keeps_order  # whether the author's order of instructions stands
        self.foes: dict[int, set[int]] = defaultdict(set)

    def part(self, a: int, b: int) -> None:
        self.foes[a].add(b)
        self.foes[b].add(a)

    def ports(self, i: Instr) -> Iterator[tuple[Hashable, int]]:
        """What it drives through which port. Override this for another model of the core."""
        yield from ((("operand", n), r) for n, r in enumerate(i.ins))
        yield from (("result", r) for r in i.outs)
        if i.op.loads or i.op.stores:
            yield from (("memory", r) for r in i.outs + i.ins[len(i.address) :])

    def drive(self, held: Held, values: Iterator[tuple[Hashable, int]]) -> tuple[Held, Hashable]:
        """What the places hold afterwards, and one in which foes met, or None."""
        after, met = dict(held), None
        for place, variable in values:
            if not self.foes[variable].isdisjoint(after.get(place, ())):
                met = place
            after[place] = frozenset((variable,) if self.foes[variable] else ())
        return after, met

    def separate(self, blocks: list[Block]) -> None:
        """A subclass may add instructions here, to code that has its registers but no frame yet."""

    def verify(self, blocks: list[Block], successors: list[list[int]]) -> None:
        """Raise if foes meet on any path through code that has its registers. A callee must check itself."""
        entering: dict[int, Held] = {0: {}}
        waiting = {0} if self.foes else set()
        while waiting:
            held = entering[n := waiting.pop()]
            for i in blocks[n].code:
                held, met = self.drive(held, self._values(i))
                if met is not None:
                    raise AssemblyError(f"{i.name} would bring together, in {met}, values that must stay apart", i)
            for to in successors[n]:
                old = entering.get(to, {})
                new = {place: old.get(place, frozenset()) | held.get(place, frozenset()) for place in {*old, *held}}
                if new != entering.get(to):
                    entering[to] = new
                    waiting.add(to)

    def _values(self, i: Instr) -> Iterator[tuple[Hashable, int]]:
        def variables(registers: tuple[int, ...], side: int) -> tuple[int, ...]:
            held = {place: variable for each in i.places for variable, place in each[side].items()}
            return tuple(abs(held.get(r, VIRTUAL - 1)) for r in registers)

        ins, outs = variables(i.ins, 0), variables(i.outs, 1)
        yield from self.ports(replace(i, ins=ins, outs=outs))
        yield from ((("register", r), variable) for r, variable in zip(i.ins + i.outs, ins + outs, strict=True))
        if i.op.stores and i.region == SLOTS:
            yield ("slot", *i.imms), ins[-1]
