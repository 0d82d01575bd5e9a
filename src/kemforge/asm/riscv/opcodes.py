"""What a kernel may ask of RV32, as the passes see it. What every machine has goes by Thumb's name."""

from __future__ import annotations

from kemforge.asm.ir import COPY, Opcode
from kemforge.asm.thumb import opcodes as thumb
from kemforge.machine.riscv import OPERATIONS

OP = {name: thumb.describe(record) for name, record in OPERATIONS.items()}
OP |= {COPY.name: COPY} | {name: thumb.OP[name] for name in thumb.ACCESSES}
OFFERED = [*OP.values()]
OP |= {name: Opcode(name) for name in ("bx", "lui", "align")}
