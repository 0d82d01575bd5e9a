"""A preprocessed C file, cut into its top-level pieces so that a proof can keep just those that it needs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from kemforge.prove.clauses import arguments_at, split_contracts

_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^#.*|[(){};=]""", re.MULTILINE)
_MARKER = re.compile(r'^# (\d+) (".*").*', re.MULTILINE)
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)|^#.*", re.MULTILINE)
_ADDRESS = re.compile(r"\(uintptr_t\)\s*(\w+|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))(\s*%)?")


class Parameter(NamedTuple):
    name: str
    type: str  # of what it points to, if it is a pointer, and with no `const`
    is_pointer: bool
    is_const: bool
    length: str  # that an array's brackets give

    @staticmethod
    def parse(text: str) -> Parameter:
        front, _, length = text.removesuffix("]").partition("[")
        *words, name = (word for word in re.findall(r"\w+", front) if word != "const")
        return Parameter(name, " ".join(words), "*" in front or "[" in text, text.startswith("const"), length)

    @property
    def is_bytes(self) -> bool:
        return self.is_pointer and self.type in ("uint8_t", "char", "void")


@dataclass(frozen=True, eq=False)
class Piece:
    """A declaration or a definition."""

    marker: str  # the line that says where it starts
    text: str
    head: str  # before its body or its value, with no attributes
    is_definition: bool

    @cached_property
    def is_function(self) -> bool:
        return bool(re.fullmatch(r"(?!typedef)[\w\s*]+\((?!\s*\*).*\)", self.head, re.DOTALL))

    @cached_property
    def name(self) -> str | None:
        """None for a type, or for anything else that is always kept."""
        found = re.search(r"(\w+)\s*\(" if self.is_function else r"(\w+)\s*(\[[^=]*\])?$", self.head)
        return found[1] if found and (self.is_function or self.is_definition) else None

    @property
    def is_static(self) -> bool:
        return self.head.startswith("static")

    @property
    def result(self) -> str:
        return re.sub(r"\b(static|inline|extern)\b|\w+\s*\(.*", "", self.head, flags=re.DOTALL).strip()

    @property
    def declarations(self) -> list[str]:
        return [text for text in arguments_at(self.head, self.head.index("("))[0] if text != "void"]

    @property
    def parameters(self) -> list[Parameter]:
        return [Parameter.parse(text) for text in self.declarations]


@cache
def words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[A-Za-z_]\w*", re.sub(r'"(?:\\.|[^"\\\n])*"', "", text)))


def for_cbmc(text: str) -> str:
    """CBMC aligns every object, so addresses go through support.h. It wants an invariant after its loop's head."""
    text = _ADDRESS.sub(lambda cast: f"kf_{'low_bits' if cast[2] else 'address'}({cast[1]}){cast[2] or ''}", text)
    while (start := text.find("KF_INVARIANT(")) >= 0:
        (condition, *changed), end = arguments_at(text, text.index("(", start))
        loop = re.compile(r"\b(for|while)\s*(?=\()").search(text, end)
        assert loop, "an invariant has no loop"
        body = arguments_at(text, loop.end())[1]
        before = ""
        contract = f" __CPROVER_assigns({', '.join(changed)}) __CPROVER_loop_invariant({condition})"
        for name in re.findall(r"KF_ALL_OF\((\w+)\)", " ".join(changed)):
            if name in changed:  # this changes no value, but tells CBMC which object a store through it can reach
                contract += f" if ({name} = kf_first_{name} + ({name} - kf_first_{name}), 0) {{}} else"
                before += f"__typeof__({name}) kf_first_{name} = {name};"
        text = text[:start] + before + "\n" * text.count("\n", start, end) + text[end:body] + contract + text[body:]
    return text


def _pieces(code: str) -> Iterator[Piece]:
    start, depth, head = 0, 0, None
    file, line, counted = '""', 1, 0
    for token in _TOKEN.finditer(code):
        if token[0] in "={" and not depth and head is None:
            front = _ATTRIBUTE.sub("", code[start : token.start()]).strip()
            head = front if token[0] == "=" or front.endswith(")") else None
        depth += (token[0] in "({") - (token[0] in ")}")
        if depth or not (token[0] == ";" or (token[0] == "}" and head and head.endswith(")"))):
            continue
        start = re.compile(r"(\s|#.*)*").match(code, start).end()  # type: ignore[union-attr]
        for marker in _MARKER.finditer(code, counted, start):
            file, line, counted = marker[2], int(marker[1]) - 1, marker.end()
        text, here = code[start : token.end()], line + code.count("\n", counted, start)
        yield Piece(f"# {here} {file}\n", text, head or _ATTRIBUTE.sub("", text[:-1]).strip(), head is not None)
        start, head = token.end(), None


class File:
    def __init__(self, name: str, preprocessed: str) -> None:
        self.name = name
        code, self.contracts = split_contracts(re.sub(r"(?m)^#pragma.*", "", preprocessed))
        self.pieces = list(_pieces(code))
        self.definitions = {piece.name: piece for piece in self.pieces if piece.name and piece.is_definition}
        self.prototypes = {piece.name: piece for piece in self.pieces if piece.name and piece.is_function}
