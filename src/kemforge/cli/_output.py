"""Results go to standard output and progress to standard error. No text is ever read as markup."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.table import Table

_T = TypeVar("_T")


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def say(line: str) -> None:
    """Names come from the user's image, and must not reach the terminal as control codes."""
    print("".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line))


def say_place(address: int, instruction: str, function: str, source: str | None) -> None:
    say(f"    {address:#x}  {instruction}")
    say(f"    in {function}, {source}" if source else f"    in {function}")


def progress(items: Sequence[_T], describe: Callable[[_T], str]) -> Iterator[_T]:
    """Announce each item as its work starts."""
    for number, item in enumerate(items, 1):
        note(f"[{number}/{len(items)}] {describe(item)}")
        yield item


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are words, and the rest are figures. No cell is ever cut short."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="left" if column < left else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else "" if cell is None else str(cell) for cell in row))
    Console(width=10_000, markup=False, emoji=False, highlight=False).print(table)
