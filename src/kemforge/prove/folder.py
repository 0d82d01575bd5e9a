"""What in an export is not as kemforge wrote it, and whether a proof of its assembly still says what it builds.

Assembly may be edited freely, since it is proved as it stands. The rest is not proved here, so it must be the
library's own. A header could otherwise redefine an instruction, or pick C, in a build that no proof has tried.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from kemforge.build.export import MANIFEST, digest_of, exported_files, written_before
from kemforge.catalogue import Core, Profile, Scheme

CONFIG = "kemforge/config.h"

_SOURCES = (".c", ".h", ".inc", ".S")
_LEXEME = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|/\*.*?\*/|//[^\n]*""", re.DOTALL)


def lines_of(source: bytes) -> list[str]:
    """As the preprocessor sees them: spliced, and with no comments, blank lines or spare space."""
    text = re.sub(r"\\[ \t]*\n", "", "\n".join(source.decode("utf-8-sig", "replace").splitlines()))
    lines = (" ".join(line.split()) for line in _LEXEME.sub(lambda found: found[1] or " ", text).split("\n"))
    return [re.sub(r"^(#|%:|\?\?=) ?", "#", line) for line in lines if line]


def changes(export: Path) -> dict[str, str]:
    """Each file that differs from the manifest, and how."""
    if not (written := written_before(export)):
        return {MANIFEST: "missing"}
    found = {
        name: "edited" if (export / name).is_file() else "missing"
        for name in written
        if not (export / name).is_file() or digest_of((export / name).read_bytes()) != written[name]
    }
    present = (path.relative_to(export).as_posix() for path in export.rglob("*") if path.suffix in _SOURCES)
    return dict(sorted((found | {name: "added" for name in present if name not in written}).items()))


def _foreign_line(config: bytes, ours: bytes) -> str | None:
    """The first line that is not ours, and does more than set an option that the file lists."""
    option = "|".join(re.findall(r"^ \* +(KF_\w+)", ours.decode(), re.MULTILINE))
    sets = re.compile(rf"#(ifndef|undef) ({option})|#define ({option}|KF_USER_\w+_(STACK|BYTES))( [\w ()+*]+)?")
    own = lines_of(ours)
    return next((line for line in lines_of(config) if line not in own and not sets.fullmatch(line)), None)


def faults(export: Path, schemes: Sequence[Scheme], core: Core) -> Iterator[tuple[str, str]]:
    """Each file that puts the folder beyond the proofs, and why."""
    library = exported_files(schemes, core, Profile.SPEED)
    sources = {name: text for name, text in library.items() if name.endswith(_SOURCES)}
    for name, ours in sources.items():
        if not (export / name).is_file():
            yield name, "it is missing"
        elif name == CONFIG:
            if line := _foreign_line((export / name).read_bytes(), ours):
                yield name, f"{line[:80]!r} does more than set an option, which could change any kernel"
        elif not name.endswith(".S") and lines_of((export / name).read_bytes()) != lines_of(ours):
            yield name, "it is not this version's file, and only assembly is proved as it stands: export it again"
    standard = {name.decode() for text in sources.values() for name in re.findall(rb"#include <(\w+\.h)>", text)}
    yield from ((name, "it hides the compiler's header") for name in sorted(standard) if (export / name).exists())
