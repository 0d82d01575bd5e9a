"""The depths behind each header's stack macros, as `make figures` recorded them."""

from __future__ import annotations

import csv
from pathlib import Path

from kemforge.catalogue.cores import Profile
from kemforge.catalogue.scheme import OPERATIONS

FILE = Path(__file__).with_suffix(".csv")
COLUMNS = (*OPERATIONS, "others")  # the last is 0 unless a set's further functions declare a depth of their own
Depths = dict[tuple[str, Profile], tuple[int, ...]]  # for a set and a profile, the bytes of each column


def recorded() -> Depths:
    rows = csv.DictReader(FILE.read_text().splitlines())
    return {(row["scheme"], Profile(row["profile"])): tuple(int(row[name]) for name in COLUMNS) for row in rows}


def as_csv(depths: Depths) -> str:
    rows = [("scheme", "profile", *COLUMNS), *((*key, *depths[key]) for key in sorted(depths))]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)
