"""Arguments that several commands share. Each arrives as text, which the catalogue then looks up."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from kemforge.catalogue import find_core
from kemforge.catalogue.cores import ALL_CORES, M4, Core
from kemforge.catalogue.parts import find_part
from kemforge.errors import RequestError
from kemforge.kat import SEED_BYTES
from kemforge.machine.part import Part

SchemeArgument = Annotated[str, typer.Argument(metavar="SCHEME", help="A name from `kemforge list`.")]
OptionalSchemes = Annotated[
    list[str] | None,
    typer.Argument(metavar="SCHEME", help="Names from `kemforge list`, or patterns such as 'ml-kem-*'."),
]
CoreOption = Annotated[
    str | None,
    typer.Option("--core", metavar="CORE", help=f"{', '.join(c.name for c in ALL_CORES)}. The default is {M4.name}."),
]
PartOption = Annotated[
    str | None,
    typer.Option(
        "--part",
        metavar="PART",
        help="A chip from `kemforge list --parts`, or a file that describes one. It gives the core.",
    ),
]
ProfileOption = Annotated[
    str, typer.Option("--profile", metavar="PROFILE", help="speed, or small for least stack and flash.")
]
CcOption = Annotated[
    str | None, typer.Option("--cc", metavar="CC", help="gcc, clang or zig. The default is GCC if it is on PATH.")
]
CflagsOption = Annotated[
    str | None, typer.Option("--cflags", metavar="FLAGS", help="Replace the optimisation and floating-point flags.")
]
SeedOption = Annotated[
    str | None,
    typer.Option("--seed", metavar="HEX", help="The 48-byte seed of a known-answer case. The default is case 0."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
SourcesOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--sources", metavar="DIR", help="The folder of an implementation with NIST's api.h. A SCHEME names its answer."
    ),
]
IncludeOption = Annotated[
    list[Path] | None,
    typer.Option("--include", metavar="DIR", help="A folder of headers and shared code that --sources uses."),
]
HooksOption = Annotated[
    list[Path] | None,
    typer.Option("--hooks", metavar="FILE", help="Your C or assembly for kf_user_ functions. It may be repeated."),
]
DefineOption = Annotated[
    list[str] | None,
    typer.Option(
        "--define", "-D", metavar="NAME[=VALUE]", help="A macro, such as KF_USE_FPU. It leaves the flags alone."
    ),
]


def choose_target(core: str | None, part: str | None, wait_states: int | None = None) -> tuple[Core, Part | None]:
    """The core that --core or --part names, and the part if there is one."""
    named = None if core is None else find_core(core)
    if part is None:
        if wait_states:
            raise RequestError("--wait-states needs --part: a core alone has no flash")
        return named or M4, None
    found = find_part(part)
    if named not in (None, found.core):
        raise RequestError(f"the core of {found.name} is {found.core.name}, not {core}: leave out --core")
    found = found if wait_states is None else found.with_wait_states(wait_states)
    return found.tuned_core, found


def choose_core(core: str | None, part: str | None) -> Core:
    return choose_target(core, part)[0]


def parse_seed(text: str | None) -> bytes | None:
    if text is None:
        return None
    try:
        seed = bytes.fromhex(text.strip().lower().removeprefix("0x"))
    except ValueError:
        raise RequestError(f"--seed takes {SEED_BYTES} bytes as {2 * SEED_BYTES} hexadecimal digits") from None
    if len(seed) != SEED_BYTES:
        raise RequestError(f"--seed takes {SEED_BYTES} bytes ({2 * SEED_BYTES} hexadecimal digits), not {len(seed)}")
    return seed


def define_flags(defines: Sequence[str] | None) -> tuple[str, ...]:
    """The compiler's flags for --define."""
    for text in defines or ():
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?", text, re.ASCII):
            raise RequestError(f"--define takes NAME or NAME=VALUE, once for each macro, not {text!r}")
    return tuple(f"-D{text}" for text in defines or ())
