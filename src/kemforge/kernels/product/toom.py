"""Toom's method, derived from its points alone. Karatsuba's is the case of two parts.

Lagrange's formula gives a b = sum over points p of a(p) b(p) N_p(x) / N_p(p), where N_p vanishes at every other
point. That is three linear maps: evaluation E, the scaling S by 1 / N_p(p), and the filters F that apply each N_p.

    plain product       r = F^T (S E a . E b)
    Toeplitz product    r = (S E)^T (F t . E b)

S holds 2^bits / N_p(p), which is whole, and a last shift takes the 2^bits out. That spends `bits` of the 16.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import prod

from kemforge.kernels.product.linear import MODULUS, Map, Value, trace, transpose

Point = tuple[int, int]  # numerator and denominator
_ZERO, _INFINITY = (0, 1), (1, 0)


@dataclass(frozen=True)
class Toom:
    # Opposite points stand together, since they share work. The filter of a group is applied before those to its right.
    groups: tuple[tuple[Point, ...], ...]

    @cached_property
    def points(self) -> list[Point]:
        return [_ZERO, *(point for group in self.groups for point in group), _INFINITY]

    @property
    def parts(self) -> int:
        return (len(self.points) + 1) // 2

    def _denominator(self, point: Point) -> int:
        u, v = point
        return prod(u * d - v * c if d else v for c, d in self.points if (c, d) != point)

    @cached_property
    def bits(self) -> int:
        return max((d & -d).bit_length() - 1 for d in map(self._denominator, self.points))

    def scale(self, point: Point) -> int:
        denominator = self._denominator(point)
        even = denominator & -denominator
        return (1 << self.bits) // even * pow(denominator // even, -1, MODULUS)

    def evaluate(self, parts: Sequence[Value], point: Point) -> Value:
        u, v = point
        if point in (_ZERO, _INFINITY):
            return parts[-u]
        if v != 1:
            return self.evaluate(parts[::-1], (v * u, 1))
        if (-u, v) not in self.points:
            return _horner(parts, u)
        even, odd = _horner(parts[::2], u * u), _horner(parts[1::2], u * u) * abs(u)
        return even + odd if u > 0 else even - odd

    def filter(self, blocks: Sequence[Value], point: Point) -> list[Value]:
        """Correlate 2 * parts pieces with N_point, which leaves two."""
        others = [[other for other in group if other != point] for group in self.groups]
        for group in sorted(others, key=lambda group: tuple(group) not in self.groups):
            if group:
                u, v = group[0]
                step, u, v = (2, u * u, v * v) if len(group) == 2 else (1, u, v)
                blocks = [high * v - low * u for low, high in zip(blocks, blocks[step:], strict=False)]
        return list(blocks[:2] if point == _ZERO else blocks[1:3])


def _horner(coefficients: Sequence[Value], x: int) -> Value:
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = total * x + coefficient
    return total


def _pair(u: int, v: int = 1) -> tuple[Point, Point]:
    return (u, v), (-u, v)


METHODS = {
    "karatsuba": Toom((((-1, 1),),)),
    "toom3": Toom((((1, 2),), _pair(1))),
    "toom4": Toom((((-1, 2),), _pair(1), _pair(2))),
    "toom5": Toom((_pair(1, 2), _pair(2), _pair(1), ((3, 1),))),
}


@dataclass(frozen=True, eq=False)
class Split:
    """One or more methods applied in a single sweep. Its maps act on a column: one coefficient of each block."""

    parts: int
    products: int
    bits: int
    left: Map  # from a's blocks, or from the 2 * parts blocks of a Toeplitz matrix's diagonals
    right: Map  # from b's blocks
    join: Map  # from the products' blocks to those of the result, times 2^bits
    instructions: int  # about so many for a column of all three


@cache
def split(methods: tuple[str, ...], toeplitz: bool) -> Split:
    tooms = [METHODS[method] for method in methods]
    parts, bits = prod(toom.parts for toom in tooms), sum(toom.bits for toom in tooms)

    def evaluate(blocks: Sequence[Value], scaled: bool = False) -> list[Value]:
        operands = [list(blocks)]
        for toom in tooms:
            stride = len(operands[0]) // toom.parts
            operands = [
                [toom.evaluate(operand[i::stride], point) * (toom.scale(point) if scaled else 1) for i in range(stride)]
                for operand in operands
                for point in toom.points
            ]
        return [value for operand in operands for value in operand]

    def scaled(blocks: Sequence[Value]) -> list[Value]:
        return evaluate(blocks, scaled=True)

    def filters(blocks: Sequence[Value]) -> list[Value]:
        operands = [list(blocks)]
        for toom in tooms:
            stride = len(operands[0]) // (2 * toom.parts)
            columns = [
                [toom.filter(operand[i::stride], point) for i in range(stride)]
                for operand in operands
                for point in toom.points
            ]
            operands = [[column[half] for half in (0, 1) for column in operand] for operand in columns]
        return [value for operand in operands for value in operand]

    def reversed_parts(blocks: Sequence[Value]) -> list[Value]:
        return evaluate(blocks[::-1])

    join = transpose(scaled, parts) if toeplitz else transpose(filters, 2 * parts)
    left, right = (filters, reversed_parts) if toeplitz else (scaled, evaluate)
    traced = (trace(evaluate, parts), trace(scaled, parts), trace(filters, 2 * parts))
    instructions = sum(
        len(set(outputs)) + sum(2 if node.kind == "scale" else 1 for node in circuit.nodes)
        for circuit, outputs in traced
    )
    return Split(parts, prod(len(toom.points) for toom in tooms), bits, left, right, join, instructions)
