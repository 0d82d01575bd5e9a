"""The compiler flags that a user gives."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from kemforge.build.families import compiled_as
from kemforge.catalogue import Core
from kemforge.catalogue.cores import ALL_CORES
from kemforge.errors import RequestError
from kemforge.machine.riscv import extensions

MAX_FILES, MAX_FILE_BYTES = 64, 1 << 20  # of @FILE

_MAKES_NO_CODE = re.compile(r"-[cES]|-MM?|-###|-fsyntax-only|--(help|version).*|-(dump(machine|version)|print-.*)")
_TARGET = re.compile(r"-m(cpu|arch)=.*|-marm|-mno-thumb")


def read_flags(text: str, core: Core) -> list[str]:
    """The words of `--cflags`, with those of each @FILE in its place. None may contradict the core."""
    flags = list(_expand(text, []))
    for flag in flags:
        if _MAKES_NO_CODE.fullmatch(flag):
            raise RequestError(f"with {flag} the compiler links no program: leave it out of --cflags")
        if _TARGET.fullmatch(flag) and not _suits(flag, core):
            meant = [f"give --core {other.name}" for other in ALL_CORES if _suits(flag, other)]
            advice = ", or ".join([*meant[:1], "leave the flag out"])
            raise RequestError(f"{flag} in --cflags contradicts the core, which is {core.name}: {advice}")
    return flags


def _expand(text: str, opened: list[Path]) -> Iterator[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise RequestError(f"cannot read the compiler flags {text[:200]!r}: {error}") from None
    for word in words:
        if not word.startswith("@"):
            yield word
            continue
        opened.append(path := Path(word[1:]))
        if len(opened) > MAX_FILES:
            raise RequestError(f"--cflags reads more than {MAX_FILES} files: does {path} name itself?")
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES or b"\0" in (content := path.read_bytes()):
            raise RequestError(f"{word} in --cflags must name a file of UTF-8 text, of at most 1 MB")
        yield from _expand(content.decode("utf-8-sig", "surrogateescape"), opened)


def _suits(flag: str, core: Core) -> bool:
    """A flag may add options to the core's, as in `cortex-m4+nofp`."""
    option, _, value = flag.lower().replace("armv6s-m", "armv6-m").partition("=")
    if core.isa.family == "riscv":  # the flag must give what the core's kernels need, and nothing that the core lacks
        needed = extensions.named(core.architecture) - {"a", "c", "m"}  # with no multiplier, the library is portable C
        given = extensions.named(value.replace("rv32e", "rv32i"))
        named = option == "-mcpu" and value.partition("-")[0] == core.name  # as in hazard3-rp2350
        return named or (option == "-march" and needed <= given <= extensions.of_core(core))
    names = (core.cpu, compiled_as(core)) if option == "-mcpu" else (core.architecture,)
    return any(set(name.split("+")) <= set(value.split("+")) for name in names)
