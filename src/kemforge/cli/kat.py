from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from kemforge import kat
from kemforge.build import Toolchain
from kemforge.catalogue import find_profile, find_scheme
from kemforge.catalogue.answers import known_digests
from kemforge.cli._options import (
    CcOption,
    CflagsOption,
    CoreOption,
    PartOption,
    ProfileOption,
    SchemeArgument,
    SeedOption,
    choose_core,
    parse_seed,
)
from kemforge.cli._output import note, progress
from kemforge.errors import CheckError, RequestError
from kemforge.files import write_file
from kemforge.measure.kem import Kem


def command(
    scheme: SchemeArgument,
    count: Annotated[
        int | None, typer.Option("--count", "-n", min=1, max=10_000, help="Cases to run; 100 by default.")
    ] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write here.")] = None,
    core: CoreOption = None,
    part: PartOption = None,
    profile: ProfileOption = "speed",
    cc: CcOption = None,
    cflags: CflagsOption = None,
    seed: SeedOption = None,
) -> None:
    """Run NIST's known-answer procedure in the simulator, and print the .rsp file."""
    found, chosen, one = find_scheme(scheme), find_profile(profile), parse_seed(seed)
    if one and count not in (None, 1):
        raise RequestError("--seed gives one case: leave out --count")
    if output and output.is_dir():
        raise RequestError(f"{output} is a folder: name a file")
    toolchain = Toolchain.find(choose_core(core, part), cc, cflags)
    note(f"{found.name} on {toolchain.core.name}, {chosen} profile, {toolchain.name} {' '.join(toolchain.options)}")
    kem = Kem.build(found, toolchain, chosen)
    seeds = [one] if one else kat.seeds(count or 100)
    digests = {} if one else known_digests(found)
    cases = []
    for case_seed in progress(seeds, lambda case_seed: f"seed {case_seed[:8].hex()}..."):
        cases.append(kem.exchange(case_seed).case)
        if len(cases) in digests and kat.digest(cases) != digests[len(cases)]:
            raise CheckError(f"{found.name}: the output up to case {len(cases) - 1} differs from the known answers")
    text = f"# {found.name}\n\n" + "".join(kat.rsp_record(*numbered) + "\n" for numbered in enumerate(cases))
    if output:
        write_file(output, text)
    else:
        print(text, end="")
