from __future__ import annotations

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, fields, replace
from pathlib import Path
from typing import Annotated

import typer

from kemforge.cli._options import CoreOption, JsonOption, PartOption, choose_core
from kemforge.cli._output import note, print_json, print_table, progress
from kemforge.cli._rings import FlashOption, RingOption, SmallOption, StackOption, WideOption
from kemforge.errors import RequestError
from kemforge.files import write_file
from kemforge.tune import Plan, explore
from kemforge.tune.explore import Method, Row
from kemforge.tune.multiplier import make_request
from kemforge.tune.plots import front_plot, sweep_plot
from kemforge.tune.request import MAX_N, Ring


def command(
    q: Annotated[int, typer.Option("--q", metavar="Q", help="The modulus, as for polymul.")] = 8192,
    ring: RingOption = "plain",
    core: CoreOption = None,
    part: PartOption = None,
    small: SmallOption = None,
    wide: WideOption = False,
    min_n: Annotated[int, typer.Option(metavar="N", help="The first size.")] = 1,
    max_n: Annotated[int, typer.Option(metavar="N", help="The last size.")] = 1024,
    step: Annotated[int, typer.Option(metavar="N", help="Between sizes above 32.")] = 8,
    max_stack: StackOption = None,
    max_flash: FlashOption = None,
    plans: Annotated[
        list[str] | None, typer.Option("--plan", metavar="PLAN", help="Sweep this plan, not every method. Repeatable.")
    ] = None,
    front: Annotated[
        int | None, typer.Option(metavar="N", help="The size whose Pareto front is wanted. By default 256, if swept.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="DIR", help="Write CSV, JSON and plots to this folder.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the sweep as CSV and nothing else.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Sweep sizes and methods of multiplication into a table and plots."""
    first = make_request(2, q, ring, choose_core(core, part).name, small, max_stack, max_flash, wide)
    if not 1 <= min_n <= MAX_N or not 1 <= max_n <= MAX_N:
        raise RequestError(f"--min-n and --max-n must be from 1 to {MAX_N}")
    sizes = explore.sizes(min_n, max_n, step, even=first.ring is Ring.TRINOMIAL)
    ring_request = replace(first, n=min(max(256, sizes[0]), sizes[-1]) if front is None else front)
    lines = [Method(str(plan), plan) for plan in dict.fromkeys(map(Plan.parse, plans or ()))] or explore.methods(first)
    if as_csv and as_json:
        raise RequestError("give --csv or --json, not both; -o DIR writes both")
    if output:
        output.mkdir(parents=True, exist_ok=True)

    table = explore.sweep(first, lines, sizes, progress(sizes, "n = {}".format))
    if not table:
        raise RequestError("no plan fits at any of those sizes: raise the budgets, or name fewer options")
    if as_csv and not output:
        print(_csv(table), end="")
        return
    note(f"the front at n = {ring_request.n}")
    best, overtakes = explore.front_rows(ring_request), explore.crossovers(table)
    report = {
        "sweep": list(map(asdict, table)),
        "crossovers": overtakes,
        "front": list(map(asdict, best)),
    }
    if output:
        title = f"{first.core.name}, q = {q}, {first.ring}" + (f", |b| ≤ {small}" if small else "")
        files: dict[str, str | bytes] = {
            "sweep.csv": _csv(table),
            "front.csv": _csv(best),
            "explore.json": json.dumps(report, indent=2) + "\n",
            "sweep.png": sweep_plot(table, title),
            "front.png": front_plot(best, f"{title}, n = {ring_request.n}: the Pareto front"),
        }
        for name, content in files.items():
            write_file(output / name, content)
        note(f"Wrote {', '.join(files)} to {output}.")
    if as_json:
        print_json(report)
    elif as_csv:
        print(_csv(table), end="")
    else:
        cycles = {(row.n, row.method): row.cycles for row in table}
        names = [line.name for line in lines]
        print_table(["n", *names], ([n, *(cycles.get((n, name)) for name in names)] for n in sizes), left=0)
        print("\nCycles are static counts. `kemforge polymul` gives exact ones.")
        for method, n in overtakes.items():
            print(f"{method} overtakes the columns before it at about n = {n}.")
        for method, n in explore.early_leaders(table).items():
            print(f"{method} already leads the columns before it at n = {n}, where the comparison starts.")


def _csv(table: Sequence[Row]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows([[field.name for field in fields(Row)], *map(astuple, table)])
    return stream.getvalue()
