"""Cycles that someone measured on a board, beside the simulator's for the same image."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kemforge.catalogue import find_core
from kemforge.catalogue.parts import MAX_WAIT_STATES, find_part, part_names
from kemforge.errors import RequestError
from kemforge.machine.core import Core
from kemforge.machine.part import Part
from kemforge.measure.function import measure_function
from kemforge.sim import Argument, Image
from kemforge.sim.arguments import plain_arguments

COLUMNS = ("target", "wait_states", "cycles", "image", "function", "arguments")
_MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class BoardCase:
    target: Core | Part
    image: Path
    function: str
    words: str  # its arguments, as they were written
    arguments: list[Argument]
    cycles: int
    source: str


@dataclass(frozen=True)
class Comparison:
    """Its fields are those of `calibrate --json`."""

    target: str
    wait_states: int
    image: str
    function: str
    arguments: str
    source: str
    silicon: int
    model: int

    @property
    def error(self) -> float:
        return self.model / self.silicon - 1


def _number(row: dict[str, str], column: str, least: int, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", row[column]) or not least <= int(row[column]) <= most:
        raise RequestError(
            f"{column} must be a whole number from {least} to {most:,}, in digits only, not {row[column]!r}"
        )
    return int(row[column])


def _target(row: dict[str, str], folder: Path) -> Core | Part:
    name, waits = row["target"], _number(row, "wait_states", 0, MAX_WAIT_STATES)
    if name.lower().endswith(".toml"):
        return find_part(str(folder.absolute() / name)).with_wait_states(waits)
    return find_part(name).with_wait_states(waits) if waits or name.lower() in part_names() else find_core(name)


def _case(row: dict[str, str], folder: Path) -> BoardCase:
    if empty := [column for column in COLUMNS[:-1] if not row.get(column)]:
        raise RequestError(f"it has no {empty[0]}")
    if not (image := folder / "images" / row["image"]).is_file():
        raise RequestError(f"{image} is not a file")
    words, cycles = row.get("arguments", ""), _number(row, "cycles", 1, 10**12)
    arguments = plain_arguments(words.split())
    return BoardCase(_target(row, folder), image, row["function"], words, arguments, cycles, row.get("source", ""))


def read_cases(folder: Path) -> list[BoardCase]:
    path = folder / "cases.csv"
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise RequestError(f"{folder} has no cases.csv of at most {_MAX_BYTES >> 20} MB")
    cases, heading = [], None
    reader = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig", errors="replace")), skipinitialspace=True)
    try:
        for cells in filter(any, ([cell.strip() for cell in line] for line in reader)):
            if heading is None:
                heading = [re.sub("[ -]", "_", cell.lower()) for cell in cells]
                if not set(heading) >= set(COLUMNS):
                    raise RequestError(f"the heading must name {', '.join(COLUMNS)}, with commas between them")
            elif any(cells[len(heading) :]):
                raise RequestError("it has more cells than the heading")
            else:
                cases.append(_case(dict(zip(heading, cells, strict=False)), folder))
    except (csv.Error, ValueError) as error:
        raise RequestError(f"{path}, line {reader.line_num}: {error}") from None
    if not cases:
        raise RequestError(f"{path} has no cases")
    return cases


def compare(case: BoardCase) -> Comparison:
    got = measure_function(Image(case.image), case.target, case.function, case.arguments)
    names = case.target.name, got.wait_states, case.image.name, case.function, case.words, case.source
    return Comparison(*names, silicon=case.cycles, model=got.cycles)


def root_mean_square(comparisons: Sequence[Comparison]) -> float:
    return math.sqrt(sum(each.error**2 for each in comparisons) / len(comparisons))
