"""Where the library is, and how files are written."""

from __future__ import annotations

import os
import secrets
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds lib/ inside the package; a checkout holds it beside src/.
ROOT = _PACKAGE if (_PACKAGE / "lib").is_dir() else _PACKAGE.parents[1]
LIBRARY = ROOT / "lib"


def write_file(path: Path, content: str | bytes) -> bool:
    """Replace a file in one step, so that nobody ever sees half of it. Return whether it changed."""
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # a device or a pipe is written to, never replaced
        path.write_bytes(data)
        return True
    path = Path(os.path.realpath(path))
    if path.is_file() and path.read_bytes() == data:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.write_bytes(data)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    return True
