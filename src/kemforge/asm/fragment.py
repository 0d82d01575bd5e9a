"""Straight-line code that is written once, fitted to a number of registers, priced, and pasted many times.

A fragment names its loads and constants without placing them. The spiller then makes each where it is first needed,
and makes it again in place of a spill. Memory is a set of numbered streams, which get their addresses on pasting.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property

from kemforge.asm.builder import Function
from kemforge.asm.cost import count_cycles
from kemforge.asm.ir import COPY, RELOAD, SLOTS, VIRTUAL, Block, Instr, Opcode
from kemforge.asm.spill import rematerialise
from kemforge.asm.target import Target
from kemforge.asm.values import Buffer, Operand, Reg, Shifted
from kemforge.machine.isa import Feature

Locate = Callable[[int, int], tuple[Reg | Buffer, int]]  # from a stream and an offset in it, to a base and an offset

_named = cache(Opcode)  # a fragment has no target yet, so it knows no more of an instruction than this


class Fragment:
    """Arithmetic and stores in their final order. A value is a variable's number, and is computed only once."""

    def __init__(self) -> None:
        self._code: list[Instr] = []
        self._recipes: dict[int, Instr] = {}
        self._values: dict[Hashable, int] = {}
        self._loaded: dict[tuple[int, ...], list[int]] = defaultdict(list)  # by stream and offset

    def _value(
        self, op: Opcode, ins: tuple[int, ...], imms: tuple[int, ...], shift: tuple[str, int] | None = None
    ) -> int:
        key = (op, ins, imms, shift)
        if key not in self._values:
            self._values[key] = value = VIRTUAL + len(self._values)
            i = Instr(op, (value,), ins, imms, shift)
            self._code.append(i) if ins else self._recipes.setdefault(value, i)
            if op.loads:
                self._loaded[imms].append(value)
        return self._values[key]

    def load(self, op: str, stream: int, offset: int) -> int:
        """What memory held before any store. Loads and stores of one place must name the same stream and offset."""
        return self._value(_named(op, loads=True), (), (stream, offset))

    def const(self, value: int) -> int:
        return self._value(COPY, (), (value,))

    def op(self, name: str, *operands: int, imm: int | None = None, shift: tuple[str, int] | None = None) -> int:
        return self._value(_named(name), operands, () if imm is None else (imm,), shift)

    def store(self, op: str, value: int, stream: int, offset: int) -> None:
        self._code.append(Instr(_named(op, stores=True), (), (value,), (stream, offset)))

    @cached_property
    def _finished(self) -> list[Instr]:
        """A store over a value that is still wanted takes that value into a register, and ends its recipe."""
        last = {value: p for p, i in enumerate(self._code) for value in i.ins}
        for p, i in enumerate(self._code):
            if i.op.stores:
                i.kept = tuple(value for value in self._loaded[i.imms] if last.get(value, 0) > p)
        return self._code

    def fit(self, target: Target, registers: int, slack: int = 0) -> Fitted:
        """`slack` of the registers hold no value for reuse, which leaves the scheduler room to move loads."""
        code, spills = rematerialise(self._finished, self._recipes, target, registers - slack)
        straddling = sum(
            i.op.loads and i.imms[1] % 4 > 0 and target.backend.opcodes[i.name][0].width == 4 for i in code
        )
        return Fitted(target, registers, tuple(i for i in code if i.op is not RELOAD), len(code) + spills + straddling)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fragment with its loads in place. What it must still spill is left to the function that it is pasted into."""

    target: Target
    registers: int
    code: tuple[Instr, ...]
    length: int  # in instructions, with those spills; a load across two words counts twice

    @cached_property
    def accesses(self) -> list[Instr]:
        """Each has its stream and offset in `imms`."""
        return [i for i in self.code if i.op.loads or i.op.stores]

    def paste(self, f: Function, locate: Locate) -> None:
        values: dict[int, Reg] = {}
        for i in self.code:
            if i.op.stores:
                f.store(values[i.ins[0]], *locate(*i.imms), i.name)
            elif i.op.loads:
                values[i.outs[0]] = f.load(*locate(*i.imms), i.name)
            else:
                operands: list[Operand] = [*(values[value] for value in i.ins), *i.imms]
                if i.shift:
                    operands[-1] = Shifted(values[i.ins[-1]], *i.shift)
                values[i.outs[0]] = f.op(i.name, *operands)

    @cached_property
    def _trial(self) -> list[Instr]:
        """Its code after every pass, for a machine with just its registers, and streams aligned and within reach."""
        core, registers = self.target.core, self.target.core.isa.registers
        fewer = replace(core, isa=replace(core.isa, registers=registers[: self.registers + 1]))
        f = Function("trial", replace(self.target, core=fewer), private=True)
        held = [f.argument()] if self.registers < len(registers) else []
        base = held[0] if held else Reg(f.target.backend.file.sp)
        far = self.target.has(Feature.LONG_IMMEDIATES)

        def locate(stream: int, offset: int) -> tuple[Reg, int]:
            return Reg(base.number, str(stream)), offset + 128 * min(stream, 1) if far else offset % 64

        self.paste(f, locate)
        (block,) = f.finish(*held).blocks
        return [i for i in block.code[:-1] if not i.unwind]

    @cached_property
    def cycles(self) -> int:
        return count_cycles([Block(code=self._trial)], self.target.core)

    @cached_property
    def size(self) -> int:
        return sum(i.size for i in self._trial)

    @cached_property
    def stack(self) -> int:
        return max((i.imms[0] + 4 for i in self._trial if i.region == SLOTS), default=0)


def fastest(fits: Iterable[Fitted], tries: int) -> Fitted:
    """The passes are slow, so only the shortest few are tried. A spill slot must save two cycles."""
    distinct: dict[Hashable, Fitted] = {}
    for fit in sorted(fits, key=lambda fit: fit.length):
        if len(distinct) < tries:
            distinct.setdefault(tuple((i.ins, i.imms) for i in fit.code), fit)
    shortest = list(distinct.values())
    return min(shortest, key=lambda fit: (fit.cycles + fit.stack // 2, fit.stack)) if shortest[1:] else shortest[0]
