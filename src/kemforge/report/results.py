"""The rows of a report: recorded figures, rivals, fresh measurements and files from `bench --json`."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from kemforge.catalogue import OPERATIONS
from kemforge.catalogue.figures import recorded
from kemforge.catalogue.headline import contested_parts
from kemforge.catalogue.rivals import all_rivals
from kemforge.errors import RequestError
from kemforge.measure.scheme import Measurement

MAX_BYTES = 16 << 20
MAX_RESULTS = 1000  # in one file


@dataclass(frozen=True)
class Result:
    scheme: str
    target: str  # a core or a part
    profile: str
    author: str  # whose implementation it is
    method: str  # how the figures were taken
    cycles: tuple[int, ...]  # by operation
    stack: int | None
    flash: int | None
    functions: tuple[dict[str, int], ...] = field(default=(), compare=False)  # by operation
    from_file: bool = False

    @property
    def total(self) -> int:
        return sum(self.cycles)


def recorded_results() -> list[Result]:
    return [
        Result(
            *build[:3], f"kemforge, {build.variant}".rstrip(", "), f"recorded, {row.compiler} -O3", row[:3], *row[3:5]
        )
        for build, row in recorded().items()
        if build.target not in contested_parts()
    ]


def rival_results(ours: Iterable[Result]) -> list[Result]:
    """The rivals of those builds, the strongest of each first."""
    builds = {(result.scheme, result.target, result.profile) for result in ours}
    return [
        Result(r.scheme, r.target, r.profile, r.name, r.method, tuple(r.cycles.values()), r.stack, r.flash)
        for r in all_rivals()
        if (r.scheme, r.target, r.profile) in builds
    ]


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"`{name}` must be text")
    return "".join(letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in value)


def _count(value: object, name: str, least: int = 0) -> int:
    if type(value) is not int or not least <= value < 1 << 50:
        raise TypeError(f"`{name}` must be a whole number from {least} to 2^50")
    return value


def _object(value: object, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise TypeError(f"{name} must be an object")
    return value


def _result(row: dict[str, Any], author: str) -> Result:
    if "sign" in row:
        raise TypeError("the scheme signs, but the report compares KEMs")
    operations = [_object(row[name], f"`{name}`") for name in OPERATIONS]
    profiles = [_object(operation.get("functions", {}), "`functions`") for operation in operations]
    return Result(
        _text(row["scheme"], "scheme"),
        _text(row.get("part") or row["core"], "core"),
        _text(row.get("profile") or "", "profile"),
        _text(author, "author"),
        f"{_text(row['compiler'], 'compiler')} {_text(row['flags'], 'flags')}",
        tuple(_count(operation["cycles"], "cycles", 1) for operation in operations),
        max(_count(operation["stack"], "stack") for operation in operations),
        _count(row["flash"], "flash"),
        tuple({_text(f, "functions"): _count(n, "functions") for f, n in profile.items()} for profile in profiles),
    )


def measured(measurement: Measurement) -> Result:
    return _result(asdict(measurement), "kemforge")


def read_results(path: Path) -> list[Result]:
    """Read what `bench --json` wrote. Its rows go under the file's name."""
    with path.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    refusal = f"{path} is not the output of `kemforge bench --json`"
    if len(content) > MAX_BYTES:
        raise RequestError(f"{refusal}: it is larger than {MAX_BYTES >> 20} MB")
    try:
        rows = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise RequestError(f"{refusal}: {error}") from None
    if not isinstance(rows, list) or not 0 < len(rows) <= MAX_RESULTS:
        raise RequestError(f"{refusal}: it must hold a list of 1 to {MAX_RESULTS} results")
    results = []
    for number, row in enumerate(rows, 1):
        try:
            results.append(replace(_result(_object(row, "it"), path.name), from_file=True))
        except KeyError as error:
            raise RequestError(f"{refusal}: result {number} has no `{error.args[0]}`") from None
        except TypeError as error:
            raise RequestError(f"{refusal}: in result {number}, {error}") from None
    return results
