from __future__ import annotations

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from kemforge.calibrate.cases import Comparison, compare, read_cases, root_mean_square
from kemforge.cli._options import JsonOption
from kemforge.cli._output import print_json, print_table, progress
from kemforge.errors import RequestError
from kemforge.prose import counted

_HEADINGS = ("Target", "Function", "Arguments", "Source", "Wait states", "Silicon", "Model", "Error")
_WORDS = 4  # columns, before those of figures


def _row(c: Comparison) -> list[str]:
    texts = (c.target, c.function, c.arguments, c.source)
    words = ("".join(letter if letter.isprintable() else " " for letter in text) for text in texts)
    return [*words, str(c.wait_states), f"{c.silicon:,}", f"{c.model:,}", f"{c.error:+.1%}"]


def _summary(comparisons: list[Comparison]) -> str:
    worst = max((each.error for each in comparisons), key=abs)
    count = counted(len(comparisons), "case")
    spread = root_mean_square(comparisons)
    return f"Over {count}, the error is {spread:.1%} as a root mean square, and {worst:+.1%} at worst."


def _print_markdown(comparisons: list[Comparison]) -> None:
    print(_summary(comparisons), end="\n\n")
    rule = ["---"] * _WORDS + ["--:"] * (len(_HEADINGS) - _WORDS)
    for cells in (_HEADINGS, rule, *map(_row, comparisons)):
        print("|", " | ".join(re.sub(r"[|<\[\\*`]", r"\\\g<0>", cell) for cell in cells), "|")


def command(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="It holds cases.csv, and the images in images/.")],
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a table in Markdown.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Compare the simulator's cycles with those that were measured on boards."""
    if markdown and as_json:
        raise RequestError("give either --markdown or --json")
    comparisons = [compare(case) for case in progress(read_cases(folder), lambda case: repr(case.function))]
    if as_json:
        print_json([asdict(each) | {"error": round(each.error, 5)} for each in comparisons])
    elif markdown:
        _print_markdown(comparisons)
    else:
        print_table(_HEADINGS, map(_row, comparisons), left=_WORDS)
        print(f"\n{_summary(comparisons)}")
