"""The accelerators: the RTL's package of constants, the top of each set, and the driver's list of sets."""

from __future__ import annotations

from kemforge.hardware import driver, verilog
from kemforge.hardware.families import ACCELERATORS, DESIGNS


def files() -> dict[str, str]:
    found = {"rtl/engine/kf_pkg.sv": verilog.package(DESIGNS.values())}
    found["lib/include/kemforge/accel_sets.h"] = driver.sets_header(DESIGNS.values())
    for design in ACCELERATORS.values():
        found[f"rtl/sets/{design.top}.v"] = verilog.top(design)
    return found
