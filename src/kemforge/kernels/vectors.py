"""What the kernels for Helium share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from kemforge.asm import Function, Reg, Table

BYTES, LANES = 16, 8  # of a vector, and its halfwords
LOAD, STORE = "vldrw.u32", "vstrw.32"  # these need only word alignment, and reach furthest


def words(lanes: Sequence[int]) -> list[int]:
    """A vector of 4, 8 or 16 lanes, as it lies in memory."""
    count, bits = len(lanes) // 4, 128 // len(lanes)
    return [sum(lanes[count * word + n] % 2**bits << bits * n for n in range(count)) for word in range(4)]


def constants(f: Function, *vectors: Iterable[int]) -> list[Reg]:
    """Loads them from a table of the function's own."""
    table = f.symbol(Table(f"{f.name}_vectors", tuple(word for lanes in vectors for word in words(list(lanes)))))
    return [f.load(table, BYTES * n, LOAD) for n in range(len(vectors))]


def plain_words(f: Function, lanes: Reg, two: Reg) -> Iterator[Reg]:
    """The words of four bit-interleaved Keccak states, in order. A square of polynomials spreads a halfword's bits."""
    while True:
        even, odd = (f.load(lanes, 0, LOAD, step=BYTES) for _ in range(2))
        for square in ("vmullb.p16", "vmullt.p16"):
            yield f.op("vmla.s32", f.op(square, odd, odd), two, to=f.op(square, even, even))
