"""Thumb's records, as the passes see them."""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.ir import COPY, SHIFTS, Opcode
from kemforge.machine.isa import Feature
from kemforge.machine.record import Record
from kemforge.machine.thumb.records import OPERATIONS, THUMB
from kemforge.machine.usage import SCATTERED, Unit


def describe(record: Record) -> Opcode:
    op = Opcode.of(record)
    if record.name in SHIFTS:  # its amount cannot itself be shifted
        return replace(op, takes=("r", "ri"))
    if record.name == "mul":  # only its 16-bit form sets the flags
        return replace(op, may_set_flags=False)
    if record.unit in (Unit.VECTOR_LOAD, Unit.VECTOR_STORE, *SCATTERED) and record.name[3] == "r":
        return replace(op, width=128 // int(record.mnemonic.partition(".")[2].lstrip("su")) * record.width)
    return replace(op, jumps=True, fixed=True) if record.unit is Unit.LOOP else op


OP = {name: describe(record) for name, record in THUMB.records.items()} | {COPY.name: COPY}
ACCESSES = ("ldr", "ldrh", "ldrsh", "ldrb", "ldrsb", "ldm", "str", "strh", "strb")
OFFERED = [OP[name] for name in (*OPERATIONS, *ACCESSES)]
OFFERED += [replace(op, needs=Feature.VECTOR) for op in OP.values() if "q" in (*op.gives, *op.takes)]
