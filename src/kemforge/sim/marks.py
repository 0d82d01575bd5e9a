"""The marks that lib/common/declassify.h leaves in an image."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from elftools.elf.sections import SymbolTableSection

from kemforge.errors import RequestError
from kemforge.sim.image import DAMAGE, Image

_NAME = re.compile(r"\$k\.\d+\|(.+)")


class Term(NamedTuple):
    """A register shifted left, or else a constant."""

    register: int | None
    number: int = 0

    def value(self, read: Callable[[int], int]) -> int:
        return self.number if self.register is None else read(self.register) << self.number


class Mark(NamedTuple):
    """Either `register` is public, or `length` bytes at `register` + `offset` are."""

    register: int
    offset: Term | None = None
    length: Term | None = None
    names_a_variable: bool = True  # its operands mean the same on every path, as a pointer in a register need not


def read_marks(image: Image, parse: Callable[[str], Mark]) -> dict[int, list[Mark]]:
    """By the address of the next instruction."""
    marks, table = defaultdict(list), image.elf.get_section_by_name(".symtab")
    assert isinstance(table, SymbolTableSection)
    try:
        for symbol in table.iter_symbols():
            if named := _NAME.fullmatch(symbol.name):
                marks[symbol["st_value"] & ~1].append(parse(named[1]))
    except DAMAGE:
        raise RequestError(f"{image.path} has a damaged declassification mark") from None
    return dict(marks)
