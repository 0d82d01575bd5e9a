"""Shares modulo q: their refreshing, and their making from Boolean shares of noise or of a message."""

from __future__ import annotations

from fractions import Fraction

from kemforge.asm import RangeError, Reg, Routine, Target
from kemforge.kernels.masked.compress import BLOCK
from kemforge.kernels.masked.gadget import SHARED, SIDES, Gadget, masks, one_side, other_side, shared

_NARROW = 30  # bits of a mask to which a coefficient can be added without wrapping


class _Barrett:
    def __init__(self, f: Gadget, q: int) -> None:
        self.f, self.q, self.scale = f, q, round(Fraction(2**32, q))
        self.modulus, self.reciprocal = f.const(q), f.const(self.scale)

    def reduce(self, x: Reg, bound: int) -> tuple[Reg, int]:
        """The residue of |x| <= bound, and its own bound."""
        if bound >= 2**31:
            raise RangeError(f"a sum of masks may reach {bound}")
        f, q = self.f, self.q
        reduced = f.op("mls", f.op("smmulr", x, self.reciprocal), self.modulus, x)
        return reduced, int(q * (Fraction(1, 2) + bound * abs(Fraction(1, q) - Fraction(self.scale, 2**32))))


def add_mask(q: int, target: Target) -> Routine:
    contract = (
        "void kf_masked_add_residues(int16_t x[32], const uint32_t masks[16], int32_t sign)\n"
        f"Adds to one share, or with a sign of -1 takes from it, two residues for each mask. Gives |x| <= {q // 2}."
    )
    f = Gadget("add_residues", target, contract, mixes=False, x=one_side, source=masks, sign=None)
    x, source, sign = f.arguments
    barrett = _Barrett(f, q)
    with f.loop(BLOCK // 2):
        word, pair, sums = f.load(source, step=4), f.load(x), []
        for upper in (False, True):
            word, residue = f.long("umull", word, barrett.modulus)  # each is within q / 2^32 of uniform
            old = f.op("asr", pair, 16) if upper else f.op("sxth", pair)
            total, bound = barrett.reduce(f.op("mla", residue, sign, old), 2**15 + q)
            assert bound == q // 2
            sums.append(total)
        f.store(f.op("pkhbt", sums[0], sums[1].lsl(16)), x, step=4)
    return f.finish()


def convert(q: int, name: str, signs: tuple[int, ...], factor: int, target: Target) -> Routine:
    """A coefficient is `factor` times the sum of its bits with these signs.

    A bit is b0 ^ b1 = b1 + s b0, where s = 1 - 2 b1. With masks m and r, m + the sum of s (b0 + r) is one share modulo
    2^32, and the other needs no b0. That one is then exchanged for a narrow mask, so that the two add up without
    wrapping, and each can be reduced alone. This last step hides to within a statistical distance of 2^-27.
    """
    width = len(signs)
    contract = (
        f"void kf_masked_{name}(int16_t *x0, int16_t *x1, const kf_shared bits[{width}], const uint32_t *masks)\n"
        f"Adds {BLOCK} coefficients, of {width} bit(s) each, with {BLOCK + 2} masks. Each share gains at most {q}."
    )
    f = Gadget(name, target, contract, x0=one_side, x1=other_side, bits=shared("bits"), source=masks)
    *x, bits, source = f.arguments
    barrett, position = _Barrett(f, q), f.const(0)
    inner, outer = f.load(source, step=4), f.load(source, step=4)

    def next_bits(side: int, base: Reg, shift: Reg) -> Reg:
        low = f.op("lsr", f.load(base, 4 * side), shift)
        if 32 % width == 0:
            return low
        return f.op("orr", low, f.op("lsl", f.load(base, SHARED + 4 * side), f.op("rsb", shift, 32)))

    def coefficient(words: list[Reg], first: int) -> tuple[Reg, Reg]:
        total, minus_ones = outer, None
        for at, sign in enumerate(signs, first):
            hidden = f.op("add", f.op("ubfx", words[0], at, 1), inner)
            negates, op = f.op("sbfx", words[1], at, 1), "add" if sign > 0 else "sub"
            total = f.op(op, total, f.op("eor", hidden, negates))  # s (b0 + r) - b1
            minus_ones = f.op(op, minus_ones, negates) if minus_ones else negates
        assert minus_ones and signs[0] > 0
        rest = f.op("add", outer, f.op("mla", minus_ones, inner, minus_ones).lsl(1))
        narrow = f.op("lsr", f.load(source, step=4), 32 - _NARROW)
        rest = f.op("add", f.op("add", rest, inner) if sum(signs) else rest, narrow)
        return f.op("sub", total, rest), narrow

    def residue(value: Reg) -> Reg:
        value, bound = barrett.reduce(value, 2**_NARROW + width)
        if factor != 1:
            value, bound = barrett.reduce(f.op("mul", value, f.const(factor)), bound * factor)
        if bound > q:
            raise RangeError(f"a share may gain {bound}")
        return value

    with f.loop(BLOCK // 2):
        base, shift = f.op("add", bits, f.op("lsr", position, 5).lsl(3)), f.op("and", position, 31)
        words = [next_bits(side, base, shift) for side in SIDES]
        pairs = [coefficient(words, first) for first in (0, width)]
        for side in SIDES:
            low, high = (residue(pair[side]) for pair in pairs)
            gain = f.op("pkhbt", low, high.lsl(16))
            f.store(f.op("qadd16", f.load(x[side]), gain), x[side], step=4)
        f.op("add", position, 2 * width, to=position)
    return f.finish()
