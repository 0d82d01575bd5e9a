"""Figures as they were last measured, so that a ranking needs no tools; and the figures of the paper that we follow."""

from __future__ import annotations

import csv
import json
from pathlib import Path
from typing import Any, NamedTuple

from kemforge.catalogue import Profile, figures
from kemforge.catalogue.cores import M4
from kemforge.hardware.cosim import KeypairTiming, Timing
from kemforge.hardware.families import ACCELERATORS, ML_KEM
from kemforge.hardware.routing import RoutedClock, modules_of
from kemforge.hardware.sources import fingerprint
from kemforge.hardware.synthesis import Area

FOLDER = Path(__file__).parent


class Published(NamedTuple):
    """Farahmand, Dang, Andrzejczak and Gaj (2019), tables 3 and 4 and the rankings in its results."""

    group: int  # the lowest of the categories that it compares together: 1 (with 2), 3, or 5 (with 4)
    microseconds: dict[str, int]  # by operation, without `randombytes`. One is missing from our copy.
    places: dict[str, tuple[int, int]]  # by operation: in software, and in codesign


def read(kind: str) -> dict[str, Any]:
    found: dict[str, Any] = json.loads((FOLDER / f"{kind}.json").read_bytes())
    return found


def _with_software() -> dict[str, dict[str, dict[str, Any]]]:
    """The library's cycles are recorded in the catalogue alone, so no page can give others."""
    library, rows = figures.recorded(), read("cycles")
    for name, row in rows.items():
        del row["random_cycles"]
        for operation, counts in row.items():
            software = getattr(library[figures.Build(name, M4.name, Profile.SPEED)], operation)
            counts |= {"software_cycles": software, "speed_up": round(software / counts["firmware_cycles"], 2)}
    return rows


def timings() -> dict[str, dict[str, Timing]]:
    """By set and then by operation: known-answer case 0 on Cortex-M4, with one clock."""
    rows = _with_software().items()
    return {name: {op: Timing(ss="", **row[op]) for op in ("encaps", "decaps")} for name, row in rows}


def keypairs() -> dict[str, KeypairTiming]:
    """The same, for the sets whose accelerators make keys."""
    return {name: KeypairTiming(pk="", **row["keypair"]) for name, row in _with_software().items() if "keypair" in row}


def random_cycles() -> dict[str, int]:
    return {name: row["random_cycles"] for name, row in read("cycles").items()}


def microseconds(name: str, mhz: float) -> dict[str, float]:
    """How long each operation of a set takes on its streams at a clock. Any other name has none."""
    row = _with_software().get(name, {})
    cycles = {op: counts["stream_cycles"] for op, counts in row.items()}
    if row:
        cycles |= {"load_pk": row["encaps"]["load_stream_cycles"], "load_sk": row["decaps"]["load_stream_cycles"]}
    return {op: round(count / mhz, 1) for op, count in cycles.items()}


def rtl_of(kind: str, name: str) -> str:
    return fingerprint(*modules_of(name)) if kind == "clocks" else fingerprint(ACCELERATORS[name].top)


def _current(kind: str) -> dict[str, Any]:
    """A figure that was measured on other RTL than today's is left out."""
    return {name: row for name, row in read(kind).items() if row.pop("rtl") == rtl_of(kind, name)}


def areas() -> dict[str, Area]:
    return {name: Area(**row) for name, row in _current("area").items()}


def clocks() -> dict[str, RoutedClock]:
    return {name: RoutedClock(**row) for name, row in _current("clocks").items()}


def clocks_of_sets() -> dict[str, float]:
    """In MHz. A set that was not routed alone has the clock of the design that combines it with others."""
    routed = {name: clock.mhz for name, clock in clocks().items() if name in ACCELERATORS}
    combined = routed.pop(ML_KEM.name, None)
    return {design.name: combined for design in ML_KEM.sets if combined} | routed


def published() -> dict[str, Published]:
    operations = "encaps", "decaps"
    return {
        row["scheme"]: Published(
            int(row["group"]),
            {op: int(row[f"{op}_us"]) for op in operations if row[f"{op}_us"]},
            {op: (int(row[f"{op}_software"]), int(row[f"{op}_codesign"])) for op in operations},
        )
        for row in csv.DictReader((FOLDER / "paper.csv").read_text().splitlines())
    }
