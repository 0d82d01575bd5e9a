"""One call of a Cortex-M image on many inputs at once, with what it leaks to a probe (docs/masking.md has the model).

A value that the library declassifies is taken from the pilot, so the public values of all traces are equal. That
includes the order of shuffled steps.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kemforge.catalogue import Core
from kemforge.errors import RequestError
from kemforge.machine.operands import Condition, Label, Role, Words
from kemforge.machine.record import Instruction
from kemforge.machine.thumb.registers import LR, PC, SP, C, N, V, Z
from kemforge.machine.usage import Unit
from kemforge.sim.bridge import ffi, library
from kemforge.sim.call import Fault
from kemforge.sim.executor import program_of
from kemforge.sim.image import Image
from kemforge.sim.marks import Mark, read_marks
from kemforge.sim.thumb import ThumbArchitecture

Rows = NDArray[np.uint8]  # the bytes of each trace
Data = bytes | Rows  # bytes are the same in all
MAX_BUFFER, STACK = 1 << 16, 1 << 15

_ARENA, _SLOT = 0x7000_0000, 0x10_0000  # a slot for the host, one for the stack, and then one for each argument
_RETURN, _FILL, _RNG = _ARENA, _ARENA + 0x10, _ARENA + 0x20
_FLAGS = (N, Z, C, V)
_SOURCES = (Role.READ, Role.KEPT, Role.EARLY, Role.ADDEND, Role.SUM)
_SAMPLE = np.dtype([("sums", "u4", 2), ("squares", "u4", 2), ("address", "u4"), ("element", "u4")])
_COMPLAINTS = {
    "WAITING": "did not return in time",
    "CRASHED": "touched memory that is not its own, or ran what is no instruction",
    "PATHS_PART": "took a path that depends on a secret or a mask",
    "ADDRESSES_PART": "used an address that depends on a secret or a mask",
}


class _FlagsApart(ThumbArchitecture):
    flag_bits = {}  # noqa: RUF012


_THUMB = _FlagsApart()


@dataclass(frozen=True)
class Draws:
    """A `kf_rng *`. `fill` takes a length."""

    fill: Callable[[int], Data]


class Lockstep:
    def __init__(self, image: Image, core: Core) -> None:
        if image.family != "thumb" or any(s.start < _ARENA + 32 * _SLOT and s.end > _ARENA for s in image.sections):
            raise RequestError(f"{image.path} must be for a Cortex-M, and leave the addresses from {_ARENA:#x} free")
        self.image, self._extensions = image, _THUMB.extensions(core)
        self._marks = read_marks(image, _THUMB)
        self._conditions: dict[int, Condition] = {}
        self._instructions: dict[int, Instruction] = {}
        self._served: dict[int, Callable[[], object]] = {}
        self._error: BaseException | None = None
        self.native = m = ffi.gc(ffi.new("struct lockstep *"), library().kfsim_lockstep_free)
        m.pc_word, m.flag_words, m.end = PC, _FLAGS, _RETURN
        self._kept: list[Any] = []
        for field, function in (("decode", self._decode), ("serve", self._arrive)):
            self._kept.append(ffi.callback(ffi.typeof(getattr(m, field)), function, onerror=self._note_error))
            setattr(m, field, self._kept[-1])
        self._areas: list[Any] = []
        for section in image.sections:
            self._area(section.start, len(section.data), section.writable)
        for section in image.sections:
            self.write(section.start, section.data)
        self._area(_ARENA, 0x40, False)
        self.write(_RNG, struct.pack("<I", _FILL + 1))
        self._area(_ARENA + _SLOT, STACK, True)
        self._fixed = len(self._areas)

    def _area(self, start: int, size: int, writable: bool) -> None:
        if len(self._areas) + 1 >= library().MAX_AREAS:
            raise RequestError(f"the image and the arguments lie in more than {library().MAX_AREAS - 1} areas")
        words = (start % 4 + size + 3) // 4 or 1
        self._areas.append(ffi.new("struct cell[]", words))
        self.native.areas[len(self._areas) - 1] = start & ~3, words, writable, self._areas[-1]
        self.native.areas[len(self._areas)].words = 0

    def _note_error(self, _: object, error: BaseException | None, __: object) -> None:
        self._error = self._error or error

    def write(self, address: int, data: Data) -> None:
        """Of rows, the words that are the same in all stay public."""
        native = library()
        if isinstance(data, bytes):
            done = native.kfsim_lockstep_write(self.native, address, data, len(data), 0)
        else:
            rows, size = np.ascontiguousarray(data), data.shape[1]
            done = native.kfsim_lockstep_write(self.native, address, ffi.from_buffer(rows), size, size)
            same = (rows == rows[0]).all(axis=0)
            for at in range(-address % 4, size - 3, 4):
                if same[at : at + 4].all():
                    self.write(address + at, rows[0, at : at + 4].tobytes())
        if not done:
            raise Fault(f"there is no memory at {address:#x}")

    def read(self, address: int, length: int) -> bytes:
        """What the pilot has."""
        data = bytearray(length)
        if not library().kfsim_lockstep_read(self.native, address, ffi.from_buffer(data), length, 0):
            raise Fault(f"there is no memory at {address:#x}")
        return bytes(data)

    def read_rows(self, address: int, length: int) -> Rows:
        rows = np.zeros((library().TRACES, length), np.uint8)
        library().kfsim_lockstep_read(self.native, address, ffi.from_buffer(rows), length, length)
        return rows

    def register(self, number: int) -> int:
        cell = self.native.words[number]
        return int(cell.all.values[library().PILOT] if cell.all else cell.one)

    def replace(self, function: str, handler: Callable[[], object]) -> None:
        """Before it first runs."""
        self._served[self.image.entry(function)] = handler

    def start(self, function: str, arguments: Sequence[int | Data | Draws]) -> list[int]:
        """Prepare a call, and return the value of each argument. Every buffer may be written."""
        m, values = self.native, []
        del self._areas[self._fixed :]
        m.areas[self._fixed].words = 0
        library().kfsim_lockstep_clear(m)
        for section in self.image.sections:
            if section.writable:
                self.write(section.start, section.data)
        for position, argument in enumerate(arguments):
            if isinstance(argument, Draws):
                self._served[_FILL] = lambda draws=argument: self._draw(draws)  # type: ignore[misc]
                values.append(_RNG)
            elif isinstance(argument, int):
                values.append(argument & 0xFFFF_FFFF)
            else:
                values.append(_ARENA + (2 + position) * _SLOT)
                self._area(values[-1], len(argument) if isinstance(argument, bytes) else argument.shape[1], True)
                self.write(values[-1], argument)
        sp = _ARENA + _SLOT + STACK - 4 * len(values[4:]) & -8
        self.write(sp, struct.pack(f"<{len(values[4:])}I", *values[4:]))
        for number, value in (*enumerate(values[:4]), (SP, sp), (LR, _RETURN + 1)):
            m.words[number].one = value
        m.pc, m.it_left, m.branched, m.instructions, m.sums.taken = self.image.entry(function), 0, 0, 0, 0
        return values

    def advance(self, until: int, skips: bool = False) -> str:
        """Run until so many instructions are done, or the call ends. Returns the name of a native `ending`."""
        library().kfsim_lockstep(self.native, until, skips)
        if error := self._error:
            self._error = None
            raise error
        return str(ffi.string(ffi.cast("enum ending", self.native.ending)))

    def finish(self, budget: int) -> int:
        """Run to the end, and return the result."""
        while (ending := self.advance(min(self.native.instructions + (1 << 16), budget))) == "WAITING":
            if self.native.instructions >= budget:
                break
        if ending != "RETURNED":
            pc = self.native.pc
            raise Fault(f"{self.image.place(pc)} {_COMPLAINTS[ending]} (at `{self.disassemble(pc)}`)")
        return self.register(0)

    def snapshot(self) -> Callable[[], None]:
        """Returns what brings this moment back. Nothing may differ between the traces."""
        m = self.native
        spans = [m.words, *(cells for cells, area in zip(self._areas, m.areas, strict=False) if area.writable)]
        copies, place = [bytes(ffi.buffer(span)) for span in spans], (m.pc, m.it_left, m.branched, m.instructions)

        def restore() -> None:
            for span, copy in zip(spans, copies, strict=True):
                ffi.memmove(span, copy, len(copy))
            m.pc, m.it_left, m.branched, m.instructions = place

        return restore

    @property
    def samples(self) -> NDArray[Any]:
        """A view of the sums so far, as `struct sample` has them."""
        sums = self.native.sums
        return np.frombuffer(ffi.buffer(sums.samples, sums.known * _SAMPLE.itemsize) if sums.known else b"", _SAMPLE)

    def disassemble(self, address: int) -> str:
        return self._instructions[address].text(address) if address in self._instructions else "no instruction"

    def _draw(self, draws: Draws) -> None:
        self.write(self.register(1), draws.fill(self.register(2)))
        library().kfsim_lockstep_unify(self.native, self.native.words + 0)
        self.native.words[0].one = 0

    def _arrive(self, address: int, branched: bool) -> bool:
        """A mark takes no room, so a branch to its address may be meant to land after it."""
        for mark in self._marks.get(address, ()):
            if not branched or mark.names_a_variable:
                self._declassify(mark)
        if address in self._served:
            self._served[address]()
        return True

    def _declassify(self, mark: Mark) -> None:
        if span := mark.span(self.register):
            self.write(span[0], self.read(*span))
        else:
            library().kfsim_lockstep_unify(self.native, self.native.words + mark.register)

    def _code(self, address: int) -> bytes:
        if address in self._served:
            return _THUMB.returns
        return self.read(address, _THUMB.family.size_of(self.read(address, 2))) if self.image.is_code(address) else b""

    def _decode(self, key: int) -> Any:
        address = key & ~1
        code, condition = self._code(address), self._conditions.get(address) if key & 1 else None
        i = _THUMB.family.decode(code, condition) if code else None
        if not i or not i.is_in(self._extensions):
            return ffi.NULL
        self._instructions[address], after = i, address + i.size
        for each in i.block:
            self._conditions[after] = each
            after += len(self._code(after))
        step = ffi.new("struct decoded *", {"address": address, "key": key, "size": i.size, "it_length": len(i.block)})
        step.served, step.labelled = address in self._served or address in self._marks, bool(i.find(Label))
        step.holds = sum(_holds(condition, flags) << flags for flags in range(16))
        try:
            step.program, _ = program = program_of(_THUMB, i)
            if step.program.length > library().MAX_SCALAR_VALUES:
                raise NotImplementedError
        except NotImplementedError:
            where = f"`{i.text(address)}` at {self.image.place(address)}"
            raise RequestError(f"the model of leakage does not know the instruction {where}") from None
        self._kept += step, program
        _route(step, i)
        return step


def _holds(condition: Condition | None, flags: int) -> int:
    return int(condition.holds(lambda flag: flags >> 3 - _FLAGS.index(flag) & 1)) if condition else 1  # type: ignore[arg-type]


def _route(step: Any, i: Instruction) -> None:
    """Operands drive the latches in the order of the text. An access has its base in the first, and in the second what
    it stores or the register that it overwrites."""
    native, record = library(), i.record
    pairs = list(zip(record.operands, i.operands, strict=True))
    if i.address:
        ports = [i.address.base, *i.moved[:1]]
    else:
        ports = [x.numbers[0] for operand, x in pairs if operand.role in _SOURCES and isinstance(x, Words)]
        if constants := [x for _, x in pairs if type(x) is int]:
            ports, step.constant = [*ports, native.DRIVEN_BY_CONSTANT], constants[0] & 0xFFFF_FFFF
    step.ports = [*ports, *[native.UNDRIVEN] * 3][:3]
    shift = next((x.shift for _, x in pairs if isinstance(x, Words) and x.shift), None)
    if shift and shift[0] != "rrx":
        step.shift, step.amount = getattr(native, f"SHIFT_{shift[0].upper()}"), shift[1]
    elif record.unit in (Unit.SHIFT, Unit.FIELD):
        step.shift = native.SHIFT_RESULT
