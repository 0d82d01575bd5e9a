"""Chooses which spilled values wait in FPU registers, when not all of them can.

A load that joins a run costs no more than a move from the FPU. So the FPU saves a cycle only where it replaces a whole
run. This anneals the choice for the fewest runs, as the scheduler would gather them.
"""

from __future__ import annotations

import random
from typing import NamedTuple

from kemforge.asm.flow import Web, Webs, live_after, liveness
from kemforge.asm.ir import RELOAD, VIRTUAL, Block

_HEAT = 0.2  # at first, in cycles for each turn of the hottest block
_PER_LOAD = 0.15  # leads the search towards runs that are nearly gone


class _Load(NamedTuple):
    web: Web | None  # None if it is no reload
    busiest: int  # the most registers in use since the load before


def _loads(block: Block, lives: list[set[int]], entering: set[int], webs: Webs) -> list[_Load]:
    loads, live, busiest = [], {r for r in entering if r >= VIRTUAL}, 0
    for i, needed in zip(block.code, lives, strict=True):
        if i.op is RELOAD or i.is_load:
            loads.append(_Load(webs.read[i][i.ins[0]] if i.op is RELOAD else None, busiest))
            busiest = 0
        live.difference_update(i.uses)
        live.update(r for r in needed if r >= VIRTUAL)
        busiest = max(busiest, len(live))
    return loads


def _runs(loads: list[_Load], limit: int) -> float:
    """A load joins the run before it if a register is free all the way there."""
    total, most = 0.0, limit
    for web, busiest in loads:
        most = max(most, busiest)
        if web is None or web.place is None:
            total, most = (total + _PER_LOAD, most + 1) if most < limit else (total + _PER_LOAD + 1, 0)
    return total


def improve(blocks: list[Block], webs: Webs, limit: int, moves: int) -> None:
    """Move webs into and out of the spare registers that are in use. The function must make no calls."""
    scans = zip(blocks, live_after(blocks), liveness(blocks)[0], strict=True)
    loads = [_loads(*scan, webs) for scan in scans]
    reloaded_in = {
        web: [n for n, some in enumerate(loads) if any(web is load.web for load in some)] for web in webs.all
    }
    costs = [block.times * _runs(some, limit) for block, some in zip(blocks, loads, strict=True)]
    holders: dict[int, list[Web]] = {}
    for web in webs.all:
        if web.place is not None:
            holders.setdefault(web.place, []).append(web)
    busy = {register: sum(web.points for web in held) for register, held in holders.items()}
    chance, hottest, names = random.Random(0), max(block.times for block in blocks), list(holders)

    def put(web: Web, place: int | None) -> None:
        for register in (web.place, place):
            if register is not None:
                busy[register] ^= web.points
                (holders[register].remove if web in holders[register] else holders[register].append)(web)
        web.place = place

    for move in range(moves):
        web, register = chance.choice(webs.all), chance.choice(names)
        evicted = [other for other in holders[register] if other.points & web.points]
        if len(evicted) > 2 or web in evicted:
            continue
        before = {each: each.place for each in (web, *evicted)}
        for other in evicted:
            put(other, None)
        put(web, register)
        for other in evicted:
            put(other, next((name for name in names if not busy[name] & other.points), None))
        touched = {
            n for each, place in before.items() if (place is None) != (each.place is None) for n in reloaded_in[each]
        }
        now = {n: blocks[n].times * _runs(loads[n], limit) for n in sorted(touched)}
        if (
            sum(cost - costs[n] for n, cost in now.items())
            <= chance.expovariate(1) * _HEAT * hottest * (1 - move / moves) ** 2
        ):
            costs = [now.get(n, cost) for n, cost in enumerate(costs)]
            continue
        for each in before:
            put(each, None)
        for each, place in before.items():
            put(each, place)
