"""A function's contract, in the terms that its stub and its harness share. Both are C, made of support.h's macros."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kemforge.prove.c.source import Parameter, Piece
from kemforge.prove.clauses import Clause, arguments_at

WORKSPACE = "kf_ml_kem_workspace"
PATH = re.compile(r"\w+((->|\.)\w+)*")  # a parameter, or a member of one
SIZEOF = re.compile(r"sizeof ?\(?\*?[\w.>-]+\)?")

_RANGES = ("TAKES", "GIVES", "ADDS")


class Region(NamedTuple):
    """The memory of one clause. In C it is `size` bytes at `at`."""

    kind: str
    pointer: str
    bytes: str
    rest: list[str]  # a range, or the source of a copy
    number: int

    @property
    def at(self) -> str:
        return f"kf_at{self.number}"

    @property
    def size(self) -> str:
        return f"kf_size{self.number}"

    @property
    def root(self) -> str:
        """The pointer that it starts from, or a member that holds one."""
        return next(path[0] for path in PATH.finditer(re.sub(r"\([\w ]+\*\)", "", self.pointer)))

    @property
    def is_written(self) -> bool:
        return self.kind in ("WRITES", "ZEROES", "GIVES", "ADDS", "COPIES")

    @property
    def has_range(self) -> bool:
        return self.kind in _RANGES

    @property
    def range(self) -> str:
        return f"{self.at}, {self.size} / 2, {', '.join(self.rest)}"

    @property
    def before(self) -> str:
        """The range that it must have at the call."""
        return f"{self.at}, {self.size} / 2, KF_ROOM({', '.join(self.rest)})" if self.kind == "ADDS" else self.range


def check(condition: str, says: str) -> str:
    plain = re.sub(r'["\\]', "", says)
    return f'__CPROVER_assert({condition}, "{plain}");'


class Contract:
    def __init__(self, function: Piece, clauses: Sequence[Clause]) -> None:
        self.function, self.name, self.clauses = function, function.name, clauses
        self.parameters = {parameter.name: parameter for parameter in function.parameters}
        self.regions = [Region(*each, n) for n, each in enumerate(self._memory())]
        self.conditions = [condition for (condition,) in self.of("REQUIRES")]
        self.nullable = [pointer for (pointer,) in self.of("MAY_BE_NULL")]
        self._olds: list[str] = []
        self.promises = [self._with_old_names(promise) for (promise,) in self.of("ENSURES")]

    def of(self, kind: str) -> list[list[str]]:
        return [clause.arguments for clause in self.clauses if clause.kind == kind]

    @property
    def returns_into(self) -> str | None:
        """A result that is a pointer points into the first argument, unless a promise says what it is."""
        is_known = any(promise.startswith("kf_result == ") for promise in self.promises)
        return next(iter(self.parameters)) if "*" in self.function.result and not is_known else None

    def _memory(self) -> Iterator[tuple[str, str, str, list[str]]]:
        for kind, (pointer, *rest) in self.clauses:
            if kind in _RANGES:
                yield kind, pointer, f"2 * ({rest[0]})", rest[1:]
            elif kind in ("READS", "WRITES", "ZEROES"):
                yield kind, pointer, rest[0], []
            elif kind == "COPIES":
                yield "READS", rest[0], rest[1], []
                yield kind, pointer, rest[1], rest[:1]
            elif kind == "READS_STRING":
                yield kind, pointer, f"KF_BYTES_FROM({pointer})", []
            elif kind not in ("REQUIRES", "ENSURES", "MAY_BE_NULL", "MAY_OVERLAP"):
                raise ValueError(f"the contract of {self.name} has the unknown clause KF_{kind}")

    def _with_old_names(self, promise: str) -> str:
        while (start := promise.find("KF_OLD(")) >= 0:
            [old], end = arguments_at(promise, start + len("KF_OLD"))
            promise = f"{promise[:start]}kf_old{len(self._olds)}{promise[end:]}"
            self._olds.append(old)
        return promise

    def locate(self) -> Iterator[str]:
        """Names each region, and each old value, as they are at the call."""
        for region in self.regions:
            yield f"char *const {region.at} = (char *)({region.pointer}); const size_t {region.size} = {region.bytes};"
        for n, old in enumerate(self._olds):
            yield f"const __typeof__({old}) kf_old{n} = {old};"

    def if_there(self, region: Region) -> str:
        return f"if ({region.size} && {region.root})" if region.root in self.nullable else f"if ({region.size})"


def implied(function: Piece) -> Iterator[Clause]:
    """What a public prototype says: an array or a struct is all there, and a pointer is followed by its length."""
    for parameter, following in pairwise([*function.parameters, None]):
        if parameter and parameter.is_pointer:
            yield Clause("READS" if parameter.is_const else "WRITES", [parameter.name, _size(parameter, following)])
            if parameter.type == "kf_rng":
                yield Clause("MAY_BE_NULL", [parameter.name])


def _size(parameter: Parameter, following: Parameter | None) -> str:
    if parameter.length or not parameter.is_bytes:
        return f"({parameter.length or 1}) * sizeof *{parameter.name}"
    if not following or following.type != "size_t":
        raise ValueError(f"a public prototype does not give the size of {parameter.name}")
    return following.name
