from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from kemforge.build import Toolchain
from kemforge.catalogue.scheme import OPERATIONS
from kemforge.cli._hardware import CombinedOption, RatioOption, combined_designs, one_design, parse_ratio
from kemforge.cli._options import (
    CcOption,
    CoreOption,
    JsonOption,
    PartOption,
    SchemeArgument,
    SeedOption,
    choose_core,
    parse_seed,
)
from kemforge.cli._output import note, print_json, print_table
from kemforge.errors import RequestError
from kemforge.hardware.cosim import Cosimulation, cosimulate
from kemforge.hardware.families import ML_KEM

_ROWS = {
    "stream_cycles": "stream, key loaded",
    "load_stream_cycles": "stream, loading the key",
    "total": "stream, both together",
    "clear_cycles": "stream, clearing up after",
    "firmware_cycles": "firmware, sending the key",
    "transfer_cycles": "  of which transfers",
    "loaded_firmware_cycles": "firmware, key loaded",
    "software_cycles": "software alone",
}


def _print(result: Cosimulation) -> None:
    columns = {name: timing for name, timing in result.as_json().items() if name in OPERATIONS}
    for timing in columns.values():
        timing["total"] = timing["stream_cycles"] + timing.get("load_stream_cycles", 0)
    print(f"{result.scheme} in {result.top}, on {result.core}, {result.compiler}, clock ratio {result.clock_ratio:g}\n")
    rows = [[label, *(timing.get(field, "") for timing in columns.values())] for field, label in _ROWS.items()]
    for label, field in ("sending the key", "firmware_cycles"), ("key loaded", "loaded_firmware_cycles"):
        ratios = (f"{t['software_cycles'] / t[field]:.1f}" if field in t else "" for t in columns.values())
        rows.append([f"speed-up, {label}", *ratios])
    print_table(["cycles", *columns], rows)
    print(f"\nEncaps also draws {result.random_bytes:,} random bytes, {result.random_cycles:,} cycles of SHAKE256.")
    checked = "the known answer" if result.known_answer else "the library's answer"
    print(f"The RTL gives {checked}. All cycles are simulated: the accelerator's for streams, else the processor's.")


def command(
    scheme: SchemeArgument,
    seed: SeedOption = None,
    core: CoreOption = None,
    part: PartOption = None,
    cc: CcOption = None,
    combined: CombinedOption = False,
    clock_ratio: RatioOption = 1,
    waveform: Annotated[
        Path | None, typer.Option("--waveform", metavar="FILE", help="Write the firmware's run as a VCD file.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run the driver as firmware against an accelerator's RTL, check its bytes, and count cycles."""
    designs = combined_designs(scheme) if combined else [one_design(scheme)]
    case, ratio, within = parse_seed(seed), parse_ratio(clock_ratio), ML_KEM if combined else None
    if waveform and (waveform.is_dir() or not waveform.parent.is_dir()):
        raise RequestError(f"--waveform needs the name of a file in a folder that exists, not {waveform}")
    if waveform and len(designs) > 1:
        raise RequestError(f"a waveform holds one set, and {scheme} names {len(designs)}")
    toolchain = Toolchain.find(choose_core(core, part), cc)
    note(f"simulating {', '.join(design.name for design in designs)}; the first run also compiles the RTL")
    if waveform:
        with tempfile.TemporaryDirectory(dir=waveform.parent) as scratch:
            results = [cosimulate(designs[0], toolchain, case, ratio, draft := Path(scratch, "draft.vcd"), within)]
            draft.replace(waveform)
    else:
        results = [cosimulate(design, toolchain, case, ratio, within=within) for design in designs]
    if as_json:
        print_json([result.as_json() for result in results] if len(results) > 1 else results[0].as_json())
        return
    for result in results:
        if result is not results[0]:
            print()
        _print(result)
