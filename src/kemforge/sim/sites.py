"""The native code's view of one instruction: what it does to the flow of a run, and how to find its address."""

from __future__ import annotations

from typing import Any

from kemforge.machine.effects import effects_of
from kemforge.machine.record import Instruction
from kemforge.machine.usage import ACCESSES, SCATTERED, Unit
from kemforge.sim.architecture import Architecture
from kemforge.sim.bridge import ffi, library


def describe(architecture: Architecture, address: int, i: Instruction, unaligned: bool) -> Any:
    """A `struct site`. `unaligned` says whether a plain load or store may have any address."""
    usage, record, native = i.usage, i.record, library()
    site = ffi.new("struct site *", {"address": address, "size": i.size, "it_length": len(i.block)})
    site.reads, site.writes = _reads(i), usage.writes
    traits = {
        native.WRITES_SP: (usage.writes | usage.updates) >> architecture.sp & 1 or usage.unit is Unit.SYSTEM,
        native.CALLS: i.calls,
        native.JUMPS: usage.jumps,
        native.CONDITIONAL: i.decides,
    }
    if usage.unit in ACCESSES:
        site.width, span = record.width, record.width * max(len(i.moved), 1)
        if architecture.executes(i):
            effects = effects_of(i)[0]
            span = max(effects.offsets) + record.width if effects.offsets else 0
        if span:
            base, offset, _, index, site.shift = i.address
            relative = base == architecture.file.pc
            site.span, site.base = span, 0 if relative else architecture.registers[base]
            site.index = 0 if index is None else architecture.registers[index]
            site.offset = (offset + (i.origin(address) if relative else 0)) & 0xFFFF_FFFF
        traits[native.BY_LANES], traits[native.GATHERS] = not span, usage.unit in SCATTERED
        traits[native.STORES], traits[native.NEEDS_ALIGNMENT] = record.stores, record.aligned or not unaligned
    site.traits = sum(trait for trait, present in traits.items() if present)
    return site


def _reads(i: Instruction) -> int:
    """A register that is named twice may cancel out, as in `eor r0, r0, r0`."""
    if i.record.unit in (Unit.ADD, Unit.LOGIC) and len(i.operands) == 3 and i.operands[1] == i.operands[2]:
        effects, names = effects_of(i)
        return i.record.file.mask(names[n] for n in effects.sources(*effects.writes.values()))
    return i.usage.sources | (i.usage.writes if i.record.in_place else 0)
