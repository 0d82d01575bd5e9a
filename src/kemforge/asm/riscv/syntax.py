"""One RV32 instruction as text, and the bytes that it takes where the C extension is there."""

from __future__ import annotations

from kemforge.asm.ir import CALL, COPY, JUMP, SYMBOL, Instr
from kemforge.machine.riscv import NAMES, SP
from kemforge.machine.thumb.flags import OPPOSITE

COMPACT = range(8, 16)  # the x registers that every compressed form can name
_RENAMED = (
    "ldr:lw ldrh:lhu ldrsh:lh ldrb:lbu ldrsb:lb str:sw strh:sh strb:sb orr:or eor:xor bic:andn mvn:not "
    "lsl:sll lsr:srl asr:sra uxth:zext.h sxth:sext.h sxtb:sext.b call:jal bx:jalr"
)
_MNEMONICS = dict(pair.split(":") for pair in _RENAMED.split())
_BRANCHES = {"eq": "beq", "ne": "bne", "lt": "blt", "ge": "bge", "lo": "bltu", "hs": "bgeu"}
_MIRRORED = {"gt": "lt", "le": "ge", "hi": "lo", "ls": "hs"}


def mnemonic(i: Instr) -> str:
    """Of its form on registers."""
    if i.op is JUMP:
        return _BRANCHES[_MIRRORED.get(i.cond, i.cond)] if i.cond else "jal"
    return f"sh{i.shift[1]}add" if i.shift else _MNEMONICS.get(i.name, i.name)


def text(i: Instr) -> str:
    name, outs, ins = mnemonic(i), *([NAMES[r] for r in side] for side in (i.outs, i.ins))
    if i.op.width:
        return f"{name} {(outs + ins[1:])[0]}, {i.imms[0]}({ins[0]})"
    if i.cond:
        cond, target, jump = (
            (OPPOSITE[i.cond], "1f", f"\n\tj {i.symbol}\n1:") if i.size == 8 else (i.cond, i.symbol, "")
        )
        a, b = [*ins, "zero"][:2][:: -1 if cond in _MIRRORED else 1]
        return f"{_BRANCHES[_MIRRORED.get(cond, cond)]} {a}, {b}, {target}{jump}"
    if whole := {"jump": f"j {i.symbol}", "call": f"call {i.symbol}", "bx": "ret", "align": ".p2align 2"}.get(i.name):
        return whole
    if i.op is SYMBOL:  # by its distance from pc, so the image may move
        return f"lla {outs[0]}, {i.symbol}"
    if i.name == "rsb":
        return f"neg {outs[0]}, {ins[0]}"
    if i.op is COPY:
        name = "li" if i.imms else "mv"
    elif i.imms and i.name != "lui":
        name = "sltiu" if name == "sltu" else f"{name}i"
    numbers = [f"{value:#x}" if i.name == "lui" else str(value) for value in i.imms]
    return f"{name} {', '.join((*outs, *ins[:: -1 if i.shift else 1], *numbers))}"


def size(i: Instr) -> int:
    """Branches and alignment are taken at their worst."""
    if i.op in (SYMBOL, CALL):
        return 8
    return 2 if _compresses(i) else 4


def _compresses(i: Instr) -> bool:
    compact, same = all(r in COMPACT for r in i.outs + i.ins), i.outs == i.ins[:1]
    value = i.imms[0] if i.imms else 0
    if i.name in ("ldr", "str"):
        return 0 <= value < 256 if i.ins[0] == SP else compact and 0 <= value < 128
    if i.name == "add" and i.imms and i.ins == (SP,):
        return -512 <= value < 512 if same else i.outs[0] in COMPACT and value % 4 == 0 < value < 1024
    if i.name in ("mov", "lui"):
        return (value + 32) % 2**20 < 64
    if i.name in ("lsl", "lsr", "asr"):
        return same and bool(i.imms) and (compact or i.name == "lsl")
    if i.name in ("add", "and"):
        return same and not i.shift and -32 <= value < 32 and (compact or i.name == "add")
    return i.name in ("bx", "align") or (i.name in ("sub", "orr", "eor") and same and compact and not i.imms)
