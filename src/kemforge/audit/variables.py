"""The names of an image's variables."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection
from functools import lru_cache

from elftools.elf.sections import SymbolTableSection

from kemforge.sim.image import Image


@lru_cache(1)
def _variables(image: Image) -> list[tuple[int, int, str]]:
    """The start, end and name of each, in order."""
    table = image.elf.get_section_by_name(".symtab")
    assert isinstance(table, SymbolTableSection)
    objects = (s for s in table.iter_symbols() if s["st_info"]["type"] == "STT_OBJECT" and s["st_size"])
    return sorted((s["st_value"], s["st_value"] + s["st_size"], s.name) for s in objects)


def variables_at(image: Image, addresses: Collection[int]) -> dict[str, list[int]]:
    """The addresses by the variable that holds them. Those in none are named for the first of them."""
    found: dict[str, list[int]] = {}
    unnamed = None
    for address in addresses:
        variables = _variables(image)
        after = bisect_right(variables, address, key=lambda variable: variable[0])
        if after and address < variables[after - 1][1]:
            name = variables[after - 1][2]
        else:
            name = unnamed = unnamed or f"data at {address:#x}"
        found.setdefault(name, []).append(address)
    return found
