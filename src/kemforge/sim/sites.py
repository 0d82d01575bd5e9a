"""The instructions of an image, and the native code's view of each: how it steers a run, and where its access is."""

from __future__ import annotations

from typing import Any

from kemforge.machine.effects import effects_of
from kemforge.machine.operands import Condition
from kemforge.machine.record import Instruction
from kemforge.machine.usage import ACCESSES, SCATTERED, Unit
from kemforge.sim.architecture import Architecture
from kemforge.sim.bridge import ffi, library
from kemforge.sim.memory import Memory


class Listing:
    """The instructions of an image, as they were before Unicorn was given a `nop` for each that the executor runs."""

    def __init__(self, architecture: Architecture, memory: Memory) -> None:
        self._architecture, self._memory = architecture, memory
        self._conditions: dict[int, Condition] = {}  # of the instructions in each `it` block that has been met
        self._replaced: dict[int, bytes] = {}

    def code(self, address: int) -> bytes:
        code = self._replaced.get(address) or self._memory.peek(address)
        return code[: self._architecture.family.size_of(code)]

    def at(self, address: int, in_block: bool = True, masked: bool = False) -> Instruction | None:
        condition = self._conditions.get(address) if in_block else None
        return self._architecture.family.decode(self.code(address), condition, masked)

    def prepare(self, address: int, instruction: Instruction | None) -> bool:
        """Replace an instruction if need be, and say whether any code has changed.

        Unicorn cannot stop within an `it` block, so a whole block is looked through at its start.
        """
        if not instruction:
            return False
        if changed := self._architecture.executes(instruction) and address not in self._replaced:
            self._replaced[address] = self.code(address)
            self._memory.patch(address, self._architecture.nops[instruction.size])
        for condition in instruction.block:
            address += len(self.code(address))
            self._conditions[address] = condition
            changed |= self.prepare(address, self.at(address))
        return changed


def describe(architecture: Architecture, address: int, i: Instruction, unaligned: bool) -> Any:
    """A `struct site`. `unaligned` says whether a plain load or store may have any address."""
    usage, record, native = i.usage, i.record, library()
    site = ffi.new("struct site *", {"address": address, "size": i.size, "it_length": len(i.block)})
    site.reads, site.writes = _reads(i), usage.writes
    traits = {
        native.WRITES_SP: (usage.writes | usage.updates) >> architecture.file.sp & 1 or usage.unit is Unit.SYSTEM,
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
            site.span, site.base = span, native.ZERO_WORD if relative else base
            site.index = native.ZERO_WORD if index is None else index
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
