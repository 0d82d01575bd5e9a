"""Which immediates and 16-bit forms Thumb has."""

from __future__ import annotations

from typing import NamedTuple

from kemforge.asm.ir import Instr, Mode
from kemforge.machine.thumb import FPU, LR, PC, SP
from kemforge.machine.thumb.flags import is_plain, is_rotated
from kemforge.machine.words import SHIFTS

TWO_OPERAND = frozenset(("adc", "sbc", "and", "bic", "orr", "eor", "mul"))  # in their 16-bit form


def is_immediate(value: int) -> bool:
    """Whether a 32-bit instruction can hold it: a byte at any place, or repeated in one of three patterns."""
    return is_plain(value) or is_rotated(value)


def is_vector(i: Instr) -> bool:
    return "q" in i.op.gives or "q" in i.op.takes


def needs_low_base(i: Instr) -> bool:
    """A contiguous access that widens or narrows its lanes has three bits for its base."""
    return is_vector(i) and 0 < i.op.width < 16 and i.mode is not Mode.INDEX


def steps(i: Instr) -> range:
    """By which an access can move its base."""
    size = i.op.record.width if i.op.record and is_vector(i) else 0
    return range(-127 * size, 128 * size, size) if size else range(-255, 256)


def offsets(i: Instr) -> range:
    """That a 32-bit access can hold."""
    return steps(i) if is_vector(i) else range(-255, 4096)


class Narrow(NamedTuple):
    """The 16-bit forms of an instruction. Within an `it` block, the one that sets flags leaves them alone."""

    sets_flags: bool = False
    keeps_flags: bool = False


def narrow(i: Instr) -> Narrow:
    """The 16-bit forms that exist for these operands, which are the core's own registers."""
    op, imm = i.name, i.imms[0] if i.imms else None
    low = all(r < 8 for r in i.outs + i.ins)
    same = i.outs == i.ins[:1]
    if is_vector(i) or any(r in FPU for r in i.outs + i.ins):
        return Narrow()
    if i.op.width:
        return Narrow(keeps_flags=_narrow_access(i, low))
    if op in ("push", "pop"):
        return Narrow(keeps_flags=all(r < 8 or r in (LR, PC) for r in i.outs + i.ins[1:]))
    if op in ("ldm", "stm"):
        return Narrow(keeps_flags=low and i.mode is Mode.AFTER)
    if op in ("jump", "bx", "nop", "it"):
        return Narrow(keeps_flags=True)
    if i.shift or i.symbol:
        return Narrow()
    if op in ("add", "sub") and imm is not None and i.ins[0] == SP:
        reach = 512 if same else 1024 if op == "add" and i.outs[0] < 8 else 0
        return Narrow(keeps_flags=imm % 4 == 0 and 0 <= imm < reach)
    if op in ("add", "sub") and imm is not None:
        return Narrow(low and 0 <= imm < (256 if same else 8))
    if op in ("add", "sub"):
        return Narrow(low, op == "add" and (same or i.ins == (SP, *i.outs)))
    if op == "mov":
        return Narrow(low and (0 <= imm < 256 if imm is not None else not i.cond), imm is None)
    if op == "cmp":
        return Narrow(imm is None or (low and 0 <= imm < 256))
    if op == "rsb":
        return Narrow(low and imm == 0)
    if op in SHIFTS:
        return Narrow(low and (same if imm is None else op != "ror"))
    if op in TWO_OPERAND:
        return Narrow(low and same and imm is None)
    if op in ("mvn", "tst", "cmn"):
        return Narrow(low and imm is None)
    return Narrow(keeps_flags=low and op in ("sxtb", "sxth", "uxtb", "uxth", "rev", "rev16", "revsh"))


def _narrow_access(i: Instr, low: bool) -> bool:
    if i.mode is not Mode.OFFSET:
        return low and i.mode is Mode.INDEX and not i.shift
    offset, width = i.imms[0], i.op.width
    if offset < 0 or offset % width:
        return False
    if i.ins[0] == SP:
        return width == 4 and offset < 1024 and (i.outs + i.ins[1:])[0] < 8
    return low and offset < 32 * width and not i.name.startswith("ldrs")
