"""The RV32 instruction sets, from the RISC-V unprivileged specification and its ELF psABI (ILP32)."""

from __future__ import annotations

from dataclasses import replace

from kemforge.machine.isa import Convention, Feature, InstructionSet
from kemforge.machine.riscv.registers import ARGUMENTS, GP, NAMES, RA, SAVED, SP, TEMPORARIES, TP, ZERO

__all__ = ["ARGUMENTS", "GP", "NAMES", "RA", "RV32IM", "RV32IM_ZB", "SAVED", "SP", "TEMPORARIES", "TP", "ZERO"]

ILP32 = Convention(ARGUMENTS, frozenset((RA, *ARGUMENTS, *TEMPORARIES)), frozenset((RA,)), 16)

_BASE = Feature.THREE_OPERANDS | Feature.LONG_IMMEDIATES | Feature.HIGH_PRODUCT | Feature.SYMBOLS
_FREE = (RA, *range(TP + 1, 32))  # gp and tp belong to the firmware, whose interrupts may rely on them

# Kernels name no compressed instruction: the assembler uses those that the target has.
RV32IM = InstructionSet("rv32im", "riscv", _BASE, _FREE, (), ILP32, reach=2048)
# With Zba, Zbb and Zbkb.
RV32IM_ZB = replace(RV32IM, name="rv32im_zb", features=_BASE | Feature.ROTATE | Feature.AND_NOT | Feature.ZIP)
