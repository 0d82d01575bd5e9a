"""Passes of a transform: each loads a few coefficients, takes them through several layers, and stores them.

Both directions use the same Cooley-Tukey butterfly. The forward one has a twiddle per block. The inverse one is a
decimation in time, with a twiddle per column, and leaves coefficient j multiplied by leaves * g^(e (j // leaf)),
where e is the exponent of the first leaf. In a trinomial ring it stops below the first layer, and each half is such a
transform of its own. Each function returns a bound on what it stores.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod

from kemforge.asm import Feature, Function, Reg
from kemforge.asm.ir import Block
from kemforge.kernels.modular.constants import Constants
from kemforge.kernels.modular.field import HALF_LIMIT, WORD_LIMIT, Field, Residue, Term
from kemforge.kernels.modular.loops import Axis, Cursor, spare_copies, sweep, visited
from kemforge.kernels.modular.roots import Factoring, Roots
from kemforge.kernels.modular.wide import field_for

Exponents = Sequence[int]  # of one root, in each row of a sweep


@dataclass(frozen=True)
class Source:
    """An operand, in elements of `width` bytes."""

    n: int
    bound: int
    signed: bool
    bits: int = 32  # if fewer than an element has, only so many hold the value, and the others are ignored
    low: int = 0  # the lowest of them
    width: int = 2

    def read(self, cursor: Cursor, index: int) -> Residue:
        if self.bits < 8 * self.width:
            extract = "sbfx" if self.signed else "ubfx"
            return Residue(cursor.f.op(extract, cursor.load(index, signed=False), self.low, self.bits), self.bound)
        return Residue(cursor.load(index, signed=self.signed), self.bound)

    def spans(self, size: int) -> Iterator[tuple[int, int, int]]:
        """Laid in rows of `size`, its columns have two heights at most. Yields start, count and height."""
        rows, longer = divmod(self.n, size)
        yield from (span for span in ((0, longer, rows + 1), (longer, size - longer, rows)) if span[1])


@dataclass(frozen=True)
class Transform:
    """A transform modulo one prime, on elements of `width` bytes.

    With a `top`, it works on one block at that depth, inside a loop over those blocks that follows the block `outside`.
    """

    shape: Factoring
    roots: Roots
    width: int
    copies: int  # of a loop's body, for a pass of radix 4
    top: int = 0
    outside: Block | None = None

    @property
    def limit(self) -> int:
        return WORD_LIMIT if self.width == 4 else HALF_LIMIT

    def field(self, f: Function, table: str = "") -> Field:
        pieces = prod(self.shape.radices[: self.top])
        constants = Constants(f, f"{f.name}_{table}_{self.roots.p}", self.outside, pieces)
        return field_for(f.target.isa, self.width == 4)(f, self.roots.p, constants)

    def axes(self, f: Function, top: int, depth: int) -> list[Axis]:
        """A walk over the blocks at `depth` in one at `top`. With no tables, their exponents must rise evenly."""
        shape = self.shape
        if not f.target.has(Feature.SYMBOLS):
            return [(shape.radices[layer], shape.size(layer + 1)) for layer in reversed(range(top, depth))]
        return [(prod(shape.radices[top:depth]), shape.size(depth))]

    def walk(self, f: Function, depth: int) -> tuple[list[Axis], list[int]]:
        """The axes of the blocks at `depth`, and their exponents in the order of the walk, piece after piece."""
        axes, blocks = self.axes(f, self.top, depth), self.shape.blocks(depth)
        return axes, [blocks[at // self.shape.size(depth)] for at in visited(self.axes(f, 0, self.top) + axes)]

    def copies_of(self, radix: int) -> int:
        """A larger body repays fewer copies."""
        return max(4 * (min(self.copies, 12) if radix > 4 else self.copies) // radix, 1)


class _Column:
    """Evaluates a short polynomial at every root of y^radix - g^e. Coefficients past its end are zero."""

    def __init__(self, t: Transform, k: Field, direction: int = 1) -> None:
        self.t, self.k, self.direction = t, k, direction

    def _power(self, exponents: Exponents, times: int = 1) -> tuple[int, ...]:
        return self.t.roots.powers(exponents, times * self.direction)

    def _child(self, block: Exponents, radix: int, index: int) -> Exponents:
        return [(e + index * self.t.shape.order) // radix for e in block]

    def evaluate(self, inputs: Sequence[Residue], radices: Sequence[int], block: Exponents) -> list[Residue]:
        """Layer by layer, so that each twiddle is needed in one stretch only."""
        k, size = self.k, prod(radices)
        if not inputs:
            return [Residue(k.f.const(0), 0)] * size
        # Every output is the first input plus products, so one reduction of it can spare one of each.
        room = self.t.limit - sum(radix - 1 for radix in radices) * (k.p // 2)
        first = k.within(inputs[0], room) if room >= k.p and any(block) else inputs[0]
        blocks = [(block, [first, *inputs[1:]])]
        for radix in radices:
            size //= radix
            split = []
            for parent, values in blocks:
                root = self._child(parent, radix, 0)
                columns = [
                    self._radix2(values[j::size], root, inputs[j + size :: 2 * size])
                    if radix == 2
                    else self._radix3(values[j::size], root)
                    for j in range(min(size, len(values)))
                ]
                split += [(self._child(parent, radix, i), [column[i] for column in columns]) for i in range(radix)]
            blocks = split
        return [k.within(values[0], self.t.limit) for _, values in blocks]

    def evaluate_trinomial(self, inputs: Sequence[Residue], radices: Sequence[int]) -> Iterator[Residue]:
        """From the top of a trinomial ring. With z a sixth root of 1, a + z^5 b is a - z b + b."""
        k, half, blocks = self.k, len(inputs) // 2, self.t.shape.blocks(1)
        pairs = [self._radix2(inputs[j::half], blocks[:1], inputs[j + half :: 2 * half]) for j in range(half)]
        others = [k.add(down, b) for (_, down), b in zip(pairs, inputs[half:], strict=True)]
        yield from self.evaluate([up for up, _ in pairs], radices[1:], blocks[:1])
        yield from self.evaluate(others, radices[1:], blocks[1:])

    def _unreduced(self, a: Residue, terms: Sequence[Term]) -> tuple[Residue, Residue] | None:
        """a plus and minus a few products that are too small to need reducing, if they are."""
        k = self.k
        growth = k.unreduced_bound(terms)
        if len(terms) > 4 or growth > self.t.limit // 8 or a.bound + growth > self.t.limit // 2:
            return None
        up = k.add_unreduced(a, terms)
        return up, replace(up, reg=k.f.op("rsb", up.reg, a.reg.lsl(1)))

    def _radix2(self, values: Sequence[Residue], root: Exponents, inputs: Sequence[Residue]) -> Sequence[Residue]:
        """The second value is the polynomial `inputs` at the square of the root. Working from those may be quicker."""
        if len(values) == 1:
            return [values[0]] * 2
        a, b = values
        if self.k.sign(self._power(root)):
            return self.k.cooley_tukey(a, b, self._power(root))
        terms = [(x, self._power(root, 2 * m + 1)) for m, x in enumerate(inputs)]
        direct = self._unreduced(a, [(b, self._power(root))]) or self._unreduced(a, terms)
        return direct or self.k.cooley_tukey(a, b, self._power(root))

    def _radix3(self, values: Sequence[Residue], root: Exponents) -> Sequence[Residue]:
        """With u a cube root of 1, a + u b + u^2 c is (a - c) + u (b - c), and a + u^2 b + u c is that mirrored."""
        if len(values) == 1:
            return [values[0]] * 3
        k, third = self.k, self.t.shape.order // 3
        turns = [[e + turn * third for e in root] for turn in range(3)]
        turn = next((turn for turn in range(3) if k.sign(self._power(turns[turn]))), 0)
        a, b, *c = (k.times(x, self._power(turns[turn], m)) for m, x in enumerate(values))
        base, gap = (k.sub(a, c[0]), k.sub(b, c[0])) if c else (a, b)
        unit = self._power([third])
        total = k.add(k.add(a, b), c[0]) if c else k.add(a, b)
        up, down = self._unreduced(base, [(gap, unit)]) or k.cooley_tukey(base, gap, unit)
        outputs = [total, up, k.sub(down, gap)]
        return outputs[-turn:] + outputs[:-turn]


def first_pass(f: Function, t: Transform, out: Reg, operand: Reg, source: Source, depth: int) -> int:
    """The top `depth` layers, from the operand. While it fits in a block, a layer only copies it, and is skipped."""
    shape, bound = t.shape, 0
    skipped = int(depth > 1 and source.n <= shape.size(1))
    radices, size = shape.radices[skipped:depth], shape.size(depth)
    for number, block in enumerate(shape.blocks(skipped)):
        for start, count, height in source.spans(size):
            reader = Cursor.at(f, operand, source.width, start)
            writer = Cursor.at(f, out, t.width, number * shape.size(skipped) + start)
            column = _Column(t, t.field(f))
            for _ in sweep(f, [(count, 1)], [reader, writer], min(t.copies_of(prod(radices)), count // 8 + 1)):
                inputs = [source.read(reader, row * size) for row in range(height)]
                values = (
                    column.evaluate_trinomial(inputs, radices)
                    if shape.trinomial
                    else column.evaluate(inputs, radices, [block])
                )
                for row, value in enumerate(values):
                    writer.store(value.reg, row * size)
                    bound = max(bound, value.bound)
    return bound


def gather_piece(f: Function, t: Transform, out: Reg, operand: Reg, source: Source) -> int:
    """The block at hand of those at depth `t.top`, straight from the operand."""
    size, bound = t.shape.size(t.top), 0
    k, blocks = t.field(f, "gather"), t.walk(f, t.top)[1]
    reader, writer = Cursor.at(f, operand, source.width), Cursor.at(f, out, t.width)
    for _, count, height in source.spans(size):
        for _ in sweep(f, [(count, 1)], [reader, writer], t.copies):
            inputs = [source.read(reader, row * size) for row in range(height)]
            value = inputs[0] if inputs else Residue(f.const(0), 0)
            if terms := [(x, t.roots.powers(blocks, row)) for row, x in enumerate(inputs) if row]:
                value = k.add(value, k.combine(terms))
            value = k.within(value, t.limit)
            writer.store(value.reg)
            bound = max(bound, value.bound)
        reader.ahead += count
        writer.ahead += count
    k.constants.close()
    return bound


def forward_pass(f: Function, t: Transform, data: Reg, layers: range, bound: int) -> int:
    size, (rows, blocks) = t.shape.size(layers.stop), t.walk(f, layers.start)
    radices = t.shape.radices[layers.start : layers.stop]
    places = [row * size for row in range(prod(radices))]
    column = _Column(t, t.field(f, f"forward{layers.start}"))
    return _in_place(column, data, rows, [(size, 1)], radices, blocks, places, places, bound)


def inverse_pass(f: Function, t: Transform, data: Reg, layers: range, bound: int) -> int:
    """Undoes these layers, once all below them are undone."""
    shape = t.shape
    radices, size = shape.radices[layers.start : layers.stop], shape.size(layers.stop)
    done, radix = size // shape.leaf, prod(radices)
    powers = [e * radix // shape.order for e in shape.split(0, radices)]  # of the coefficient in each block
    reads = [powers.index(power) * size for power in range(radix)]
    writes = [power * size for power in powers]
    columns = [(shape.length // (radix * size), radix * size), (shape.leaf, 1)]
    blocks = [j * shape.order // done for j in range(done)]
    column = _Column(t, t.field(f, f"inverse{layers.start}"), -1)
    return _in_place(column, data, [(done, shape.leaf)], columns, radices, blocks, reads, writes, bound)


def _in_place(
    column: _Column,
    data: Reg,
    rows: Sequence[Axis],
    columns: Sequence[Axis],
    radices: Sequence[int],
    blocks: Exponents,
    reads: Sequence[int],
    writes: Sequence[int],
    bound: int,
) -> int:
    f, constants, stored = column.k.f, column.k.constants, 0
    cursor, copies = Cursor.at(f, data, column.t.width), column.t.copies_of(len(reads))
    for _ in sweep(f, rows, [cursor], spare_copies(columns, copies)):
        constants.next_row()
        for _ in sweep(f, columns, [cursor], copies):
            inputs = [Residue(cursor.load(at), bound) for at in reads]
            for at, value in zip(writes, column.evaluate(inputs, radices, blocks), strict=True):
                cursor.store(value.reg, at)
                stored = max(stored, value.bound)
    constants.close()
    return stored
