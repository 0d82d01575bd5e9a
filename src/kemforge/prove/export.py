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

from kemforge.build.export import exported_files
from kemforge.build.toolchain import Toolchain
from kemforge.catalogue import Core, Profile, Scheme, find_core, find_schemes
from kemforge.errors import RequestError
from kemforge.prove.contracts import CONTRACTS
from kemforge.prove.folder import CONFIG, faults
from kemforge.prove.kernels import picked, prove_kernel, variants
from kemforge.prove.memory import Unproved, require


class Goal(NamedTuple):
    name: str  # a kernel's symbol, or a file that is at fault
    source: str
    work: Callable[[], int]


class Verdict(NamedTuple):
    name: str
    source: str
    steps: int  # instructions that were run on symbols
    failure: str | None


def is_covered(scheme: Scheme) -> bool:
    return scheme.family in ("ml_kem", "kyber", "hybrid")


def exported_core(export: Path) -> Core:
    config = export / CONFIG
    text = config.read_text(errors="replace") if config.is_file() else ""
    if not (match := re.search(r"Exported for (\S+), in the \w+ profile", text)):
        raise RequestError(f"{export} is not a folder that `kemforge export` wrote: it has no such kemforge/config.h")
    return find_core(match[1])


def _refuse(reason: str) -> int:
    raise Unproved(reason)


def goals(export: Path, cc: str | None = None, core: Core | None = None) -> Iterator[Goal]:
    """All the assembly in the folder, or with a core only what a build for that core would use."""
    export = export.absolute()
    named = exported_core(export)
    toolchain = Toolchain.find(core or named, cc)
    present = [scheme for scheme in find_schemes(["*"]) if (export / "src" / scheme.source).is_file()]
    if others := [scheme.name for scheme in present if not is_covered(scheme)]:
        raise RequestError(f"only ML-KEM, its hybrids and Kyber have proofs: leave out {', '.join(others)}")
    if not present:
        raise RequestError(f"{export} holds no scheme: export ML-KEM there first")
    if not core:
        yield from (Goal(Path(name).name, name, partial(_refuse, why)) for name, why in faults(export, present, named))
    paths, library = sorted(export.rglob("*.S")), exported_files(present, named, Profile.SPEED)
    for path in paths:
        try:
            found = [(each, each.kernels()) for each in (picked if core else variants)(export, path, toolchain)]
        except RequestError as error:
            yield Goal(path.stem, path.name, partial(_refuse, str(error)))
            continue
        ours = re.findall(r"\.global (\w+)", library.get(path.relative_to(export).as_posix(), b"").decode())
        for variant, names in found:
            if not names:
                yield Goal(path.stem, str(variant), partial(_refuse, "it defines no function"))
            elif lost := sorted(CONTRACTS.keys() & {*ours} - {*names}):
                yield Goal(path.stem, str(variant), partial(_refuse, f"it no longer defines {', '.join(lost)}"))
            yield from (Goal(name, str(variant), partial(prove_kernel, variant, name)) for name in names)
    if not core:
        yield Goal("the folder builds assembly", CONFIG, partial(_builds_assembly, export, paths, toolchain))


def _builds_assembly(export: Path, paths: Sequence[Path], toolchain: Toolchain) -> int:
    """With no option on the command line."""
    used = any(variant for path in paths for variant in picked(export, path, toolchain))
    require(used, "its options select C, so nothing that is proved here would ship")
    return 0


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
