"""Rewrites what a kernel asked for into instructions that RV32 has. Comparisons wait for fuse.py."""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.backend import Fresh
from kemforge.asm.ir import CONST, COPY, FRAME, WORD, AssemblyError, Instr, Mode, Opcode
from kemforge.asm.riscv.opcodes import OP
from kemforge.asm.thumb.legalise import in_plain_steps
from kemforge.machine.isa import Feature, InstructionSet
from kemforge.machine.riscv import SP
from kemforge.machine.words import SHIFTS

REACH = range(-2048, 2048)  # of an immediate
_TAKES_IMMEDIATE = frozenset(("add", "and", "orr", "eor", "slt", "sltu"))
_EXTENSIONS = {"uxtb": ("ubfx", 8), "uxth": ("ubfx", 16), "sxtb": ("sbfx", 8), "sxth": ("sbfx", 16)}


def signed(value: int) -> int:
    return (value + 2**31 & WORD) - 2**31


def rewrite(i: Instr, isa: InstructionSet, fresh: Fresh) -> list[Instr] | None:
    if i.cond:
        raise AssemblyError("RV32 has no conditional execution")
    if i.flags and i.name != "cmp":
        return _tested(i, fresh())
    if i.op.loads or i.op.stores:
        return _access(i, fresh())
    return _operands(i, isa, fresh()) or _idiom(i, isa, fresh)


def _tested(i: Instr, t: int) -> list[Instr]:
    """There are no flags. The result is compared with zero, which says nothing of a carry or an overflow."""
    computed = replace(i, op=OP[{"tst": "and", "cmn": "add"}.get(i.name, i.name)], outs=i.outs or (t,), flags=False)
    return [computed, Instr(OP["cmp"], ins=computed.outs, flags=True, symbol="result")]


def _access(i: Instr, t: int) -> list[Instr] | None:
    base, data = i.ins[0], i.ins[len(i.address) :]

    def move(step: int) -> Instr:
        return Instr(OP["add"], (base,), (base,), (step,))

    def single(op: Opcode, outs: tuple[int, ...], ins: tuple[int, ...], offset: int) -> Instr:
        return Instr(op, outs, ins, (offset,), region=i.region)

    if i.op.width == 0:
        return [*(single(OP["ldr"], (r,), (base,), 4 * n) for n, r in enumerate(i.outs)), move(4 * len(i.outs))]
    if i.mode is Mode.INDEX:
        return [Instr(OP["add"], (t,), i.address, shift=i.shift), single(i.op, i.outs, (t, *data), 0)]
    if i.mode is not Mode.OFFSET:
        return [single(i.op, i.outs, i.ins, i.imms[0] if i.mode is Mode.BEFORE else 0), move(i.imms[0])]
    if base != SP and i.imms[0] not in REACH:
        near = (i.imms[0] + 2048) % 4096 - 2048
        return [Instr(OP["add"], (t,), (base,), (i.imms[0] - near,)), single(i.op, i.outs, (t, *data), near)]
    return None


def _operands(i: Instr, isa: InstructionSet, t: int) -> list[Instr] | None:
    """Shifts and constants that the instruction cannot hold."""
    if i.shift and not (i.name == "add" and i.shift[0] == "lsl" and i.shift[1] < 4 and isa.has(Feature.ZIP)):
        return [Instr(OP[i.shift[0]], (t,), i.ins[-1:], i.shift[1:]), replace(i, ins=(*i.ins[:-1], t), shift=None)]
    if len(i.imms) != 1 or i.op in (CONST, FRAME):
        return None
    value = signed(i.imms[0])
    if i.name in SHIFTS and not 0 <= value < 32:
        raise AssemblyError(f"{i.name} by {value}")
    if i.name in SHIFTS or (i.name in ("add", "cmp", "rsb") and value == 0):
        if value or i.name == "rsb":
            return None
        return [replace(i, op=i.op if i.name == "cmp" else COPY, imms=())]
    if i.name in ("mov", "mvn"):
        return [Instr(CONST, i.outs, imms=((value if i.op is COPY else ~value) & WORD,))]
    if twin := {"sub": ("add", -value), "bic": ("and", ~value), "orn": ("orr", ~value)}.get(i.name):
        return [replace(i, op=OP[twin[0]], imms=twin[1:])]
    if i.name in _TAKES_IMMEDIATE and value in REACH:
        return None if value == i.imms[0] else [replace(i, imms=(value,))]
    return [Instr(CONST, (t,), imms=(value & WORD,)), replace(i, ins=(*i.ins, t), imms=())]


def _idiom(i: Instr, isa: InstructionSet, fresh: Fresh) -> list[Instr] | None:
    """Operations that take several instructions."""
    t, u = fresh(), fresh()
    if i.name in ("bic", "orn") and not isa.has(Feature.AND_NOT):
        plain = OP["and" if i.name == "bic" else "orr"]
        return [Instr(OP["mvn"], (t,), i.ins[1:]), Instr(plain, i.outs, (i.ins[0], t))]
    if i.name == "ror" and not isa.has(Feature.ROTATE):
        other = [] if i.imms else [Instr(OP["rsb"], (u,), i.ins[1:], (0,))]  # a shift takes its amount modulo 32
        left = Instr(OP["lsl"], (u,), i.ins, (32 - i.imms[0],)) if i.imms else Instr(OP["lsl"], (u,), (i.ins[0], u))
        return [*other, replace(i, op=OP["lsr"], outs=(t,)), left, Instr(OP["orr"], i.outs, (t, u))]
    if i.name in _EXTENSIONS and (i.name == "uxtb" or not isa.has(Feature.ZIP)):
        return [replace(i, op=OP[_EXTENSIONS[i.name][0]], imms=(0, _EXTENSIONS[i.name][1]))]
    if i.name == "ubfx" and not i.imms[0] and (1 << i.imms[1]) - 1 in REACH:
        return [Instr(OP["and"], i.outs, i.ins, ((1 << i.imms[1]) - 1,))]
    if i.name in ("ubfx", "sbfx") and sum(i.imms) == 32:
        return [Instr(OP["lsr" if i.name == "ubfx" else "asr"], i.outs, i.ins, i.imms[:1])]
    return in_plain_steps(i, t)
