"""Yosys's cell counts for UltraScale+, and the longest path through those cells. They are not Vivado's."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from ..build.cache import cached
from ..build.toolchain import run_tool
from ..errors import CheckError
from .design import Design
from .sources import rtl_sources, tool

# Each module is mapped alone, once however often it is used, so nothing is optimised across its ports.
_MAP = "synth_xilinx -family xcup -noiopad -noclkbuf -nowidelut -top {top} -run :check; flatten; hierarchy -top {top}"
_JOIN = "blackbox =A:whitebox; hierarchy -purge_lib -top {top}; flatten; opt_clean; rename -hide; rename -enumerate"
# Large blocks with no parameters. Their netlists are cached apart, which halves the time of every set but the first.
_SHARED = (
    *("kf_sponge", "kf_row_hasher", "kf_sha512", "kf_aes_ctr"),
    *("kf_ntt", "kf_radix_coder", "kf_packer", "kf_unpacker"),
)

# How many of a slice's LUTs each cell takes (AMD UG574 and UG974).
_LOGIC = {"INV": 1} | {f"LUT{inputs}": 1 for inputs in range(1, 7)}
_MEMORY = {
    **dict.fromkeys(("SRL16E", "SRLC32E", "RAM32X1S", "RAM64X1S"), 1),
    **dict.fromkeys(("RAM32X1D", "RAM64X1D", "RAM128X1S"), 2),
    **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), 4),
    **dict.fromkeys(("RAM32M16", "RAM64M8", "RAM256X1D", "RAM512X1S", "RAM32X16DR8", "RAM64X8SW"), 8),
}
_FLIP_FLOPS = dict.fromkeys(("FDRE", "FDSE", "FDCE", "FDPE"), 1)
_HALF_BLOCKS = {"RAMB18E2": 1, "RAMB36E2": 2}
_CARRIES = ("CARRY4", "CARRY8")
_KNOWN = {*_LOGIC, *_MEMORY, *_FLIP_FLOPS, *_HALF_BLOCKS, *_CARRIES, "DSP48E2", "MUXF7", "MUXF8", "MUXF9"}


@dataclass(frozen=True)
class Area:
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


def run_yosys(sources: Sequence[Path], script: str, netlist: Path, *options: str) -> None:
    """Paths go as arguments, so that Yosys never reads one as part of a script. Their suffixes give their formats."""
    run_tool([_yosys(), "-q", *options, "-p", script, "-o", netlist, *sources], "Yosys failed")


def _mapped(top: str, apart: Sequence[str] = ()) -> Path:
    """Return a cached netlist, with holes for the modules in `apart`."""
    sources = rtl_sources(top)
    script = f"hierarchy -top {top}; {''.join(f'blackbox {name}; ' for name in apart)}{_MAP.format(top=top)}"
    inputs: list[str | bytes] = [yosys_version(), script, *(path.read_bytes() for path in sources)]
    return cached(f"{top}.il", inputs, lambda output: run_yosys(sources, script, output))


def _inputs(cell: dict[str, Any]) -> Iterator[int]:
    """The nets that reach a cell's outputs within a cycle."""
    kind = cell["type"]
    for port, nets in cell["connections"].items():
        if cell["port_directions"][port] == "input" and kind not in _FLIP_FLOPS and kind not in _HALF_BLOCKS:
            writes = re.fullmatch({"RAM32M16": "ADDRH", "RAM64M8": "ADDRH"}.get(kind, ""), port)
            if kind not in _MEMORY or (port.startswith(("A", "DPRA")) and not writes):
                yield from nets


def _longest_paths(cells: list[dict[str, Any]]) -> tuple[int, int]:
    drivers = {
        net: number
        for number, cell in enumerate(cells)
        for port, nets in cell["connections"].items()
        if cell["port_directions"][port] == "output" and cell["type"] not in (*_FLIP_FLOPS, *_HALF_BLOCKS)
        for net in nets
    }
    before = {number: {drivers[net] for net in _inputs(cells[number]) if net in drivers} for number in drivers.values()}
    logic: dict[int, int] = {}
    total: dict[int, int] = {}
    for number in TopologicalSorter(before).static_order():
        logic[number] = max((logic[n] for n in before[number]), default=0) + (cells[number]["type"] not in _CARRIES)
        total[number] = max((total[n] for n in before[number]), default=0) + 1
    return max(logic.values()), max(total.values())


def _measure(design: Design, version: str, netlist: Path) -> Area:
    cells = list(json.loads(netlist.read_bytes())["modules"][design.top]["cells"].values())
    cells = [cell for cell in cells if cell["type"] != "$scopeinfo"]
    counts = Counter(cell["type"] for cell in cells)
    if unknown := counts.keys() - _KNOWN:
        raise CheckError(f"{design.name}: {version} left cells that cannot be counted: {', '.join(sorted(unknown))}")

    def count(weights: dict[str, int]) -> int:
        return sum(counts[kind] * weight for kind, weight in weights.items())

    lut, memory, ff = count(_LOGIC | _MEMORY), count(_MEMORY), count(_FLIP_FLOPS)
    levels, with_carries = _longest_paths(cells)
    return Area(design.name, version, lut, memory, ff, counts["DSP48E2"], count(_HALF_BLOCKS) / 2, levels, with_carries)


def synthesise(design: Design) -> Area:
    """Count the accelerator without its bridge. The result is cached."""
    version = yosys_version()
    # The engine names both hashes, and has only one.
    named = {path.stem for path in rtl_sources(design.top)} - {"kf_sponge" if design.sha512 else "kf_sha512"}
    apart = [name for name in _SHARED if name in named]
    netlists = [*(_mapped(name) for name in apart), _mapped(design.top, apart)]

    def make(output: Path) -> None:
        netlist = output.with_name("netlist.json")
        # The first definition of a module counts: every part has the library's cells, and the last has the holes.
        run_yosys(netlists, _JOIN.format(top=design.top), netlist, "-f", "rtlil -nooverwrite")
        output.write_text(json.dumps(asdict(_measure(design, version, netlist))))

    return Area(**json.loads(cached("area.json", [Path(__file__).read_bytes(), *map(str, netlists)], make).read_text()))
