"""An instruction bound to its record, which gives its text and what it asks of a pipeline."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import Any

from kemforge.asm.ir import CALL, CONST, COPY, FRAME, JUMP, RETURN, SYMBOL, VIRTUAL, WIDE, Instr, Mode, Opcode
from kemforge.asm.thumb.forms import is_immediate, narrow
from kemforge.machine.operands import Address, Words
from kemforge.machine.record import Instruction, Record
from kemforge.machine.thumb import FPU, PC
from kemforge.machine.thumb.flags import CONDITIONS
from kemforge.machine.thumb.records import THUMB
from kemforge.machine.thumb.registers import NAMES, VECTOR
from kemforge.machine.usage import Unit, Usage

_STANDS_FOR = {CONST: "mov", FRAME: "mov", SYMBOL: "mov", JUMP: "b", CALL: "bl", RETURN: "bx"}
_NAMED = frozenset((PC, *FPU, *range(WIDE, WIDE + VECTOR.length)))  # for which no variable can stand


def _record(i: Instr) -> Record:
    if i.op is COPY and any(r in FPU for r in i.outs + i.ins):
        return THUMB.records["vmov to" if i.outs[0] in FPU else "vmov from"]
    if i.size and i.name in ("add", "sub") and i.imms and not is_immediate(i.imms[0]):
        return THUMB.records[f"{i.name}w"]
    return i.op.record or THUMB.records[_STANDS_FOR.get(i.op, i.name)]


def _words(registers: tuple[int, ...]) -> list[Words]:
    return [Words(VECTOR.member(r - WIDE) if 0 <= r - WIDE < VECTOR.length else (r,)) for r in registers]


def _address(i: Instr) -> Address:
    if i.mode is Mode.INDEX and not i.op.scale:
        return Address(i.ins[0], indexer=i.ins[1], shift=i.shift[1] if i.shift else 0)
    offset = i.imms[0] if i.imms else 0
    moves = i.mode in (Mode.BEFORE, Mode.AFTER) or i.name.endswith(("push", "pop"))
    return Address(i.ins[0], 0 if i.mode is Mode.AFTER else offset, offset if moves else None)


def bound(i: Instr) -> Instruction:
    """Its operands may still be variables, and its size unknown."""
    record, size = _record(i), i.size or 4
    condition = CONDITIONS[i.cond]._replace(name=i.cond) if i.cond and record.unit is not Unit.PREDICATE else None
    if i.op.loads or i.op.stores:
        sources = i.ins[len(i.address) :] + (i.address[1:] if i.op.scale else ())
        return record.bind(_words(i.outs), _words(sources), (), None, _address(i), size, False, condition)
    return record.bind(_words(i.outs), _words(i.ins), i.imms, i.shift, None, size, i.flags, condition)


def usage(i: Instr, op: Opcode) -> Usage:
    """Binding is slow, so it is done once for each shape, on variables that stand for the operands."""
    registers = i.outs + i.ins
    if not _NAMED.isdisjoint(registers):
        return bound(replace(i, op=op)).usage
    imms = () if op.width else i.imms
    shape, roles = _shape(op, len(i.outs), len(i.ins), imms, i.shift, i.flags, i.cond, i.mode, i.size)
    fields: list[Any] = [*shape]
    for field, n in roles:
        fields[field] |= 1 << registers[n]
    return Usage._make(fields)


@lru_cache(1 << 14)
def _shape(
    op: Opcode, outs: int, ins: int, imms: tuple[int, ...], shift: Any, flags: bool, cond: str, mode: Mode, size: int
) -> tuple[list[int], list[tuple[int, int]]]:
    """A usage without its operands, and each field that holds each operand."""
    names = (*range(VIRTUAL, VIRTUAL + outs + ins),)
    found = bound(Instr(op, names[:outs], names[outs:], imms, shift, (), flags, cond, mode, size=size)).usage
    roles = [(field, n) for field, mask in enumerate(found) for n, name in enumerate(names) if mask >> name & 1]
    return [x % (1 << VIRTUAL) if x >> VIRTUAL else x for x in found], roles


def text(i: Instr) -> str:
    wide = ".w" if i.size == 4 and any(narrow(i)) and i.name != "mul" else ""
    if i.name == "it":
        return f"it{i.symbol} {i.cond}"
    if i.op.fixed:
        return f"{_record(i).name}{i.cond or ''}{wide} {'lr, ' if i.op.jumps and i.ins else ''}{i.symbol}"
    if i.symbol:
        half = "lower" if i.name == "movw" else "upper"
        return f"{i.name} {NAMES[i.outs[0]]}, #:{half}16:({i.symbol} - (. + {i.imms[0]}))"
    if i.name == "add" and PC in i.ins:
        return f"add {NAMES[i.ins[0]]}, pc"
    name, _, operands = bound(i).text().partition(" ")
    if i.name == "mul" and i.size == 2:  # its 16-bit form overwrites the last operand
        operands = ", ".join(NAMES[r] for r in (*i.outs, *i.ins[::-1]))
    return f"{name}{wide} {operands}".rstrip()
