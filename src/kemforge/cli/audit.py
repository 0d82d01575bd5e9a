from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from kemforge.audit import Audit, Finding, audit_function, audit_scheme, audit_sources, parse_argument
from kemforge.audit.function import BUDGET
from kemforge.audit.masked_timing import audit_masked
from kemforge.audit.power import MAX_TRACES
from kemforge.audit.sources import builds_to_audit
from kemforge.build import Toolchain
from kemforge.build.hooks import with_hooks
from kemforge.catalogue import find_profile, find_schemes
from kemforge.cli import _physical
from kemforge.cli._options import (
    CcOption,
    CflagsOption,
    CoreOption,
    DefineOption,
    HooksOption,
    JsonOption,
    OptionalSchemes,
    PartOption,
    ProfileOption,
    choose_core,
    define_flags,
)
from kemforge.cli._output import note, print_json, progress, say, say_place
from kemforge.errors import RequestError
from kemforge.prose import counted
from kemforge.sim import Image
from kemforge.sim.attributes import core_for

_ARG_HELP = (
    "The function's next argument: secret:BYTES, public:BYTES or out:BYTES for a buffer, or a number. "
    "secret:@FILE and public:@FILE give a buffer's contents, and secret:BYTES,public=START..END leaves a part public. "
    "secret=NUMBER is a secret number, and :int64, :float or :double after a number gives its type."
)
_ACCEPT_HELP = "Take what leaks in this function, or at this FILE:LINE or address, as public. It may be repeated."
_SOURCES_HELP = "Audit the implementation in this folder, as `bench --sources` builds it."
_POWER_HELP = (
    "Run a t-test on simulated power traces of masked ML-KEM, or of --function. Its arguments may then also be "
    "shared:BYTES, a secret as two shares, and random:BYTES, which is fresh in each trace."
)
_TRACES = 1024
_TRACES_HELP = f"Traces in each class, rounded up to a multiple of 256. The default is {_TRACES:,}."
_RELAX_HELP = "Let the function misalign its stack, change FPU registers and read 64 bytes past a buffer."
_TRUST_HELP = "Take --core even if the image was built for another architecture."


def _print_finding(finding: Finding) -> None:
    print()
    say(f"{finding.kind}: {finding.message}")
    if finding.instruction:
        say_place(finding.address, finding.instruction, finding.function, finding.source)
    for call in finding.call_chain:
        say(f"    called from {call.function}, {call.source or hex(call.address)}")
    say(f"    first seen in the run: {finding.run}")


def _print(audit: Audit) -> None:
    verdict = counted(len(audit.findings), "finding") if audit.findings else "no findings"
    runs = counted(len(audit.runs), "run")
    say(f"{audit.subject}: {verdict} in {runs} of {audit.instructions:,} instructions in all")
    for build in audit.builds:
        say(f"    build: {build}")
    say(f"    ran: {', '.join(audit.entry_points)}")
    for line in (*audit.notes, *(f"unfinished: {reason}" for reason in audit.unfinished)):
        say(f"    {line}")
    for finding in audit.accepted:
        site = finding.site
        say(f"    accepted as public: {finding.kind} in {site.function}, {site.source or hex(site.address)}")
    for finding in audit.findings:
        _print_finding(finding)
    if audit.findings:
        print()


def command(
    schemes: OptionalSchemes = None,
    core: CoreOption = None,
    part: PartOption = None,
    profile: ProfileOption = "speed",
    cc: CcOption = None,
    cflags: CflagsOption = None,
    elf: Annotated[Path | None, typer.Option("--elf", metavar="FILE", help="Audit this linked image.")] = None,
    function: Annotated[str | None, typer.Option("--function", metavar="NAME", help="The function to call.")] = None,
    arguments: Annotated[list[str] | None, typer.Option("--arg", metavar="A", help=_ARG_HELP)] = None,
    budget: Annotated[
        int, typer.Option("--budget", metavar="N", min=1, max=1 << 60, help="Stop the function after N instructions.")
    ] = BUDGET,
    trust_core: Annotated[bool, typer.Option("--trust-core", help=_TRUST_HELP)] = False,
    relax: Annotated[bool, typer.Option("--relax", help=_RELAX_HELP)] = False,
    sources: Annotated[list[Path] | None, typer.Option("--sources", metavar="DIR", help=_SOURCES_HELP)] = None,
    include: Annotated[
        list[Path] | None, typer.Option("--include", metavar="DIR", help="Headers and shared code for --sources.")
    ] = None,
    define: DefineOption = None,
    hooks: HooksOption = None,
    accept: Annotated[list[str] | None, typer.Option("--accept", metavar="SITE", help=_ACCEPT_HELP)] = None,
    masked: Annotated[bool, typer.Option("--masked", help="Audit the masked entry points of ML-KEM.")] = False,
    power: Annotated[bool, typer.Option("--power", help=_POWER_HELP)] = False,
    traces: Annotated[
        int | None, typer.Option("--traces", metavar="N", min=1, max=MAX_TRACES, help=_TRACES_HELP)
    ] = None,
    plot: Annotated[
        Path | None, typer.Option("--plot", metavar="FILE.png", help="Draw the t-curves of --power.")
    ] = None,
    faults: Annotated[bool, typer.Option("--faults", help="Skip instructions of masked decapsulation.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Check a linked binary for timing that depends on a secret and for secrets left behind, or against a probe."""
    if masked + power + faults > 1:
        raise RequestError("give one of --masked, --power and --faults")
    if (traces or plot) and not power:
        raise RequestError("--traces and --plot go with --power")
    if (masked or power or faults) and (
        sources or hooks or relax or (accept and not masked) or (function and not power)
    ):
        raise RequestError("that option is for the audit of timing, and does not go with --masked, --power or --faults")
    if elf and (cc or cflags or sources):
        raise RequestError("--cc, --cflags and --sources build an image, but --elf is already built")
    if elf and define:
        raise RequestError("--define is for a build, but --elf is already built")
    if hooks and (elf or sources):
        raise RequestError("--hooks builds our own schemes: leave out --elf and --sources")
    if include and not sources:
        raise RequestError("--include goes with --sources")
    image, chosen, sites = Image(elf) if elf else None, find_profile(profile), accept or []
    target, named = choose_core(core, part), core is not None or part is not None
    if image and not (named and trust_core):
        target = core_for(image, target if named else None)
    power_options = _physical.PowerOptions(traces or _TRACES, plot, as_json)

    def toolchain() -> Toolchain:
        return Toolchain.find(target, cc, cflags).adding(*define_flags(define))

    if image and function:
        # `--arg A B C` gives B and C as plain words, which keeps their order only if there is one --arg.
        if schemes and len(arguments or []) != 1:
            raise RequestError("give either schemes or --function; put --arg once before all arguments, or before each")
        texts = [*(arguments or ()), *(schemes or ())]
        if power:
            raise typer.Exit(not _physical.power_of_function(image, target, function, texts, power_options))
        audits = [audit_function(image, target, function, [*map(parse_argument, texts)], budget, sites, relax)]
    elif function or arguments or relax:
        raise RequestError("--function needs --elf, and --arg and --relax need both")
    elif masked or power or faults:
        built = _physical.find_masked(schemes or [], chosen, target, image, toolchain)
        if power:
            raise typer.Exit(not _physical.power(built, power_options))
        if faults:
            raise typer.Exit(not _physical.faults(built, as_json))
        audits = [audit_masked(built.scheme, built.image, target, sites, built.build)]
    elif sources:
        if len(found := find_schemes(schemes or [])) > 1:
            raise RequestError("--sources is one implementation: name at most one scheme, whose answer it must give")
        compiler = Toolchain.find(target, cc, cflags)
        note(f"building {sources[0]} with {compiler.name}")
        builds = builds_to_audit(compiler, cflags, define_flags(define))
        audits = [audit_sources(sources, include or [], builds, next(iter(found), None), sites)]
    elif found := find_schemes(schemes or []):
        hooked = with_hooks(toolchain(), hooks or ())
        each = progress(found, lambda scheme: scheme.name)
        audits = [audit_scheme(scheme, hooked, chosen, image, sites, hooks or ()) for scheme in each]
    else:
        raise RequestError(
            "name a scheme, as in `kemforge audit ml-kem-768`, or give --sources or --elf and --function"
        )
    for site in sites:
        if not any(finding.is_at(site) for audit in audits for finding in audit.accepted):
            note(f"--accept {site!r} matches no finding")

    if as_json:
        print_json([asdict(audit) for audit in audits])
    else:
        built_as = f"{audits[0].profile} profile" if audits[0].profile else None
        say(", ".join(str(each) for each in (target.name, elf, built_as) if each))
        print()
        for audit in audits:
            _print(audit)
    if any(audit.findings for audit in audits):
        raise typer.Exit(1)
