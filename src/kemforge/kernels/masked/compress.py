"""Compress_d (FIPS 203, 4.2.1) from shares modulo q to Boolean ones, for 32 coefficients at once.

Each share is scaled from q to 2^32 and sliced into planes of bits. A ripple adder then sums the top d + 13 planes in
shares, and its top d are the result (Fritzmann and others, TCHES 2022(1)).
"""

from __future__ import annotations

from fractions import Fraction

from kemforge.asm import RangeError, Reg, Routine, Target
from kemforge.kernels.keccak.lanes import Swapper
from kemforge.kernels.masked.gadget import SHARED, Gadget, masks, one_side, public, related

EXTRA, PLANES, BLOCK = 13, 24, 32


def _scale(q: int) -> tuple[int, int]:
    """2^32 / q, as a whole number and 16 bits of fraction. Raises unless every result is then exact."""
    scale = round(Fraction(2**48, q))
    # In units of the lowest plane of the widest sum. The caller adds one unit to centre what the two shares lose there.
    unit = 2 ** (32 - PLANES)
    error = 1 + 2 * (2**15 * abs(Fraction(2**32, q) - Fraction(scale, 2**16)) + 1) / unit
    if error >= Fraction(2**EXTRA, 2 * q):  # the least distance from a true value to a step
        raise RangeError(f"{EXTRA} extra planes leave an error of {float(error):.2f}")
    return divmod(scale, 2**16)


def scale_and_slice(q: int, target: Target) -> Routine:
    contract = (
        "void kf_masked_slice(uint32_t *side, const int16_t x[32], const uint32_t offsets[32])\n"
        f"Takes one share of 32 coefficients, of any size. Each is multiplied by 2^32 / {q}, and gains its offset.\n"
        f"Bit n of one share of {PLANES} shared words is then bit {32 - PLANES}, and so on up to 31, of the nth."
    )
    f = Gadget("slice", target, contract, mixes=False, planes=public, x=one_side, offsets=public)
    planes, x, offsets = f.arguments
    whole, fraction = (f.const(part) for part in _scale(q))
    swapper, words = Swapper(f), dict[int, Reg]()

    def swap(numbers: range, distances: tuple[int, ...]) -> None:
        for distance in distances:
            for n in (n for n in numbers if not n & distance):
                words[n], words[n + distance] = swapper.swap(words[n], words[n + distance], distance)

    for first in range(4):
        for n in range(first, BLOCK, 4):
            value = f.load(x, 2 * n, "ldrsh")
            words[n] = f.op("smlawb", fraction, value, f.op("mla", value, whole, f.load(offsets, 4 * n)))
        swap(range(first, BLOCK, 4), (16, 8, 4))
    for first in range(32 - PLANES, 32, 4):
        swap(range(first, first + 4), (2, 1))
        for n in range(first, first + 4):
            f.store(words[n], planes, SHARED * (n - 32 + PLANES))
    return f.finish()


def add_planes(target: Target) -> Routine:
    contract = (
        "void kf_masked_add(kf_shared *sum, const kf_shared *planes, const uint32_t *masks, unsigned d)\n"
        f"The sides of {EXTRA} + d planes are two numbers. Gives the top d planes of their sum, in uniform shares.\n"
        f"It takes {EXTRA + 1} + d masks."
    )
    f = Gadget("add", target, contract, total=public, planes=related("planes"), source=masks, d=None)
    total, planes, source, d = f.arguments
    carry = f.load(source, step=4), f.variable()
    f.copy(carry[0], to=carry[1])

    def plane(is_kept: bool) -> None:
        """The next carry is (x ^ c0) y ^ c0 x ^ c1 y ^ c1 x, so x and y never meet but under a mask."""
        word, x = f.load(source, step=4), f.load(planes, step=4)
        first, second = (f.op("eor", word, f.op("and", side, x)) for side in carry)
        hidden_x = f.op("eor", x, carry[0])
        y = f.load(planes, step=4)
        if is_kept:
            f.store(hidden_x, total, step=4)
            f.store(f.op("eor", y, carry[1]), total, step=4)
        f.op("eor", second, f.op("and", carry[1], y), to=carry[1])
        f.op("eor", first, f.op("and", hidden_x, y), to=carry[0])

    with f.loop(EXTRA):
        plane(False)
    with f.loop(d):
        plane(True)
    return f.finish()
