from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from kemforge.cli._options import CoreOption, JsonOption, PartOption, choose_core
from kemforge.cli._output import print_json
from kemforge.cli._rings import FlashOption, RingOption, SmallOption, StackOption, WideOption
from kemforge.errors import RequestError
from kemforge.files import write_file
from kemforge.tune import polymul
from kemforge.tune.multiplier import check_name


def command(
    n: Annotated[int, typer.Option("--n", metavar="N", help="Coefficients in each operand, from 1 to 2048.")],
    q: Annotated[int, typer.Option("--q", metavar="Q", help="A power of two or an odd number, up to 2^24.")],
    ring: RingOption = "plain",
    core: CoreOption = None,
    part: PartOption = None,
    small: SmallOption = None,
    wide: WideOption = False,
    max_stack: StackOption = None,
    max_flash: FlashOption = None,
    plan: Annotated[
        str | None, typer.Option("--plan", metavar="PLAN", help="Force a plan, such as 'toom4(karatsuba(schoolbook))'.")
    ] = None,
    terms: Annotated[
        int | None, typer.Option(metavar="T", help="Write the stages apart, for sums of up to T products.")
    ] = None,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The name of the function.")] = "polymul",
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE.S", help="Without it, only the figures are printed.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Find the fastest polynomial multiplier within a budget, check it in the simulator and write it."""
    check_name(name)
    if output and output.is_dir():
        raise RequestError(f"{output} is a folder: give -o a file, such as {output / name}.S")
    found = polymul(n, q, ring, choose_core(core, part).name, small, max_stack, max_flash, plan, terms, wide)
    text, cost = found.source(name), found.cost
    if output:
        write_file(output, text)
    if json:
        print_json(
            {
                "plan": str(found.plan),
                **asdict(cost),
                "fpu_cycles": found.fpu_cycles,
                "sizes": found.sizes and asdict(found.sizes),
            }
        )
        return
    print(found.plan)
    print(f"{cost.cycles:,} simulated cycles, {cost.stack:,} bytes of stack, {cost.flash:,} bytes of flash")
    if found.fpu_cycles:
        print(f"{found.fpu_cycles:,} cycles if KF_USE_FPU lets it keep values in the FPU's registers")
    print(f"Checked, and written to {output}." if output else "Checked. Add -o FILE.S to write it.")
