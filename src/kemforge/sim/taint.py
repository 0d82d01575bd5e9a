"""A machine that follows secrets through a call, and notes where they could show."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from kemforge.catalogue import Core
from kemforge.errors import RequestError
from kemforge.machine.operands import Label
from kemforge.machine.record import Instruction
from kemforge.machine.usage import Unit
from kemforge.sim.bridge import ffi, library
from kemforge.sim.call import Argument, Rng, Run
from kemforge.sim.flows import ONES, Leak, flow_of
from kemforge.sim.image import Image
from kemforge.sim.machine import BUDGET, Machine
from kemforge.sim.marks import Mark, read_marks

_PADDING = ("nop", "mov r8, r8", "addi zero, zero, 0")


@dataclass(frozen=True)
class Secret:
    """An argument that is secret: all of it, or the bits that are set in `mask`, which for a word has four bytes."""

    argument: Argument
    mask: bytes | None = None


@dataclass(frozen=True)
class Sighting:
    leak: Leak
    address: int
    callers: tuple[int, ...]  # the calls under way, innermost first


@dataclass(frozen=True)
class Residue:
    """The secrets that a call left behind."""

    registers: list[str]
    depths: list[int]  # of bytes of the dead stack, deepest first
    writer: int | None  # the instruction that stored the deepest
    globals: dict[int, int]  # for the address of each secret byte in the image's data, the instruction that stored it


def _links(i: Instruction) -> bool:
    return i.record.unit in (Unit.CALL, Unit.INDIRECT) and bool(i.usage.writes)


class TaintMachine(Machine):
    """What an `Rng` gives is secret. Each call starts with nothing else secret but its `Secret` arguments.

    `sightings` holds each leak once for each chain of calls that led to it. `residue` and `shadows` are those of the
    last call that returned: `shadows` has the secret bits of each buffer, and `slots` those of each register and flag.

    A string that is put in `published` becomes public where it first appears whole in the stack, a global or a buffer.
    The search is made before each instruction that has never run yet, as those that go on to use a new value are.
    """

    timed = False

    def __init__(self, elf: Image | Path | str, core: Core | str, heap: int = 0) -> None:
        super().__init__(elf, core, heap=heap)
        self._sightings: dict[Sighting, None] = {}  # a set, in order
        self.residue = Residue([], [], None, {})
        self.shadows: list[bytes] = []
        self.published: list[bytes] = []
        self.marks = read_marks(self.image, self.architecture)
        self._taint = ffi.new("struct taint *")
        self._taint.observer.see = library().kfsim_see_secrets
        self.observe(self._taint)
        self._bind(self._taint, "report", self._report)
        self._bind(self._taint, "store_watched", self._note_watched)
        self._has_one_way_in = cache(self._has_at_most_one_way_in)
        self._arguments: Sequence[Argument | Secret] = ()
        self._registers: Mapping[int, int | Secret] = {}
        self._watched: int | None = None
        self._held: dict[tuple[int, int], Sighting] = {}  # the store of each secret value at each watched address
        self._last_store = Sighting(Leak.OUTPUT, 0, ())

    @property
    def sightings(self) -> list[Sighting]:
        return list(self._sightings)

    @property
    def slots(self) -> list[int]:
        return list(self._taint.slots[0 : library().WORDS])

    @property
    def has_read_a_secret(self) -> bool:
        return bool(self._taint.met)

    def call(
        self,
        function: str,
        *arguments: Argument | Secret,
        offset: int = 0,
        budget: int = BUDGET,
        warm: bool = False,
        unset: Collection[int] = (),
        registers: Mapping[int, int | Secret] | None = None,
        watch: int | None = None,
    ) -> Run:
        """`registers` holds further words to pass.

        It is a leak if the buffer at the position `watch` ever holds a secret byte but the one that it ends with.
        """
        self._arguments, self._registers, self._watched = arguments, registers or {}, watch
        self._held = {}
        try:
            plain = [a.argument if isinstance(a, Secret) else a for a in arguments]
            return super().call(function, *plain, offset=offset, budget=budget, warm=warm, unset=unset)
        finally:
            library().kfsim_forget(self._taint)

    def draw(self, fill: Callable[[int], bytes | None], out: int, length: int) -> int:
        status = super().draw(fill, out, length)
        self._shade(out, b"\xff" * length, self._native.last.address)  # even one that fails may write some
        self._taint.slots[self.core.isa.convention.arguments[0]] = 0
        return status

    def _shadow(self, address: int, length: int) -> bytes:
        shadow = ffi.new("uint8_t[]", length)
        library().kfsim_read_shadow(self._taint, address, shadow, length)
        return bytes(ffi.buffer(shadow))

    def _shade(self, address: int, mask: bytes, writer: int = 0) -> None:
        library().kfsim_write_shadow(self._taint, address, mask, len(mask), writer)

    def _pass(self, arguments: Sequence[Argument], offset: int) -> int:
        sp, registers = super()._pass(arguments, offset), self.core.isa.convention.arguments
        buffers = iter(self._buffers)
        self._taint.slots = [0] * library().WORDS
        self._taint.watched_start = self._taint.watched_size = 0
        for position, (argument, given) in enumerate(zip(arguments, self._arguments, strict=True)):
            if isinstance(argument, int) and position < len(registers):
                self._put(registers[position], given if isinstance(given, Secret) else argument)
            elif isinstance(argument, int) and isinstance(given, Secret):
                self._shade(sp + 4 * (position - len(registers)), given.mask or b"\xff" * 4)
            elif not isinstance(argument, int | Rng):
                start, end, _ = next(buffers)
                if isinstance(given, Secret):
                    self._shade(start, given.mask or b"\xff" * (end - start))
                if position == self._watched:
                    self._taint.watched_start, self._taint.watched_size = start, end - start
        for number, word in self._registers.items():
            self._put(number, word)
        return sp

    def _put(self, register: int, word: int | Secret) -> None:
        if isinstance(word, Secret):
            self._taint.slots[register] = int.from_bytes(word.mask, "little") if word.mask else ONES
        value = word.argument if isinstance(word, Secret) else word
        assert isinstance(value, int)
        self.set_register(register, value)

    def _result(self, sp: int) -> Run:
        run = super()._result(sp)
        depths = [run.stack - i for i, bits in enumerate(self._shadow(sp - run.stack, run.stack)) if bits]
        writer = depths and library().kfsim_writer(self._taint, sp - depths[0])
        slots = (*sorted(self.core.isa.convention.scratch), *self.architecture.residues)
        registers = [self.architecture.file.names[slot] for slot in slots if self._taint.slots[slot]]
        shadows = ((s.start, self._shadow(s.start, len(s.data))) for s in self.image.sections if s.writable)
        held = [start + byte.start() for start, shadow in shadows for byte in re.finditer(rb"[^\0]", shadow)]
        globals_ = {address: library().kfsim_writer(self._taint, address) for address in held}
        self.residue = Residue(registers, depths, writer or None, globals_)
        self.shadows = [self._shadow(start, end - start) for start, end, _ in self._buffers]
        if passing := [by for (address, value), by in self._held.items() if self.read(address, 1)[0] != value]:
            self._sightings[passing[0]] = None
        return run

    def _describe(self, address: int, instruction: Instruction) -> Any:
        try:
            site, flow = super()._describe(address, instruction), flow_of(self.architecture, self.core, instruction)
        except NotImplementedError:
            where = f"`{self.disassemble(address)}` at {self.image.place(address)}"
            raise RequestError(f"the audit has no model of {where}, so it cannot say whether this code leaks") from None
        self._kept.append(flow)
        site.flow = flow[0]
        if address in self.marks:
            site.traits |= library().MARKED
        if self.published:
            self._publish()
        return site

    def _publish(self) -> None:
        globals_ = [(section.start, section.end) for section in self.image.sections if section.writable]
        spans = [(self._native.sp, self._memory.stack_top), *globals_, *(buffer[:2] for buffer in self._buffers)]
        found = set()
        for start, end in spans:
            memory = self.read(start, end - start)
            for string in self.published:
                at = -1
                while (at := memory.find(string, at + 1)) >= 0:
                    self._shade(start + at, bytes(len(string)))
                    found.add(string)
        self.published = [string for string in self.published if string not in found]

    def _arrive(self, address: int, jumped: bool) -> bool:
        # A mark takes no room, so a jump to its address may be one that the compiler meant to land after it.
        for mark in self.marks.get(address, ()):
            if not jumped or mark.names_a_variable or self._has_one_way_in(address):
                self._declassify(mark)
        return super()._arrive(address, jumped)

    def _has_at_most_one_way_in(self, address: int) -> bool:
        """Whether nothing falls through to an instruction, and at most one branch names it."""
        ways = 0
        for stretch in self.image.code_around(address):
            falls = False
            for at, i in self.architecture.family.walk(*stretch):
                if at == address and falls:
                    return False
                if i and not i.calls and (label := i.find(Label)) and at + label.distance == address:
                    ways += 1
                if not (i and i.text() in _PADDING):  # which does as the one before
                    falls = not i or not i.usage.jumps or i.decides or bool(i.condition) or _links(i)
        return ways <= 1

    def _declassify(self, mark: Mark) -> None:
        if not (span := mark.span(self.register)):
            self._taint.slots[mark.register] = 0
            return
        start, length = span
        if not self._memory.holds(start, length):
            raise self._fault(f"declassified {length} bytes at {self._memory.describe(start)}")
        self._shade(start, bytes(length))

    def _report(self, address: int, kind: int) -> None:
        self._sightings[Sighting(Leak(kind), address, tuple(self._callers()))] = None

    def _note_watched(self) -> None:
        """Remember the secrets that the buffer holds, since a store is about to change it."""
        start, size = self._taint.watched_start, self._taint.watched_size
        held = zip(self.read(start, size), self._shadow(start, size), strict=True)
        for address, (value, bits) in enumerate(held, start):
            if bits:
                self._held.setdefault((address, value), self._last_store)
        self._last_store = Sighting(Leak.OUTPUT, self._native.last.address, tuple(self._callers()))
