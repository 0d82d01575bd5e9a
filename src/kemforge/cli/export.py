from __future__ import annotations

from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from kemforge.build.export import arduino_library, earlier_export, exported_files, nist_files, write_export
from kemforge.build.units import HPKE, HPKE_SCHEMES, MASKED_KEM, SHA3
from kemforge.catalogue import Core, Profile, Scheme, Status, find_profile, find_schemes
from kemforge.cli._options import CoreOption, OptionalSchemes, PartOption, choose_core
from kemforge.cli._output import note
from kemforge.errors import RequestError
from kemforge.hardware.design import AcceleratorDesign
from kemforge.hardware.export import rtl_files
from kemforge.hardware.families import DESIGNS, find_designs


class _Export(NamedTuple):
    """All that goes into a folder."""

    schemes: list[Scheme]
    core: Core
    profile: Profile
    nist_api: bool
    driver: bool
    rtl: bool
    sha3: bool
    hpke: bool
    masked: bool
    arduino: bool


def _files(export: _Export, designs: list[AcceleratorDesign]) -> dict[str, bytes]:
    units = [SHA3, HPKE] if export.hpke else [SHA3] if export.sha3 else []
    if export.masked:
        if not (sets := [each for each in export.schemes if each.masked_source]) or export.profile is Profile.SMALL:
            raise RequestError("masking needs a set of ML-KEM, in the speed profile: name one, or give --no-masked")
        units += [scheme.require_masking(export.core) for scheme in sets]
    if export.arduino and not export.schemes:
        raise RequestError(
            "an Arduino library needs a scheme, as in `kemforge export ml-kem-768 --arduino -o kemforge`"
        )
    files = exported_files(export.schemes, export.core, export.profile, export.driver or export.rtl, units)
    if export.nist_api:
        files |= nist_files(export.schemes[0])
    if export.rtl:
        files |= rtl_files(designs)
    return arduino_library(files, export.schemes, export.core) if export.arduino else files


def _warn(export: _Export) -> None:
    for scheme in export.schemes:
        if scheme.status == Status.HYBRID:
            note(f"{scheme.name}: {scheme.note}")
        elif scheme.status != Status.STANDARD:
            note(f"{scheme.name} is not a standard ({scheme.status}). {scheme.note}")
    if export.masked:
        note(
            "Only ML-KEM's functions that say so are masked, to first order. That was checked in simulation, on no "
            "board. Second-order and profiled attacks still work: keep keys short-lived, and limit decapsulations."
        )


def _say_how_to_build(export: _Export, output: Path) -> None:
    if export.arduino:
        print("Keep that folder among your sketchbook's libraries, and include <kemforge.h>.")
        return
    if export.hpke:
        header = "kemforge/hpke.h"
    elif export.schemes:
        header = export.schemes[0].header
    else:
        header = "kemforge/accel.h" if export.driver else "kemforge/sha3.h"
    print(f"Compile every .c and .S file there with -I {output}, and include <{header}>.")
    if export.rtl:
        print(f"rtl.f lists the RTL. Simulate it with: fusesoc --cores-root {output} run --target sim kemforge")


def command(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    schemes: OptionalSchemes = None,
    core: CoreOption = None,
    part: PartOption = None,
    profile: Annotated[str | None, typer.Option("--profile", metavar="PROFILE", help="speed, or small.")] = None,
    nist_api: Annotated[
        bool | None, typer.Option("--nist-api/--no-nist-api", help="Add NIST's api.h and crypto_kem_* functions.")
    ] = None,
    driver: Annotated[
        bool | None, typer.Option("--driver/--no-driver", help="Add the driver of the FPGA accelerators.")
    ] = None,
    rtl: Annotated[
        bool | None, typer.Option("--rtl/--no-rtl", help="Add the driver, their RTL and a FuseSoC core.")
    ] = None,
    sha3: Annotated[
        bool | None, typer.Option("--sha3/--no-sha3", help="Add SHA-3 and SHAKE, for your own use.")
    ] = None,
    hpke: Annotated[
        bool | None, typer.Option("--hpke/--no-hpke", help="Add HPKE, which needs PSA Crypto, and its schemes.")
    ] = None,
    masked: Annotated[
        bool | None, typer.Option("--masked/--no-masked", help="Add masked ML-KEM, for a Cortex-M4 or M33.")
    ] = None,
    arduino: Annotated[
        bool | None, typer.Option("--arduino/--no-arduino", help="Write an Arduino library, with a sketch.")
    ] = None,
) -> None:
    """Write the sources and headers that some schemes need, for any build system.

    Exporting to a folder again updates it, and keeps every choice that you do not give anew.
    """
    earlier = earlier_export(output)
    nist_api, driver = earlier.keeps(nist_api, "api.h"), earlier.keeps(driver, "kemforge/accel.h")
    sha3, hpke = earlier.keeps(sha3, f"src/{SHA3}"), earlier.keeps(hpke, f"src/{HPKE}")
    arduino, rtl = earlier.keeps(arduino, "library.properties"), earlier.keeps(rtl, "rtl.f")
    masked = earlier.keeps(masked, f"src/{MASKED_KEM}")
    found = find_schemes(schemes) if schemes else list(earlier.schemes)
    chosen = earlier.profile if profile is None else find_profile(profile)
    target = choose_core(core, part) if core is not None or part is not None or not earlier.names else earlier.core
    if not target:
        raise RequestError(f"the config.h in {output} no longer says which core it is for: give --core or --part")
    designs = find_designs(schemes or [scheme.name for scheme in found if scheme.name in DESIGNS]) if rtl else []
    if rtl and (arduino or not designs):
        raise RequestError("for --rtl, name a scheme and no Arduino library, as in `kemforge export saber --rtl -o ip`")
    if not (found or driver or sha3 or hpke):
        raise RequestError("name a scheme, as in `kemforge export ml-kem-768 -o crypto`, or give --driver")
    if nist_api and len(found) != 1:
        raise RequestError("NIST's interface has room for one scheme: name exactly one with --nist-api")
    if hpke:
        found = [*found, *(scheme for scheme in find_schemes(HPKE_SCHEMES) if scheme not in found)]

    export = _Export(found, target, chosen, nist_api, driver, rtl, sha3, hpke, masked, arduino)
    files = _files(export, designs)
    for name in write_export(output, files):
        note(f"{output / name} is no longer needed, but was edited and so is kept. Leave it out of the build.")
    _warn(export)
    print(f"Wrote {len(files)} files to {output} for {target.name}, in the {chosen} profile.")
    _say_how_to_build(export, output)
