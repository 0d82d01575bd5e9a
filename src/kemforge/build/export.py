"""Copying what some schemes need into a folder of the user's, without ever destroying a file of theirs."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kemforge.build.config import CONFIG, exported_config, read_config, with_edits
from kemforge.build.units import DRIVER, HPKE, PUBLIC, unit_files
from kemforge.catalogue import SCHEMES, Core, Profile, Scheme
from kemforge.errors import RequestError
from kemforge.files import LIBRARY, ROOT, write_file

MANIFEST = "kemforge-export.json"
_SKETCH = "examples/Exchange/Exchange.ino"


def _exported_name(path: Path) -> str:
    """Public headers go in kemforge/, and all else in src/.

    Many builds put every object in one folder, so assembly may not keep the name of its C twin.
    """
    if path.is_relative_to(PUBLIC):
        return path.relative_to(PUBLIC).as_posix()
    name = path.relative_to(LIBRARY)
    return f"src/{(name.with_name('_'.join(name.parts[1:])) if name.suffix == '.S' else name).as_posix()}"


def exported_files(
    schemes: Sequence[Scheme], core: Core, profile: Profile, driver: bool = False, units: Sequence[str] = ()
) -> dict[str, bytes]:
    """`units` are further roots, given from lib/."""
    paths = unit_files([*(scheme.source for scheme in schemes), *(DRIVER if driver else ()), *units], core)
    files = {_exported_name(path): path.read_bytes() for path in paths}
    return files | {
        CONFIG: exported_config(core, profile, HPKE in units),
        "kemforge/LICENSE": (ROOT / "LICENSE").read_bytes(),
    }


def _filled(folder: str, scheme: Scheme, **fields: str) -> dict[str, bytes]:
    """The templates in a folder of the library, with each @FIELD@ replaced."""
    fields |= {"NAME": scheme.name, "IDENTIFIER": scheme.identifier, "MACRO": scheme.identifier.upper()}
    return {
        template.stem: re.sub(r"@(\w+)@", lambda field: fields[field[1]], template.read_text()).encode()
        for template in sorted((LIBRARY / folder).glob("*.in"))
    }


def nist_files(scheme: Scheme) -> dict[str, bytes]:
    """NIST's api.h and crypto_kem_* for one scheme, from the templates that CMake fills in too."""
    return _filled("nist", scheme)


def arduino_library(files: dict[str, bytes], schemes: Sequence[Scheme], core: Core) -> dict[str, bytes]:
    """An export's files as Arduino wants them, with a sketch for the first scheme."""
    includes = "\n".join(f'#include "{name}"' for name in sorted(files) if re.fullmatch(r"kemforge/\w+\.h", name))
    names = ", ".join(scheme.name for scheme in schemes)
    made = _filled("arduino", schemes[0], INCLUDES=includes, NAMES=names, CORE=core.name, VERSION=library_version())
    return {f"src/{name}": data for name, data in files.items()} | {
        "library.properties": made["library.properties"],
        "src/kemforge.h": made["kemforge.h"],
        _SKETCH: made["Exchange.ino"],
    }


def library_version() -> str:
    """That of the sources, which in a checkout may be newer than the installed package's."""
    (version,) = re.findall(r'KF_VERSION_STRING "(.*)"', (PUBLIC / "kemforge/kem.h").read_text())
    return str(version)


def digest_of(data: bytes) -> str:
    """Git and editors may change line ends, which leaves a file ours."""
    return hashlib.sha256(data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")).hexdigest()


def written_before(folder: Path) -> dict[str, str]:
    """The digest of each file of the last export to this folder."""
    path = folder / MANIFEST
    if not path.exists() and not path.is_symlink():
        return {}
    try:
        digests = dict(json.loads(path.read_bytes())["files"])
        return {name: digests[name] for name in digests if (folder / name).resolve().is_relative_to(folder.resolve())}
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        raise RequestError(f"{path} is not the record of an export: move it, or choose another folder") from None


class Earlier(NamedTuple):
    """What the last export to a folder chose, as its files show. An update keeps all that it is not told to change."""

    names: frozenset[str] = frozenset()  # of its files
    core: Core | None = None
    profile: Profile = Profile.SPEED
    schemes: tuple[Scheme, ...] = ()

    def keeps(self, asked: bool | None, name: str) -> bool:
        """Whether to export an addition, of which `name` is a file."""
        return name in self.names if asked is None else asked


def earlier_export(folder: Path) -> Earlier:
    written = written_before(folder)
    prefix = "src/" if f"src/{CONFIG}" in written else ""  # in an Arduino library
    names = frozenset(name.removeprefix(prefix) for name in written)

    def text(name: str) -> bytes:
        return (folder / name).read_bytes() if name in written and (folder / name).is_file() else b""

    schemes = [scheme for scheme in SCHEMES if scheme.header in names]
    # A hybrid brings ML-KEM's header. NIST's interface names the one scheme that was asked for, and a sketch the first.
    first = [s for s in schemes if s.symbol("keypair").encode() in text(f"{prefix}api.c") + text(_SKETCH)]
    rest = [] if first and "api.c" in names else [scheme for scheme in schemes if scheme not in first]
    return Earlier(names, *read_config(text(prefix + CONFIG)), (*first, *rest))


def _holds(path: Path, *digests: str | None) -> bool:
    return path.is_file() and not path.is_symlink() and digest_of(path.read_bytes()) in digests


def write_export(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Write the files, and remove those left from the last export. Return the leftovers kept because of edits.

    An edited config.h keeps its edits. The record then has the digest of the file without them.
    """
    before, after = written_before(folder), {name: digest_of(data) for name, data in sorted(files.items())}
    for name, data in files.items():
        path = folder / name
        if blocker := next((p for p in path.parents if p.exists() and not p.is_dir()), None):
            raise RequestError(f"{blocker} is not a folder: move it, or choose another folder. Nothing was written.")
        if (path.exists() or path.is_symlink()) and not _holds(path, before.get(name), after[name]):
            is_config = name.endswith(CONFIG) and name in before and path.is_file() and not path.is_symlink()
            if is_config and (merged := with_edits(data, path.read_bytes())):
                files = files | {name: merged}
                continue
            why = "was edited after it was exported" if name in before else "was not written by kemforge"
            raise RequestError(f"{path} {why}: move it, or choose another folder. Nothing was written.")
    for name, data in files.items():
        write_file(folder / name, data)
    kept = []
    for name in sorted(before.keys() - files.keys()):
        if _holds(folder / name, before[name]):
            (folder / name).unlink()
            with suppress(OSError):  # stops at the first folder that is not empty
                for parent in Path(name).parents[:-1]:
                    (folder / parent).rmdir()
        elif (folder / name).exists():
            kept.append(name)
    write_file(folder / MANIFEST, json.dumps({"version": library_version(), "files": after}, indent=1) + "\n")
    return kept
