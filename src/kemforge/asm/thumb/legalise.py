"""Rewrites what a kernel asked for into instructions that its core has."""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.backend import Fresh
from kemforge.asm.flow import live_after
from kemforge.asm.ir import CONST, COPY, FRAME, WORD, AssemblyError, Block, Instr, Mode
from kemforge.asm.thumb.forms import TWO_OPERAND, is_immediate, is_vector, needs_low_base, offsets, steps
from kemforge.asm.thumb.opcodes import OP
from kemforge.machine.thumb import SP
from kemforge.machine.words import SHIFTS

_NEGATED = {"add": "sub", "sub": "add", "cmp": "cmn", "cmn": "cmp"}
_INVERTED = {"and": "bic", "bic": "and", "orr": "orn", "orn": "orr"}
_TAKES_IMMEDIATE = {*_NEGATED, *_INVERTED, "adc", "sbc", "rsb", "eor", "tst", "teq", "mov", "mvn"}


def rewrite(i: Instr, thumb1: bool, fresh: Fresh) -> list[Instr] | None:
    if i.cond and thumb1:
        raise AssemblyError("ARMv6-M has no conditional execution")
    return (_thumb1 if thumb1 else _thumb2)(i, fresh) or _either(i, thumb1, fresh)


def _either(i: Instr, thumb1: bool, fresh: Fresh) -> list[Instr] | None:
    if i.name in SHIFTS and i.imms == (0,):
        return [replace(i, op=COPY, imms=())]
    if i.name in SHIFTS and i.imms and not 0 < i.imms[0] < 32:
        raise AssemblyError(f"{i.name} by {i.imms[0]}")
    if i.name not in _TAKES_IMMEDIATE or not i.imms:
        return None
    value = i.imms[0] & WORD
    if i.name in ("mov", "mvn") and not i.cond and not i.flags:
        return [Instr(CONST, i.outs, imms=(value if i.op is COPY else value ^ WORD,))]
    if _fits(i, i.name, value, thumb1):
        return None if value == i.imms[0] else [replace(i, imms=(value,))]
    for twins, other in ((_NEGATED, -value & WORD), (_INVERTED, value ^ WORD)):
        if i.name in twins and _fits(i, twins[i.name], other, thumb1):
            return [replace(i, op=OP[twins[i.name]], imms=(other,))]
    held = fresh()
    return [Instr(CONST, (held,), imms=(value,)), replace(i, ins=(*i.ins, held), imms=())]


def _fits(i: Instr, op: str, value: int, thumb1: bool) -> bool:
    if thumb1:
        return value < 256 if op in ("add", "sub", "cmp", "mov") else op == "rsb" and value == 0
    return is_immediate(value) or (op in ("add", "sub") and value < 4096 and not i.flags)


def _step_apart(i: Instr) -> list[Instr]:
    """An access that moves its base, as two instructions."""
    move = Instr(OP["add"], i.ins[:1], i.ins[:1], i.imms, cond=i.cond, kept=i.ins[:1] if i.cond else ())
    access = replace(i, mode=Mode.OFFSET, imms=(0,), kept=i.outs if i.cond else ())
    return [move, access] if i.mode is Mode.BEFORE else [access, move]


def _thumb2(i: Instr, fresh: Fresh) -> list[Instr] | None:
    if i.name == "pkhtb" and not i.shift:
        return [replace(i, op=OP["pkhbt"], ins=i.ins[::-1])]
    if i.op.width and i.mode in (Mode.BEFORE, Mode.AFTER) and i.imms[0] not in steps(i):
        return _step_apart(i)
    if needs_low_base(i) and i.ins[0] == SP:
        return [Instr(FRAME, (base := fresh(),), imms=i.imms), replace(i, ins=(base, *i.ins[1:]), imms=(0,))]
    if i.op.width and i.mode is Mode.OFFSET and i.ins[0] != SP and i.imms[0] not in offsets(i):
        base, near = fresh(), 0 if is_vector(i) else i.imms[0] % 4096
        move = Instr(OP["add"], (base,), i.ins[:1], (i.imms[0] - near,))
        return [move, replace(i, ins=(base, *i.ins[1:]), imms=(near,))]
    return None


def _thumb1(i: Instr, fresh: Fresh) -> list[Instr] | None:
    t = fresh()
    if i.shift:
        at = 1 if i.op.width else len(i.ins) - 1
        shifted = Instr(OP[i.shift[0]], (t,), (i.ins[at],), i.shift[1:])
        return [shifted, replace(i, ins=(*i.ins[:at], t, *i.ins[at + 1 :]), shift=None)]
    if i.op.width:
        return _thumb1_access(i, t)
    if i.name == "ror" and i.imms and i.imms[0]:
        return [Instr(CONST, (t,), imms=i.imms), replace(i, ins=(*i.ins, t), imms=())]
    if i.name == "and" and i.imms in ((0xFF,), (0xFFFF,)) and not i.flags:
        return [replace(i, op=OP["uxtb" if i.imms[0] == 0xFF else "uxth"], imms=())]
    if i.name == "orn" and not i.imms:
        return [Instr(OP["mvn"], (t,), i.ins[1:]), replace(i, op=OP["orr"], ins=(i.ins[0], t))]
    return in_plain_steps(i, t)


def in_plain_steps(i: Instr, t: int) -> list[Instr] | None:
    """What Thumb-2 does in one instruction, but neither ARMv6-M nor RV32. `t` is a variable for the first step."""
    if i.name == "rsb" and not i.imms:
        return [replace(i, op=OP["sub"], ins=i.ins[::-1])]
    if i.name in ("mla", "mls"):
        total = OP["add" if i.name == "mla" else "sub"]
        return [Instr(OP["mul"], (t,), i.ins[:2]), Instr(total, i.outs, (i.ins[2], t))]
    if i.name in ("ubfx", "sbfx"):
        low, width = i.imms
        down = "lsr" if i.name == "ubfx" else "asr"
        return [Instr(OP["lsl"], (t,), i.ins, (32 - low - width,)), Instr(OP[down], i.outs, (t,), (32 - width,))]
    return None


def _thumb1_access(i: Instr, t: int) -> list[Instr] | None:
    if i.mode is Mode.INDEX:
        return None
    offset, width = i.imms[0], i.op.width
    if i.mode is Mode.AFTER and offset == width == 4:
        return [replace(i, op=OP["ldm" if i.op.loads else "stm"], imms=(0,))]
    if i.mode is not Mode.OFFSET:
        return _step_apart(i)
    if i.ins[0] == SP:
        if width == 4:
            return None
        return [Instr(FRAME, (t,), imms=i.imms, region=i.region), replace(i, ins=(t, *i.ins[1:]), imms=(0,))]
    if not 0 <= offset < 32 * width or offset % width:
        indexed = replace(i, ins=(i.ins[0], t, *i.ins[1:]), imms=(), mode=Mode.INDEX)
        return [Instr(CONST, (t,), imms=(offset & WORD,)), indexed]
    if i.name.startswith("ldrs"):
        return [replace(i, op=OP["ldr" + i.name[-1]], outs=(t,)), Instr(OP["sxt" + i.name[-1]], i.outs, (t,))]
    return None


def tie_operands(blocks: list[Block], fresh: Fresh) -> None:
    """ARMv6-M writes most results over their first operand. Copy it first: the copy vanishes if it dies there."""
    for block, lives in zip(blocks, live_after(blocks), strict=True):
        code = []
        for i, live in zip(block.code, lives, strict=True):
            if not _overwrites(i):
                code.append(i)
                continue
            out = i.outs[0]
            if i.op.commutes and not i.imms and out != i.ins[0] and (out == i.ins[1] or i.ins[0] in live):
                i.ins = i.ins[::-1]
            place = fresh() if out in i.ins[1:] and out != i.ins[0] else out
            if place != i.ins[0]:
                code.append(Instr(COPY, (place,), i.ins[:1]))
            code.append(replace(i, outs=(place,), ins=(place, *i.ins[1:]), kept=(place,)))
            if place != out:
                code.append(Instr(COPY, (out,), (place,)))
        block.code = code


def _overwrites(i: Instr) -> bool:
    if i.name in ("add", "sub"):
        return bool(i.imms) and i.imms[0] > 7
    return i.name in TWO_OPERAND or (i.name in SHIFTS and not i.imms)


def constant(out: int, value: int, thumb1: bool) -> list[Instr]:
    """The shortest code that sets a register, with no literal pool."""

    def then(op: str, *imms: int) -> Instr:
        return Instr(OP[op], (out,), (out,), imms)

    if value < 256 or (not thumb1 and is_immediate(value)):
        return [Instr(COPY, (out,), imms=(value,))]
    if not thumb1:
        if is_immediate(value ^ WORD):
            return [Instr(OP["mvn"], (out,), imms=(value ^ WORD,))]
        top = [Instr(OP["movt"], (out,), imms=(value >> 16,), kept=(out,))] if value >> 16 else []
        return [Instr(OP["movw"], (out,), imms=(value & 0xFFFF,)), *top]
    ways, zeros = [], (value & -value).bit_length() - 1
    if zeros:
        ways.append([*constant(out, value >> zeros, thumb1), then("lsl", zeros)])
    if value & 255 and value >> zeros > 255:
        ways.append([*constant(out, value & ~255, thumb1), then("add", value & 255)])
    if value >> 31:
        ways.append([*constant(out, value ^ WORD, thumb1), then("mvn")])
    return min(ways, key=len)
