"""An instruction set as a value: its registers, its features and its calling convention."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Flag, auto
from typing import NamedTuple


class Feature(Flag):
    """What a kernel may ask of its machine. It never asks which core it is for."""

    NONE = 0
    FLAGS = auto()  # condition flags, with a carry
    CONDITIONAL = auto()  # any instruction may depend on the flags
    SHIFTED_OPERAND = auto()  # the last operand may be shifted or rotated by a constant
    ROTATE = auto()  # by a constant, in one instruction
    AND_NOT = auto()  # in one instruction
    THREE_OPERANDS = auto()  # a result need not overwrite an operand
    LONG_IMMEDIATES = auto()  # offsets and sums reach kilobytes, and any constant takes two instructions at most
    MASK_IMMEDIATES = auto()  # a repeated byte, such as 0x55555555, is an immediate
    BIT_FIELDS = auto()  # extraction and insertion
    MULTIPLY_ADD = auto()
    LONG_MULTIPLY = auto()  # the upper word of a product; the pipeline says whether its time is constant
    HIGH_PRODUCT = auto()  # that upper word alone, unrounded
    ZIP = auto()  # the halves of a word interleave their bits in one instruction; bytes pack, extend and index in one
    DSP = auto()  # arithmetic on packed halfwords and bytes
    WRITE_BACK = auto()  # a load or store may move its base
    UNALIGNED = auto()  # a word or halfword may lie at any address
    SYMBOLS = auto()  # a table's address can be formed with no data in the code
    VECTOR = auto()  # 128-bit registers of lanes


class Convention(NamedTuple):
    """The part of a calling convention that hand-written code must know."""

    arguments: tuple[int, ...]  # the registers of the first arguments, and of the results
    scratch: frozenset[int]  # what a call may change
    linkage: frozenset[int]  # what the call itself may change, even if the callee does not
    stack_alignment: int  # in bytes, at a call


@dataclass(frozen=True)
class InstructionSet:
    name: str
    family: str  # sets of one family share their encodings, and so a back end and a decoder
    features: Feature
    registers: tuple[int, ...] = field(compare=False, repr=False)  # that every instruction can name
    spare: tuple[int, ...] = field(compare=False, repr=False)  # that can only hold a value, one move away from use
    convention: Convention = field(compare=False, repr=False)
    reach: int = field(default=4096, compare=False, repr=False)  # bytes above a base, with long immediates

    @property
    def private_arguments(self) -> tuple[int, ...]:
        """A routine that only its own file can call takes its arguments here, and need preserve only sp."""
        return tuple(n for n in self.registers if n not in self.convention.linkage)

    def has(self, features: Feature) -> bool:
        return features in self.features

    def runs(self, other: InstructionSet) -> bool:
        """Whether code for the other set works here."""
        return self.family == other.family and self.has(other.features)
