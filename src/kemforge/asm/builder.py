"""What a kernel is written with: a function over any number of variables, one instruction at a time."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import contains
from pathlib import Path

from kemforge.asm.ir import (
    ARGUMENTS,
    BUFFERS,
    CALL,
    COPY,
    FRAME,
    JUMP,
    RETURN,
    SYMBOL,
    VIRTUAL,
    WORD,
    AssemblyError,
    Block,
    Instr,
    Mode,
    Opcode,
    Routine,
    Table,
)
from kemforge.asm.neighbours import Neighbours
from kemforge.asm.passes import Program, assemble
from kemforge.asm.target import Target
from kemforge.asm.values import Buffer, Label, Operand, Reg, Shifted
from kemforge.machine.isa import Feature
from kemforge.machine.usage import Unit

_OURS = (str(Path(__file__).parent), contextmanager.__code__.co_filename)


def _authors_line() -> tuple[str, int]:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_OURS):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


class Function:
    """A function under construction. A public one keeps the calling convention; a private one is for `call` alone.

    `contract` is printed above it: its prototype, what it computes, and the ranges that it takes and returns.
    """

    def __init__(self, name: str, target: Target, *, private: bool = False, contract: str = "") -> None:
        self.name, self.target, self.private, self.contract = name, target, private, contract
        self.neighbours = Neighbours()
        self._backend, self._convention, self._sp = target.backend, target.isa.convention, target.backend.file.sp
        self._blocks = [Block()]
        self._fresh = itertools.count(VIRTUAL, len(target.backend.classes)).__next__
        self._labels = itertools.count()
        self._arguments = self._buffers = 0
        self._needs: dict[str, Routine | Table] = {}

    def _emit(self, i: Instr) -> None:
        line = _authors_line()
        try:
            for step in self._backend.legalise(i, self._fresh):
                step.line = line
                self._blocks[-1].code.append(step)
        except AssemblyError as error:
            raise self._refuse(str(error)) from None

    def _refuse(self, reason: str, line: tuple[str, int] | None = None) -> AssemblyError:
        path, number = line or _authors_line()
        return AssemblyError(f"{path}:{number}: in {self.name}: {reason}")

    def _opcode(self, name: str, fits: Callable[[Opcode], bool] = bool) -> Opcode:
        if name not in self._backend.opcodes:
            raise self._refuse(f"{self.target.core.name} has no {name}")
        if op := next(filter(fits, self._backend.opcodes[name]), None):
            return op
        forms = " or ".join(str(op.takes) for op in self._backend.opcodes[name])
        raise self._refuse(f"{name} cannot be used so, or with such operands: it takes {forms}")

    def _computing(self, name: str, sources: Sequence[Operand]) -> Opcode:
        if name == COPY.name and len(sources) == 1 and isinstance(sources[0], Reg):
            return COPY
        kinds = [*map(self._kind, sources)]
        return self._opcode(name, lambda op: len(kinds) == len(op.takes) and all(map(contains, op.takes, kinds)))

    def _accessing(self, name: str, offset: Operand, value: Reg | None) -> Opcode:
        """The load, or with a value the store."""
        index, bits = (offset.reg, offset.bits) if isinstance(offset, Shifted) else (offset, 0)
        wanted = (self._kind(value),) if value else (), 0 if self._kind(index) in ("r", "i") else 1 << bits
        return self._opcode(name, lambda op: op.width > 0 and (op.takes, op.scale) == wanted)

    def _kind(self, operand: Operand) -> str:
        """As `Opcode.takes` spells it."""
        if isinstance(operand, Reg):
            return self._backend.class_of(operand.number).letter
        return "i" if isinstance(operand, int) else "s" if self._kind(operand.reg) == "r" else "?"

    def _passed(self, private: bool) -> tuple[int, ...]:
        """The registers that carry arguments and results."""
        return self.target.isa.private_arguments if private else self._convention.arguments

    # Values

    def variable(self, region: str | None = None, kind: str = "r") -> Reg:
        """A variable with no value yet, to be written with `to=`. `kind` is its class: r, or q for a vector."""
        letters = [each.letter for each in self._backend.classes]
        if kind not in letters:
            raise self._refuse(f"{self.target.core.name} has no registers of class {kind}")
        return Reg(self._fresh() + letters.index(kind), region)

    def keep_apart(self, a: Reg, b: Reg) -> None:
        """Their values must never follow one another through a register, a slot or a port: see neighbours.py."""
        self.neighbours.part(a.number, b.number)

    def argument(self, region: str | None = None) -> Reg:
        """The next argument. Naming regions promises that those of different names never overlap."""
        reg, n = self.variable(region), self._arguments
        passed = self._passed(self.private)
        if n < len(passed):
            fetch = Instr(COPY, (reg.number,), (passed[n],))
        else:
            load, offset = self._backend.classes[0].moves[0], 4 * (n - len(passed))
            fetch = Instr(load, (reg.number,), (self._sp,), (offset,), region=ARGUMENTS, line=_authors_line())
        self._blocks[0].code.insert(n, fetch)
        self._arguments += 1
        return reg

    def const(self, value: int, *, to: Reg | None = None) -> Reg:
        return self.op(COPY.name, value & WORD, to=to)

    def copy(self, value: Operand, *, to: Reg | None = None) -> Reg:
        return self.op(COPY.name, value, to=to)

    def symbol(self, what: Table | str) -> Reg:
        """The address of a table or of an outside symbol. ARMv6-M has no way to form one without data in code."""
        if not self.target.has(Feature.SYMBOLS):
            raise self._refuse(f"pass addresses as arguments on {self.target.isa.name}")
        name = what if isinstance(what, str) else self._needs.setdefault(what.name, what).name
        reg = self.variable(name)
        self._emit(Instr(SYMBOL, (reg.number,), symbol=name))
        return reg

    def buffer(self, size: int) -> Buffer:
        self._buffers += size + -size % 4
        return Buffer(self._buffers - size - -size % 4, size)

    def address(self, buffer: Buffer, offset: int = 0) -> Reg:
        reg = self.variable(BUFFERS)
        self._emit(Instr(FRAME, (reg.number,), imms=(buffer.offset + offset,)))
        return reg

    # Arithmetic

    def op(
        self, name: str, *operands: Operand, to: Reg | None = None, flags: bool = False, cond: str | None = None
    ) -> Reg:
        """One instruction, whose result goes to a new variable or to `to`. `flags` says that they will be read."""
        op, first = self._computing(name, operands), operands[0]
        points = first.region if isinstance(first, Reg) and (op is COPY or op.unit is Unit.ADD) else None
        result = to or self.variable(points, self._gives(op, operands)[:1] or "r")
        self._compute(op, operands, (result,), to is not None, flags, cond)
        return result

    def long(self, name: str, a: Reg, b: Reg, *, to: tuple[Reg, Reg] | None = None) -> tuple[Reg, Reg]:
        """A multiply with the 64-bit result (low, high). One that accumulates does so in `to`."""
        result = to or (self.variable(), self.variable())
        self._compute(self._computing(name, (a, b)), (a, b), result, to is not None, False, None)
        return result

    def compare(self, name: str, a: Reg, b: Operand) -> None:
        self._compute(self._computing(name, (a, b)), (a, b), (), True, True, None)

    def _gives(self, op: Opcode, sources: Sequence[Operand]) -> str:
        return self._kind(sources[0]) if op is COPY and isinstance(sources[0], Reg) else op.gives

    def _compute(
        self, op: Opcode, sources: Sequence[Operand], results: Sequence[Reg], given: bool, flags: bool, cond: str | None
    ) -> None:
        if (gives := self._gives(op, sources)) != "".join(map(self._kind, results)):
            raise self._refuse(f"{op.name} gives {len(gives)} result(s), of class {gives or 'none'}")
        if (op.in_place or cond) and not given:
            raise self._refuse(f"{op.name} keeps part of its result: give `to`")
        if flags and not (op.may_set_flags or op.sets):
            raise self._refuse(f"{op.name} cannot set flags")
        outs = tuple(r.number for r in results)
        ins = tuple((s.reg if isinstance(s, Shifted) else s).number for s in sources if not isinstance(s, int))
        imms = tuple(s for s in sources if isinstance(s, int))
        shift = next(((s.kind, s.bits) for s in sources if isinstance(s, Shifted)), None)
        kept = outs if op.in_place or cond else ()
        self._emit(Instr(op, outs, ins, imms, shift, kept, flags and op.may_set_flags, cond))

    # Memory

    def load(
        self,
        base: Reg | Buffer,
        offset: Operand = 0,
        op: str = "ldr",
        *,
        step: int = 0,
        to: Reg | None = None,
        cond: str | None = None,
    ) -> Reg:
        """Read at base + offset, then add `step` to the base. That is one instruction if offset is 0 or the step.

        An offset that is a vector makes this a gather, and a store a scatter.
        """
        opcode = self._accessing(op, offset, None)
        result = to or self.variable(kind=opcode.gives)
        if self._kind(result) != opcode.gives:
            raise self._refuse(f"{op} is no load of this class")
        self._access(opcode, base, offset, step, (result.number,), (), cond)
        return result

    def store(
        self,
        value: Reg,
        base: Reg | Buffer,
        offset: Operand = 0,
        op: str = "str",
        *,
        step: int = 0,
        cond: str | None = None,
    ) -> None:
        opcode = self._accessing(op, offset, value)
        self._access(opcode, base, offset, step, (), (value.number,), cond)

    def _access(
        self,
        op: Opcode,
        base: Reg | Buffer,
        offset: Operand,
        step: int,
        outs: tuple[int, ...],
        values: tuple[int, ...],
        cond: str | None,
    ) -> None:
        i = Instr(op, outs, cond=cond, kept=outs if cond else ())
        if isinstance(base, Buffer):
            if step or not isinstance(offset, int) or not 0 <= offset < base.size:
                raise self._refuse(f"{offset} is no fixed offset within a buffer of {base.size} bytes")
            i.ins, i.imms, i.region = (self._sp, *values), (base.offset + offset,), BUFFERS
        elif isinstance(offset, int):
            i.ins, i.imms, i.region = (base.number, *values), (offset,), base.region
            if step and offset in (0, step):
                i.mode, i.imms, i.kept = Mode.BEFORE if offset else Mode.AFTER, (step,), (*i.kept, base.number)
                step = 0
        else:
            index, i.shift = (offset.reg, ("lsl", offset.bits)) if isinstance(offset, Shifted) else (offset, None)
            i.ins, i.mode, i.region = (base.number, index.number, *values), Mode.INDEX, base.region
        self._emit(i)
        if step and isinstance(base, Reg):
            self.op("add", base, step, to=base, cond=cond)

    def load_many(self, base: Reg, count: int) -> list[Reg]:
        """Consecutive aligned words, in few bytes of code: ldm or ldrd. The base moves past them."""
        values, pointer = [self.variable() for _ in range(count)], (base.number,)
        outs = tuple(r.number for r in values)
        self._emit(Instr(self._opcode("ldm"), outs, pointer, (0,), kept=pointer, mode=Mode.AFTER, region=base.region))
        return values

    def load_interleaved(self, base: Reg) -> list[Reg]:
        """Sixteen words, dealt in turn to four vectors. The base moves past them."""
        values = [self.variable(kind="q") for _ in range(4)]
        self._interleaved("vld4", base, tuple(r.number for r in values), ())
        return values

    def store_interleaved(self, values: Sequence[Reg], base: Reg) -> None:
        self._interleaved("vst4", base, (), tuple(r.number for r in values))

    def _interleaved(self, name: str, base: Reg, outs: tuple[int, ...], values: tuple[int, ...]) -> None:
        for n in range(4):  # each moves a quarter of every vector
            i = Instr(self._opcode(f"{name}{n}.32"), outs, (base.number, *values), (0,), region=base.region)
            i.kept = outs if n else ()
            if n == 3:
                i.mode, i.imms, i.kept = Mode.AFTER, (64,), (*i.kept, base.number)
            self._emit(i)

    # Control

    def label(self) -> Label:
        return Label(f".L{self.name}_{next(self._labels)}")

    def place(self, label: Label, times: float | None = None) -> None:
        """`times` is how often the code after it runs in one call; by default, as often as the code before."""
        block = Block(label.name, self._blocks[-1].times if times is None else times)
        jumped = any(i.op is JUMP and not i.cond for before in self._blocks[-2:-1] for i in before.code[-1:])
        if jumped and not self._blocks[-1].label:
            self._blocks.pop()  # nothing reaches it
        self._blocks.append(block)

    def branch(self, label: Label, cond: str | None = None, taken: float = 0) -> None:
        """`taken` is how often in one call. Never branch on a secret."""
        self._jump(Instr(JUMP, cond=cond), label, taken if cond else self._blocks[-1].times)

    def _jump(self, i: Instr, label: Label, taken: float) -> None:
        i.symbol, i.taken, i.line = label.name, taken, _authors_line()
        self._blocks[-1].code.append(i)
        self._blocks.append(Block(times=max(self._blocks[-1].times - taken, 0)))

    def here(self) -> Block:
        """The straight-line code being written, for `back_in`."""
        return self._blocks[-1]

    @contextmanager
    def back_in(self, block: Block) -> Iterator[None]:
        """Add straight-line code to the end of an earlier `here`: that is, just before the loop that followed it."""
        self._blocks.append(block)
        yield
        self._blocks.pop()

    @contextmanager
    def do_while(self, cond: str, turns: float) -> Iterator[None]:
        """Repeat the body, which sets the flags last, while `cond` holds. `turns` is for the cost alone."""
        top, entries = self.label(), self._blocks[-1].times
        self.place(top, entries * turns)
        yield
        self.branch(top, cond, entries * (turns - 1))

    @contextmanager
    def loop(self, count: int | Reg, turns: float = 8, *, overlap: bool = False) -> Iterator[None]:
        """Repeat the body `count` >= 1 times. A variable is counted down to zero, and `turns` is its usual value.

        `overlap` promises that no turn reads what another writes, but in a buffer. One may begin before the last ends.
        """
        if isinstance(count, int) and count < 2:
            if count < 1:
                raise self._refuse(f"a loop of {count} turns")
            yield
            return
        counter = self.const(count) if isinstance(count, int) else count
        before, top, turns = self._blocks[-1], self.label(), count if isinstance(count, int) else turns
        self.place(top, before.times * turns)
        start = len(self._blocks) - 1
        yield
        body, end = self._blocks[start:], self._backend.loop_end()
        if end is None or any({counter.number, *end.ins} & {*i.uses, *i.defs} for b in body for i in b.code):
            self.op("sub", counter, 1, to=counter, flags=True)
            self.branch(top, "ne", before.times * (turns - 1))
            return
        with self.back_in(before):
            self.copy(count, to=Reg(end.ins[0]))
        body[0].overlaps = overlap and isinstance(count, int) and len(body) == 1
        self._jump(end, top, before.times * (turns - 1))
        self.const(0, to=counter)

    def call(self, callee: Routine | str, *arguments: Reg | int, results: int = 0) -> list[Reg]:
        """Call a finished routine, or by name any function that keeps the calling convention."""
        routine = callee if isinstance(callee, Routine) else None
        passed = self._passed(bool(routine and routine.private))
        if len(arguments) > len(passed):
            raise self._refuse("too many arguments for a call")
        if routine:
            self._needs[routine.name] = routine
        for register, argument in zip(passed, arguments, strict=False):
            self.copy(argument, to=Reg(register))
        clobbers = routine.clobbers if routine else self._convention.scratch
        changed = self._backend.overlapping({*clobbers, *self._convention.linkage, *passed[:results]})
        name = routine.name if routine else str(callee)
        self._emit(Instr(CALL, tuple(sorted(changed)), passed[: len(arguments)], symbol=name, callee=routine))
        return [self.copy(Reg(register)) for register in passed[:results]]

    def finish(self, *results: Reg, moves: int = 0) -> Routine:
        """Return the results, and run the passes. `moves` buys a search for the best use of FPU registers."""
        passed = self._passed(self.private)[: len(results)]
        for register, result in zip(passed, results, strict=True):
            self.copy(result, to=Reg(register))
        self._emit(Instr(RETURN, ins=passed))
        needs = tuple(self._needs.values())
        about = self.name, self.target, self.private, self.contract
        try:
            return assemble(Program(*about, self._blocks, self._buffers, needs, self.neighbours, moves), self._fresh)
        except AssemblyError as error:
            raise self._refuse(str(error), error.line) from None
