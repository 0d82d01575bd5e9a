"""Building and measuring anyone's implementation of NIST's interface, as PQClean, pqm4 or mlkem-native lay one out."""

from __future__ import annotations

import re
import struct
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from kemforge.build.toolchain import Source, Toolchain
from kemforge.build.units import unit_sources
from kemforge.catalogue import Scheme, Sizes
from kemforge.errors import RequestError
from kemforge.files import LIBRARY
from kemforge.measure import gather
from kemforge.measure.gather import Builder, Unit
from kemforge.measure.kem import Kem, Random
from kemforge.measure.scheme import Measurement, measure
from kemforge.sim import Fault, Machine, Rng

HEAP = 4 << 20

_SHIMS = Path(__file__).with_name("shims")
_MLKEM_NATIVE = _SHIMS / "mlkem_native_api.h"
_ENTRIES = ("crypto_kem_keypair", "crypto_kem_enc", "crypto_kem_dec")
_SIZES = ("CRYPTO_PUBLICKEYBYTES", "CRYPTO_SECRETKEYBYTES", "CRYPTO_CIPHERTEXTBYTES", "CRYPTO_BYTES")
_SERVED = re.compile(r"\w*randombytes|exit|abort|__assert_func")
_LONG_LENGTH = re.compile(rb"randombytes\s*\([^(),]*,\s*(const\s+)?(unsigned\s+long\s+long|uint64_t)")


class _Api(NamedTuple):
    name: str
    sizes: Sizes
    entries: list[str]  # as api.h's macros spell them, perhaps still without a prefix


class _NistKem(Kem):
    """Randomness comes from a global `randombytes`, and not from an argument."""

    def __init__(self, api: _Api, machine: Machine, symbols: Sequence[str], long_length: bool) -> None:
        super().__init__(api.name, api.sizes, machine, symbols)
        self._random: Random = bytes
        self._long_length = long_length
        machine.relax()
        for name in filter(_SERVED.fullmatch, machine.image.symbols):
            machine.serve(name, self._randombytes if "randombytes" in name else partial(self._stop, name))

    def _generator(self, random: Random) -> list[Rng]:
        self._random = random
        return []

    def _randombytes(self, out: int, r1: int, r2: int, _: int) -> int:
        skips = self._long_length and self.machine.image.family == "thumb"  # Arm starts a pair at an even register
        return self.machine.draw(self._random, out, r2 if skips else r1)

    def _stop(self, function: str, *_: int) -> int:
        raise Fault(f"{self.name} gave up: it called {function}")


class Program(NamedTuple):
    """An implementation, linked."""

    image: Path
    api: _Api
    entries: list[str]  # the symbols of the three operations
    long_length: bool  # whether `randombytes` takes its length in 64 bits

    def running_on(self, machine: Machine) -> Kem:
        """The machine must hold `image`, and have a heap."""
        return _NistKem(self.api, machine, self.entries, self.long_length)


def _read_api(header: Path, builder: Builder) -> _Api:
    """Ask the compiler, since the sizes may be any constant expressions."""
    probe = f"#include <{header.name}>\n"
    macros = builder.compile(Source("api.c", probe).file(), "-E", "-dM").read_text(errors="replace")
    prefixes = re.findall(rf"^#define (\w*){_SIZES[0]}\b", macros, re.MULTILINE)
    prefix = min(prefixes, key=len, default="")
    for name in _SIZES:
        if not re.search(rf"^#define {prefix}{name}\b", macros, re.MULTILINE):
            raise RequestError(f"{header} does not define {name}, as the api.h of a KEM does")
    title = f"{prefix}CRYPTO_ALGNAME" if f"#define {prefix}CRYPTO_ALGNAME " in macros else '""'
    words = ' " " '.join(f"KF_SPELL({name})" for name in _ENTRIES)
    probe += f"""
        #define KF_QUOTE(name) #name
        #define KF_SPELL(name) KF_QUOTE(name)
        __attribute__((section(".probe"))) const struct {{ unsigned sizes[4]; char text[1024]; }} kf_probe =
            {{{{{", ".join(prefix + name for name in _SIZES)}}}, {words} " " {title}}};
    """
    with builder.compile(Source("api.c", probe).file(), "-fno-lto", "-w").open("rb") as stream:
        section = ELFFile(stream).get_section_by_name(".probe")
        assert section
        data = section.data()
    *entries, name = data[16:].split(b"\0")[0].decode(errors="replace").split(" ", len(_ENTRIES))
    name = "".join(letter if letter.isprintable() else "?" for letter in name or header.parent.name)
    return _Api(name, Sizes(*struct.unpack("<4I", data[:16])), entries)


def _find_layout(folders: Sequence[Path], shared: Sequence[Path]) -> tuple[Path, list[Path]]:
    """The header with NIST's names, and the folders of sources."""
    for folder in (*folders, *shared):
        if not folder.is_dir():
            raise RequestError(f"{folder} is not a folder")
    if header := next((f / "api.h" for f in folders if (f / "api.h").is_file()), None):
        return header.absolute(), [folder.resolve() for folder in folders]
    first, *others = (folder.resolve() for folder in folders)
    for home in (first, first / "mlkem", *[first.parent] * (first.name == "src")):
        if (home / "mlkem_native.h").is_file():
            return _MLKEM_NATIVE, [home, *others]
    if header := next((f / "api.h" for f in shared if (f / "api.h").is_file()), None):
        return header.absolute(), [first, *others]
    headers = (path for depth in ("*", "*/*", "*/*/*") for path in sorted(folders[0].glob(f"{depth}/*.h")))
    below = [str(path.parent) for path in headers if path.name == "mlkem_native.h" or _is_api_of_kem(path)]
    raise RequestError(f"{folders[0]} has no api.h" + f": did you mean {' or '.join(below[:4])}?" * bool(below))


def _is_api_of_kem(header: Path) -> bool:
    return header.name == "api.h" and header.is_file() and _SIZES[0].encode() in header.read_bytes()


def _choose_set(toolchain: Toolchain, scheme: Scheme | None) -> list[str]:
    """mlkem-native holds every set of ML-KEM, and is built for the one that is named, unless the flags choose."""
    if not scheme or not scheme.name.startswith("ml-kem-") or "MLK_CONFIG_PARAMETER_SET" in " ".join(toolchain.flags):
        return []
    return [f"-DMLK_CONFIG_PARAMETER_SET={scheme.name.removeprefix('ml-kem-')}"]


def _entry(spelling: str, units: Sequence[Unit]) -> str | None:
    names = [name for unit in units for name in sorted(unit.defines) if name.endswith(spelling)]
    return spelling if spelling in names else next(iter(names), None)


def _shims(toolchain: Toolchain) -> list[Unit]:
    """They leave the FPU alone, because pqm4's assembly keeps values there across calls."""
    sources = sorted(_SHIMS.glob("*.c"))
    sources += unit_sources(["hash/sponge.h", "hash/sha512.h", "common/bytes.h"], toolchain.core)
    if toolchain.kind == "zig" or not toolchain.family.has_heap:
        sources.append(_SHIMS / "libc" / "malloc.c")
    flags = [f"-I{LIBRARY}", f"-idirafter{_SHIMS / 'libc'}", "-DKF_NO_FPU", "-fno-strict-aliasing", "-fno-lto"]
    return [gather.describe(source, built := toolchain.compile(source, flags), built) for source in sources]


def _stubs(toolchain: Toolchain, names: Sequence[str]) -> Path:
    """Functions for the host to replace."""
    return toolchain.compile(Source("served.S", "".join(map(toolchain.family.stub.format, names))))


def _gather(
    builder: Builder, api: _Api, folders: Sequence[Path], shared: Sequence[Path]
) -> tuple[list[Unit], list[str]]:
    """The units to link, and the symbols of the three operations."""
    required, optional = gather.find_sources(folders, shared)
    units, spare = [builder.unit(source) for source in required], builder.units_that_compile(optional)
    entries = [_entry(spelling, units + spare) or "" for spelling in api.entries]
    if not all(entries):
        raise builder.failure(f"no source in {folders[0]} defines {api.entries[entries.index('')]}")
    units = gather.complete(units, spare + _shims(builder.toolchain), entries, _SERVED)

    # Our code cannot work with the contexts of their header, so theirs gives way: if it came with no code.
    headers = [unit.source.with_suffix(".h") for unit in units if unit.source.parent == _SHIMS]
    clashes = [(ours, f / ours.name) for ours in headers for f in (*folders, *shared) if (f / ours.name).exists()]
    for ours, theirs in clashes:
        if theirs.parent in folders or any(source.stem == ours.stem for source in (*required, *optional)):
            raise builder.failure(f"no source that compiles defines all that is used of {theirs}")
        builder.put_first(ours)
    if clashes:
        units = [unit if unit.source not in required + optional else builder.unit(unit.source) for unit in units]
    return units, entries


def link_sources(
    sources: Sequence[Path], include: Sequence[Path], toolchain: Toolchain, scheme: Scheme | None = None
) -> Program:
    (header, folders), shared = _find_layout(sources, include), [folder.resolve() for folder in include]
    flags = [f"-I{folder}" for folder in (*folders, *shared, _SHIMS)]
    flags += [f"-idirafter{folder}" for folder in (_SHIMS / "libc", LIBRARY)]
    flags += _choose_set(toolchain, scheme) * (header == _MLKEM_NATIVE)
    with tempfile.TemporaryDirectory() as scratch:
        builder = Builder(toolchain, flags, Path(scratch))
        api = _read_api(header, builder)
        units, entries = _gather(builder, api, folders, shared)
        stubs = _stubs(toolchain, sorted(filter(_SERVED.fullmatch, gather.missing(units))))
        try:
            image = toolchain.link_objects([*(unit.object for unit in units), stubs], entries)
        except RequestError as error:
            raise builder.failure(str(error)) from None
        drawing = [u.source for u in units if any(name.endswith("randombytes") for name in u.needs | u.defines)]
        long_length = any(_takes_long_length(builder, source) for source in drawing if source.suffix == ".c")
    return Program(image, api, entries, long_length)


def build_sources(
    sources: Sequence[Path], include: Sequence[Path], toolchain: Toolchain, scheme: Scheme | None = None
) -> Kem:
    program = link_sources(sources, include, toolchain, scheme)
    return program.running_on(Machine(program.image, toolchain.core, heap=HEAP))


def _takes_long_length(builder: Builder, source: Path) -> bool:
    """NIST's `randombytes` takes its length in 64 bits, and so in other registers than PQClean's does."""
    return bool(_LONG_LENGTH.search(builder.compile(source, "-E").read_bytes()))


def measure_sources(
    sources: Sequence[Path], include: Sequence[Path], toolchain: Toolchain, scheme: Scheme | None, seed: bytes | None
) -> Measurement:
    """With a `scheme`, the code must also give that scheme's known answer."""
    return measure(build_sources(sources, include, toolchain, scheme), toolchain, scheme, None, seed)
