"""One image on one core: Unicorn executes it, while native code checks each step and shows it to the observers."""

from __future__ import annotations

import ctypes as c
import signal
import struct
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any

from unicorn.unicorn_const import UC_HOOK_CODE
from unicorn.unicorn_py3.unicorn import UcError, uclib

from kemforge.catalogue import Core, find_core
from kemforge.errors import RequestError
from kemforge.machine.isa import Feature
from kemforge.machine.part import Flash, Part
from kemforge.machine.record import Instruction
from kemforge.sim.bridge import ffi, library
from kemforge.sim.call import Argument, Fault, In, Rng, Run
from kemforge.sim.clock import Clock
from kemforge.sim.executor import program_of
from kemforge.sim.image import Image
from kemforge.sim.memory import MAX_ARGUMENTS, MAX_STACK, Memory
from kemforge.sim.riscv import RiscVArchitecture
from kemforge.sim.sites import Listing, describe
from kemforge.sim.thumb import ThumbArchitecture

BUDGET = 4_000_000_000  # instructions
ARCHITECTURES = {"thumb": ThumbArchitecture(), "riscv": RiscVArchitecture()}

Handler = Callable[[int, int, int, int], int | None]

_SLICE = 1 << 22  # instructions between returns to Python, where Ctrl-C is noticed
_RETURN, _FILL, _RNG = 0x10, 0x20, 0x40  # in the host's page
_PAINT = b"\xee"
_COMPLAINTS = {
    "STRAY": "touched memory that is not its own: {}",
    "READ_ONLY": "wrote to read-only memory: {}",
    "MISALIGNED": "made an unaligned access, which faults on this core: {}",
    "BELOW_SP": "used memory below the stack pointer, which an interrupt would overwrite",
    "STACK_OVERFLOW": "overflowed the stack",
    "STACK_MISALIGNED": "broke the calling convention: it called a global function with the stack pointer misaligned",
    "STUCK": "never returns: it branches to itself",
}


class Machine:
    """A core alone has memory that never stalls, and a part runs from its flash. Globals last from call to call.

    `ram` is the bytes that globals and stack may take together. `heap` is the bytes that `malloc` may have.
    Without `fpu` the FPU is switched off, and without `unaligned` every unaligned access traps.
    """

    timed = True  # whether the meter is among its observers

    def __init__(
        self,
        elf: Image | Path | str,
        core: Core | Part | str,
        ram: int | None = None,
        heap: int = 0,
        *,
        fpu: bool = True,
        unaligned: bool = True,
    ) -> None:
        self.image = elf if isinstance(elf, Image) else Image(elf)
        self.core = find_core(core) if isinstance(core, str) else core.core if isinstance(core, Part) else core
        self.flash: Flash | None = core.flash if isinstance(core, Part) else None  # may be changed between calls
        if self.image.family != self.core.isa.family:
            raise RequestError(f"{self.image.path} is for another architecture than that of {self.core.name}")
        self.architecture = ARCHITECTURES[self.image.family]
        self._fpu, self._unaligned = fpu and self.core.fpu, unaligned and self.core.has(Feature.UNALIGNED)
        self._preserved = self._callee_saved(self._fpu)
        self._cpu = self.architecture.engine(self.core)
        self._cpu.ctl_set_tcg_buffer_size(64 << 20)
        self._extensions = self.architecture.extensions(self.core)
        self._kept: list[Any] = []  # alive, for the native code
        self._native = self._hook()
        self._clock = Clock(self._native, self.core.pipeline, [*self.image.functions, "(host)"])
        self._bind(self._clock.meter, "advance", self._clock.advance)
        self._observers = [self._clock.meter] if self.timed else []
        self._unset = ffi.new("struct unset *", {"observer": {"see": library().kfsim_see_unset}})

        stack = MAX_STACK if ram is None else max(0, min(MAX_STACK, ram - self.image.static_ram_bytes))
        self._memory = Memory(self._cpu, self._native, self.image, stack, heap)
        self._sites: list[Any] = [ffi.new("struct site *")]  # the first stands for the host
        self._listing = Listing(self.architecture, self._memory)
        self._handlers: dict[int, Handler] = {}
        self._error: BaseException | None = None
        self._dirty = 1 << 16  # bytes of stack to paint before the next call
        self._buffers: list[tuple[int, int, bool]] = []  # of this call: start, end, writable

    def _callee_saved(self, fpu: bool) -> list[int]:
        """But for sp. The FPU's registers are numbered after pc."""
        file = self.architecture.file
        free = {*self.core.isa.convention.scratch, file.sp, file.pc, file.zero}
        return [n for n in range(file.ordinary if fpu else file.pc) if n not in free]

    def _hook(self) -> Any:
        run, file, native = ffi.new("struct run *"), self.architecture.file, library()
        for name, value in {
            "engine": self._cpu._uch,
            "read_register": uclib.uc_reg_read,
            "write_register": uclib.uc_reg_write,
            "read_memory": uclib.uc_mem_read,
            "write_memory": uclib.uc_mem_write,
            "stop_engine": uclib.uc_emu_stop,
        }.items():
            setattr(run, name, ffi.cast("void *", c.cast(value, c.c_void_p).value))
        run.numbers = [self.architecture.registers.get(n, 0) for n in range(native.WORDS)]
        run.code_bit, run.sp_word, run.pc_word = file.code_bit, file.sp, file.pc
        run.masking_word = (*file.masks, native.ZERO_WORD)[0]
        self._kept.append(ffi.new("uint64_t[]", native.MAX_VALUES * native.VALUE_BYTES // 8))
        run.values = self._kept[-1]
        run.stack_bits = (4 if self.image.is_rv32e else self.core.isa.convention.stack_alignment) - 1
        self._bind(run, "decode", self._decode)
        self._bind(run, "serve", self._arrive)
        # It must stay the only code hook: Unicorn then calls it straight from translated code.
        step, data = (c.c_void_p(int(ffi.cast("uintptr_t", each))) for each in (library().kfsim_step, run))
        uclib.uc_hook_add(self._cpu._uch, c.byref(c.c_size_t()), UC_HOOK_CODE, step, data, 1, 0)
        return run

    def read(self, address: int, length: int) -> bytes:
        return bytes(self._cpu.mem_read(address, length))

    def write(self, address: int, data: bytes) -> None:
        self._cpu.mem_write(address, data)

    def register(self, number: int) -> int:
        return int(self._cpu.reg_read(self.architecture.registers[number]))

    def set_register(self, number: int, value: int) -> None:
        self._cpu.reg_write(self.architecture.registers[number], value & 0xFFFF_FFFF)

    def disassemble(self, address: int) -> str:
        instruction = self._listing.at(address)
        return instruction.text(address) if instruction else f".inst {self._listing.code(address).hex()}"

    def observe(self, observer: Any) -> None:
        """Show each instruction of later calls to a native struct that starts with a `struct observer`."""
        self._observers.append(observer)

    @property
    def read_unset(self) -> tuple[int, int] | None:
        """An instruction of the last call that read a register that was `unset`, and that register."""
        return (self._unset.address, self._unset.number) if self._unset.address else None

    @property
    def instructions(self) -> int:
        """So far in this call, or in the last one."""
        return int(self._native.instructions)

    @property
    def cycles(self) -> int:
        """So far in this call: the clock of a device."""
        return self._clock.cycles

    def stall(self, cycles: int) -> None:
        """Add wait states to the instruction that is running."""
        self._clock.stall(cycles)

    def relax(self) -> None:
        """Let pass three habits of others' assembly: unsaved FPU registers, a misaligned stack and short over-reads."""
        self._preserved = self._callee_saved(fpu=False)
        self._native.overread, self._native.stack_bits = 64, 0

    def serve(self, function: str, handler: Handler) -> None:
        """Replace a function, before it first runs, by the host's: that takes four words, and may return one."""
        self._serve(self.image.entry(function), handler)

    def attach(self, start: int, size: int, read: Callable[[int], int], write: Callable[[int, int], None]) -> None:
        """Map a device's registers on whole pages. Its functions take an offset, and `write` a value too."""
        load = self._guarded(lambda _cpu, offset, *_: read(offset))
        store = self._guarded(lambda _cpu, offset, _size, value, _: write(offset, value))
        self._cpu.mmio_map(start, -(-size & -0x1000), load, None, store, None)
        self._memory.allow(start, start + size, writable=True)

    def draw(self, fill: Callable[[int], bytes | None], out: int, length: int) -> int:
        """Act as a generator for the running code, and return its status: 0, or 1 if `fill` gives None."""
        if not self._memory.holds(out, length, writable=True):
            raise self._fault(f"asked for {length} random bytes at {self._memory.describe(out)}")
        data = fill(length)
        self.write(out, data or b"")
        return int(data is None)

    def call(
        self,
        function: str,
        *arguments: Argument,
        offset: int = 0,
        budget: int = BUDGET,
        warm: bool = False,
        unset: Collection[int] = (),
    ) -> Run:
        """Each buffer starts `offset` bytes past a word boundary. Raises Fault after `budget` instructions.

        Caches and the branch predictor start empty, unless the call is `warm`. See `read_unset` for `unset`.
        """
        entry, file = self.image.entry(function), self.architecture.file
        sp = self._pass(arguments, offset)
        kept = {number: 0xCA11_EE00 + number for number in self._preserved}
        kept |= self.architecture.initial(self.image) | {file.sp: sp}
        for number, value in kept.items():
            self.set_register(number, value)
        self.set_register(file.link, self._memory.host + _RETURN + file.code_bit)
        self.write(sp - self._dirty, _PAINT * self._dirty)
        run, self._error = self._native, None
        run.last = self._sites[0]
        run.sp = run.lowest_sp = sp
        run.instructions = run.trace = run.it_left = run.depth = run.masked = 0
        run.words[run.masking_word], run.observers = 0, ffi.NULL
        self._unset.registers, self._unset.address = sum(1 << number for number in unset), 0
        for each in (*self._observers, self._unset) if unset else self._observers:
            observer = ffi.cast("struct observer *", each)
            observer.next, run.observers = run.observers, observer
        self._clock.start(self.flash, warm)
        try:
            with self._deferring_interrupts():
                self._run(entry, budget)
        finally:
            self._dirty = min(self._memory.stack_top - run.lowest_sp, MAX_STACK - 4 * MAX_ARGUMENTS)
        if changed := [file.names[n] for n, value in kept.items() if self.register(n) != value]:
            raise Fault(f"{function} broke the calling convention: it did not preserve {', '.join(changed)}")
        return self._result(sp)

    def _pass(self, arguments: Sequence[Argument], offset: int) -> int:
        """Put the arguments in registers and on the stack, and return the stack pointer."""
        if len(arguments) > MAX_ARGUMENTS:
            raise RequestError(f"a call may have at most {MAX_ARGUMENTS} arguments")
        values, host, self._buffers = [], self._memory.host, []
        for position, argument in enumerate(arguments):
            if isinstance(argument, int):
                values.append(argument & 0xFFFF_FFFF)
            elif isinstance(argument, Rng):
                self._serve(host + _FILL, partial(self._generate, argument))
                self.write(host + _RNG, struct.pack("<II", host + _FILL + self.architecture.file.code_bit, 0))
                values.append(host + _RNG)
            else:
                buffer = In(bytes(argument)) if isinstance(argument, bytes | bytearray) else argument
                start = self._memory.place(position, buffer.data, offset if buffer.offset is None else buffer.offset)
                self._buffers.append((start, start + len(buffer.data), not isinstance(buffer, In)))
                values.append(start)
        registers = self.core.isa.convention.arguments
        for number, value in zip(registers, chain(values, repeat(0)), strict=False):
            self.set_register(number, value)
        stacked = values[len(registers) :]
        sp = (self._memory.stack_top - 4 * len(stacked)) & -self.core.isa.convention.stack_alignment
        self.write(sp, struct.pack(f"<{len(stacked)}I", *stacked))
        self._memory.open(self._buffers, sp + 4 * len(stacked))
        return sp

    def _generate(self, rng: Rng, _context: int, out: int, length: int, _: int) -> int:
        return self.draw(rng.fill, out, length)

    def _run(self, address: int, budget: int) -> None:
        run, end = self._native, self._memory.host + _RETURN
        while True:
            run.stop, run.pause_at = library().RUNNING, min(run.instructions + _SLICE, budget)
            crash = None
            try:
                self._cpu.emu_start(address | self.architecture.file.code_bit, end)
            except UcError as error:
                crash = error
            if self._error:
                raise self._error
            if complaint := _COMPLAINTS.get(ffi.string(ffi.cast("enum stop", run.stop))):
                raise self._fault(complaint.format(self._memory.describe(run.stop_address)))
            if run.stop != library().PAUSED:
                break
            if run.instructions >= budget:
                raise self._fault(f"did not return within {budget:,} instructions")
            address = run.stop_address
        pc, last = self.register(self.architecture.file.pc), run.last
        if crash or pc != end:
            if last.size and not last.address <= pc <= last.address + last.size:
                raise self._fault(f"jumped to {pc:#x}, which is not code that {self.core.name} can run")
            raise self._fault(f"stopped at an instruction that traps, waits or does not exist on {self.core.name}")
        if self.timed:
            library().kfsim_finish(self._clock.meter, run)

    def _result(self, sp: int) -> Run:
        run = self._native
        buffers = [self.read(start, end - start) for start, end, _ in self._buffers]
        return Run(
            status=c.c_int32(self.register(self.core.isa.convention.arguments[0])).value,
            buffers=buffers,
            outputs=[data for data, (_, _, writable) in zip(buffers, self._buffers, strict=True) if writable],
            cycles=self.cycles,
            instructions=run.instructions,
            stack=sp - run.lowest_sp,
            trace=run.trace,
            straddler_runs=self._clock.meter.straddler_runs,
            dead_stack=self.read(run.lowest_sp, sp - run.lowest_sp),
            profile=self._clock.profile("cycles"),
            fetch_stalls=self._clock.profile("fetch_stalls"),
            read_stalls=self._clock.profile("read_stalls"),
        )

    def _fault(self, complaint: str, address: int | None = None) -> Fault:
        """Blame an instruction, by default the last, and name its callers."""
        last = self._native.last
        at = last.address if address is None else address
        callers = "".join(f", called from {self.image.place(call)}" for call in dict.fromkeys(self._callers()))
        text = self.disassemble(at) if last.size or address is not None else "its entry"
        return Fault(f"{self.image.place(at)} {complaint} (at `{text}`{callers})")

    def _callers(self) -> list[int]:
        """The address of each call that is under way, innermost first."""
        return [self._native.frames[n].call for n in reversed(range(self._native.depth))]

    def _serve(self, address: int, handler: Handler) -> None:
        if address not in self._handlers:
            self.write(address, self.architecture.returns)
        self._handlers[address] = handler

    @contextmanager
    def _deferring_interrupts(self) -> Iterator[None]:
        """Ctrl-C would otherwise strike on entry to a callback, before its guard is up."""
        if current_thread() is not main_thread() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, self._guarded(signal.default_int_handler))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _guarded(self, callback: Callable[..., Any], nothing: Any = 0) -> Callable[..., Any]:
        """No exception can cross native code, so it is kept for `_run` to raise."""

        def guarded(*arguments: Any) -> Any:
            try:
                return callback(*arguments) or nothing
            except BaseException as error:  # noqa: BLE001
                self._error = self._error or error
                self._cpu.emu_stop()
                return nothing

        return guarded

    def _bind(self, native: Any, field: str, callback: Callable[..., Any]) -> None:
        """Point a function pointer of a native struct at Python."""
        kind = ffi.typeof(getattr(native, field))
        self._kept.append(ffi.callback(kind, self._guarded(callback, ffi.cast(kind.result, 0))))
        setattr(native, field, self._kept[-1])

    def _describe(self, address: int, instruction: Instruction) -> Any:
        site, native = describe(self.architecture, address, instruction, self._unaligned), library()
        site.function = self.image.function_index(address)
        if address in self._handlers:
            site.traits |= native.SERVED | native.INTERFACE
        elif address in self.image.interfaces:
            site.traits |= native.INTERFACE
        self._clock.enrol(site, instruction.usage)
        return site

    def _decode(self, key: int) -> Any:
        address = key & ~1
        if address not in self._handlers and not self.image.is_code(address):
            raise self._fault(f"ran into {address:#x}, which is not code")
        instruction = self._listing.at(address, self._native.it_left > 0, masked=key != address)
        if instruction and not instruction.is_in(self._extensions):
            raise self._fault(f"ran an instruction that does not exist on {self.core.name}", address)
        if instruction and instruction.record.floating and not self._fpu:
            raise self._fault("used the FPU, which is off", address)
        try:
            if not instruction or ((ours := self.architecture.executes(instruction)) and not instruction.record.exact):
                raise NotImplementedError
            program = program_of(self.architecture, instruction) if ours else None
        except NotImplementedError:
            where = f"`{self.disassemble(address)}` at {self.image.place(address)}"
            raise RequestError(f"the simulator does not know the instruction {where}") from None
        self._sites.append(site := self._describe(address, instruction))
        site.key = key
        if program:
            self._kept.append(program)
            site.program = program[0]
        if self._listing.prepare(address, instruction):
            site.traits |= library().STALE
        return site

    def _arrive(self, address: int, jumped: bool) -> bool:
        """Called before an instruction that is served or marked. A return from a call does not count as a jump."""
        registers = self.core.isa.convention.arguments
        handler = self._handlers.get(address)
        if handler and (result := handler(*map(self.register, registers[:4]))) is not None:
            self.set_register(registers[0], result)
        return True
