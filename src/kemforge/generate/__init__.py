"""Every generated file of the checkout. Each module here has `files()`, which maps paths to their text."""

from __future__ import annotations

import importlib
import pkgutil


def generators() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


def generate(generator: str) -> dict[str, str]:
    """Return one generator's files, by their paths from the root of the checkout."""
    files: dict[str, str] = importlib.import_module(f"{__name__}.{generator}").files()
    return files
