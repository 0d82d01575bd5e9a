"""The proofs that an export needs, and their verdicts."""

from __future__ import annotations

import gc
import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kemforge.build.toolchain import Toolchain
from kemforge.catalogue import Core, Scheme, find_core, find_schemes
from kemforge.errors import RequestError
from kemforge.prove.chain import check_chain
from kemforge.prove.kernels import picked, prove_kernel, variants
from kemforge.prove.memory import Unproved


class Goal(NamedTuple):
    name: str  # a kernel's symbol, or the calls of a scheme
    source: str
    work: Callable[[], int]


class Verdict(NamedTuple):
    name: str
    source: str
    steps: int  # instructions that were run on symbols, or calls that were checked
    failure: str | None


def is_covered(scheme: Scheme) -> bool:
    return scheme.family in ("ml_kem", "kyber", "hybrid")


def exported_core(export: Path) -> tuple[Core, bool]:
    """The core of an export, and whether its profile is `small`."""
    config = export / "kemforge/config.h"
    text = config.read_text(errors="replace") if config.is_file() else ""
    if not (match := re.search(r"Exported for (\S+), in the (\w+) profile", text)):
        raise RequestError(f"{export} is not a folder that `kemforge export` wrote: it has no such kemforge/config.h")
    return find_core(match[1]), match[2] == "small"


def _refuse(reason: str) -> int:
    raise Unproved(reason)


def goals(export: Path, cc: str | None = None, core: Core | None = None) -> Iterator[Goal]:
    """All the assembly in the folder, or with a core only what a build for that core would use."""
    export = export.absolute()
    named, small = exported_core(export)
    toolchain = Toolchain.find(core or named, cc)
    present = [scheme for scheme in find_schemes(["*"]) if (export / "src" / scheme.source).is_file()]
    if others := [scheme.name for scheme in present if not is_covered(scheme)]:
        raise RequestError(f"only ML-KEM, its hybrids and Kyber have proofs: leave out {', '.join(others)}")
    if not present:
        raise RequestError(f"{export} holds no scheme: export ML-KEM there first")
    for path in sorted(export.rglob("*.S")):
        for variant in (picked if core else variants)(export, path, toolchain):
            try:
                names = variant.kernels()
            except RequestError as error:
                yield Goal(path.stem, str(variant), partial(_refuse, str(error)))
                continue
            if not names:
                yield Goal(path.stem, str(variant), partial(_refuse, "it defines no function"))
            yield from (Goal(name, str(variant), partial(prove_kernel, variant, name)) for name in names)
    for scheme in (scheme for scheme in present if scheme.family in ("ml_kem", "kyber")):
        for flags in [[]] if core or small else [[], ["-DKF_SMALL"]]:
            source = f"{Path(scheme.source).name}, {'small' if flags or small else 'speed'}"
            yield Goal(f"the calls of {scheme.name}", source, partial(check_chain, export, scheme, toolchain, flags))


def decide(goal: Goal) -> Verdict:
    gc.disable()  # a proof makes millions of objects and almost no garbage, so collecting doubles its time
    try:
        return Verdict(goal.name, goal.source, goal.work(), None)
    except (Unproved, RequestError) as error:  # the second, if what was edited no longer builds
        return Verdict(goal.name, goal.source, 0, str(error))
    finally:
        gc.enable()


def verdicts(wanted: Sequence[Goal]) -> Iterator[Verdict]:
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        yield from pool.map(decide, wanted)
