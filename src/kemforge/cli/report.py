from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from kemforge.build import Toolchain
from kemforge.catalogue import SCHEMES, Status, find_profile, find_schemes
from kemforge.cli._options import (
    CcOption,
    CflagsOption,
    CoreOption,
    OptionalSchemes,
    PartOption,
    ProfileOption,
    choose_target,
)
from kemforge.cli._output import note, progress
from kemforge.errors import RequestError
from kemforge.files import write_file
from kemforge.measure.scheme import measure_scheme
from kemforge.report import measured, read_results, recorded_results, render


def command(
    schemes: OptionalSchemes = None,
    core: CoreOption = None,
    part: PartOption = None,
    profile: ProfileOption = "speed",
    cc: CcOption = None,
    cflags: CflagsOption = None,
    files: Annotated[
        list[Path] | None, typer.Option("--results", metavar="FILE", help="Add the output of `bench --json`.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path(
        "kemforge-report.html"
    ),
) -> None:
    """Write one HTML page: real parts, figures, plots, rivals, profiles and the hardware ranking.

    Named schemes are measured now. With none, ML-KEM is, and every recorded figure is shown too.
    """
    named, chosen = find_schemes(schemes or []), find_profile(profile)
    target, chip = choose_target(core, part)
    toolchain = Toolchain.find(target, cc, cflags)
    theirs = [result for path in files or () for result in read_results(path)]
    if output.is_dir() or (output.exists() and any(output.samefile(path) for path in files or ())):
        raise RequestError(f"{output} is a folder or one of the results: give -o the name of the page to write")
    wanted = named or [scheme for scheme in SCHEMES if scheme.status == Status.STANDARD]
    fresh = [measured(measure_scheme(s, toolchain, chosen, part=chip)) for s in progress(wanted, lambda s: s.name)]
    builds = {(result.scheme, result.target, result.profile, result.author) for result in fresh}
    older = [r for r in recorded_results() if not named and (r.scheme, r.target, r.profile, r.author) not in builds]
    write_file(output, render([*theirs, *fresh, *older]))
    note(f"wrote {output}")
