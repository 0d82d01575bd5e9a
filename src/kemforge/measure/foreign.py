"""Building and measuring anyone's implementation of NIST's interface, as PQClean, pqm4 or mlkem-native lay one out."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kemforge.build.toolchain import Source, Toolchain
from kemforge.build.units import unit_sources
from kemforge.catalogue import Scheme
from kemforge.errors import RequestError
from kemforge.files import LIBRARY
from kemforge.machine.part import Part
from kemforge.measure import gather
from kemforge.measure.answers import answering
from kemforge.measure.api import ADAPTERS, Api, Header
from kemforge.measure.gather import Builder, Unit
from kemforge.measure.nist import SERVED, Program
from kemforge.measure.scheme import Measurement, measure
from kemforge.measure.signature import SignatureMeasurement, measure_signer

_SHIMS = Path(__file__).with_name("shims")
_MLKEM_NATIVE = _SHIMS / "mlkem_native_api.h"
_AS_PQM4 = "The sources test PQM4, so it is defined, as in pqm4. -UPQM4 in --cflags leaves it out."
_VOID = rb"\bvoid\s+(?:#.*\n\s*)*%s\s*\([^;{}]*\)\s*(?:#.*\n\s*)*\{"
# NIST's `randombytes` takes its length in 64 bits, and so in other registers than PQClean's does.
_LONG_LENGTH = re.compile(rb"randombytes\s*\([^(),]*,\s*(const\s+)?(unsigned\s+long\s+long|uint64_t)")


def _find_layout(folders: Sequence[Path], shared: Sequence[Path]) -> tuple[Path, list[Path]]:
    """The header with NIST's names, and the folders of sources."""
    for folder in (*folders, *shared):
        if not folder.is_dir():
            raise RequestError(f"{folder} is not a folder")
    if header := next((f / "api.h" for f in folders if (f / "api.h").is_file()), None):
        return header.absolute(), [folder.resolve() for folder in folders]
    first, *others = (folder.resolve() for folder in folders)
    root = first.parent if first.name == "src" else first
    for home in (first, first / "mlkem", root):
        if (home / "mlkem_native.h").is_file():
            return _MLKEM_NATIVE, [home, *others]
    if header := next(
        (f / "api.h" for f in (*shared, root / "include", root / "inc", first / "src") if (f / "api.h").is_file()), None
    ):
        return header.absolute(), [first, *others]
    headers = (path for depth in ("*", "*/*", "*/*/*") for path in sorted(folders[0].glob(f"{depth}/*.h")))
    below = [str(path.parent) for path in headers if path.name == "mlkem_native.h" or _is_api(path)]
    advice = f": did you mean {' or '.join(below[:4])}?" if below else ""
    raise RequestError(f"{folders[0]} has no api.h{advice}")


def _is_api(header: Path) -> bool:
    return header.name == "api.h" and header.is_file() and b"PUBLICKEYBYTES" in header.read_bytes()


def _choose_set(toolchain: Toolchain, scheme: Scheme | None) -> list[str]:
    """mlkem-native holds every set of ML-KEM, and is built for the one that is named, unless the flags choose."""
    if not scheme or not scheme.name.startswith("ml-kem-") or "MLK_CONFIG_PARAMETER_SET" in " ".join(toolchain.flags):
        return []
    return [f"-DMLK_CONFIG_PARAMETER_SET={scheme.name.removeprefix('ml-kem-')}"]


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
    builder: Builder, header: Header, folders: Sequence[Path], shared: Sequence[Path]
) -> tuple[list[Unit], Api, list[str]]:
    """The units to link, and the symbols of the three operations."""
    required, optional = gather.find_sources(folders, shared)
    units, spare = [builder.unit(source) for source in required], builder.units_that_compile(optional)
    try:
        api = header.api({name for unit in units + spare for name in unit.defines})
    except RequestError as error:
        raise builder.failure(str(error)) from None
    entries = api.entries
    if api.signs:
        units, entries = [*units, header.adapters(api)], [entries[0], *ADAPTERS]
    units = gather.complete(units, spare + _shims(builder.toolchain), entries, SERVED)

    # Our code cannot work with the contexts of their header, so theirs gives way: if it came with no code.
    headers = [unit.source.with_suffix(".h") for unit in units if unit.source.parent == _SHIMS]
    clashes = [(ours, f / ours.name) for ours in headers for f in (*folders, *shared) if (f / ours.name).exists()]
    for ours, theirs in clashes:
        if theirs.parent in folders or any(source.stem == ours.stem for source in (*required, *optional)):
            raise builder.failure(f"no source that compiles defines all that is used of {theirs}")
        builder.put_first(ours)
    if clashes:
        units = [unit if unit.source not in required + optional else builder.unit(unit.source) for unit in units]
    return units, api, entries


def _link(
    header: Path, folders: Sequence[Path], shared: Sequence[Path], toolchain: Toolchain, scheme: Scheme | None
) -> Program:
    flags = [f"-I{folder}" for folder in dict.fromkeys((*folders, *shared, header.parent, _SHIMS))]
    flags += [f"-idirafter{folder}" for folder in (_SHIMS / "libc", LIBRARY)]
    if header == _MLKEM_NATIVE:
        flags += _choose_set(toolchain, scheme)
    with tempfile.TemporaryDirectory() as scratch:
        builder = Builder(toolchain, flags, Path(scratch))
        units, api, entries = _gather(builder, Header(header, builder), folders, shared)
        stubs = _stubs(toolchain, sorted(filter(SERVED.fullmatch, gather.missing(units))))
        try:
            image = toolchain.link_objects([*(unit.object for unit in units), stubs], entries)
        except RequestError as error:
            raise builder.failure(str(error)) from None

        def text(names: set[str], defined: bool) -> bytes:
            """Of the C that defines or else names these symbols, preprocessed."""
            found = [u.source for u in units if names & (u.defines if defined else u.defines | u.needs)]
            return b"".join(builder.compile(source, "-E").read_bytes() for source in found if source.suffix == ".c")

        # A definition outranks api.h, which may declare another type.
        definitions = text(set(entries), defined=True)
        void = {name for name in entries if re.search(_VOID % name.encode(), definitions)}
        generators = {name for unit in units for name in unit.needs | unit.defines if name.endswith("randombytes")}
        long_length = bool(_LONG_LENGTH.search(text(generators, defined=False)))
    return Program(image, toolchain, api, entries, void, long_length)


def link_sources(
    sources: Sequence[Path], include: Sequence[Path], toolchain: Toolchain, scheme: Scheme | None = None
) -> Program:
    """With a `scheme`, the code must also give that scheme's known answer."""
    (header, folders), shared = _find_layout(sources, include), [folder.resolve() for folder in include]
    flags = " ".join(toolchain.flags)
    tested = gather.conditions(folders if header == _MLKEM_NATIVE else [*folders, header.parent])
    unset = {name: values for name, values in tested.items() if not re.search(rf"-[DU] ?{name}\b", flags)}
    program = None
    if "PQM4" in unset:  # pqm4 defines it for every build, but code that lives elsewhere too may need more with it
        with suppress(RequestError):
            as_pqm4 = replace(toolchain, options=(*toolchain.options, "-DPQM4"))
            program = replace(_link(header, folders, shared, as_pqm4, scheme), notes=(_AS_PQM4,))
    try:
        program = program or _link(header, folders, shared, toolchain, scheme)
    except RequestError as error:
        raise RequestError("\n".join([str(error), *_advice(unset)])) from None
    return answering(program, scheme) if scheme else program


def _advice(unset: dict[str, list[str]]) -> list[str]:
    """For a build that failed: the macros that the sources' own build may give."""
    choices = [(name, values) for name, values in unset.items() if len(values) > 1][:4]
    lines = [
        f"Nothing defines {name}, which is tested: try --define {name}={values[0]} (or {', '.join(values[1:8])})."
        for name, values in choices
    ]
    if "PQM4" in unset:
        lines.append("It does not build with PQM4 defined either: --define PQM4 shows why. pqm4's folders need")
        lines.append("--include pqm4/mupq/common --include pqm4/common.")
    return lines


def measure_sources(
    sources: Sequence[Path],
    include: Sequence[Path],
    toolchain: Toolchain,
    scheme: Scheme | None = None,
    seed: bytes | None = None,
    part: Part | None = None,
    seeds: int | None = None,
) -> Measurement | SignatureMeasurement:
    program = link_sources(sources, include, toolchain, scheme)
    if program.api.signs:
        return measure_signer(program, seed, part, seeds)
    kem = program.running_on(program.machine())
    return replace(measure(kem, program.toolchain, scheme, None, seed, part, seeds or 1), notes=program.notes)
