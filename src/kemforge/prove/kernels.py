"""Assembles the files of an export, and proves every function that they define."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kemforge.build.toolchain import Toolchain
from kemforge.errors import RequestError
from kemforge.prove.code import Code
from kemforge.prove.contract import prove_case
from kemforge.prove.contracts import CONTRACTS
from kemforge.prove.memory import Region, Unproved, require
from kemforge.prove.processor import Processor

_CONDITION = re.compile(r"^[ \t]*#[ \t]*((?:el)?if.*?)\s*$", re.MULTILINE)
_GUARD = re.compile(r"if (KF_ASM_\w+) == (\d+)")
_FPU, _LINUX = "if KF_FPU", "if defined(__linux__) && defined(__ELF__)"


@dataclass(frozen=True)
class Variant:
    """One way in which one file can be assembled."""

    export: Path
    path: Path
    toolchain: Toolchain
    flags: tuple[str, ...]
    fpu: bool

    def __str__(self) -> str:
        return self.path.name + ", with an FPU" * self.fpu

    def _symbols(self, private: bool = False) -> list[tuple[str, bool]]:
        """Those that other files can use, or with `private` those with contracts too, and whether each is code."""
        with self.toolchain.compile(self.path, self.flags).open("rb") as file:
            elf = ELFFile(file)
            table = elf.get_section_by_name(".symtab")
            symbols = table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
            return [
                (s.name, s["st_info"]["type"] != "STT_OBJECT")
                for s in symbols
                if (s["st_info"]["bind"] != "STB_LOCAL" or (private and s.name in CONTRACTS))
                and s["st_shndx"] != "SHN_UNDEF"
            ]

    def kernels(self) -> list[str]:
        return [name for name, is_code in self._symbols(private=True) if is_code]

    def link(self) -> Path:
        return self.toolchain.link([self.path], [name for name, _ in self._symbols()], self.flags)


def variants(export: Path, path: Path, toolchain: Toolchain) -> Iterator[Variant]:
    """All that the file holds, whichever of it the guards would pick."""
    conditions = set(_CONDITION.findall(path.read_text(encoding="utf-8-sig", errors="replace")))
    guards = [match for condition in sorted(conditions) if (match := _GUARD.fullmatch(condition))]
    if len(guards) != 1 or conditions - {guards[0][0], _FPU, _LINUX}:
        raise RequestError(
            f"{path} has other conditions than one guard and KF_FPU, so a proof could miss some of its code: "
            "export it again with this version of kemforge"
        )
    for fpu in (False, True)[: 1 + (_FPU in conditions)]:
        flags = f"-I{export}", f"-D{guards[0][1]}={guards[0][2]}", f"-DKF_FPU={fpu:d}"
        yield Variant(export, path, toolchain, flags, fpu)


def picked(export: Path, path: Path, toolchain: Toolchain) -> Iterator[Variant]:
    """What the guards pick from the file for the toolchain's core, with and without its FPU."""
    if Variant(export, path, toolchain, (f"-I{export}",), False).kernels():
        yield from (each for each in variants(export, path, toolchain) if toolchain.core.fpu or not each.fpu)


_code = cache(Code)


def find_table(variant: Variant, code: Code, symbol: str) -> Region:
    """Constants that the assembly does not define come from the export's C."""
    if table := code.table(symbol):
        return table
    definition = re.compile(rf"^const \w+ {symbol}\[\d+\] =".encode(), re.MULTILINE)
    for source in variant.export.rglob("*.c"):
        if definition.search(source.read_bytes()):
            image = variant.toolchain.link([source], [symbol], [f"-I{variant.export}", "-O0"])
            if table := _code(image).table(symbol):
                return table
    raise Unproved(f"no file defines its table {symbol}")


def prove_kernel(variant: Variant, name: str, cases: Sequence[int] | None = None) -> int:
    """Prove the contract, or these cases of it. Return the number of instructions that were run on symbols."""
    require(name in CONTRACTS, "it has no contract")
    code, isa = _code(variant.link()), variant.toolchain.core.isa
    start, tables = partial(Processor, code, isa, variant.fpu), cache(partial(find_table, variant, code))
    chosen = [CONTRACTS[name][n] for n in cases] if cases else CONTRACTS[name]
    return sum(prove_case(name, case, start, tables) for case in chosen)
