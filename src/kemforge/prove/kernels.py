"""Assembles the files of an export, and proves every function that they define."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kemforge.build.cache import cached
from kemforge.build.toolchain import Toolchain
from kemforge.errors import RequestError
from kemforge.prove.code import Code
from kemforge.prove.contract import prove_case
from kemforge.prove.contracts import CONTRACTS
from kemforge.prove.folder import CONFIG, lines_of
from kemforge.prove.memory import Region, Unproved, require
from kemforge.prove.processor import Processor

_GUARD = re.compile(r"#if (KF_ASM_\w+) == (\d+)")
_FPU = "#if KF_FPU"
_LANDING_PAD = "#ifdef __ARM_FEATURE_BTI_DEFAULT\n.inst.w 0xf3af800f\n#endif\n"  # `bti`, which changes nothing
_KNOWN = re.compile(
    r'#(if KF_FPU|if defined\(__linux__\) && defined\(__ELF__\)|else|endif|include "[./]+guards/\w+\.h")'
)
_MAY_VARY = re.compile(r"(^|[;:] ?)\.(?i:if)|\b(__[A-Z]\w*|__\w+__|KF_\w+|NDEBUG)\b")


@dataclass(frozen=True)
class Variant:
    """One way in which one file can be assembled."""

    export: Path
    path: Path
    toolchain: Toolchain
    flags: tuple[str, ...]
    fpu: bool

    def __str__(self) -> str:
        return f"{self.path.name}, with an FPU" if self.fpu else self.path.name

    @cached_property
    def _object(self) -> Path:
        """It is assembled every time, since an assembler can read files that nobody can list."""
        with tempfile.TemporaryDirectory() as scratch:
            made = self.toolchain.compile_to(Path(scratch, "kernel.o"), self.path, self.flags).read_bytes()
        return cached("kernel.o", [made], lambda output: output.write_bytes(made))

    def _symbols(self, private: bool = False) -> list[tuple[str, bool]]:
        """Those that other files can use, or with `private` those with contracts too, and whether each is code."""
        with self._object.open("rb") as file:
            elf = ELFFile(file)
            table = elf.get_section_by_name(".symtab")
            symbols = table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
            return [
                (s.name, s["st_info"]["type"] != "STT_OBJECT")
                for s in symbols
                if (s["st_info"]["bind"] != "STB_LOCAL" or (private and s.name in CONTRACTS))
                and s["st_shndx"] != "SHN_UNDEF"
                and (s["st_shndx"] != "SHN_ABS" or s.name in CONTRACTS)
            ]

    def holds_anything(self) -> bool:
        return bool(self._symbols())

    def kernels(self) -> list[str]:
        return [name for name, is_code in self._symbols(private=True) if is_code]

    def link(self) -> Path:
        return self.toolchain.link_objects([self._object], [name for name, _ in self._symbols()], self.flags)


def _uses_fpu(export: Path) -> bool:
    return any(line.startswith("#define KF_USE_FPU") for line in lines_of((export / CONFIG).read_bytes()))


def _builds(export: Path, path: Path, toolchain: Toolchain, *flags: str) -> Iterator[Variant]:
    """Without the FPU, and with it if the file tests for that. The folder's own headers decide what KF_FPU is."""
    yield Variant(export, path, toolchain, (f"-I{export}", *flags), _uses_fpu(export))
    if _FPU in lines_of(path.read_bytes()) and toolchain.core.fpu and not _uses_fpu(export):
        yield Variant(export, path, toolchain, (f"-I{export}", *flags, "-DKF_USE_FPU"), True)


def _may_vary(line: str) -> bool:
    """Whether a line tests or names anything that a compiler's flags could change."""
    if line.startswith("#") and not line.startswith(("#define", "#undef")):
        return not _KNOWN.fullmatch(line)
    return bool(_MAY_VARY.search(line))


def variants(export: Path, path: Path, toolchain: Toolchain) -> Iterator[Variant]:
    """All that the file holds, whichever of it the guards would pick. It must hold nothing outside its guard."""
    lines = "\n".join(lines_of(path.read_bytes())).replace(_LANDING_PAD, "").split("\n")
    guards = [guard for line in lines if (guard := _GUARD.fullmatch(line))]
    strange = [line for line in lines if not _GUARD.fullmatch(line) and _may_vary(line)]
    if len(guards) != 1 or strange:
        what = f"{strange[0][:80]!r} may differ from build to build" if strange else "it has not just one guard"
        raise RequestError(f"{what}, so a proof could miss some of its code")
    headers = "-include", str(export / "src/common/target.h")  # which a guard skips once its macro is set
    if Variant(export, path, toolchain, (f"-I{export}", *headers, f"-D{guards[0][1]}=0"), False).holds_anything():
        raise RequestError("it holds code or data that its guard does not pick")
    return _builds(export, path, toolchain, *headers, f"-D{guards[0][1]}={guards[0][2]}")


def picked(export: Path, path: Path, toolchain: Toolchain) -> Iterator[Variant]:
    """What the guards pick from the file for the toolchain's core."""
    return (variant for variant in _builds(export, path, toolchain) if variant.kernels())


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


def prove_kernel(variant: Variant, name: str) -> int:
    """Prove every case of the contract. Return the number of instructions that were run on symbols."""
    require(name in CONTRACTS, "it has no contract")
    code, isa = _code(variant.link()), variant.toolchain.core.isa
    start, tables = partial(Processor, code, isa, variant.fpu), cache(partial(find_table, variant, code))
    return sum(prove_case(name, case, start, tables) for case in CONTRACTS[name])
