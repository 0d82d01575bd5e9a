"""One build of the library's C, and the program that proves each of its functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from kemforge.build.toolchain import run_tool
from kemforge.build.units import unit_sources
from kemforge.files import LIBRARY
from kemforge.prove.c.contract import Contract, implied
from kemforge.prove.c.harness import harness
from kemforge.prove.c.source import File, Piece, for_cbmc, words_in
from kemforge.prove.c.stub import stub
from kemforge.prove.clauses import probe

_HERE = Path(__file__).parent
_COMPILER = "arm-none-eabi-gcc"
# Stubs and harnesses assert what they need themselves.
_UNCHECKED = "#pragma CPROVER check push\n" + "".join(
    f'#pragma CPROVER check disable "{kind}"\n'
    for kind in ("pointer", "pointer-overflow", "pointer-primitive", "bounds", "conversion", "div-by-zero")
)
_LEFT_OUT = "curve/"  # X25519's C is only tested, so its contracts are assumed


class Function(NamedTuple):
    file: File
    piece: Piece

    @property
    def name(self) -> str:
        return self.piece.name or ""

    @property
    def is_public(self) -> bool:
        return self.piece.is_definition and "noipa" in self.piece.text.partition("{")[0]  # KF_ENTRY


class Proof(NamedTuple):
    files: Callable[[], tuple[str, ...]]
    callees: list[Function]  # whose contracts it rests on


def _preprocess(text: str, *flags: str) -> str:
    command = [_COMPILER, "-E", "-O2", "-ffreestanding", "-DKF_PROOF", f"-I{_HERE}", *flags, "-xc", "-"]
    return run_tool(command, "a proof does not preprocess", text)


@cache
def _probe(library: Path) -> str:
    return probe([*library.rglob("*.[ch]"), _HERE / "library.h"])


@cache
def _file(library: Path, name: str, flags: tuple[str, ...]) -> File:
    """Contracts are read before support.h gives the macros in them a meaning."""
    text = f'#include "{name}"\n#include "library.h"\n{_probe(library)}'
    return File(
        name, _preprocess(text, f"-I{library}", f"-I{library}/include", *flags).replace(f'"{library}/', '"lib/')
    )


@cache
def _contract(function: Function) -> Contract:
    contracts = function.file.contracts
    if function.name in contracts:
        return Contract(function.piece, contracts[function.name])
    extra = [clause for name in contracts if function.name.endswith(f"_{name}") for clause in contracts[name]]
    return Contract(function.piece, [*implied(function.piece), *extra])


def _follows(callees: Iterable[Contract]) -> bool:
    """KF_FOLLOWS: whether a function leaves its coefficients to its callees."""
    return any(any(r.has_range for r in each.regions) or "KF_WITHIN" in " ".join(each.promises) for each in callees)


class Program:
    """`root` is a file of the library, which is taken with all that it needs."""

    def __init__(self, root: str, flags: Sequence[str], library: Path = LIBRARY) -> None:
        names = [path.relative_to(LIBRARY).as_posix() for path in unit_sources([root], None)]
        self.files = [_file(library, name, tuple(flags)) for name in names if not name.startswith(_LEFT_OUT)]
        self.root, self.find = root, cache(self._find)

    def entry_points(self) -> list[Function]:
        functions = (Function(file, piece) for file in self.files if file.name == self.root for piece in file.pieces)
        return [function for function in functions if function.is_public]

    def _find(self, name: str, user: File | None = None) -> Function | None:
        """The definition that a name stands for in a file, or else a prototype that has a contract."""
        for file in (*([user] if user else []), *self.files):
            if (piece := file.definitions.get(name)) and (file is user or not user or not piece.is_static):
                return Function(file, piece)
        declared = (file for file in self.files if name in file.contracts and name in file.prototypes)
        return next((Function(file, file.prototypes[name]) for file in declared), None)

    def proof(self, target: Function) -> Proof:
        """Callees that have contracts become stubs, and all others are kept whole."""
        whole: list[Function] = []
        stubs: dict[Function, Contract] = {}
        waiting = [target]
        while waiting:
            if (function := waiting.pop()) in whole or function in stubs:
                continue
            file, piece = function
            if function != target and function.name in file.contracts:
                stubs[function] = _contract(function)
                text = stub(stubs[function])
            else:
                whole.append(function)
                text = piece.text + (harness(_contract(target)) if function == target else "")
            names = words_in(text) | (
                {"kf_proof_open", "kf_proof_is_open"} if "KF_OPEN" in text or "KF_IS_OPEN" in text else set()
            )
            waiting += filter(None, (self.find(name, file) for name in sorted(names)))
        return Proof(partial(self._texts, target, whole, stubs), list(stubs))

    def _texts(self, target: Function, whole: list[Function], stubs: dict[Function, Contract]) -> tuple[str, ...]:
        """Each file takes time to read, so a stub goes in one that is needed anyway, if that knows its contract."""
        added = dict.fromkeys((function.file for function in whole), "")
        for (own, piece), contract in stubs.items():
            knowing = (file for file in added if piece.name in file.contracts and piece.name in file.prototypes)
            home = own if piece.is_static else next(knowing, own)
            added[home] = added.get(home, "") + stub(contract)
        follows = _follows(stubs.values())
        opens = any(function.name == "kf_proof_open" for function in whole)
        added[target.file] += harness(_contract(target), follows, opens, self._setup(target))
        kept = {piece: piece.marker + piece.text for _, piece in whole} | {
            piece: f"{piece.head};" for _, piece in stubs
        }
        used = {word for text in (*kept.values(), *added.values()) for word in words_in(text)}

        def text_of(file: File) -> str:
            needed = (p for p in file.pieces if p in kept or p.name is None or (p.name in used and not p.is_definition))
            code = "\n".join(kept.get(piece, piece.text) for piece in needed)
            return f"#define KF_FOLLOWS {follows:d}\n" + for_cbmc(f'{code}\n{_UNCHECKED}# 1 "contracts"\n{added[file]}')

        return tuple(map(text_of, added))

    @staticmethod
    def _setup(function: Function) -> str:
        found = re.search(rf"#define {function.name}_setup((?:.*\\\n)*.*)", (_HERE / "library.h").read_text())
        return found[1].replace("\\\n", "") if found else ""


def expanded(text: str) -> str:
    """The text with the macros of support.h in their places."""
    mode, _, text = text.partition("\n")
    return _preprocess(f'{mode}\n{_UNCHECKED}#include "support.h"\n#pragma CPROVER check pop\n{text}', "-undef", "-w")
