"""The marks that lib/common/declassify.h leaves in an image."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from kemforge.errors import RequestError
from kemforge.sim.architecture import Architecture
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

    def span(self, read: Callable[[int], int]) -> tuple[int, int] | None:
        """The start and the length of those bytes, given the value of each register."""
        if self.offset is None or self.length is None:
            return None
        return read(self.register) + self.offset.value(read) & 0xFFFF_FFFF, self.length.value(read)


def _parse(text: str, architecture: Architecture) -> Mark:
    numbers = architecture.named

    def term(text: str, shift: int = 0) -> Term:
        return Term(numbers[text], shift) if text[0].isalpha() else Term(None, int(text.lstrip("#")))

    operand, bar, length = text.partition("|")
    if not (bar and (memory := architecture.memory_operand.fullmatch(operand))):
        return Mark(numbers[text])
    base, offset = numbers[memory["base"]], term(memory["offset"] or "0", int(memory.groupdict().get("shift") or 0))
    return Mark(base, offset, term(length), names_a_variable=base == architecture.file.sp and offset.register is None)


def read_marks(image: Image, architecture: Architecture) -> dict[int, list[Mark]]:
    """By the address of the next instruction."""
    marks = defaultdict(list)
    try:
        for symbol in image.symbol_table:
            if named := _NAME.fullmatch(symbol.name):
                marks[symbol["st_value"] & ~1].append(_parse(named[1], architecture))
    except DAMAGE:
        raise RequestError(f"{image.path} has a damaged declassification mark") from None
    return dict(marks)
