"""The counts and ranges that the library's headers state for a kernel. Its callers are proved against the same text."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from kemforge.files import LIBRARY
from kemforge.prove.clauses import arguments_at, read_clauses
from kemforge.prove.contract import Span

_DEFINE = re.compile(r"^#define (\w+)(?:\(([\w, ]*)\))? (.*)", re.MULTILINE)
_LIMITS = {"INT16_MIN": ("", "(-32768)"), "INT16_MAX": ("", "32767")}
_OPERATORS: dict[type, Callable[..., int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: int(a / b),
    ast.USub: operator.neg,
}


def _expand(text: str, macros: Mapping[str, tuple[str, str]]) -> str:
    while found := next((word for word in re.finditer(r"\w+", text) if word[0] in macros), None):
        (parameters, body), end = macros[found[0]], found.end()
        if parameters:
            arguments, end = arguments_at(text, end)
            for parameter, argument in zip(parameters.split(", "), arguments, strict=True):
                body = re.sub(rf"\b{parameter}\b", argument, body)
        text = text[: found.start()] + body + text[end:]
    return text


def _number(text: str, names: Mapping[str, int]) -> int:
    def value(node: Any) -> int:
        if isinstance(node, ast.Constant | ast.Name):
            return int(node.value if isinstance(node, ast.Constant) else names[node.id])  # type: ignore[arg-type]
        operands = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.operand,)
        return _OPERATORS[type(node.op)](*map(value, operands))

    return value(ast.parse(re.sub(r"\b(0x[0-9a-f]+|\d+)u\b", r"\1", text), mode="eval").body)


class Stated:
    """One function's contract."""

    def __init__(self, text: str) -> None:
        self.clauses = read_clauses(text)
        self._conditions = [clause.arguments[0] for clause in self.clauses if clause.kind == "REQUIRES"]

    def values(self, name: str) -> list[int]:
        """All that a parameter may be, which a condition lists or bounds."""
        for condition in self._conditions:
            if between := re.fullmatch(rf"(.+) <= {name} && {name} <= (.+)", condition):
                return list(range(_number(between[1], {}), _number(between[2], {}) + 1))
            if condition.startswith(f"{name} == "):
                return [_number(side.removeprefix(f"{name} == "), {}) for side in condition.split(" || ")]
        raise LookupError(f"no condition lists the values of {name}")

    def coefficients(self, name: str, **values: int) -> tuple[int, dict[str, Span]]:
        """Their number, and the range in each kind of clause that names them."""
        own = [(kind, rest) for kind, (pointer, *rest) in self.clauses if pointer == name and len(rest) == 3]
        [count] = {_number(rest[0], values) for _, rest in own}
        return count, {kind: Span(_number(low, values), _number(high, values)) for kind, (_, low, high) in own}

    def bytes_at(self, name: str, **values: int) -> int:
        [size] = (rest[0] for _, (pointer, *rest) in self.clauses if pointer == name and len(rest) == 1)
        return _number(size, values)


def stated(*headers: str) -> dict[str, Stated]:
    """The contracts of these headers, by function. The headers must hold every constant that those name."""
    text = "\n".join((LIBRARY / header).read_text() for header in headers)
    text = re.sub(r"(?s)/\*.*?\*/", "", text).replace("\\\n", " ")
    macros = _LIMITS | {name: (parameters, body) for name, parameters, body in _DEFINE.findall(text)}
    names = (name for name in macros if name.endswith("_contract"))
    return {name.removesuffix("_contract"): Stated(_expand(name, macros)) for name in names}
