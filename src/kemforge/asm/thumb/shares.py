"""Keeps the shares of a secret from meeting anywhere in a Cortex-M, and then checks the finished code.

The pass runs a kernel on symbols. How a core routes its operands is not documented, so it takes the worst view: all
that an instruction reads or writes may meet each other, and whatever may still lie in any part of the core
that it uses. Where such a pair is not shown to be safe, it first passes a public value through that part. A kernel
starts with nothing but public values in the core and below the stack pointer, and leaves it so.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from operator import add, and_, lshift, or_, rshift, sub
from typing import NamedTuple

from kemforge.asm.ir import BUFFERS, CONST, COPY, RETURN, AssemblyError, Block, Instr, Mode
from kemforge.asm.neighbours import Neighbours
from kemforge.asm.secrets import ANYTHING, Hidden, is_safe, result
from kemforge.asm.thumb.opcodes import OP
from kemforge.machine.thumb import LR, SP
from kemforge.machine.usage import MULTIPLIES, Unit

Value = Hidden | int | None  # None is public, but unknown
Input = Callable[[int], Value]  # what lies at an offset from a pointer

_TURNS = 3  # of each loop that are followed: the first, one that follows another, and the last
_APART = 1 << 16  # the addresses that are given to the arguments
_PUBLIC = {"add": add, "sub": sub, "and": and_, "orr": or_, "lsl": lshift, "lsr": rshift}  # enough to follow pointers
_LISTS = (OP["push"], OP["pop"])
_BUSES = ("load", "store")


class _Effect(NamedTuple):
    """All that one instruction touches."""

    sources: list[Value]
    made: Value = None
    old: Value = None  # in its destination
    place: object = None  # in memory

    def touched(self, i: Instr) -> list[Value]:
        """A load may also put what it overwrites in an operand's latch."""
        return [*self.sources, self.made, self.old if i.op.loads else None]


class _Core:
    def __init__(self, inputs: Sequence[Input | None]) -> None:
        self.inputs = inputs
        self.registers: dict[int, Value] = {n: (n + 1) * _APART if each else None for n, each in enumerate(inputs)}
        self.memory: dict[object, Value] = {}
        self.tables: set[str] = set()  # which are public
        self.parts: dict[str, list[Value]] = {name: [] for name in ("alu", "shifter", "multiplier", "load", "store")}

    def public(self) -> set[int]:
        return {r for r, value in self.registers.items() if not isinstance(value, Hidden) and r != SP}

    def effect(self, i: Instr) -> _Effect:
        if i.op in _LISTS:
            return _Effect([self.registers.get(r) for r in i.ins + i.outs])
        sources = [self.registers.get(r) for r in i.uses]
        old = self.registers.get(i.outs[0]) if i.outs else None
        if i.op.loads or i.op.stores:
            place = self._place(i)
            held = self.memory.get(place, self._input(place))
            return _Effect([], held, old, place) if i.op.loads else _Effect([], sources[1], held, place)
        operands = list(sources)
        if i.shift:
            operands[len(i.ins) - 1] = _compute(i.shift[0], [sources[len(i.ins) - 1]], i.shift[1:], i.shift)
        made = _compute(i.name, operands, i.imms, (i.imms, *(x for x in operands if not isinstance(x, Hidden))))
        return _Effect(sources + operands, made, old)

    def _place(self, i: Instr) -> object:
        offset, base = 0 if i.mode is Mode.AFTER else i.imms[0], self.registers.get(i.ins[0])
        if i.ins[0] == SP:
            return i.region, offset
        if isinstance(base, int) and 0 < (base + offset) // _APART <= len(self.inputs):
            return (base + offset) // 4 * 4
        if base is None and i.op.loads and i.region in self.tables:
            return i.region, 0
        raise AssemblyError(f"it is not known what {i.name} touches", i)

    def _input(self, place: object) -> Value:
        read = self.inputs[place // _APART - 1] if isinstance(place, int) else None
        return read(place % _APART) if read and isinstance(place, int) else None

    def used(self, i: Instr) -> list[str]:
        unit = i.op.unit
        shifts = i.shift or unit in (Unit.SHIFT, Unit.FIELD, Unit.EXTEND, Unit.PACK)
        uses = {"shifter": shifts, "multiplier": unit in MULTIPLIES, "load": i.op.loads, "store": i.op.stores}
        return ["alu", *(part for part, does in uses.items() if does)]

    def meetings(self, i: Instr, effect: _Effect) -> Iterator[str]:
        """The places in which it would bring together values that must stay apart."""
        if i.op in (RETURN, OP["pop"], OP["bx"]):
            yield from (part for part, held in self.parts.items() if _meet([ANYTHING], held) and part != "multiplier")
        own = [*effect.sources, effect.made]
        if _meet(own, own):
            yield "itself"
        if _meet([effect.old], [effect.made]):
            yield "memory" if i.op.stores else "register"
        touched = effect.touched(i)
        for part in self.used(i):
            if part in _BUSES:  # they may be one
                yield from (bus for bus in _BUSES if _meet([effect.made], self.parts[bus]))
            elif _meet(touched, self.parts[part]):
                yield part

    def run(self, i: Instr, effect: _Effect) -> None:
        touched, earlier = effect.touched(i), self.parts["alu"]
        for part in self.used(i):
            self.parts[part] = [effect.made] if part in _BUSES else touched
        if len(i.ins) < 2 or effect.place or "multiplier" in self.used(i):  # it may leave a latch as it was
            self.parts["alu"] = earlier + touched
        self.tables |= {i.symbol}
        if i.op.stores and i.op not in _LISTS:
            self.memory[effect.place] = effect.made
        if i.op not in _LISTS:
            self.registers |= dict.fromkeys(i.outs, effect.made)
        if i.mode in (Mode.AFTER, Mode.BEFORE):
            self.registers[i.ins[0]] = _compute("add", [self.registers[i.ins[0]]], i.imms, None)


def _compute(name: str, operands: list[Value], constants: Sequence[int], key: object) -> Value:
    values = [*operands, *constants]
    if name in (COPY.name, CONST.name) and len(values) == 1:
        return values[0]
    if hidden := tuple(x for x in operands if isinstance(x, Hidden)):
        return result(name, hidden, key)
    return _PUBLIC[name](*values) if name in _PUBLIC and len(values) == 2 and None not in values else None


def _meet(some: Sequence[Value], others: Sequence[Value]) -> bool:
    hidden = ({x for x in each if isinstance(x, Hidden)} for each in (some, others))
    return not all(is_safe(a, b) for a, b in product(*hidden))


def _path(blocks: list[Block]) -> Iterator[Block]:
    """Kernels with shares have loops, and no other branches."""
    taken: Counter[int] = Counter()
    n = 0
    while n < len(blocks):
        yield blocks[n]
        jump = next((i for i in blocks[n].code if i.op.jumps), None)
        taken[n] = (taken[n] + 1) % _TURNS if jump else 0
        n = next(m for m in range(n + 1) if jump and blocks[m].label == jump.symbol) if taken[n] else n + 1


class Shares(Neighbours):
    """`inputs` says for each argument what it points to, or is None for a number. `spare` is a word of the frame."""

    def __init__(self, spare: int, *inputs: Input | None, keeps_order: bool) -> None:
        super().__init__(keeps_order)
        self._spare, self._inputs = spare, inputs

    def separate(self, blocks: list[Block]) -> None:
        core = _Core(self._inputs)
        public: dict[Instr, set[int]] = {}  # the registers that are so whenever the instruction is reached
        for i in (i for block in _path(blocks) for i in block.code):
            public[i] = public.get(i, core.public()) & core.public()
            core.run(i, effect := core.effect(i))
            if isinstance(effect.made, Hidden):
                i.size = 4  # a short form would copy bits of its result to the flags
        while self._mend(blocks, public):
            pass

    def _mend(self, blocks: list[Block], public: dict[Instr, set[int]]) -> bool:
        core, changed = _Core(self._inputs), False
        for block in _path(blocks):
            at = 0
            while at < len(block.code):
                i = block.code[at]
                effect = core.effect(i)
                place = next(core.meetings(i, effect), None)
                leftovers = self._leftovers(core, public[i]) if i.op is RETURN else []
                if added := leftovers or (place and self._remedy(place, i, public[i])):
                    public |= dict.fromkeys(added, public[i])
                    block.code[at:at], changed = added, True
                else:
                    core.run(i, effect)
                    at += 1
        return changed

    def _leftovers(self, core: _Core, public: set[int]) -> list[Instr]:
        slots = [place for place, x in core.memory.items() if isinstance(place, tuple) and isinstance(x, Hidden)]
        stores = [Instr(OP["str"], (), (SP, min(public)), (offset,), region=region) for region, offset in slots]
        return stores + [Instr(CONST, (r,), imms=(0,)) for r in sorted(core.registers.keys() - core.public() - {SP})]

    def _remedy(self, place: str, i: Instr, public: set[int]) -> list[Instr]:
        if place == "itself" or not public or (place in ("register", "multiplier") and i.outs[0] in i.uses):
            raise AssemblyError(f"{i.name} would bring shares together in {place}", i)
        p = min(public, key=lambda r: (r == LR, r))
        if place == "register":
            return [Instr(OP["and"], i.outs[:1], (p, p), shift=("lsr", 32), size=4)]
        if place == "multiplier":
            return [Instr(OP["mla"], i.outs[:1], (p, p, p))]
        if place == "memory":
            offset = 0 if i.mode is Mode.AFTER else i.imms[0]
            return [replace(i, ins=(i.ins[0], p), imms=(offset,), mode=Mode.OFFSET, kept=(), size=0)]
        store = Instr(OP["str"], (), (SP, p), (self._spare,), region=BUFFERS)
        if place == "store":
            return [store]
        if place == "load":
            return [store, Instr(OP["ldr"], (p,), (SP,), (self._spare,), region=BUFFERS)]
        return [Instr(OP["orr"], (p,), (p, p), shift=("lsr", 32), size=4)]  # which changes nothing

    def verify(self, blocks: list[Block], successors: list[list[int]]) -> None:
        core = _Core(self._inputs)
        for i in (i for block in _path(blocks) for i in block.code):
            effect = core.effect(i)
            in_flags = i.flags and isinstance(effect.made, Hidden)
            if place := next(core.meetings(i, effect), "the flags" if in_flags else None):
                raise AssemblyError(f"{i.name} would bring shares together in {place}", i)
            core.run(i, effect)
        if any(isinstance(x, Hidden) for x in core.registers.values()):
            raise AssemblyError("a share is left in a register")
