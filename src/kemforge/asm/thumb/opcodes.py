"""Thumb's records, as the passes see them."""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.ir import COPY, Opcode
from kemforge.machine.isa import Feature
from kemforge.machine.record import Record
from kemforge.machine.thumb import arithmetic, dsp, helium
from kemforge.machine.thumb.records import THUMB
from kemforge.machine.usage import SCATTERED, VECTOR_ACCESSES, Unit
from kemforge.machine.words import SHIFTS


def describe(record: Record) -> Opcode:
    op = Opcode.of(record)
    if record.name in SHIFTS:  # its amount cannot itself be shifted
        return replace(op, takes=("r", "ri"))
    if record.name == "mul":  # only its 16-bit form sets the flags
        return replace(op, may_set_flags=False)
    if record.name.startswith(("vldr", "vstr")) and record.unit in VECTOR_ACCESSES and "bases" not in record.name:
        lanes = 128 // int(record.mnemonic.partition(".")[2].lstrip("su"))
        scale = 0 if record.unit not in SCATTERED else record.width if "scaled" in record.name else 1
        return replace(op, width=lanes * record.width, scale=scale)
    return replace(op, jumps=True, fixed=True) if record.unit is Unit.LOOP else op


OP = {name: describe(record) for name, record in THUMB.records.items()} | {COPY.name: COPY}

# The arithmetic that a kernel may ask for. Division is left out because its time varies, and the rest are the back
# end's to choose, or belong to no set that kernels are written in.
_WITHHELD = ("rrx", "addw", "subw", "adr", "movw", "qdadd", "qdsub")
OPERATIONS = {
    name: record
    for name, record in (arithmetic.TABLE.records | dsp.TABLE.records).items()
    if name not in _WITHHELD and record.unit is not Unit.DIVIDE and record.needs is not Feature.VECTOR
}
ACCESSES = ("ldr", "ldrh", "ldrsh", "ldrb", "ldrsb", "ldm", "str", "strh", "strb")
OFFERED = [OP[name] for name in (*OPERATIONS, *ACCESSES, *helium.TABLE.records)]
