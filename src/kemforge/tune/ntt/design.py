"""A product by transforms with every choice made, and its routines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from kemforge.asm import Function, Reg, Routine, Target
from kemforge.kernels.modular.leaves import Evaluated, Tiling, multiply_leaves
from kemforge.kernels.modular.loops import Cursor, sweep
from kemforge.kernels.modular.passes import Source, Transform, first_pass, forward_pass, gather_piece, inverse_pass
from kemforge.kernels.modular.recombine import Result, recombine
from kemforge.kernels.modular.roots import Factoring, Roots
from kemforge.tune.family import contract
from kemforge.tune.request import Request

Cuts = tuple[int, ...]  # the depths at which passes start and end, down to the number of layers


@dataclass(frozen=True)
class TransformDesign:
    request: Request
    a: Source
    b: Source
    shape: Factoring
    primes: tuple[int, ...]
    width: int  # bytes of an element
    forward: Cuts
    inverse: Cuts
    copies: int
    tiling: Tiling
    pieces: Cuts = ()  # if given, b is never evaluated whole: each block at the first of these depths is, in turn

    @property
    def part_bytes(self) -> int:
        """Of an operand evaluated modulo one prime."""
        return self.shape.length * self.width

    @property
    def evaluated_bytes(self) -> int:
        size = len(self.primes) * self.part_bytes
        return size + -size % 4

    @property
    def piece_bytes(self) -> int:
        return self.shape.size(self.pieces[0]) * self.width

    def whole(self, name: str, target: Target) -> list[Routine]:
        """name(r, a, b). It writes r last, so r may be a or b."""
        f = Function(name, target, contract=contract(self.request, name))
        r, a, b = f.argument("r"), f.argument("a"), f.argument("b")
        spare = f.buffer(self.piece_bytes if self.pieces else self.part_bytes)
        products, parts = f.buffer(self.evaluated_bytes), []
        for part in self._parts(name, target):
            at = part.number * self.part_bytes
            x_bound = part.evaluate(f, f.address(products, at), a, self.a)
            if self.pieces:
                bound = part.multiply_in_pieces(f, Evaluated(f.address(products, at), x_bound), b, f.address(spare))
            else:
                y_bound = part.evaluate(f, f.address(spare), b, self.b)
                held = Evaluated(f.address(products, at), x_bound)
                bound = multiply_leaves(
                    f, part.t, self.tiling, held.pointer, Evaluated(f.address(spare), y_bound), held
                )
            parts.append((part.t, part.invert(f, f.address(products, at), bound)))
        self._recombine(f, parts, r, f.address(products))
        return [f.finish()]

    def apart(self, name: str, target: Target, terms: int) -> list[Routine]:
        """The stages of tune/family.py. With pieces, name_multiply_b(ea, b) stands for the three that involve eb."""
        parts, done = self._parts(name, target), []

        def stage(suffix: str, arguments: int) -> tuple[Function, list[Reg]]:
            done.append(Function(f"{name}_{suffix}", target, contract=contract(self.request, name, suffix)))
            return done[-1], [done[-1].argument(f"argument{n}") for n in range(arguments)]

        f, (out, operand) = stage("evaluate_a", 2)
        a_bounds = [part.evaluate(f, part.within(f, out), operand, self.a) for part in parts]
        if self.pieces:
            f, (out, operand) = stage("multiply_b", 2)
            spare = f.buffer(self.piece_bytes)
            bounds = [
                part.multiply_in_pieces(f, Evaluated(part.within(f, out), bound), operand, f.address(spare))
                for part, bound in zip(parts, a_bounds, strict=True)
            ]
        else:
            f, (out, operand) = stage("evaluate_b", 2)
            b_bounds = [part.evaluate(f, part.within(f, out), operand, self.b) for part in parts]
            for suffix, count in (("pointwise", 1), ("accumulate", max(terms, 2))):
                f, (out, ea, eb) = stage(suffix, 3)
                bounds = []
                for part, x_bound, y_bound in zip(parts, a_bounds, b_bounds, strict=True):
                    x, y = Evaluated(part.within(f, ea), x_bound), Evaluated(part.within(f, eb), y_bound)
                    bounds.append(multiply_leaves(f, part.t, self.tiling, part.within(f, out), x, y, count))
        f, (out, data) = stage("interpolate", 2)
        inverted = [(part.t, part.invert(f, part.within(f, data), bounds[part.number])) for part in parts]
        self._recombine(f, inverted, out, data)
        return [f.finish() for f in done]

    def _parts(self, name: str, target: Target) -> list[_Part]:
        return [_Part(self, number, name, target) for number in range(len(self.primes))]

    def _recombine(self, f: Function, parts: Sequence[tuple[Transform, int]], r: Reg, data: Reg) -> None:
        request = self.request
        wrap = request.wrap if self.shape.length > request.n else ()
        recombine(f, parts, Result(r, request.results, request.width, request.q), data, wrap)


class _Part:
    """The work modulo one prime. The forward passes after the first are a subroutine, which both operands share."""

    def __init__(self, design: TransformDesign, number: int, name: str, target: Target) -> None:
        self.design, self.number = design, number
        self.t = Transform(design.shape, Roots(design.primes[number], design.shape.order), design.width, design.copies)
        trial = Function(name, target)
        self.bound = max(
            first_pass(trial, replace(self.t, copies=1), trial.variable(), trial.variable(), source, design.forward[1])
            for source in ((design.a,) if design.pieces else (design.a, design.b))
        )
        f, before = Function(f"{name}_forward{number}", target, private=True), self.bound
        self.bound = self._forward(f, self.t, f.argument(), design.forward[1:], before)
        f.contract = (
            f"{f.name}(x), for int{8 * design.width}_t x[{design.shape.length}]\nThe forward transform modulo "
            f"{self.t.roots.p} after its first pass, in place, from |x| <= {before} to |x| <= {self.bound}."
        )
        self.rest = f.finish() if design.forward[2:] else None

    @staticmethod
    def _forward(f: Function, t: Transform, data: Reg, cuts: Cuts, bound: int) -> int:
        for top, bottom in pairwise(cuts):
            bound = forward_pass(f, t, data, range(top, bottom), bound)
        return bound

    def within(self, f: Function, evaluated: Reg) -> Reg:
        return f.op("add", evaluated, self.number * self.design.part_bytes) if self.number else evaluated

    def evaluate(self, f: Function, out: Reg, operand: Reg, source: Source) -> int:
        first_pass(f, self.t, out, operand, source, self.design.forward[1])
        if self.rest:
            f.call(self.rest, out)
        return self.bound

    def multiply_in_pieces(self, f: Function, a: Evaluated, b: Reg, spare: Reg) -> int:
        design, cursor, bound = self.design, Cursor.at(f, a.pointer, self.t.width), 0
        t = replace(self.t, top=design.pieces[0], outside=f.here())
        for _ in sweep(f, t.axes(f, 0, t.top), [cursor], 1):
            bound = self._forward(f, t, spare, design.pieces, gather_piece(f, t, spare, b, design.b))
            held = Evaluated(cursor.reg, a.bound)
            bound = multiply_leaves(f, t, design.tiling, held.pointer, Evaluated(spare, bound), held)
        return bound

    def invert(self, f: Function, data: Reg, bound: int) -> int:
        for top, bottom in reversed(list(pairwise(self.design.inverse))):
            bound = inverse_pass(f, self.t, data, range(top, bottom), bound)
        return bound
