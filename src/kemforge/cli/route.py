from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import typer

from kemforge.catalogue import choose
from kemforge.cli._options import JsonOption
from kemforge.cli._output import print_json, print_table, progress
from kemforge.hardware.families import ACCELERATORS
from kemforge.hardware.recorded import microseconds
from kemforge.hardware.routing import BLOCKS, PART, route

_HELP = f"A set, ml-kem for all three of its sets, or a block: {', '.join(BLOCKS)}. The default is every block."


def command(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME...", help=_HELP)] = None,
    as_json: JsonOption = False,
) -> None:
    """Place and route a whole accelerator, or single blocks, for an ECP5. This takes minutes."""
    known = {name: name for name in (*ACCELERATORS, *BLOCKS)}
    clocks = [route(name) for name in progress([choose("set or block", name, known) for name in names or BLOCKS], str)]
    if as_json:
        print_json([asdict(clock) | {"microseconds": microseconds(clock.block, clock.mhz)} for clock in clocks])
        return
    rows = ([c.block, c.cells, c.ff, c.dsp, c.bram, f"{c.mhz:.1f}"] for c in clocks)
    print_table(["design", "cells", "flip-flops", "multipliers", "block RAMs", "MHz"], rows)
    for clock in clocks:
        for design in ACCELERATORS[clock.block].sets if clock.block in ACCELERATORS else ():
            times = ", ".join(f"{op} {time} us" for op, time in microseconds(design.name, clock.mhz).items())
            print(f"\n{design.name}, from its recorded cycles: {times}")
    print(f"\nEach was routed alone on an {PART} by {clocks[0].tools}, a set with its bridge. No board has run it.")
