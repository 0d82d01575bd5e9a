"""Counts the cells of a hierarchy of Yosys's JSON modules, and finds its longest paths, without flattening it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter
from itertools import count
from typing import Any, TypeAlias

Modules: TypeAlias = Mapping[str, Any]
Node: TypeAlias = tuple[int, int | str]  # an instance, and a net or a cell of its module

# How many of a slice's LUTs each cell takes.
LOGIC = {"INV": 1} | {f"LUT{inputs}": 1 for inputs in range(1, 7)}
MEMORY = {
    **dict.fromkeys(("SRL16E", "SRLC32E", "RAM32X1S", "RAM64X1S"), 1),
    **dict.fromkeys(("RAM32X1D", "RAM64X1D", "RAM128X1S"), 2),
    **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), 4),
    **dict.fromkeys(("RAM32M16", "RAM64M8", "RAM256X1D", "RAM512X1S", "RAM32X16DR8", "RAM64X8SW"), 8),
}
FLIP_FLOPS = dict.fromkeys(("FDRE", "FDSE", "FDCE", "FDPE"), 1)
HALF_BLOCKS = {"RAMB18E2": 1, "RAMB36E2": 2}
DSP = "DSP48E2"  # Yosys uses none of its registers on this family
_CARRIES = ("CARRY4", "CARRY8")
KNOWN = {*LOGIC, *MEMORY, *FLIP_FLOPS, *HALF_BLOCKS, *_CARRIES, DSP, "MUXF7", "MUXF8", "MUXF9"}
_WRITE_ADDRESS = {"RAM32M": "ADDRD", "RAM64M": "ADDRD", "RAM32M16": "ADDRH", "RAM64M8": "ADDRH"}


def count_cells(modules: Modules, top: str) -> Counter[str]:
    total: Counter[str] = Counter()
    for kind, uses in Counter(cell["type"] for cell in modules[top]["cells"].values()).items():
        for inner, number in count_cells(modules, kind).items() if kind in modules else [(kind, 1)]:
            total[inner] += uses * number
    return total


def _passes(kind: str, port: str) -> bool:
    """Whether an input reaches the cell's outputs within a cycle. Of a memory's, only read addresses do."""
    return kind not in MEMORY or (port.startswith(("A", "DPRA")) and port != _WRITE_ADDRESS.get(kind))


def longest_paths(modules: Modules, top: str) -> tuple[int, int]:
    """The most cells between two registers: first without those of carry chains, and then with them."""
    before: dict[Node, list[Node]] = {}
    kinds: dict[Node, str] = {}
    instances = count(1)

    def nets(cell: Any, direction: str) -> Iterator[tuple[str, int, int]]:
        for port, bits in cell["connections"].items():
            if cell["port_directions"][port] == direction:
                yield from ((port, i, net) for i, net in enumerate(bits) if isinstance(net, int))

    def visit(module: str, here: int) -> None:
        for name, cell in modules[module]["cells"].items():
            kind = cell["type"]
            if kind in modules:
                inner, ports = next(instances), modules[kind]["ports"]
                before.update(((inner, ports[port]["bits"][i]), [(here, net)]) for port, i, net in nets(cell, "input"))
                before.update(((here, net), [(inner, ports[port]["bits"][i])]) for port, i, net in nets(cell, "output"))
                visit(kind, inner)
            elif kind not in FLIP_FLOPS and kind not in HALF_BLOCKS:
                kinds[here, name] = kind
                before[here, name] = [(here, net) for port, _, net in nets(cell, "input") if _passes(kind, port)]
                before.update(((here, net), [(here, name)]) for _, _, net in nets(cell, "output"))

    visit(top, 0)
    logic: dict[Node, int] = {}
    total: dict[Node, int] = {}
    for node in TopologicalSorter(before).static_order():
        inputs, is_cell = before.get(node, ()), node in kinds
        logic[node] = max(map(logic.__getitem__, inputs), default=0) + (is_cell and kinds[node] not in _CARRIES)
        total[node] = max(map(total.__getitem__, inputs), default=0) + is_cell
    return max(logic.values()), max(total.values())
