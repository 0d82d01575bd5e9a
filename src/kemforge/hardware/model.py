"""An accelerator and its bridge, compiled by Verilator and called through rtl/bench/model.h."""

from __future__ import annotations

import ctypes
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from kemforge.build.cache import cached
from kemforge.build.toolchain import run_tool
from kemforge.errors import CheckError
from kemforge.hardware.design import Accelerator
from kemforge.hardware.protocol import Opcode, frame
from kemforge.hardware.sources import RTL, rtl_sources, tool

BENCH = RTL / "bench"
_HARNESS = "kf_harness"
_LONGEST_REPLY = 1 << 16  # bytes


def _verilator() -> str:
    return tool("verilator", "the package verilator, version 5 or later")


def compiler() -> str:
    return tool("g++", "the package g++")


@cache
def _versions() -> tuple[str, ...]:
    return tuple(run_tool([name, "--version"], f"{name} does not run") for name in (_verilator(), compiler()))


@cache
def _flags() -> tuple[str, ...]:
    include = Path(run_tool([_verilator(), "--getenv", "VERILATOR_ROOT"], "verilator does not run").strip(), "include")
    return ("-std=c++17", "-O1", "-fPIC", "-w", "-fvisibility=hidden", f"-I{include}", f"-I{include}/vltstd")


def _compile(output: Path, names: list[str], *arguments: str | Path) -> None:
    """Compile the files as one, which reads Verilator's headers only once."""
    unit = output.with_name("unit.cpp")
    unit.write_text("".join(f"#include <{name}>\n" for name in names))
    run_tool([compiler(), *_flags(), unit, *arguments, "-o", output], "g++ cannot compile the Verilated model")


def _runtime(trace: bool) -> Path:
    names = ["verilated.cpp", "verilated_threads.cpp"]
    if trace:
        names.append("verilated_vcd_c.cpp")
    return cached("verilated.o", [*_versions(), *_flags(), *names], lambda output: _compile(output, names, "-c"))


def build_model(design: Accelerator, trace: bool = False) -> Path:
    """Return a cached shared library. With `trace` it can write waveforms, and takes longer to build."""
    sources = rtl_sources(design.top, _HARNESS)
    # Loops over lanes stay loops, which keeps the C++ small.
    options = ["--cc", "--assert", "--unroll-count", "30", "--top-module", _HARNESS, f"-DKF_TOP={design.top}"]
    options += ["--x-initial", "unique", "-Wno-fatal"]
    if trace:
        options += ["--trace", "--trace-depth", "3"]

    def make(output: Path) -> None:
        folder = output.with_name("verilated")
        run_tool([_verilator(), *options, "--Mdir", folder, *sources], f"Verilator cannot read {design.name}")
        names = [*sorted(path.name for path in folder.glob("*.cpp")), "model.cpp"]
        rest = [f"-I{folder}", f"-I{BENCH}", f"-DVM_TRACE={trace:d}", "-shared", "-pthread"]
        _compile(output, names, *rest, _runtime(trace))

    texts = [path.read_bytes() for path in (*sources, BENCH / "model.cpp", BENCH / "model.h")]
    return cached("libkfmodel.so", [*_versions(), *_flags(), *options, *texts], make)


class Exchanged(NamedTuple):
    reply: bytes
    cycles: int  # from the first word of the request to the last of the reply, counting both


class Model:
    """Starts from random state and a reset, as real hardware does. Use it in a `with` statement."""

    def __init__(self, design: Accelerator, waveform: Path | None = None) -> None:
        self._name = design.name
        self._library = library = ctypes.CDLL(str(build_model(design, waveform is not None)))
        pointer, size, word = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint32
        for name, result, arguments in (
            ("open", pointer, [ctypes.c_char_p, ctypes.c_int]),
            ("close", None, [pointer]),
            ("failed", ctypes.c_int, [pointer]),
            ("now", ctypes.c_uint64, [pointer]),
            ("run_until", None, [pointer, ctypes.c_uint64]),
            ("read", word, [pointer, word]),
            ("write", None, [pointer, word, word]),
            ("exchange", ctypes.c_uint64, [pointer, pointer, size, pointer, ctypes.POINTER(size), pointer]),
        ):
            function = getattr(library, f"kf_model_{name}")
            function.restype, function.argtypes = result, arguments
        self._handle = library.kf_model_open(waveform and bytes(waveform), 1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        failed = self._library.kf_model_failed(self._handle)
        self._library.kf_model_close(self._handle)
        if failed:
            raise CheckError(f"{self._name}: an assertion of the RTL failed")

    @property
    def now(self) -> int:
        """Cycles since the start."""
        return int(self._library.kf_model_now(self._handle))

    def run_until(self, cycle: int) -> None:
        self._library.kf_model_run_until(self._handle, cycle)

    def read(self, offset: int) -> int:
        """Read a register of the bridge. Time passes until the bus answers."""
        return int(self._library.kf_model_read(self._handle, offset))

    def write(self, offset: int, value: int) -> None:
        self._library.kf_model_write(self._handle, offset, value)

    def exchange(self, request: bytes) -> Exchanged:
        """Send a request straight to the streams, which never stall."""
        reply, count = ctypes.create_string_buffer(_LONGEST_REPLY), ctypes.c_size_t(_LONGEST_REPLY // 8)
        cycles = self._library.kf_model_exchange(self._handle, request, len(request) // 8, reply, count, None)
        if not cycles:
            raise CheckError(f"{self._name}: the accelerator did not answer")
        return Exchanged(reply.raw[: 8 * count.value], cycles)

    def rest(self) -> int:
        """Wait until the accelerator has cleared up, and return the cycles by which that delayed a request."""
        delayed, prompt = (self.exchange(frame(Opcode.IDENTIFY, 0)).cycles for _ in range(2))
        return delayed - prompt
