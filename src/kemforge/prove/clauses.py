"""Reads the contracts of the library's headers (lib/common/contract.h), as a compiler's preprocessor expands them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_DEFINED = re.compile(r"^#define (\w+)_contract\b", re.MULTILINE)
_MARK = "@contract"
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][(){},]""")


class Clause(NamedTuple):
    kind: str  # its macro's name, less KF_
    arguments: list[str]


def arguments_at(text: str, opening: int) -> tuple[list[str], int]:
    """What lies between the commas of the parenthesis that opens there, and the index after its end."""
    depth, start, found = 0, opening + 1, []
    for token in _TOKEN.finditer(text, opening):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if not depth or (depth == 1 and token[0] == ","):
            found.append(" ".join(text[start : token.start()].split()))
            start = token.end()
        if not depth:
            break
    return found, start


def read_clauses(text: str) -> list[Clause]:
    clauses, at = [], 0
    while text[at:].strip():
        if not (start := re.compile(r"\s*KF_(\w+)\s*(?=\()").match(text, at)):
            raise ValueError(f"a contract goes on with {text[at:].strip()[:40]!r}, which is no clause")
        arguments, at = arguments_at(text, start.end())
        clauses.append(Clause(start[1], arguments))
    return clauses


def probe(files: Iterable[Path]) -> str:
    """Text to put after some C, so that the preprocessor spells out each contract of these files that it has seen."""
    names = {name for path in files for name in _DEFINED.findall(path.read_text(errors="replace"))}
    return f"\n{_MARK}\n" + "".join(f'#ifdef {n}_contract\n{_MARK} "{n}" {n}_contract\n#endif\n' for n in sorted(names))


def split_contracts(preprocessed: str) -> tuple[str, dict[str, list[Clause]]]:
    """The C, and the contracts that its probe found."""
    code, _, rest = preprocessed.partition(_MARK)
    entries = (entry.split('"', 2) for entry in re.sub(r"(?m)^#.*", "", rest).split(_MARK)[1:])
    return code, {name: read_clauses(text) for _, name, text in entries}
