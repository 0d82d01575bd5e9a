"""The accelerators: the RTL's package of constants, and the top of each set with its programs."""

from __future__ import annotations

from ..hardware import verilog
from ..hardware.families import DESIGNS


def files() -> dict[str, str]:
    found = {"rtl/engine/kf_pkg.sv": verilog.package(DESIGNS.values())}
    for design in DESIGNS.values():
        found[f"rtl/sets/{design.top}.v"] = verilog.top(design)
    return found
