"""Which files a scheme needs, found by following its #include lines (docs/architecture.md, "Units")."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from os.path import normpath
from pathlib import Path

from kemforge.catalogue import Core, Profile, Scheme
from kemforge.catalogue.cores import KERNEL_SETS
from kemforge.errors import RequestError
from kemforge.files import LIBRARY
from kemforge.machine.isa import Feature, InstructionSet

PUBLIC = LIBRARY / "include"
DRIVER = ("driver/accel.c", "driver/bridge.c")  # the roots of the accelerators' driver
SHA3, HPKE = "hash/sha3.c", "hpke/hpke.c"
HPKE_SCHEMES = ("ml-kem-768", "x-wing")
MASKED_KEM = "kem/ml_kem_masked/masked_kem.c"

_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)


def kernel_sets(core: Core) -> list[InstructionSet]:
    """The instruction sets whose kernels the core runs, the richest last."""
    return [isa for isa in KERNEL_SETS if core.isa.runs(isa)]


def includes(text: bytes, folders: Iterable[Path]) -> Iterator[Path]:
    """Every file in `folders` that a source's #include lines could name, whatever conditions surround them."""
    for name in _INCLUDE.findall(text):
        for folder in folders:
            if (path := Path(normpath(folder / name.decode(errors="replace")))).is_file():
                yield path


def _companions(header: Path, core: Core | None) -> Iterator[Path]:
    """The C and assembly behind a header. Of assembly files with one name, the guard can only pick the richest.

    A build may forbid vectors, so the richest scalar file comes too.
    """
    if header.with_suffix(".c").is_file():
        yield header.with_suffix(".c")
    assembly: dict[tuple[Path, bool], Path] = {}
    for isa in kernel_sets(core) if core else ():
        folder = LIBRARY / "arch" / isa.name
        found = (*folder.glob(f"{header.stem}.S"), *(folder / header.stem).glob("*.S"))
        assembly |= {(path.relative_to(folder), isa.has(Feature.VECTOR)): path for path in found}
    yield from assembly.values()


def unit_files(roots: Iterable[str], core: Core | None) -> list[Path]:
    """Every source and header that the roots, given from lib/, need. No `core` means portable C alone."""
    found: set[Path] = set()
    waiting = [LIBRARY / root for root in roots]
    while waiting:
        if (path := waiting.pop()) not in found:
            if not path.is_file():
                raise RequestError(f"the library has no file {path}")
            found.add(path)
            waiting += includes(path.read_bytes(), (path.parent, PUBLIC))
            if path.suffix == ".h":
                waiting += _companions(path, core)
    return sorted(found)


def unit_sources(roots: Iterable[str], core: Core | None) -> list[Path]:
    """The files among `unit_files` that are compiled."""
    return [path for path in unit_files(roots, core) if path.suffix in (".c", ".S")]


def scheme_sources(schemes: Iterable[Scheme], core: Core | None) -> list[Path]:
    return unit_sources((scheme.source for scheme in schemes), core)


def profile_flags(profile: Profile) -> list[str]:
    return ["-DKF_SMALL"] if profile == Profile.SMALL else []
