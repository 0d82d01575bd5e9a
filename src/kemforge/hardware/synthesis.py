"""Yosys's cell counts for UltraScale+, and the longest path through those cells. They are not Vivado's."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kemforge.build.cache import cached
from kemforge.build.toolchain import run_tool
from kemforge.errors import CheckError
from kemforge.hardware import netlist
from kemforge.hardware.design import Accelerator
from kemforge.hardware.sources import code, rtl_sources, tool

# Each module is mapped alone, once however often it is used, so nothing is optimised across its ports.
_MAP = "synth_xilinx -family xcup -noiopad -noclkbuf -nowidelut -top top -run :check; blackbox =A:whitebox"
# Large blocks that several sets have. Their netlists are cached apart, which saves most of the time of later sets.
_SHARED = (
    *("kf_sponge", "kf_row_hasher", "kf_sha512", "kf_aes_ctr"),
    *("kf_ml_kem_stages", "kf_radix_coder", "kf_packer", "kf_unpacker"),
)


@dataclass(frozen=True)
class Area:
    """Its fields are those of `synth --json`."""

    scheme: str
    tool: str
    lut: int  # with those used as memory or shift registers
    lut_as_memory: int
    ff: int
    dsp: int
    bram: float  # of 36 kbit
    logic_levels: int  # LUTs and multipliers on the path that has most
    levels_with_carries: int  # the same, counting each cell of a carry chain too


def _yosys() -> str:
    return tool("yosys", "the package yosys")


def yosys_version() -> str:
    return " ".join(run_tool([_yosys(), "-V"], "yosys does not run").split()[:2])


def run_yosys(files: Mapping[str, str], script: str, *options: str) -> Path:
    """Return the cached netlist. Yosys sees only the files' names, since a path would change its choices."""

    def make(output: Path) -> None:
        with chdir(output.parent):
            for name, text in files.items():
                Path(name).write_text(text)
            run_tool([_yosys(), "-q", *options, "-p", script, "-o", output.name, *files], "Yosys failed")

    return cached("netlist.json", [yosys_version(), script, *options, *files, *files.values()], make)


def sources_of(*tops: str) -> dict[str, str]:
    return {path.name: code(path) for path in rtl_sources(*tops)}


def _mapped(top: str, parameters: Mapping[str, str]) -> dict[str, Any]:
    """The module and all under it, by the names that Yosys gives them with these parameters."""
    chosen = ", ".join(f".{name}({len(bits)}'b{bits})" for name, bits in parameters.items())
    files = sources_of(top) | {"top.v": f"module top; (* keep *) {top} #({chosen}) block (); endmodule\n"}
    apart = [name for name in _SHARED if name != top]
    script = f"hierarchy -top top; blackbox {' '.join(f'*{name}*' for name in apart)}; {_MAP}"
    modules = json.loads(run_yosys(files, script).read_bytes())["modules"]
    found = {name: module for name, module in modules.items() if "blackbox" not in module["attributes"]}
    for kind in {cell["type"] for module in found.values() for cell in module["cells"].values()}:
        for shared in set(apart) & set(kind.split("\\")):
            # A module that is given no parameters keeps its plain name.
            found |= _mapped(shared, {} if kind == shared else modules[kind]["parameter_default_values"])
    return found


def synthesise(design: Accelerator) -> Area:
    """Count the accelerator without its bridge."""
    version, modules = yosys_version(), _mapped(design.top, {})
    counts = netlist.count_cells(modules, design.top)
    if unknown := counts.keys() - netlist.KNOWN:
        raise CheckError(f"{design.name}: {version} left cells that cannot be counted: {', '.join(sorted(unknown))}")

    def count(weights: Mapping[str, int]) -> int:
        return sum(counts[kind] * weight for kind, weight in weights.items())

    levels, with_carries = netlist.longest_paths(modules, design.top)
    return Area(
        scheme=design.name,
        tool=version,
        lut=count(netlist.LOGIC | netlist.MEMORY),
        lut_as_memory=count(netlist.MEMORY),
        ff=count(netlist.FLIP_FLOPS),
        dsp=counts[netlist.DSP],
        bram=count(netlist.HALF_BLOCKS) / 2,
        logic_levels=levels,
        levels_with_carries=with_carries,
    )
