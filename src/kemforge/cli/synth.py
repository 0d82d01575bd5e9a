from __future__ import annotations

from dataclasses import asdict

from kemforge.cli._hardware import CombinedOption, one_accelerator
from kemforge.cli._options import JsonOption, SchemeArgument
from kemforge.cli._output import note, print_json, print_table
from kemforge.hardware.synthesis import synthesise


def command(scheme: SchemeArgument, combined: CombinedOption = False, as_json: JsonOption = False) -> None:
    """Count an accelerator's cells for UltraScale+ with Yosys."""
    design = one_accelerator(scheme, combined)
    note(f"synthesising {design.name}; this takes a minute or two, and is then cached")
    area = synthesise(design)
    if as_json:
        print_json(asdict(area))
        return
    rows: list[list[object]] = [
        ["LUTs", area.lut],
        ["  of which memory or shift registers", area.lut_as_memory],
        ["flip-flops", area.ff],
        ["DSPs", area.dsp],
        ["block RAMs of 36 kbit", f"{area.bram:g}"],
        ["logic levels on the longest path", area.logic_levels],
        ["  counting carry cells too", area.levels_with_carries],
    ]
    print_table([area.scheme, ""], rows)
    print(f"\nThese are the counts of {area.tool} for UltraScale+, not Vivado's. Nothing was placed or routed.")
