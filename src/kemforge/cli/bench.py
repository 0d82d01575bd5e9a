from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from kemforge.build import Toolchain
from kemforge.build.hooks import with_hooks
from kemforge.catalogue import Core, Profile, Scheme, find_profile, find_schemes, headline
from kemforge.catalogue.parts import MAX_WAIT_STATES, find_part, part_names
from kemforge.cli._measurements import print_function, print_schemes
from kemforge.cli._options import (
    CcOption,
    CflagsOption,
    CoreOption,
    DefineOption,
    HooksOption,
    IncludeOption,
    JsonOption,
    OptionalSchemes,
    PartOption,
    ProfileOption,
    SeedOption,
    SourcesOption,
    choose_target,
    define_flags,
    parse_seed,
)
from kemforge.cli._output import note, print_json, print_table, progress
from kemforge.errors import RequestError
from kemforge.machine.part import Part
from kemforge.measure.foreign import measure_sources
from kemforge.measure.function import BUDGET, measure_function
from kemforge.measure.scheme import Measurement, measure_one_shot, measure_scheme
from kemforge.measure.signature import SignatureMeasurement
from kemforge.sim import Image
from kemforge.sim.arguments import plain_arguments
from kemforge.sim.attributes import core_for

_ARG_HELP = "The function's next argument: public:BYTES, public:@FILE or out:BYTES for a buffer, or an integer."


@dataclass(frozen=True)
class _Bench:
    """What to build with, where to run it, and how to show the result."""

    core: Core
    part: Part | None
    cc: str | None
    cflags: str | None
    defines: tuple[str, ...]
    hooks: Sequence[Path]
    seed: bytes | None
    seeds: int | None
    functions: bool
    as_json: bool

    def toolchain(self, core: Core | None = None) -> Toolchain:
        return Toolchain.find(core or self.core, self.cc, self.cflags).adding(*self.defines)

    @property
    def contested(self) -> str:
        """The name under which rivals were measured here. None met a part that the user has changed."""
        if not self.part:
            return self.core.name
        is_listed = self.part.name in part_names() and self.part == find_part(self.part.name)
        return self.part.name if is_listed else ""

    def show(self, results: Sequence[Measurement | SignatureMeasurement], prepared: bool = False) -> None:
        if self.as_json:
            print_json([asdict(result) for result in results])
        else:
            print_schemes(results, self.contested, self.functions, prepared)


def _bench_schemes(bench: _Bench, schemes: list[Scheme], profile: Profile, prepared: bool) -> None:
    toolchain, results = with_hooks(bench.toolchain(), bench.hooks), []
    for scheme in progress(schemes, lambda scheme: scheme.name):
        build = scheme, toolchain, profile, bench.seed
        result = measure_scheme(*build, prepared, bench.part, bench.seeds or 1, bench.hooks)
        results.append(
            result if prepared else replace(result, exchange=measure_one_shot(*build, bench.part, bench.hooks))
        )
    bench.show(results, prepared)


def _bench_parts(bench: _Bench, schemes: list[Scheme], profile: Profile) -> None:
    jobs = [(scheme, find_part(name)) for scheme in schemes for name in headline.contested_parts()]
    results = [
        measure_scheme(scheme, with_hooks(bench.toolchain(part.tuned_core), ()), profile, bench.seed, part=part)
        for scheme, part in progress(jobs, lambda job: f"{job[0].name} on {job[1].name}")
    ]
    if bench.as_json:
        bench.show(results)
        return
    for scheme in schemes:
        print(f"{scheme.name}, {results[0].compiler}\n")
        rows = (r.on(part).row for r, (each, part) in zip(results, jobs, strict=True) if each is scheme)
        print_table(headline.HEADINGS, rows, headline.WORDS)
        print()
    print(fill(f"Known answers match. Every figure is simulated. {headline.LEGEND}", 120))


def _bench_sources(bench: _Bench, sources: list[Path], include: list[Path], schemes: list[Scheme]) -> None:
    if len(schemes) > 1:
        raise RequestError("--sources is one implementation: name at most one scheme, whose known answer it must give")
    scheme, toolchain = next(iter(schemes), None), bench.toolchain()
    note(f"building {sources[0]} with {toolchain.name}")
    bench.show([measure_sources(sources, include, toolchain, scheme, bench.seed, bench.part, bench.seeds)])


def _bench_function(bench: _Bench, elf: Path, core_named: bool, function: str, words: list[str], budget: int) -> None:
    arguments, image = plain_arguments(words), Image(elf)
    target = bench.part or (bench.core if core_named else core_for(image, None))
    result = measure_function(image, target, function, arguments, budget)
    if bench.as_json:
        print_json(asdict(result))
    else:
        print_function(result)


def command(
    schemes: OptionalSchemes = None,
    core: CoreOption = None,
    part: PartOption = None,
    parts: Annotated[bool, typer.Option("--parts", help="Compare the common parts, a row for each.")] = False,
    wait_states: Annotated[
        int | None,
        typer.Option(
            "--wait-states", metavar="N", min=0, max=MAX_WAIT_STATES, help="Replace those of the part's flash."
        ),
    ] = None,
    profile: ProfileOption = "speed",
    cc: CcOption = None,
    cflags: CflagsOption = None,
    seed: SeedOption = None,
    seeds: Annotated[
        int | None, typer.Option("--seeds", metavar="N", min=1, max=10_000, help="Show the spread over N seeds.")
    ] = None,
    functions: Annotated[
        bool, typer.Option("--functions", help="Also show the cycles spent in each function.")
    ] = False,
    prepared: Annotated[
        bool, typer.Option("--prepared", help="Encapsulate and decapsulate with prepared keys.")
    ] = False,
    sources: SourcesOption = None,
    include: IncludeOption = None,
    define: DefineOption = None,
    hooks: HooksOption = None,
    elf: Annotated[Path | None, typer.Option("--elf", metavar="FILE", help="Measure a function of this image.")] = None,
    function: Annotated[str | None, typer.Option("--function", metavar="NAME", help="The function to call.")] = None,
    arguments: Annotated[list[str] | None, typer.Option("--arg", metavar="A", help=_ARG_HELP)] = None,
    budget: Annotated[
        int, typer.Option("--budget", metavar="N", min=1, max=1 << 60, help="Stop the function after N instructions.")
    ] = BUDGET,
    as_json: JsonOption = False,
) -> None:
    """Build schemes, check them against known answers, and measure their cycles, stack and flash."""
    bench = _Bench(
        *choose_target(core, part, wait_states),
        cc,
        cflags,
        define_flags(define),
        hooks or (),
        parse_seed(seed),
        seeds,
        functions,
        as_json,
    )
    if hooks and (parts or elf or sources):
        raise RequestError("--hooks builds our own schemes for one target: leave out --parts, --elf and --sources")
    if parts and (core or part or elf or function or sources or functions or prepared or seeds):
        raise RequestError("--parts measures our own schemes on parts of its choice: it takes only build options")
    if elf or function or arguments:
        if not (elf and function):
            raise RequestError("--elf and --function go together, and --arg needs both")
        if cc or cflags or seed or seeds or prepared or sources or include or define:
            raise RequestError(
                "--elf is already built: leave out --cc, --cflags, --seed, --prepared, and --sources with its options"
            )
        # `--arg A B C` gives B and C as plain words, which keeps their order only if there is one --arg.
        if schemes and len(arguments or []) != 1:
            raise RequestError("give either schemes or --function; put --arg once before all arguments, or before each")
        _bench_function(bench, elf, bool(core), function, [*(arguments or ()), *(schemes or ())], budget)
        return

    found, chosen = find_schemes(schemes or []), find_profile(profile)
    if sources:
        if prepared:
            raise RequestError("NIST's interface has no prepared keys: leave out --prepared")
        _bench_sources(bench, sources, include or [], found)
    elif not found:
        raise RequestError("name a scheme, as in `kemforge bench ml-kem-768`, or give --sources or --elf")
    elif include:
        raise RequestError("--include goes with --sources")
    elif parts:
        _bench_parts(bench, found, chosen)
    else:
        _bench_schemes(bench, found, chosen, prepared)
