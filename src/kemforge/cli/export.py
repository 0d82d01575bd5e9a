from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from kemforge.build.export import arduino_library, exported_files, nist_files, write_export
from kemforge.build.units import HPKE, HPKE_SCHEMES, SHA3
from kemforge.catalogue import Status, find_profile, find_schemes
from kemforge.cli._options import CoreOption, OptionalSchemes, PartOption, ProfileOption, choose_core
from kemforge.cli._output import note
from kemforge.errors import RequestError


def command(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    schemes: OptionalSchemes = None,
    core: CoreOption = None,
    part: PartOption = None,
    profile: ProfileOption = "speed",
    nist_api: Annotated[bool, typer.Option("--nist-api", help="Add NIST's api.h and crypto_kem_* functions.")] = False,
    driver: Annotated[bool, typer.Option("--driver", help="Add the driver of the FPGA accelerators.")] = False,
    sha3: Annotated[bool, typer.Option("--sha3", help="Add SHA-3 and SHAKE, for your own use.")] = False,
    hpke: Annotated[bool, typer.Option("--hpke", help="Add HPKE, which needs PSA Crypto, and its schemes.")] = False,
    arduino: Annotated[bool, typer.Option("--arduino", help="Write an Arduino library, with a sketch.")] = False,
) -> None:
    """Write the sources and headers that some schemes need, for any build system."""
    found, target, chosen = find_schemes(schemes or []), choose_core(core, part), find_profile(profile)
    units = [SHA3] * (sha3 or hpke) + [HPKE] * hpke
    if not found and not driver and not units:
        raise RequestError("name a scheme, as in `kemforge export ml-kem-768 -o crypto`, or give --driver")
    if nist_api and len(found) != 1:
        raise RequestError("NIST's interface has room for one scheme: name exactly one with --nist-api")
    found = [*found, *(scheme for scheme in find_schemes(HPKE_SCHEMES * hpke) if scheme not in found)]
    if arduino and not found:
        raise RequestError(
            "an Arduino library needs a scheme, as in `kemforge export ml-kem-768 --arduino -o kemforge`"
        )
    files = exported_files(found, target, chosen, driver, units) | (nist_files(found[0]) if nist_api else {})
    if arduino:
        files = arduino_library(files, found, target)
    for name in write_export(output, files):
        note(f"{output / name} is no longer needed, but was edited and so is kept. Leave it out of the build.")
    for scheme in found:
        if scheme.status == Status.HYBRID:
            note(f"{scheme.name}: {scheme.note}")
        elif scheme.status != Status.STANDARD:
            note(f"{scheme.name} is not a standard ({scheme.status}). {scheme.note}")
    print(f"Wrote {len(files)} files to {output} for {target.name}, in the {chosen} profile.")
    if arduino:
        print("Keep that folder among your sketchbook's libraries, and include <kemforge.h>.")
        return
    header = "kemforge/hpke.h" if hpke else found[0].header if found else f"kemforge/{'accel' if driver else 'sha3'}.h"
    print(f"Compile every .c and .S file there with -I {output}, and include <{header}>.")
