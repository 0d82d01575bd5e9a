"""Which files of rtl/ a module needs, and where the tools that read them are."""

from __future__ import annotations

import hashlib
import re
import shutil
from pathlib import Path

from kemforge.errors import RequestError
from kemforge.files import ROOT

RTL = ROOT / "rtl"


def code(path: Path) -> str:
    """A file without its comments and indentation, which cannot change what a tool makes of it."""
    lines = (" ".join(line.partition("//")[0].split()) for line in path.read_text().splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def rtl_sources(*tops: str) -> list[Path]:
    """A file holds the module or package of its name, so follow the names. Packages come first."""
    files = {path.stem: path for path in RTL.glob("*/*") if path.suffix in (".sv", ".v")}
    found: set[Path] = set()
    waiting = list(tops)
    while waiting:
        if (path := files[waiting.pop()]) not in found:
            found.add(path)
            waiting += files.keys() & re.findall(r"kf_\w+", code(path))
    return sorted(found, key=lambda path: (not path.stem.endswith("_pkg"), path))


def fingerprint(*tops: str) -> str:
    """Names the RTL that a figure was measured on."""
    return hashlib.sha256("".join(map(code, rtl_sources(*tops))).encode()).hexdigest()[:12]


def tool(name: str, install: str) -> str:
    path = shutil.which(name)
    if not path:
        raise RequestError(f"{name} is not on PATH: install {install}")
    return path
