"""The Thumb instruction sets, from Arm's ARMv6-M and ARMv7-M Architecture Reference Manuals and its AAPCS."""

from __future__ import annotations

from dataclasses import replace

from kemforge.machine.isa import Convention, Feature, InstructionSet
from kemforge.machine.thumb.registers import FPU, LR, PC, R12, S0, SP

__all__ = ["AAPCS", "ARMV6M", "ARMV7EM", "ARMV7M", "ARMV81M", "FPU", "LR", "PC", "R12", "S0", "SP"]

# A linker's veneer may use r12.
AAPCS = Convention((0, 1, 2, 3), frozenset((0, 1, 2, 3, R12, LR, *FPU[:16])), frozenset((R12, LR)), 8)

_THUMB1 = Feature.FLAGS | Feature.AND_NOT
_THUMB2 = (
    _THUMB1
    | Feature.CONDITIONAL
    | Feature.SHIFTED_OPERAND
    | Feature.ROTATE
    | Feature.THREE_OPERANDS
    | Feature.LONG_IMMEDIATES
    | Feature.MASK_IMMEDIATES
    | Feature.BIT_FIELDS
    | Feature.MULTIPLY_ADD
    | Feature.LONG_MULTIPLY
    | Feature.WRITE_BACK
    | Feature.UNALIGNED
    | Feature.SYMBOLS
)

ARMV6M = InstructionSet("armv6m", "thumb", _THUMB1, tuple(range(8)), (R12, LR, 8, 9, 10, 11), AAPCS)
ARMV7M = InstructionSet("armv7m", "thumb", _THUMB2, (*range(13), LR), (), AAPCS)
ARMV7EM = replace(ARMV7M, name="armv7em", features=_THUMB2 | Feature.DSP)
ARMV81M = replace(ARMV7EM, name="armv81m", features=ARMV7EM.features | Feature.VECTOR)
