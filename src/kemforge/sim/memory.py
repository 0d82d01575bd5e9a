"""The machine's address space: the image where it was linked, and an arena for the stack, buffers and host."""

from __future__ import annotations

import mmap
from typing import Any

from unicorn.unicorn_const import UC_PROT_EXEC, UC_PROT_READ, UC_PROT_WRITE
from unicorn.unicorn_py3.unicorn import Uc

from kemforge.errors import RequestError
from kemforge.sim.bridge import ffi
from kemforge.sim.image import Image

MAX_STACK = 4 << 20
MAX_BUFFER = 4 << 20
MAX_ARGUMENTS = 16

_PAGE = 0x1000
_SLOT = 8 << 20  # of the arena: one for the host, one for the stack, then one for each argument
_ARENAS = (0x3000_0000, 0x7000_0000, 0x8000_0000, 0x9000_0000, 0x1000_0000)  # all executable on Cortex-M
_READ, _WRITE, _EXECUTE = UC_PROT_READ, UC_PROT_WRITE, UC_PROT_EXEC


class Memory:
    """Unicorn maps whole pages. The run's regions then hold every access to the exact bytes that it may touch."""

    def __init__(self, cpu: Uc, run: Any, image: Image, stack: int, heap: int) -> None:
        self._cpu, self._run = cpu, run
        self._maps: list[tuple[int, Any]] = []  # each start, with the bytes from there that the executor can reach too
        spans = [
            (s.start, s.end, _READ | (_WRITE if s.writable else 0) | (_EXECUTE if s.executable else 0))
            for s in image.sections
        ]
        if heap and "end" in image.symbols:  # where newlib's heap starts
            spans.append((image.symbols["end"], image.symbols["end"] + heap, _READ | _WRITE))
        size = _SLOT * (2 + MAX_ARGUMENTS)
        free = [a for a in _ARENAS if all(end <= a or a + size <= start for start, end, _ in spans)]
        if not free:
            raise RequestError(f"{image.path} leaves no {size >> 20} MB of addresses free for a stack and buffers")
        self.host = free[0]
        self.stack_top = self.host + 2 * _SLOT - _PAGE
        self._fixed = [(self.stack_top - stack, self.stack_top, True), (self.host, self.host + _PAGE, False)]
        self._placed: set[int] = set()
        self._load(image, sorted(spans))
        self._map(self.host, _PAGE, _READ | _EXECUTE)
        self._map(self.stack_top - MAX_STACK, MAX_STACK + _PAGE, _READ | _WRITE)

    def _map(self, start: int, size: int, rights: int) -> None:
        self._maps.append((start, ffi.from_buffer("uint8_t[]", mmap.mmap(-1, size, mmap.MAP_PRIVATE))))
        self._cpu.mem_map_ptr(start, size, rights, int(ffi.cast("uintptr_t", self._maps[-1][1])))

    def _pointer(self, start: int, end: int) -> Any:
        found = (data + (start - at) for at, data in self._maps if at <= start <= end <= at + len(data))
        return next(found, ffi.NULL)

    def peek(self, address: int) -> bytes:
        """The next four bytes, or zeros where there are none."""
        at, data = next(((at, data) for at, data in self._maps if at <= address < at + len(data)), (address, None))
        return (ffi.buffer(data)[address - at : address - at + 4] if data else b"").ljust(4, b"\0")

    def patch(self, address: int, code: bytes) -> None:
        """Replace an instruction, even while the code around it runs."""
        ffi.memmove(self._pointer(address, address + len(code)), code, len(code))
        self._cpu.ctl_remove_cache(address, address + len(code))

    def _load(self, image: Image, spans: list[tuple[int, int, int]]) -> None:
        pages: list[tuple[int, int, int]] = []
        for start, end, rights in spans:
            first, last = start & -_PAGE, -(-end & -_PAGE)
            if pages and first < pages[-1][1]:
                earlier = pages.pop()
                first, last, rights = earlier[0], max(last, earlier[1]), rights | earlier[2]
            pages.append((first, last, rights))
        for start, end, rights in spans:
            self.allow(start, end, bool(rights & _WRITE))
        for first, last, rights in pages:
            self._map(first, last - first, rights)
        for section in image.sections:
            self._cpu.mem_write(section.start, section.data)

    def allow(self, start: int, end: int, writable: bool) -> None:
        """Let every call touch these bytes. Padding between two sections of a kind counts as theirs."""
        before = self._fixed[-1]
        if before[2] == writable and before[0] <= start < before[1] + 8:
            start, end = self._fixed.pop()[0], max(end, before[1])
        self._fixed.append((start, end, writable))
        if len(self._fixed) >= (room := len(self._run.regions) - MAX_ARGUMENTS):
            raise RequestError(f"the image has more than {room - 3} separate areas of memory")

    def place(self, position: int, data: bytes, offset: int) -> int:
        """Store the buffer of one argument, and return its address."""
        if len(data) > MAX_BUFFER:
            raise RequestError(f"a buffer may hold at most {MAX_BUFFER:,} bytes")
        slot = self.host + (2 + position) * _SLOT
        if position not in self._placed:
            self._map(slot, MAX_BUFFER + 2 * _PAGE, _READ | _WRITE)
            self._placed.add(position)
        self._cpu.mem_write(slot + offset, data)
        return slot + offset

    def open(self, buffers: list[tuple[int, int, bool]], stack_end: int) -> None:
        """Set the regions of one call: the fixed ones, and these. The stack ends with the last argument on it."""
        self._fixed[0] = self._fixed[0][0], stack_end, True
        regions = [
            (start, end - start, writable, self._pointer(start, end)) for start, end, writable in self._fixed + buffers
        ]
        self._run.regions, self._run.region_count = regions, len(regions)

    def holds(self, address: int, length: int, writable: bool = False) -> bool:
        """Whether the running call may touch these bytes."""
        regions = [r for r in self._run.regions[0 : self._run.region_count] if r.writable or not writable]
        return length == 0 or any(r.start <= address < address + length <= r.start + r.size for r in regions)

    def describe(self, address: int) -> str:
        """An address in words, if it lies near a buffer."""
        for region in self._run.regions[len(self._fixed) : self._run.region_count]:
            if -_PAGE < address - region.start < region.size + _PAGE and region.start >= self.host + 2 * _SLOT:
                position = (region.start - self.host) // _SLOT - 1
                return f"byte {address - region.start} of argument {position}, which has {region.size} bytes"
        if self._fixed[0][1] <= address < self.stack_top + _PAGE:
            return "a word of the stack that no argument fills"
        return f"address {address:#x}"
