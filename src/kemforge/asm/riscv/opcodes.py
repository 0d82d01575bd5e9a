"""What a kernel may ask of RV32, as the passes see it. What every machine has goes by Thumb's name."""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.ir import Opcode
from kemforge.asm.thumb import opcodes as thumb
from kemforge.machine.isa import Feature
from kemforge.machine.riscv.records import RISCV

_COMMON = {name: each for name, each in thumb.OPERATIONS.items() if not each.needs and not name.startswith("rev")}
_OWN = {
    **{name: replace(RISCV.records[name], needs=Feature.HIGH_PRODUCT) for name in ("mulh", "mulhu")},
    **{name: replace(RISCV.records[name], operands=_COMMON["sub"].operands) for name in ("slt", "sltu")},
    **{name: replace(RISCV.records[name], needs=Feature.ZIP) for name in ("pack", "packh", "zip", "unzip")},
}
OPERATIONS = _COMMON | _OWN
OP = {name: thumb.OP[name] for name in (*_COMMON, *thumb.ACCESSES)} | {name: Opcode.of(x) for name, x in _OWN.items()}
OFFERED = [*OP.values()]
OP |= {name: Opcode(name) for name in ("bx", "lui", "align")}
