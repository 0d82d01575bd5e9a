"""Which functions are proved, in which builds: every public one, and then every one whose contract a proof rests on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from kemforge.catalogue import find_schemes
from kemforge.files import LIBRARY
from kemforge.prove.c.cbmc import check
from kemforge.prove.c.program import Program, expanded

_HELPERS = ("keyfile/pem.c", "hash/sha3.c")
_SCHEMES = tuple(scheme.source for scheme in find_schemes(["ml-kem-*", "x25519-ml-kem-768", "x-wing"]))
_STRICT = "-mcpu=cortex-m4 -mno-unaligned-access"  # it has every path that the default build has, and more
_HOOKS = "-DKF_USER_WORKSPACE -DKF_USER_YIELD -DKF_USER_SHA3"
_ASSEMBLY = ("kf_wipe_registers", "kf_yield")  # inline, which CBMC would pass over


class Build(NamedTuple):
    name: str
    flags: str
    roots: Sequence[str]
    files: str = ".*"  # those whose functions are proved. The others differ from an earlier build in nothing of note.


BUILDS = (
    Build("speed", _STRICT, (*_HELPERS, *_SCHEMES)),
    Build("small", f"{_STRICT} -DKF_SMALL", _SCHEMES),
    Build("portable", "-mcpu=cortex-m0 -DKF_NO_ASM", _SCHEMES[:3], r"hash/keccak.c|.*/(mod3329|ml_kem_sample).c"),
    Build("hooks", f"{_STRICT} {_HOOKS}", _SCHEMES[1:2], r".*/(sampling|ml_kem_768).c"),
    Build("small, hooks", f"{_STRICT} -DKF_SMALL {_HOOKS}", _SCHEMES[:1], r".*/sampling.c"),
)


class Goal(NamedTuple):
    function: str
    where: str  # the first root and build that have this text
    files: tuple[str, ...]


def goals(library: Path = LIBRARY, only: str = "*", names: Sequence[str] = ("*",)) -> tuple[list[Goal], list[str]]:
    """The goals, each text once, and the names of the functions whose contracts are used but not proved.

    `only` is a pattern of their `where`, and `names` are patterns of their functions.
    """
    found: dict[Sequence[str], Goal] = {}
    used = set()
    for build in BUILDS:
        for root in build.roots:
            if not fnmatch(where := f"{Path(root).stem}, {build.name}", only):
                continue
            program = Program(root, ["-mthumb", *build.flags.split()], library)
            functions = [each for each in program.entry_points() if not each.name.endswith("self_test")]
            for function in functions:
                used.add(function.name)
                if function.piece.is_definition and function.name not in _ASSEMBLY:
                    proof = program.proof(function)
                    functions += [callee for callee in proof.callees if callee not in functions]
                    is_named = any(fnmatch(function.name, name) for name in names)
                    if is_named and re.fullmatch(build.files, function.file.name):
                        files = proof.files()
                        found.setdefault(
                            tuple(re.sub(r"(?m)^# .*\n", "", text) for text in files), Goal(function.name, where, files)
                        )
    return list(found.values()), sorted(used - {goal.function for goal in found.values()})


def decide(goal: Goal, keep: Path | None = None) -> tuple[int, list[str]]:
    """The number of properties that hold, and what is wrong."""
    return check([expanded(text) for text in goal.files], keep)
