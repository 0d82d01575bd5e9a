"""The linked bytes that a proof is about: instructions, and tables of constants."""

from __future__ import annotations

from pathlib import Path

from kemforge.prove.memory import Pointer, Region, Unproved
from kemforge.sim.image import Image


class Code:
    def __init__(self, path: Path) -> None:
        self.image = Image(path)
        self._tables: dict[str, tuple[int, Region]] = {}
        for symbol in self.image.symbol_table:
            start, size = symbol["st_value"], symbol["st_size"]
            if symbol["st_info"]["type"] == "STT_OBJECT" and (data := self._bytes(start, size)):
                region = Region(symbol.name, len(data), 4 if start % 4 == 0 else 1)
                for at, byte in enumerate(data):
                    region.write(at, 1, byte)
                self._tables[symbol.name] = start, region

    def _bytes(self, address: int, size: int, executable: bool = False) -> bytes:
        for section in self.image.sections:
            if section.start <= address < section.end and not section.writable and section.executable >= executable:
                return section.data[address - section.start : address - section.start + size]
        return b""

    def fetch(self, address: int) -> bytes:
        """Up to four bytes, which hold one instruction at least."""
        if len(code := self._bytes(address, 4, True)) < 2 or address % 2:
            raise Unproved("it runs outside the code")
        return code

    def table(self, name: str) -> Region | None:
        return self._tables[name][1] if name in self._tables else None

    def constant_at(self, address: int) -> Pointer | None:
        found = (Pointer(r, address - start) for start, r in self._tables.values() if 0 <= address - start < r.size)
        return next(found, None)
