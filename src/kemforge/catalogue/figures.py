"""Our own figures, as `make figures` last recorded them. Tests hold the library to them."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from kemforge.catalogue import COMMON_CORES, SCHEMES, Profile, Status
from kemforge.catalogue.cores import M4
from kemforge.catalogue.headline import OnPart, contested_parts
from kemforge.catalogue.rivals import all_rivals, rivals

FILE = Path(__file__).with_suffix(".csv")


class Choice(StrEnum):
    PLAIN = ""
    FPU = "KF_USE_FPU"
    PREPARED = "prepared keys"
    MASKED = "masked"


class Build(NamedTuple):
    scheme: str
    target: str  # a core or a part
    profile: str
    variant: str = Choice.PLAIN


class Figures(NamedTuple):
    """Cycles of known-answer case 0, and bytes."""

    keypair: int
    encaps: int
    decaps: int
    stack: int
    flash: int
    compiler: str


def builds() -> list[Build]:
    """Every set at its fastest and wherever it has a rival; a standard set also on each of the common cores."""
    found, common = [], [core.name for core in COMMON_CORES]
    targets = dict.fromkeys((*common, *(rival.target for rival in all_rivals())))
    for scheme in SCHEMES:
        standard = scheme.status == Status.STANDARD
        for build in (Build(scheme.name, target, profile.value) for target in targets for profile in Profile):
            fastest = (build.target, build.profile) == (M4.name, Profile.SPEED)
            if fastest or (standard and build.target in common) or rivals(*build[:3]):
                found.append(build)
            if fastest and standard:
                found += [build._replace(variant=each) for each in (Choice.FPU, Choice.PREPARED, Choice.MASKED)]
    return found


def recorded() -> dict[Build, Figures]:
    _, *rows = csv.reader(FILE.read_text().splitlines())
    return {Build(*row[:4]): Figures._make([*map(int, row[4:-1]), row[-1]]) for row in rows}


def recorded_on_parts() -> list[OnPart]:
    return [OnPart.named(*build[:3], row[:5]) for build, row in recorded().items() if build.target in contested_parts()]


def as_csv(rows: Iterable[tuple[Build, Figures]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([Build._fields + Figures._fields, *((*build, *figures) for build, figures in rows)])
    return text.getvalue()
