"""What a compiler must be told for each family of instruction sets."""

from __future__ import annotations

import os
import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from kemforge.catalogue import Core
from kemforge.machine.isa import Feature
from kemforge.machine.riscv import extensions

HARD_FLOAT = ("-mfloat-abi=hard", "-mfpu=fpv4-sp-d16")


class Family(ABC):
    title: str
    gcc: str
    package: str  # Debian's, for that compiler
    triple: str  # Clang's target
    has_heap: bool  # whether the malloc of GCC's C library works with build/image.ld
    stub: str  # assembly for a function, `{0}`, that only returns

    @abstractmethod
    def options(self, core: Core) -> tuple[str, ...]:
        """What a user's flags replace, beside the level of optimisation."""

    @abstractmethod
    def machine(self, core: Core, given: Sequence[str]) -> list[str]:
        """The flags that name the core, but for those that are given."""

    @abstractmethod
    def zig_target(self, core: Core, flags: Sequence[str]) -> list[str]:
        """How zig's linker is told the same, so that it builds its run-time library to suit."""

    @abstractmethod
    def libraries(self, flags: Sequence[str]) -> list[str]:
        """GCC's C library, if it has one, and its run-time library."""

    @abstractmethod
    def gcc_linking(self, flags: Sequence[str]) -> list[str]:
        """What follows the objects, for GCC to link those libraries and no start-up code."""

    def gcc_headers(self) -> tuple[str, ...]:
        """What GCC needs to be told of a C library."""
        return ()

    def libc_headers(self) -> tuple[str, ...]:
        """Clang has no C library for these targets, so it borrows GCC's."""
        folders = _ask(self.gcc, *self._libc(), "-E", "-Wp,-v", "-xc", "-").stderr.splitlines()
        return tuple(f"-idirafter{line.strip()}" for line in folders if Path(line.strip(), "newlib.h").exists())

    def _libc(self) -> tuple[str, ...]:
        return ()


@cache
def _ask(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input="", capture_output=True, text=True, check=False)


def machine_of(flags: Sequence[str]) -> list[str]:
    """Those of Clang's flags that GCC needs to link its objects."""
    return [flag for flag in flags if flag.startswith(("-mthumb", "-mcpu=", "-mfloat-abi=", "-mfpu=", "-mabi="))]


def compiled_as(core: Core) -> str:
    """The -mcpu for an Arm core. GCC 12 and Clang 14 know no Cortex-M85, whose instructions are the M55's."""
    return core.cpu.replace("cortex-m85", "cortex-m55")


def _unless_given(given: Sequence[str], *flags: str) -> list[str]:
    return [flag for flag in flags if not any(each.startswith(flag.partition("=")[0] + "=") for each in given)]


class _Arm(Family):
    title, gcc, package, triple = "Arm", "arm-none-eabi-gcc", "gcc-arm-none-eabi", "arm-none-eabi"
    has_heap = True
    stub = ".syntax unified\n.thumb\n.global {0}\n.thumb_func\n{0}: bx lr\n"

    def options(self, core: Core) -> tuple[str, ...]:
        if core.has(Feature.VECTOR):  # the compiler then takes its FPU and its vectors from -mcpu
            return HARD_FLOAT[:1]
        return HARD_FLOAT if core.fpu else ("-mfloat-abi=soft",)

    def machine(self, core: Core, given: Sequence[str]) -> list[str]:
        return ["-mthumb", *_unless_given(given, f"-mcpu={compiled_as(core)}")]

    def zig_target(self, core: Core, flags: Sequence[str]) -> list[str]:
        hard, (name, *options) = HARD_FLOAT[0] in flags, compiled_as(core).replace("-", "_").split("+")
        features = ("-dsp" if "nodsp" in options else "") + ("+vfp4d16sp" if hard else "")
        return ["-target", f"thumb-freestanding-{'eabihf' if hard else 'eabi'}", f"-mcpu={name}{features}"]

    def libraries(self, flags: Sequence[str]) -> list[str]:
        asked = ("-print-file-name=libc.a", "-print-libgcc-file-name")
        return [*filter(os.path.isfile, (_ask(self.gcc, *machine_of(flags), each).stdout.strip() for each in asked))]

    def gcc_linking(self, flags: Sequence[str]) -> list[str]:
        return ["-nostartfiles", "-specs=nosys.specs" if self.libc_headers() else "-nolibc"]


class _RiscV(Family):
    """GCC 12 finds no library for an -march that it was not built for, so those of a plainer one serve."""

    title, gcc, package, triple = "RISC-V", "riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf", "riscv32-unknown-elf"
    has_heap = False
    stub = ".global {0}\n.type {0}, %function\n{0}: ret\n"

    def options(self, core: Core) -> tuple[str, ...]:
        return ()

    def machine(self, core: Core, given: Sequence[str]) -> list[str]:
        return _unless_given(given, f"-march={core.architecture}", "-mabi=ilp32")

    def zig_target(self, core: Core, flags: Sequence[str]) -> list[str]:
        march = [flag.removeprefix("-march=") for flag in flags if flag.startswith("-march=")][-1]
        features = "".join(f"+{name}" for name in sorted(extensions.named(march) & {"m", "c"}))
        return ["-target", "riscv32-freestanding-none", f"-mcpu=generic_rv32{features}"]

    def libraries(self, flags: Sequence[str]) -> list[str]:
        link = _ask(self.gcc, *self._libc(), *self._plain(flags), "-###", "-xc", "-").stderr
        folders = [Path(folder) for folder in re.findall(r' "?-L([^\s"]+)', link)]
        found = ([f / name for f in folders if (f / name).exists()] for name in ("libc.a", "libnosys.a", "libgcc.a"))
        return [str(paths[0]) for paths in found if paths]

    @staticmethod
    def _plain(flags: Sequence[str]) -> tuple[str, str]:
        march = ["rv32im", *(flag.removeprefix("-march=") for flag in flags if flag.startswith("-march="))][-1]
        base = "".join(name for name in "eim" if name in extensions.named(march))
        return f"-march=rv32{base}", "-mabi=ilp32e" if "e" in base else "-mabi=ilp32"

    def gcc_linking(self, flags: Sequence[str]) -> list[str]:
        march = [] if any(flag.startswith("-march=") for flag in flags) else ["-march=rv32im"]
        return [*march, "-nostdlib", *self.libraries(flags)]

    def gcc_headers(self) -> tuple[str, ...]:
        return tuple(f.replace("-idirafter", "-isystem") for f in self.libc_headers()) or ("-ffreestanding",)

    def _libc(self) -> tuple[str, ...]:
        """Debian's compiler comes without a C library, and picolibc is installed beside it."""
        return ("-specs=picolibc.specs",) * Path(
            _ask(self.gcc, "-print-file-name=picolibc.specs").stdout.strip()
        ).exists()


FAMILIES = {"thumb": _Arm(), "riscv": _RiscV()}
