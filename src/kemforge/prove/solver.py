"""Decides whether two small terms are equal: by trying every input if there are few, and otherwise with Z3."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Container
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np
import z3  # type: ignore[import-untyped]

from kemforge.machine.words import BINARY, Term, Value, cone

MAX_TRIED = 1 << 17  # inputs
MAX_TERMS = 2000
EFFORT = 50_000_000  # in Z3's own units, so that a verdict does not depend on the speed of the computer


class _Earlier(NamedTuple):
    place: int


class _Node(NamedTuple):
    op: str
    args: tuple[int | _Earlier, ...]
    low: int
    high: int


_Shape = tuple[_Node, ...]  # a term without its names, so that one verdict serves every turn of a loop


def _shape(root: Term, free: Callable[[Term], bool]) -> _Shape:
    places: dict[Term, _Earlier] = {}
    nodes = []
    for term in cone([root], free):
        if term.op == "variable" or free(term):
            nodes.append(_Node("variable", (), term.low, term.high))
        else:
            nodes.append(_Node(term.op, tuple(places.get(x, x) for x in term.args), term.low, term.high))
        places[term] = _Earlier(len(places))
    return tuple(nodes)


def _evaluate(shape: _Shape, variable: Callable[[_Node], Any]) -> Any:
    """The last node, on Z3's bit vectors or NumPy's arrays. They must be so wide that no node overflows."""
    values: list[Any] = []
    for node in shape:
        match node.op, [values[x.place] if isinstance(x, _Earlier) else x for x in node.args]:
            case "variable", _:
                value = variable(node)
            case "div", [x, divisor]:
                value = x // divisor if isinstance(x, np.ndarray) else (x - x % divisor) / divisor
            case "mod", [x, divisor]:
                value = x % divisor
            case "field", [x, at, width]:
                value = x >> at & (1 << width) - 1
            case "signed", [x, width]:
                value = (x ^ 1 << width - 1) - (1 << width - 1)
            case "select", [bit, one, zero]:
                value = zero + bit * (one - zero)
            case "join", args:
                placed = (part * (1 << sum(args[1 : 2 * n : 2])) for n, part in enumerate(args[::2]))
                value = reduce(operator.or_, placed)
            case op, args:
                value = BINARY[op](*args)
        values.append(value)
    return values[-1]


def _width(shape: _Shape) -> int:
    """Enough bits for every value and divisor, with a sign."""
    constants = (x for node in shape for x in node.args if isinstance(x, int))
    shifts = (sum(x for x in node.args[1:] if isinstance(x, int)) for node in shape if node.op in ("field", "signed"))
    return 2 + max(*(abs(x).bit_length() for x in (*constants, *(x for node in shape for x in node[2:]))), *shifts)


def _by_trial(shape: _Shape) -> bool:
    spans = (np.arange(node.low, node.high + 1) for node in shape if node.op == "variable")
    grids = (grid.astype(np.int64 if _width(shape) <= 64 else object) for grid in np.meshgrid(*spans, sparse=True))
    return not np.any(_evaluate(shape, lambda _: next(grids)))


def _by_solver(shape: _Shape) -> bool:
    solver, width = z3.SolverFor("QF_BV"), _width(shape)
    solver.set(rlimit=EFFORT)

    def variable(node: _Node) -> Any:
        x = z3.FreshConst(z3.BitVecSort(width))
        solver.add(node.low <= x, x <= node.high)
        return x

    solver.add(_evaluate(shape, variable) != 0)
    return bool(solver.check() == z3.unsat)


@cache
def _vanishes(shape: _Shape) -> bool:
    if len(shape) > MAX_TERMS:
        return False
    if math.prod(node.high - node.low + 1 for node in shape if node.op == "variable") <= MAX_TRIED:
        return _by_trial(shape)
    return _by_solver(shape)


def equal(a: Value, b: Value, free: Container[Value] = ()) -> bool:
    """True only if a = b for all inputs, and for all values that the `free` terms could have within their bounds."""
    difference = a - b
    if not isinstance(difference, Term):
        return difference == 0
    return a is b or _vanishes(_shape(difference, free.__contains__))
