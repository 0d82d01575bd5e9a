from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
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
    DefineOption,
    IncludeOption,
    PartOption,
    ProfileOption,
    SeedOption,
    SourcesOption,
    choose_core,
    define_flags,
    parse_seed,
)
from kemforge.cli._output import note, progress
from kemforge.errors import CheckError, RequestError
from kemforge.files import write_file
from kemforge.measure.answers import explain_miss, find_answers, runner
from kemforge.measure.foreign import link_sources
from kemforge.measure.kem import Kem
from kemforge.measure.nist import Program

Runner = Callable[[kat.Record], kat.Case | kat.Signed]

_RSP_HELP = "Check against this .rsp file. With --sources, the default is the one that comes with them."


def _write(name: str, run: Runner, requests: list[kat.Record], digests: dict[int, str], output: Path | None) -> None:
    cases = []
    for request in progress(requests, lambda request: f"seed {request['seed'][:8].hex()}..."):
        cases.append(run(request))
        if len(cases) in digests and kat.digest(cases) != digests[len(cases)]:
            raise CheckError(f"{name}: the output up to case {len(cases) - 1} differs from the known answers")
    text = f"# {name}\n\n" + "".join(kat.rsp_record(*numbered) + "\n" for numbered in enumerate(cases))
    if output:
        write_file(output, text)
    else:
        print(text, end="")


def _check(
    name: str, run: Runner, signs: bool, rsp: Path, count: int | None, explain: Callable[[kat.Record], str]
) -> None:
    """The whole file is read once first, so that a fault in it shows at once."""
    fields, total = (kat.Signed if signs else kat.Case)._fields, 0
    for total, record in enumerate(kat.read_rsp(rsp), 1):
        if absent := [field for field in fields if field not in record or not (record[field] or field == "msg")]:
            kind = "signature scheme" if signs else "KEM"
            raise RequestError(f"{rsp}: case {total - 1} has no {absent[0]}, as the .rsp file of a {kind} does")
        if len(record["seed"]) != kat.SEED_BYTES:
            raise RequestError(f"{rsp}: the seed of case {total - 1} must have {kat.SEED_BYTES} bytes")
    numbers = range(min(count or total, total))
    for number, record in zip(progress(numbers, lambda n: f"case {n}"), kat.read_rsp(rsp), strict=False):
        if difference := kat.difference(run(record), record):
            raise CheckError(f"{name}: in case {number} of {rsp}, {difference}. {explain(record)}".strip())
    print(f"{name}: {len(numbers)} of the {total} cases in {rsp} were run, and match.")


def _own_answers(folder: Path, program: Program) -> Path:
    found = find_answers(folder, program)
    if len(found) > 1:
        raise RequestError(f"several files may hold its answers: give --rsp {' or '.join(map(str, found[:4]))}")
    if not found:
        raise RequestError(
            f"found no .rsp file for keys of {program.api.sizes.pk:,} and {program.api.sizes.sk:,} bytes in {folder} "
            "or a KAT folder above it: name one with --rsp FILE, or write one with -o FILE"
        )
    return found[0]


def command(
    scheme: Annotated[str | None, typer.Argument(metavar="SCHEME", help="A name from `kemforge list`.")] = None,
    count: Annotated[
        int | None, typer.Option("--count", "-n", min=1, max=10_000, help="Cases to run: 100, or all of a file.")
    ] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write here.")] = None,
    core: CoreOption = None,
    part: PartOption = None,
    profile: ProfileOption = "speed",
    cc: CcOption = None,
    cflags: CflagsOption = None,
    seed: SeedOption = None,
    sources: SourcesOption = None,
    include: IncludeOption = None,
    define: DefineOption = None,
    rsp: Annotated[Path | None, typer.Option("--rsp", metavar="FILE", help=_RSP_HELP)] = None,
) -> None:
    """Run NIST's known-answer procedure in the simulator, and print the .rsp file or check one."""
    if scheme and scheme.lower().endswith(".rsp"):
        raise RequestError(f"a file to check goes after --rsp: give --rsp {scheme}")
    found, chosen, one = find_scheme(scheme) if scheme else None, find_profile(profile), parse_seed(seed)
    if one and count not in (None, 1):
        raise RequestError("--seed gives one case: leave out --count")
    if rsp and (one or output):
        raise RequestError("--rsp checks the cases of a file, and writes nothing: leave out --seed and -o")
    if rsp and not rsp.is_file():
        raise RequestError(f"{rsp} is not a file")
    if output and output.is_dir():
        raise RequestError(f"{output} is a folder: name a file")
    if (include or define) and not sources:
        raise RequestError("--include and --define go with --sources")
    toolchain = Toolchain.find(choose_core(core, part), cc, cflags)
    run: Runner
    explain: Callable[[kat.Record], str]
    if sources:
        note(f"building {sources[0]} with {toolchain.name}")
        toolchain = replace(toolchain, options=(*toolchain.options, *define_flags(define)))
        program = link_sources(sources, include or [], toolchain, found)
        for line in program.notes:
            note(line)
        name, signs, (run, draws) = program.api.name, program.api.signs, runner(program)
        explain = partial(explain_miss, program, draws)
        if not (rsp or output or one or found):
            rsp = _own_answers(sources[0], program)
    elif found:
        note(f"{found.name} on {toolchain.core.name}, {chosen} profile, {toolchain.name} {' '.join(toolchain.options)}")
        name, signs, kem = found.name, False, Kem.build(found, toolchain, chosen)
        run, explain = lambda record: kem.exchange(record["seed"]).case, lambda _: ""
    else:
        raise RequestError("name a scheme, as in `kemforge kat ml-kem-768`, or give --sources")
    if rsp:
        _check(name, run, signs, rsp, count, explain)
    elif one:
        _write(name, run, [kat.requests(1, signs)[0] | {"seed": one}], {}, output)
    else:
        _write(name, run, kat.requests(count or 100, signs), known_digests(found) if found else {}, output)
