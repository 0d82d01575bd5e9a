"""From the inverse transforms to the result: wrap around, scale, join the primes, and reduce modulo q."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from kemforge.asm import Function, Reg
from kemforge.kernels.folds import Fold, Wrap, folds
from kemforge.kernels.modular.constants import Constants
from kemforge.kernels.modular.field import HALF_LIMIT, WORD_LIMIT, Field, Residue, Term
from kemforge.kernels.modular.loops import Cursor, spare_copies, sweep
from kemforge.kernels.modular.passes import Transform
from kemforge.kernels.modular.plantard import Factor
from kemforge.kernels.modular.roots import centred
from kemforge.kernels.modular.wide import field_for


class Result(NamedTuple):
    """Where a product goes: `length` elements of `width` bytes, modulo q."""

    pointer: Reg
    length: int
    width: int
    q: int


def recombine(f: Function, parts: Sequence[tuple[Transform, int]], r: Result, data: Reg, wrap: Wrap) -> None:
    """Write the results from one array for each prime, laid end to end, whose bounds come with the transforms.

    If there is a `wrap`, the arrays hold a whole product that is still to be folded.
    The primes together must exceed twice any true coefficient, unless the only one is q.
    """
    t = parts[0][0]
    shape, copies = t.shape, max(min(2 * t.copies, 24) // len(parts), 1)
    cursors = reader, writer = Cursor.at(f, data, t.width), Cursor.at(f, r.pointer, r.width)
    constants = Constants(f, f"{f.name}_twists")
    fields = [field_for(f.target.isa, t.width == 4)(f, part.roots.p, constants) for part, _ in parts]
    final = field_for(f.target.isa, t.width == 4 or r.q > HALF_LIMIT)(f, r.q, constants)
    blocks = 2 if shape.trinomial else 1
    size, rows = shape.length // blocks, shape.leaves // blocks
    scales = [_scales(part) for part, _ in parts]

    def places() -> Iterator[Sequence[Fold]]:
        """Stop at each result, or at each of the first block, with what folds onto it."""
        if shape.negacyclic or shape.trinomial:
            for _ in sweep(f, [(rows, shape.leaf)], cursors, spare_copies([(shape.leaf, 1)], copies // blocks)):
                constants.next_row()
                yield from ([] for _ in sweep(f, [(shape.leaf, 1)], cursors, copies // blocks))
            return
        # Coefficient 2n - 1 is there and is zero, so a fold that ends just before it may as well go on.
        onto = [
            fold._replace(stop=min(fold.stop + 1, r.length)) if fold.stop + fold.offset == 2 * r.length - 1 else fold
            for fold in folds(r.length, wrap)
        ]
        for start, stop in pairwise(sorted({0, r.length, *(edge for fold in onto for edge in fold[:2])})):
            here = [fold for fold in onto if fold.start <= start < fold.stop]
            yield from (here for _ in sweep(f, [(stop - start, 1)], cursors, copies))
            for cursor in cursors:
                cursor.ahead += stop - start

    def read(number: int, block: int, here: Sequence[Fold]) -> Residue:
        at, bound = number * shape.length + block * size, parts[number][1]
        value = Residue(reader.load_once(at), bound)
        for fold in here:
            value = fields[number].add(value, Residue(reader.load_once(at + fold.offset), bound), fold.sign)
        return value

    for here in places():
        values = [[read(number, block, here) for block in range(blocks)] for number in range(len(parts))]
        for block in range(blocks):
            sums = [list(zip(xs, scale[block], strict=True)) for xs, scale in zip(values, scales, strict=True)]
            writer.store(_join(fields, sums, final), block * size)
    constants.close()


def _scales(t: Transform) -> list[list[Factor]]:
    """For each block of the result, the factor by which each block of the inverse transform enters it.

    A trinomial's two blocks are u = low + z high and v = low + z^5 high, where z is a sixth root of 1.
    """
    shape, p = t.shape, t.roots.p
    rows = shape.leaves // 2 if shape.trinomial else shape.leaves

    def undo(twist: int, factor: int = 1) -> Factor:
        untwist = t.roots.powers(range(rows if twist else 1), -twist)
        return tuple(2**32 * pow(rows, -1, p) * factor * w % p for w in untwist)

    twists = shape.blocks(len(shape.radices))[::rows]
    if not shape.trinomial:
        return [[undo(twists[0])]]
    (u, v), (z, z5) = twists, t.roots.powers(shape.blocks(1))
    gap = pow(z - z5, -1, p)
    return [[undo(u, -z5 * gap), undo(v, z * gap)], [undo(u, gap), undo(v, -gap)]]


def _join(fields: Sequence[Field], sums: Sequence[Sequence[Term]], final: Field) -> Reg:
    """Garner's algorithm, on a sum for each prime. Centred digits spell the centred integer, whatever its sign."""
    f, constants, q = final.f, final.constants, final.p
    weights = [prod(k.p for k in fields[:number]) for number in range(len(fields))]
    digits: list[Residue] = []
    for k, terms, weight in zip(fields, sums, weights, strict=True):
        inverse = pow(weight, -1, k.p)
        own = [(x, tuple(s * inverse % k.p for s in scale)) for x, scale in terms]
        lower = [(digit, (-below * inverse % k.p,)) for digit, below in zip(digits, weights, strict=False)]
        digits.append(k.combine([*own, *lower]))

    if q % 2 == 0:
        total = digits[0].reg
        for digit, weight in zip(digits[1:], weights[1:], strict=True):
            total = f.op("mla", digit.reg, constants.fixed(centred(weight, q)), total)
        return total
    terms = [(digit, (weight % q,)) for digit, weight in zip(digits, weights, strict=True)]
    if final.unreduced_bound(terms) > WORD_LIMIT:
        return final.canonical(final.combine(terms))
    return final.canonical(final.add_unreduced(digits[0], terms[1:]))
