from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from kemforge.build.export import exported_files, write_export
from kemforge.build.toolchain import Toolchain
from kemforge.catalogue import Core, find_profile, find_schemes
from kemforge.cli._options import CcOption, CoreOption, JsonOption, OptionalSchemes, PartOption, choose_core
from kemforge.cli._output import note, print_json, print_table
from kemforge.errors import CheckError, RequestError
from kemforge.prove.export import exported_core, goals, verdicts
from kemforge.prove.folder import changes


def command(
    schemes: OptionalSchemes = None,
    core: CoreOption = None,
    part: PartOption = None,
    profile: Annotated[
        str | None, typer.Option("--profile", metavar="PROFILE", help="speed, which is the default, or small.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option("--export", metavar="DIR", help="Prove all the assembly in this export instead.")
    ] = None,
    cc: CcOption = None,
    as_json: JsonOption = False,
) -> None:
    """Prove the assembly of ML-KEM and X25519 correct for every input, from its bytes."""
    if export:
        if schemes or core or part or profile:
            raise RequestError("an export names its own schemes, core and profile: give --export alone")
        _prove(export, cc, None, as_json)
    elif not schemes:
        raise RequestError("name a scheme, as in `kemforge prove ml-kem-768`, or give --export DIR")
    else:
        target = choose_core(core, part)
        with tempfile.TemporaryDirectory() as folder:
            write_export(Path(folder), exported_files(find_schemes(schemes), target, find_profile(profile or "speed")))
            _prove(Path(folder), cc, target, as_json)


def _prove(export: Path, cc: str | None, core: Core | None, as_json: bool) -> None:
    wanted, found = list(goals(export, cc, core)), []
    toolchain = Toolchain.find(core or exported_core(export), cc)
    changed = changes(export)
    for verdict in verdicts(wanted):
        found.append(verdict)
        note(f"[{len(found)}/{len(wanted)}] {verdict.name}")
    if as_json:
        rows = [{"name": v.name, "source": v.source, "proved": not v.failure, "reason": v.failure} for v in found]
        print_json({"core": toolchain.core.name, "compiler": toolchain.name, "changed": changed, "results": rows})
    else:
        print_table(
            ("Goal", "Source", "Verdict"), ((v.name, v.source, "FAILED" if v.failure else "holds") for v in found), 3
        )
        print(f"Assembled for {toolchain.core.name} by {toolchain.name}.")
        for name, how in changed.items():
            print(f"Differs from the manifest: {name if name.isprintable() else ascii(name)} ({how})")
    if failures := [f"  {v.name} ({v.source}): {v.failure}" for v in found if v.failure]:
        raise CheckError("\n".join([f"{len(failures)} of {len(found)} goals are not proved:", *failures]))
    if not as_json:
        print(f"All {len(found)} goals hold. SECURITY.md says what that means, and what it rests on.")
