"""Other implementations' figures, to print beside ours."""

from __future__ import annotations

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kemforge.catalogue.scheme import OPERATIONS


@dataclass(frozen=True)
class Rival:
    scheme: str
    target: str  # a core or a part
    profile: str  # the one of ours that has the same aim
    name: str
    method: str  # `simulated`, `silicon`, `mixed` or `summed`, as docs/figures.md explains
    cycles: dict[str, int]
    stack: int | None
    flash: int | None


@cache
def all_rivals() -> list[Rival]:
    return [
        Rival(
            row["scheme"],
            row["target"],
            row["profile"],
            row["name"],
            row["method"],
            {operation: int(row[operation]) for operation in OPERATIONS},
            *(int(row[size]) if row[size] else None for size in ("stack", "flash")),
        )
        for row in csv.DictReader(Path(__file__).with_suffix(".csv").read_text(encoding="utf-8").splitlines())
    ]


def rivals(scheme: str, target: str, profile: str) -> list[Rival]:
    """The strongest comes first."""
    return [rival for rival in all_rivals() if (rival.scheme, rival.target, rival.profile) == (scheme, target, profile)]
