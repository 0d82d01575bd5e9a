"""A linked program, read from its ELF file."""

from __future__ import annotations

import io
import re
import struct
import zlib
from bisect import bisect_right
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import DWARFError, ELFError
from elftools.construct import ConstructError
from elftools.elf.constants import E_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import AttributesSection, Symbol, SymbolTableSection

from kemforge.errors import RequestError

MAX_BYTES = 256 << 20  # of the file, and of the memory that it describes
_FAMILIES = {"EM_ARM": "thumb", "EM_RISCV": "riscv"}
# All that pyelftools raises on a damaged file.
DAMAGE = (
    *(ELFError, DWARFError, ConstructError, struct.error, zlib.error),
    *(AssertionError, AttributeError, ArithmeticError, LookupError, TypeError, ValueError, RecursionError),
)


class Section(NamedTuple):
    start: int
    data: bytes
    writable: bool
    executable: bool

    @property
    def end(self) -> int:
        return self.start + len(self.data)


class Image:
    """`symbols` gives addresses, which are odd for Thumb functions. `functions` is in order of address."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise RequestError(f"{path} is not a file")
        if self.path.stat().st_size > MAX_BYTES:
            raise RequestError(f"{path} is larger than {MAX_BYTES >> 20} MB")
        content = self.path.read_bytes()
        if not content.startswith(b"\x7fELF"):
            raise RequestError(f"{path} is not an ELF file")
        try:
            self.elf = ELFFile(io.BytesIO(content))
            self._check_target()
            self._read_sections(len(content))
            self._read_symbols()
        except RequestError:
            raise
        except DAMAGE:
            raise RequestError(f"{path} is truncated or damaged") from None

    def _check_target(self) -> None:
        elf = self.elf
        if elf["e_machine"] not in _FAMILIES or elf.elfclass != 32:
            found = f"{elf.elfclass}-bit {elf.get_machine_arch()}"
            raise RequestError(f"{self.path} is for another architecture ({found}), not 32-bit Arm or RISC-V")
        self.family = _FAMILIES[elf["e_machine"]]
        self.is_rv32e = self.family == "riscv" and bool(elf["e_flags"] & E_FLAGS.EF_RISCV_RVE)  # it aligns sp to 4
        if self.family == "thumb" and (profile := self.build_tags().get("TAG_CPU_ARCH_PROFILE")) in (*b"AR",):
            raise RequestError(f"{self.path} is for another architecture (Cortex-{profile:c}), not Cortex-M")
        if not elf.little_endian:
            raise RequestError(f"{self.path} is big-endian, and only little-endian code is simulated")
        if elf["e_type"] != "ET_EXEC":
            raise RequestError(f"{self.path} is an object file or shared library: link it into an executable")

    def _read_sections(self, file_size: int) -> None:
        headers = list(self.elf.iter_sections())
        if any(s["sh_type"] != "SHT_NOBITS" and s["sh_offset"] + s["sh_size"] > file_size for s in headers):
            raise ELFError("a section ends after the file")
        loaded = [s for s in headers if s["sh_flags"] & SH_FLAGS.SHF_ALLOC and s["sh_size"]]
        if sum(s["sh_size"] for s in loaded) > MAX_BYTES or any(s["sh_addr"] + s["sh_size"] >> 32 for s in loaded):
            raise RequestError(f"{self.path} describes more than {MAX_BYTES >> 20} MB, or memory that cannot exist")
        self.sections = sorted(
            Section(
                s["sh_addr"],
                s.data(),
                bool(s["sh_flags"] & SH_FLAGS.SHF_WRITE),
                bool(s["sh_flags"] & SH_FLAGS.SHF_EXECINSTR),
            )
            for s in loaded
        )
        self.flash_bytes: int = sum(s["sh_size"] for s in loaded if s["sh_type"] != "SHT_NOBITS")
        self.static_ram_bytes = sum(len(s.data) for s in self.sections if s.writable)

    def _read_symbols(self) -> None:
        table = self.elf.get_section_by_name(".symtab")
        if not isinstance(table, SymbolTableSection):
            raise RequestError(f"{self.path} is stripped: it has no symbol table")
        # The value of a symbol in a debug section only looks like an address.
        loaded = {n for n, s in enumerate(self.elf.iter_sections()) if s["sh_flags"] & SH_FLAGS.SHF_ALLOC}
        self.symbol_table: list[Symbol] = list(table.iter_symbols())
        symbols = [s for s in self.symbol_table if s["st_shndx"] in loaded or s["st_shndx"] == "SHN_ABS"]
        # The assembler says where code ($t or $x) and data ($d) start.
        self._stretches = sorted((s["st_value"] & ~1, s.name[1]) for s in symbols if s.name[:2] in ("$t", "$x", "$d"))
        named = [s for s in symbols if s.name[:1] not in "$." and s["st_info"]["type"] != "STT_FILE"]
        named.sort(key=_precedence)
        self.symbols: dict[str, int] = {s.name: s["st_value"] for s in named}
        # An exported label with no type is taken for a function, since assembly often leaves the type out.
        code = [s for s in named if _precedence(s) > (False, False) and s["st_info"]["type"] != "STT_OBJECT"]
        by_start = {s["st_value"] & ~1: s.name for s in code if self.is_code(s["st_value"])}
        self._starts = sorted(by_start)
        self.functions = [by_start[start] for start in self._starts]
        # Link-time optimisation tells two static functions apart by a suffix.
        self._namesakes: dict[str, set[int]] = {}
        for s in named:
            if s["st_value"] & ~1 in by_start and s["st_info"]["type"] != "STT_OBJECT":
                stem = re.sub(r"(\.lto_priv|\.llvm)?\.\d+$", "", s.name)
                self._namesakes.setdefault(stem, set()).add(s["st_value"] & ~1)
        typed = [s for s in code if s["st_info"]["type"] == "STT_FUNC"]
        self._arm_code = {s.name for s in typed if self.family == "thumb" and s["st_value"] % 2 == 0}
        # The entries that the calling convention binds. A compiler's own helpers have conventions of their own.
        self.interfaces = {s["st_value"] & ~1 for s in typed if all(_precedence(s)) and not s.name.startswith("__")}

    def build_tags(self) -> dict[str, Any]:
        """What it says that it was built for. Raises one of DAMAGE if that cannot be read."""
        sections = (section for section in self.elf.iter_sections() if isinstance(section, AttributesSection))
        vendors = (v for section in sections for v in section.iter_subsections())
        groups = (group for v in vendors if v["vendor_name"] in ("aeabi", "riscv") for group in v.iter_subsubsections())
        return {each.tag: each.value for group in groups for each in group.iter_attributes()}

    def is_code(self, address: int) -> bool:
        return any(s.executable and s.start <= address < s.end for s in self.sections)

    def entry(self, name: str) -> int:
        """The address of a function's first instruction. NAME@0xADDRESS is one of several that share a name."""
        stem = name.partition("@")[0]
        namesakes = {f"{stem}@{at:#x}": at for at in sorted(self._namesakes.get(stem, ()))}
        if name in namesakes:
            return namesakes[name]
        if len(namesakes) > 1:
            raise RequestError(
                f"{self.path} has {len(namesakes)} functions of that name: choose {' or '.join(namesakes)}"
            )
        if name not in self.symbols:
            near = get_close_matches(name[:100], self.functions)
            hint = f": did you mean {' or '.join(near)}?" if near else ""
            raise RequestError(f"{self.path} has no symbol {name!r}{hint}")
        if name in self._arm_code:
            raise RequestError(f"{name} is Arm code, for another architecture: Cortex-M runs only Thumb")
        if self.symbols[name] & ~1 not in self._starts:
            raise RequestError(f"the symbol {name!r} of {self.path} is not a function")
        return self.symbols[name] & ~1

    def function_index(self, address: int) -> int:
        """An index into `functions`, or its length for an address in none of them."""
        index = bisect_right(self._starts, address) - 1
        return index if index >= 0 and self.is_code(address) else len(self.functions)

    def code_around(self, address: int) -> list[tuple[int, bytes]]:
        """The instructions of the function at an address, as stretches between its literal pools."""
        section = next(s for s in self.sections if s.start <= address < s.end)
        after = bisect_right(self._starts, address)
        start = max([section.start, *self._starts[:after][-1:]])
        end = min([section.end, *self._starts[after:][:1]])
        edges = [(start, "t"), *(edge for edge in self._stretches if start < edge[0] < end), (end, "d")]
        spans = [(first, last) for (first, kind), (last, _) in pairwise(edges) if kind != "d"]
        return [(first, section.data[first - section.start : last - section.start]) for first, last in spans]

    def place(self, address: int) -> str:
        """As in `kf_wipe+0x1c`."""
        index = self.function_index(address)
        if index == len(self.functions):
            return f"{address:#x}"
        return f"{self.functions[index]}+{address - self._starts[index]:#x}"


def _precedence(symbol: Symbol) -> tuple[bool, bool]:
    """Of two symbols with one name or address, the greater counts."""
    return symbol["st_info"]["type"] == "STT_FUNC", symbol["st_info"]["bind"] != "STB_LOCAL"
