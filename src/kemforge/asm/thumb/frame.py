"""Lays out the stack frame, saves what the caller owns, and expands what stood for several instructions."""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.backend import BackEnd, overwriting_first, rebase
from kemforge.asm.ir import ARGUMENTS, BUFFERS, CALL, CONST, COPY, FRAME, RETURN, SYMBOL, Block, Instr
from kemforge.asm.thumb.forms import is_immediate, offsets
from kemforge.asm.thumb.legalise import constant
from kemforge.asm.thumb.opcodes import OP
from kemforge.machine.isa import Feature
from kemforge.machine.thumb import AAPCS, FPU, LR, PC, S0, SP


class Frame:
    """From sp upwards: slots, buffers, saved registers, and the caller's arguments.

    A private routine saves nothing but its return address. Its caller knows exactly what it changes.
    """

    def __init__(
        self, blocks: list[Block], backend: BackEnd, private: bool, slots: int, buffers: int, far: bool
    ) -> None:
        self.thumb1 = thumb1 = not backend.isa.has(Feature.THREE_OPERANDS)
        self._class_of, code = backend.class_of, [i for block in blocks for i in block.code]
        changed = backend.parts(r for i in code if not i.is_idle for r in i.defs) | ({LR} if far else set())
        owned = [] if private else sorted(changed - AAPCS.scratch)
        self.floats = list(range(FPU[16], max(owned, default=0) + 1))
        core = [r for r in owned if r < FPU[0]]
        self.high = [r for r in core if r >= 8] if thumb1 else []  # which push cannot name
        self.pushed = sorted({r for r in core if r not in self.high} | set(range(4, 4 + len(self.high))))
        if self.pushed or LR in changed:
            self.pushed.append(LR)
        self.clobbers = frozenset(changed - set(owned))

        saved = 4 * (len(self.pushed) + len(self.high) + len(self.floats))
        self.locals = slots + buffers
        calls = any(i.op is CALL for i in code)
        self.locals += (saved + self.locals) % 8 if calls else 0  # the AAPCS aligns sp to 8 at a call
        self.size = saved + self.locals
        self._bases = {BUFFERS: slots, ARGUMENTS: self.size}

    def apply(self, blocks: list[Block]) -> None:
        for block in blocks:
            code: list[Instr] = []
            known: dict[int, int] = {}  # the constants that registers hold
            for i in block.code:
                derives = i.op is CONST and self.thumb1
                for step in _derived(i.outs[0], i.imms[0], known) if derives else self._expand(i):
                    step.line = i.line
                    code.append(step)
                known = {r: value for r, value in known.items() if r not in i.defs}
                known |= {i.outs[0]: i.imms[0]} if i.op is CONST else {}
            block.code = code
        blocks[0].code[:0] = self._prologue()

    def _prologue(self) -> list[Instr]:
        carriers = list(range(4, 4 + len(self.high)))
        moves = [Instr(COPY, (low,), (high,)) for low, high in zip(carriers, self.high, strict=True)]
        saves = [*_push("push", self.pushed), *moves, *_push("push", carriers, self.high), *_push("vpush", self.floats)]
        return saves + self._move_sp("sub")

    def _epilogue(self) -> list[Instr]:
        carriers = list(range(4, 4 + len(self.high)))
        moves = [
            Instr(COPY, (high,), (low,), unwind=(f"restore {high}",))
            for low, high in zip(carriers, self.high, strict=True)
        ]
        leave = _pop("pop", [*self.pushed[:-1], PC]) if self.pushed else [Instr(OP["bx"], ins=(LR,))]
        return [*self._move_sp("add"), *_pop("vpop", self.floats), *_pop("pop", carriers, self.high), *moves, *leave]

    def _move_sp(self, op: str) -> list[Instr]:
        left, steps = self.locals, []
        while left:
            wide = left if left < 4096 or is_immediate(left) else left & ~4095
            step = min(left, 508) if self.thumb1 else wide
            steps.append(Instr(OP[op], (SP,), (SP,), (step,), unwind=(_deeper(step if op == "sub" else -step),)))
            left -= step
        return steps

    def _expand(self, i: Instr) -> list[Instr]:
        if i.is_idle:
            return []
        if i.op is RETURN:
            return self._epilogue()
        if i.op is CONST:
            return constant(i.outs[0], i.imms[0], self.thumb1)
        if i.op is SYMBOL:  # by its distance from pc, which reads 4 bytes past the `add`, so the image may move
            low, high = replace(i, op=OP["movw"], imms=(12,)), replace(i, op=OP["movt"], imms=(8,), kept=i.outs)
            return [low, high, Instr(OP["add"], i.outs, (*i.outs, PC))]
        if i.op is FRAME:
            offset = i.imms[0] + self._bases[BUFFERS]
            if (offset < 1024 and offset % 4 == 0) if self.thumb1 else offset < 4096:
                return [Instr(OP["add"], i.outs, (SP,), (offset,))]
            return [*constant(i.outs[0], offset, self.thumb1), Instr(OP["add"], i.outs, (SP, *i.outs))]
        if i.name == "ldm":
            return self._split_list(i)
        if i.op.width and i.ins[0] == SP:
            rebase(i, self._bases, range(1024) if self.thumb1 else offsets(i))
        if i.op is COPY:
            i.op = self._class_of(i.outs[0]).moves[2]
        return [overwriting_first(i)]

    def _split_list(self, i: Instr) -> list[Instr]:
        """A list holds ascending registers only. Pairs and single words make up for that."""
        left, steps = i.outs, []
        while left:
            count = next((n for n in range(1, len(left)) if left[n] <= left[n - 1]), len(left))
            if self.thumb1 or count > 1:
                steps.append(replace(i, outs=left[:count]))
            else:
                count = min(len(left), 2)
                steps.append(replace(i, op=OP["ldrd" if count == 2 else "ldr"], outs=left[:count], imms=(4 * count,)))
            left = left[count:]
        return steps


def _derived(out: int, value: int, known: dict[int, int]) -> list[Instr]:
    """The shortest Thumb-1 for a constant, which may start from another that a register still holds."""
    ways = [[]] if known.get(out) == value else [constant(out, value, True)]
    for r, held in known.items():
        if abs(value - held) < (256 if r == out else 8):
            ways.append([Instr(OP["add" if value >= held else "sub"], (out,), (r,), (abs(value - held),))])
        ways += [[Instr(OP["lsl"], (out,), (r,), (n,))] for n in range(1, 32) if held << n == value]
        ways += [[Instr(OP["lsr"], (out,), (r,), (n,))] for n in range(1, 32) if held >> n == value]
    return min(ways, key=len)


def _deeper(size: int) -> str:
    return f"adjust_cfa_offset {size}"


def _dwarf(register: int) -> int:
    return register if register < S0 else 64 + register - S0


def _push(op: str, registers: list[int], carried: list[int] | None = None) -> list[Instr]:
    """`carried` are the registers whose values these hold."""
    saved = (f"rel_offset {_dwarf(r)}, {4 * n}" for n, r in enumerate(carried or registers))
    return [Instr(OP[op], ins=(SP, *registers), unwind=(_deeper(4 * len(registers)), *saved))] if registers else []


def _pop(op: str, registers: list[int], carried: list[int] | None = None) -> list[Instr]:
    if carried:
        places = [f"register {high}, {low}" for high, low in zip(carried, registers, strict=True)]
    else:
        places = [f"restore {_dwarf(r)}" for r in registers]
    unwind = () if PC in registers else (_deeper(-4 * len(registers)), *places)
    return [Instr(OP[op], tuple(registers), (SP,), unwind=unwind)] if registers else []
