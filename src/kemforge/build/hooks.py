"""The user's own files for the library's hooks (docs/interface.md)."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kemforge.build.toolchain import Toolchain
from kemforge.errors import RequestError

HOOKS = {
    "KF_USER_KECCAK": ("kf_user_keccak_f1600",),
    "KF_USER_X25519": ("kf_user_x25519",),
    "KF_USER_WORKSPACE": ("kf_user_workspace", "kf_user_workspace_done"),
    "KF_USER_YIELD": ("kf_user_yield",),
    "KF_USER_SHA3": tuple(f"kf_user_sha3_{step}" for step in ("start", "absorb", "squeeze", "end")),
}


def _defined(toolchain: Toolchain, source: Path) -> set[str]:
    if source.suffix not in (".c", ".S", ".s") or not source.is_file():
        raise RequestError(f"--hooks takes a file of C or assembly, which {source} is not")
    with toolchain.compile(source, ["-fno-lto"]).open("rb") as stream:
        table = ELFFile(stream).get_section_by_name(".symtab")
        symbols = table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
        return {s.name for s in symbols if s["st_shndx"] != "SHN_UNDEF" and s["st_info"]["bind"] != "STB_LOCAL"}


def with_hooks(toolchain: Toolchain, sources: Sequence[Path]) -> Toolchain:
    """Add the macro of each hook that the sources define. One that the flags ask for must be among them."""
    defined = {name for source in sources for name in _defined(toolchain, source)}
    asked = {flag.removeprefix("-D").partition("=")[0] for flag in toolchain.options}
    used = [macro for macro, names in HOOKS.items() if macro in asked or defined & set(names)]
    if sources and not used:
        names = ", ".join(names[0] for names in HOOKS.values())
        raise RequestError(f"the files of --hooks define none of {names}. If a macro guards yours, add it with -D")
    for macro in used:
        if missing := [name for name in HOOKS[macro] if name not in defined]:
            raise RequestError(f"{macro} needs your {' and '.join(missing)}: name its file with --hooks FILE")
    return toolchain.adding(*(f"-D{macro}" for macro in used if macro not in asked))
