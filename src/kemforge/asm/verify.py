"""Checks what the passes did, by following values through the program and not by the passes' own reasoning."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from kemforge.asm.ir import AssemblyError, Block, Instr, Places


def verify_places(
    blocks: list[Block], successors: list[list[int]], places: Mapping[Instr, Places], pinned: Callable[[int], bool]
) -> None:
    """Raise unless, on every path, each read finds the latest value of its variable. A pinned one is its own place."""
    first = {v: p for read, _ in places.values() for v, p in read.items() if pinned(v)}
    entering, waiting = {0: first}, {0}  # for each block, the place of each variable that is sure to be somewhere
    while waiting:
        waiting.remove(n := min(waiting))
        where = dict(entering[n])
        holder = {place: variable for variable, place in where.items()}
        for i in filter(places.__contains__, blocks[n].code):
            read, written = places[i]
            if any(where.get(v) != p or holder[p] != v for v, p in read.items()):
                raise AssemblyError(f"{i.name} would read a value that is not in its place", i)
            taken = [*written.values(), *({p for v, p in read.items() if v not in i.kept} if i.op.apart else ())]
            if any(written[v] != read[v] for v in i.kept if v in read) or len(set(taken)) < len(taken):
                raise AssemblyError(f"{i.name} would write a result to the wrong place", i)
            for variable, place in written.items():
                if pinned(variable) and place != variable:
                    raise AssemblyError(f"{i.name} would move a register that the calling convention fixes", i)
                where[variable], holder[place] = place, variable
        leaving = {(variable, place) for variable, place in where.items() if holder[place] == variable}
        for to in successors[n]:
            agreed = dict(leaving & entering[to].items() if to in entering else leaving)
            if agreed != entering.get(to):
                entering[to] = agreed
                waiting.add(to)
