"""Compiling someone else's folders, and picking from their shared code just the files that are needed."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kemforge.build.toolchain import Toolchain
from kemforge.build.units import includes
from kemforge.errors import RequestError

MAX_FILES = 500

# A test program or a generator: the simulator takes the place of both.
_HARNESS = re.compile(rb"\b(main|\w*randombytes)\s*\([^(){};]*\)\s*\{")


class Unit(NamedTuple):
    source: Path
    object: Path
    defines: set[str]
    needs: set[str]


def find_sources(folders: Sequence[Path], shared: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files that must compile, and those that may help: in subfolders, in shared folders, or with a harness."""
    found: dict[Path, None] = {}
    for group, pattern in ((folders, "**/*.[cSs]"), (shared, "*.[cSs]")):
        files = [path for folder in group for path in sorted(folder.glob(pattern)) if path.is_file()]
        # Assembly comes first, since it stands beside C that does the same more slowly.
        found |= dict.fromkeys(sorted(files, key=lambda path: path.suffix == ".c"))
    if len(found) > MAX_FILES:
        raise RequestError(f"{folders[0]} has more than {MAX_FILES} sources: name the folder of one implementation")
    texts = {path: path.read_bytes() for path in found if not path.name.startswith(".")}
    included = {other for path, text in texts.items() for other in includes(text, (path.parent, *folders))}
    whole = [path for path in texts if path not in included]
    required = [path for path in whole if path.parent in folders and not _HARNESS.search(texts[path])]
    return required, [path for path in whole if path not in required]


def conditions(folders: Sequence[Path]) -> dict[str, list[str]]:
    """The macros that these folders test but never define, each with the values that it is compared with."""
    paths = [path for folder in folders for depth in ("*", "*/*") for path in sorted(folder.glob(f"{depth}.[chS]"))]
    text = "\n".join(path.read_text("latin-1") for path in paths[: 2 * MAX_FILES] if path.is_file())
    defined, found = set(re.findall(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", text, re.MULTILINE)), dict[str, list[str]]()
    for line in re.findall(r"^[ \t]*#[ \t]*(?:if|elif|ifdef|ifndef)\b([^/\n]*)", text, re.MULTILINE):
        for name, value in re.findall(r"\b([A-Za-z]\w*)\b(?:\s*==\s*(\w+))?", line):
            if name not in defined:
                found[name] = list(dict.fromkeys(filter(None, [*found.get(name, []), value])))
    return found


class Builder:
    """Nothing of the user's is cached, because assembly may `.include` files that no scan would find."""

    def __init__(self, toolchain: Toolchain, flags: Sequence[str], scratch: Path) -> None:
        self.toolchain, self._flags, self._scratch = toolchain, [f"-I{scratch}", *flags], scratch
        self._failures: list[RequestError] = []
        self._count = 0

    def put_first(self, header: Path) -> None:
        """From now on, find this header before any other of its name."""
        shutil.copy(header, self._scratch)

    def failure(self, message: str) -> RequestError:
        """An error that also tells why each optional source did not compile, since one may be the cause."""
        openings = [line for failure in self._failures for line in _opening(str(failure).splitlines())]
        return RequestError("\n".join([message, *openings]))

    def compile(self, source: Path, *flags: str) -> Path:
        self._count += 1
        return self.toolchain.compile_to(
            self._scratch / f"{self._count}-{source.stem}.o", source, [*self._flags, *flags]
        )

    def unit(self, source: Path, *flags: str) -> Unit:
        built = self.compile(source, *flags)
        return describe(source, built, self.compile(source, *flags, "-fno-lto") if uses_lto(self.toolchain) else built)

    def units_that_compile(self, sources: Iterable[Path]) -> list[Unit]:
        """Shared folders also hold code for boards and desktops. Its errors matter only if the link then fails."""
        units = []
        for source in sources:
            try:
                units.append(self.unit(source))
            except RequestError as error:
                self._failures.append(error)
        return units


def _opening(lines: list[str]) -> list[str]:
    """Of a compiler's complaint: its heading, and its first error with the lines that show it."""
    first = next((number for number, line in enumerate(lines) if number and "error" in line.lower()), 1)
    return [*lines[:1], *lines[first : first + 3]]


def uses_lto(toolchain: Toolchain) -> bool:
    return any(flag.startswith("-flto") for flag in toolchain.flags)


def describe(source: Path, built: Path, plain: Path) -> Unit:
    """`plain` is the same object without link-time optimisation, which would hide its symbols."""
    with plain.open("rb") as stream:
        table = ELFFile(stream).get_section_by_name(".symtab")
        symbols = table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
        shared = {s.name: s["st_shndx"] != "SHN_UNDEF" for s in symbols if s["st_info"]["bind"] != "STB_LOCAL"}
    return Unit(source, built, {n for n in shared if shared[n]}, {n for n in shared if not shared[n]})


def missing(units: Sequence[Unit]) -> set[str]:
    return {name for unit in units for name in unit.needs} - {name for unit in units for name in unit.defines}


def complete(
    chosen: Sequence[Unit], spare: Sequence[Unit], wanted: Iterable[str], served: re.Pattern[str]
) -> list[Unit]:
    """Add the first spare unit that defines a missing symbol, until none does. The host has those that are `served`."""
    units = list(chosen)
    while True:
        names = missing([*units, Unit(Path(), Path(), set(), set(wanted))])
        names = {name for name in names if not served.fullmatch(name)}
        if not (helper := next((unit for unit in spare if unit.defines & names), None)):
            return units
        units.append(helper)
