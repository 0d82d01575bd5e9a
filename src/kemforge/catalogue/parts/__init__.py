"""Parts, each read from a short TOML file: those in this folder, or a user's own. docs/timing.md has the format."""

from __future__ import annotations

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kemforge.catalogue import choose, find_core
from kemforge.errors import RequestError
from kemforge.machine.part import Cache, Flash, Part

MAX_WAIT_STATES = 1000

_FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
_MAX_BYTES = 1 << 16
_CACHES = ("instruction_cache", "data_cache", "cache")
_SEQUENTIAL = "sequential_wait_states"


class _Table:
    """One table of the file. Its keys may be in any case, and with `-` for `_`."""

    def __init__(self, name: str, content: object, keys: Collection[str]) -> None:
        if not isinstance(content, dict):
            raise RequestError(f"{name.rstrip('.')} must be a table, with the keys {', '.join(keys)}")
        known = {key.replace("_", "-"): key for key in keys}
        self.name = name
        self.values: dict[str, Any] = {
            choose(f"key {name}*" if name else "key", k, known): v for k, v in content.items()
        }
        if len(self.values) < len(content):
            raise RequestError(f"{name.rstrip('.') or 'the file'} has one key in two spellings")

    def get(self, key: str, kinds: tuple[type, ...], wanted: str, default: object = None) -> Any:
        value = self.values.get(key, default)
        if value is None:
            raise RequestError(f"{self.name}{key} is missing: it is {wanted}")
        if type(value) not in kinds:
            raise self.refuse(key, wanted)
        return value

    def refuse(self, key: str, wanted: str) -> RequestError:
        return RequestError(f"{self.name}{key} must be {wanted}, not {self.values[key]!r:.60}")

    def whole(self, key: str, least: int, most: int, default: int | None = None) -> int:
        wanted = f"a whole number from {least} to {most:,}"
        if not least <= (value := int(self.get(key, (int,), wanted, default))) <= most:
            raise self.refuse(key, wanted)
        return value

    def switch(self, key: str) -> bool:
        return bool(self.get(key, (bool,), "true or false", False))

    def text(self, key: str, default: str | None = None) -> str:
        return str(self.get(key, (str,), "text in quotes", default))


def _cache(name: str, content: object, line_bytes: int) -> Cache:
    table = _Table(f"flash.{name}.", content, ("bytes", "ways", "random"))
    cache = Cache(table.whole("bytes", line_bytes, 1 << 24), table.whole("ways", 1, 256), table.switch("random"))
    if cache.bytes % (cache.ways * line_bytes):
        raise table.refuse("bytes", f"a multiple of its ways times flash.line_bytes, {cache.ways * line_bytes}")
    return cache


def _flash(content: object) -> Flash:
    keys = "line_bytes", "wait_states", _SEQUENTIAL, "divider", "prefetch", "lazy"
    table = _Table("flash.", content, (*keys, *_CACHES))
    if (line_bytes := table.whole("line_bytes", 4, 256)).bit_count() != 1:
        raise table.refuse("line_bytes", "a power of two")
    caches = {name: _cache(name, table.values[name], line_bytes) for name in _CACHES if name in table.values}
    if "cache" in caches and len(caches) > 1:
        raise RequestError("flash.cache holds both instructions and data, so there can be no other cache beside it")
    waits = table.whole("wait_states", 0, MAX_WAIT_STATES)
    fewer = table.whole(_SEQUENTIAL, 0, waits) if _SEQUENTIAL in table.values else None
    divider, prefetch, lazy = table.whole("divider", 1, 64, 1), table.switch("prefetch"), table.switch("lazy")
    return Flash(line_bytes, waits, divider, prefetch, lazy, **caches, sequential_wait_states=fewer)


def read_part(path: Path) -> Part:
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise RequestError(f"{path} is not a part file of at most {_MAX_BYTES >> 10} KB")
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        table = _Table("", content, ("core", "megahertz", "flash", "checked"))
        wanted = "a number from 0.001 to 10,000"
        if not 0.001 <= (megahertz := table.get("megahertz", (int, float), wanted)) <= 10_000:
            raise table.refuse("megahertz", wanted)
        flash = _flash(table.values.get("flash"))
        return Part(path.stem, find_core(table.text("core")), megahertz, flash, table.text("checked", ""))
    except UnicodeDecodeError:
        raise RequestError(f"{path} is not UTF-8 text") from None
    except RecursionError:
        raise RequestError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise RequestError(f"{path}: {error}") from None


def find_part(name: str) -> Part:
    """A name with a folder or a suffix is a file."""
    is_file = Path(name).suffix or Path(name).name != name
    return read_part(Path(name) if is_file else choose("part", name, _FILES))


def part_names() -> list[str]:
    return list(_FILES)
