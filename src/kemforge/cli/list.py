from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import typer

from kemforge.catalogue import find_schemes
from kemforge.catalogue.parts import find_part, part_names
from kemforge.cli._options import JsonOption, OptionalSchemes
from kemforge.cli._output import print_json, print_table
from kemforge.machine.part import Flash

_LEGEND = """
standard: for new designs.        alternative: unbroken, but not standardised by NIST.
superseded: for comparison only.  research: little studied or in doubt; for comparison only.
Sizes are in bytes. Categories are NIST's, as each scheme claims them."""


def _describe(flash: Flash) -> str:
    caches = {"cache": flash.cache, "instruction cache": flash.instruction_cache, "data cache": flash.data_cache}
    words = [f"{8 * flash.line_bytes} bits wide"]
    if flash.prefetch:
        words.append("lazy prefetch" if flash.lazy else "prefetch")
    if flash.divider > 1:
        words.append(f"1/{flash.divider} of the clock")
    return ", ".join(words + [f"{cache.bytes:,}-byte {name}" for name, cache in caches.items() if cache])


def _list_parts(names: list[str], as_json: bool) -> None:
    parts = [find_part(name) for name in names]
    if as_json:
        print_json(
            [
                {
                    "part": p.name,
                    "core": p.core.name,
                    "megahertz": p.megahertz,
                    "flash": asdict(p.flash),
                    "checked": p.checked,
                }
                for p in parts
            ]
        )
        return
    print_table(
        ["part", "core", "checked against silicon", "flash", "wait states", "MHz"],
        (
            [
                p.name,
                p.core.name,
                p.checked or "no: data sheet only",
                _describe(p.flash),
                p.flash.wait_states,
                p.megahertz,
            ]
            for p in parts
        ),
        left=4,
    )
    print("\nWhat was not checked rests on the chip's data sheet. docs/timing.md says how to describe another chip.")


def command(
    schemes: OptionalSchemes = None,
    notes: Annotated[bool, typer.Option("--notes", help="Also say what to know before choosing each.")] = False,
    parts: Annotated[bool, typer.Option("--parts", help="List chips instead: all, or those that are named.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the parameter sets, with their status and sizes."""
    if parts:
        _list_parts(schemes or part_names(), as_json)
        return
    found = find_schemes(schemes or ["*"])
    if as_json:
        print_json(
            [
                {
                    "scheme": s.name,
                    "family": s.family,
                    "status": s.status,
                    "note": s.note,
                    "category": s.category,
                    "bytes": s.sizes._asdict(),
                }
                for s in found
            ]
        )
        return
    headings = ["scheme", "status", "category", "public key", "secret key", "ciphertext", "secret"]
    print_table(headings, ([s.name, s.status, s.category, *s.sizes] for s in found), left=2)
    print(_LEGEND)
    if notes or schemes:
        print("", *(f"{s.name}: {s.note}" for s in found), sep="\n")
