"""Runs one call on symbols. It refuses whatever breaks the rules that every kernel must keep.

Control flow and addresses must be numbers, so a run that ends has shown that they depend on no data.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from kemforge.machine.families import FAMILIES
from kemforge.machine.isa import Feature, InstructionSet
from kemforge.machine.operands import Condition
from kemforge.machine.words import Term, Value, select
from kemforge.prove.code import Code
from kemforge.prove.memory import Pointer, Region, Store, Unproved, Word, choose, number, require, unknown
from kemforge.prove.step import Step

MAX_STEPS = 200_000
STACK = 1 << 16  # bytes that a kernel may take


class Processor:
    def __init__(self, code: Code, isa: InstructionSet, fpu: bool, choices: Iterator[bool] | None = None) -> None:
        """`choices` decides the branches that depend on data. Without it the data are secret, and none may."""
        self.code, self.isa, self.fpu, self.choices = code, isa, fpu, choices
        self.family = FAMILIES[isa.family]
        self.file = file = self.family.file
        self.sp, self.link = file.sp, file.link
        self.registers: list[Word] = [unknown(file.widths.get(n, 32)) for n in range(len(file.names))]
        for n in file.masks[:1]:  # every lane is on at a call
            self.registers[n] = 0
        self._deferred: dict[int, Callable[[], Value]] = {}  # few flags are ever read, so each is worked out only then
        self._block: list[Condition] = []  # what is left of an `it` block
        self.stack, self.caller = Region("the stack", STACK, isa.convention.stack_alignment, True), Region("", 0, 1)
        self.guard: Value = 1  # whether the present instruction takes effect
        self.decisions: list[tuple[Value, bool]] = []
        self.pc, self.returned, self.steps = 0, False, 0
        # By address: what to do when a routine is entered. That returns what to do when it is left.
        self.watched: dict[int, Callable[[], Callable[[], None]]] = {}
        self._leaving: list[tuple[Word, Callable[[], None]]] = []

    def step(self) -> None:
        """Run the instruction at `pc`, and move on."""
        code, here, masks = self.code.fetch(self.pc), self.pc, self.file.masks
        code, condition = code[: (size := self.family.size_of(code))], self._block.pop(0) if self._block else None
        masked = bool(masks) and self.registers[masks[0]] != 0
        if len(code) < size or not (i := self.family.decode(code, condition, masked)):
            raise NotImplementedError(f"the bytes {code.hex()}")
        if not i.record.exact or (condition and (i.block or i.decides)):
            raise NotImplementedError(f"`{i.text(here)}`")
        if not self.isa.has(i.record.needs):
            raise Unproved(f"{self.isa.name} has no `{i.text(here)}`")
        has_fpu = self.fpu or self.isa.has(Feature.VECTOR)
        require(has_fpu or not i.record.floating, "it uses an FPU that may not be there")
        self.pc += size
        self.guard = condition.holds(lambda n: number(self.get(n))) if condition else 1
        if self.guard != 0:
            Step(self, i, here).run()
        require(not self._block or (self.pc == here + size and not self.returned), "it leaves an IT block")
        self._block += i.block

    def call(self, name: str, arguments: Sequence[Word], private: bool = False) -> Word:
        convention = self.isa.convention
        passed = self.isa.private_arguments if private else convention.arguments
        for register, argument in zip(passed, arguments, strict=False):
            self.registers[register] = argument
        for argument in arguments[len(passed) :]:
            self.stack.write(self.stack.size, 4, argument)
            self.stack.size += 4
        self.registers[self.sp], self.registers[self.link] = Pointer(self.stack, STACK), Pointer(self.caller)
        before, self.pc = list(self.registers), self.code.image.entry(name)
        while not self.returned:
            self.steps += 1
            at = self.pc
            try:
                require(self.steps <= MAX_STEPS, f"it has not returned after {MAX_STEPS:,} instructions")
                if at in self.watched:
                    self._leaving.append((self.registers[self.link], self.watched[at]()))
                self.step()
                while self._leaving and (self.returned or self._leaving[-1][0] in (self.pc, self.pc + 1)):
                    self._leaving.pop()[1]()
            except (Unproved, NotImplementedError) as error:
                reason = error if isinstance(error, Unproved) else f"the prover cannot follow {error}"
                raise Unproved(f"at {self.code.image.place(at)}, {reason}") from None
        for n, value in enumerate(before):
            free = n != self.sp if private else n in convention.scratch or n >= self.file.ordinary
            free &= n not in self.file.masks[:1]
            require(free or self.registers[n] == value, f"it does not preserve {self.file.names[n]}")
        return self.registers[passed[0]]

    @property
    def _top(self) -> int:
        pointer = self.registers[self.sp]
        assert isinstance(pointer, Pointer)
        return pointer.offset

    def get(self, register: int) -> Word:
        if register in self._deferred:
            self.registers[register] = self._deferred.pop(register)()
        return self.registers[register]

    def defer(self, register: int, value: Callable[[], Value]) -> None:
        if self.guard == 1:
            self._deferred[register] = value
        else:
            self.set(register, value())

    def set(self, register: int, value: Word) -> None:
        if self.guard != 1:
            value = choose(self.guard, value, self.get(register))
        self._deferred.pop(register, None)
        if register == self.sp:
            if not isinstance(value, Pointer) or value.region is not self.stack or value.moved != 0:
                raise Unproved("sp leaves the stack")
            require(0 <= value.offset <= STACK and value.offset % 4 == 0, "sp leaves the stack or its alignment")
            self.stack.forget(self._top, value.offset)  # an interrupt may overwrite it
        self.registers[register] = value

    def decide(self, condition: Value) -> bool:
        require(self.guard == 1, "a branch depends on data")
        if not isinstance(condition, Term):
            return bool(condition)
        if self.choices is None:
            raise Unproved("a branch depends on a secret")
        self.decisions.append((condition, next(self.choices)))
        return self.decisions[-1][1]

    def jump(self, target: Word) -> None:
        require(self.guard == 1, "a branch depends on data")
        if target == Pointer(self.caller):
            self.returned = True
        elif isinstance(target, int):
            require(target & self.file.code_bit == self.file.code_bit, "it leaves Thumb state")
            self.pc = target & ~1
        else:
            raise Unproved("it jumps to an unknown address")

    def _locate(self, address: Word, size: int, aligned: bool) -> Pointer:
        at = self.code.constant_at(address) if isinstance(address, int) else address
        if not isinstance(at, Pointer) or at.moved != 0 or self.guard != 1:
            raise Unproved("an address depends on a secret, or points to no buffer")
        region, first = at.region, self._top if at.region is self.stack else 0
        require(region.log is None and first <= at.offset <= region.size - size, f"it reaches outside {region.name}")
        if aligned or not self.isa.has(Feature.UNALIGNED):
            require(at.offset % size == region.alignment % size == 0, f"an access to {region.name} may be unaligned")
        return at

    def load(self, address: Word, size: int, aligned: bool = False) -> Word:
        at = self._locate(address, size, aligned)
        return at.region.read(at.offset, size)

    def store(self, address: Word, size: int, value: Word, aligned: bool = False, when: Value = 1) -> None:
        if isinstance(address, Pointer) and address.region.log is not None:
            address.region.log.append(Store(select(when, self.guard, 0), address, size, value))
            return
        require(when == 1, "an address depends on a secret, or points to no buffer")
        at = self._locate(address, size, aligned)
        require(at.region.writable, f"it writes to {at.region.name}")
        at.region.write(at.offset, size, value)
