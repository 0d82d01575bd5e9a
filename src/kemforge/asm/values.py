"""What a kernel holds while it writes a function."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Reg:
    """A variable, of any class. If it is a pointer, `region` may name what it points into."""

    number: int
    region: str | None = None

    def lsl(self, bits: int) -> Shifted:
        return Shifted(self, "lsl", bits)

    def lsr(self, bits: int) -> Shifted:
        return Shifted(self, "lsr", bits)

    def asr(self, bits: int) -> Shifted:
        return Shifted(self, "asr", bits)

    def ror(self, bits: int) -> Shifted:
        return Shifted(self, "ror", bits % 32)


@dataclass(frozen=True)
class Shifted:
    reg: Reg
    kind: str
    bits: int


@dataclass(frozen=True)
class Buffer:
    """Word-aligned bytes of the function's own stack frame."""

    offset: int
    size: int


@dataclass(frozen=True)
class Label:
    name: str


Operand = Reg | Shifted | int
