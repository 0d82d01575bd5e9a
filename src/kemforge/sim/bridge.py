"""The native half of the simulator. cffi reads its types, constants and functions from the headers in native/."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from cffi import FFI  # type: ignore[import-untyped]

from kemforge.errors import RequestError
from kemforge.files import ROOT

_FOLDER = Path(__file__).resolve().with_name("native")
# Each comes after what it includes.
_HEADERS = ("run", "execute", "flash", "predict", "meter", "taint", "leakage", "lockstep")

ffi: Any = FFI()
ffi.cdef(re.sub(r"(?m)^#.*", "", "".join((_FOLDER / f"{name}.h").read_text() for name in _HEADERS)))


@cache
def library() -> Any:
    """A wheel ships the library. A checkout builds it here, whenever a source is newer."""
    path = _FOLDER / "libkfsim.so"
    sources = sorted(_FOLDER.glob("*.[ch]")) if _FOLDER.is_relative_to(ROOT / "src") else []
    if any(not path.exists() or source.stat().st_mtime > path.stat().st_mtime for source in sources):
        with tempfile.TemporaryDirectory(dir=_FOLDER) as scratch:
            draft = Path(scratch, path.name)
            command = ["cc", "-O2", "-shared", "-fPIC", "-o", str(draft), *map(str, _FOLDER.glob("*.c"))]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                raise RequestError(f"cannot build the simulator:\n{done.stderr}")
            os.replace(draft, path)
    return ffi.dlopen(str(path))
