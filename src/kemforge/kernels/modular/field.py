"""Arithmetic modulo an odd p on signed values that carry their bounds, for every transform that we generate.

Products by constants go by way of a fraction, as plantard.py explains. The fields differ in how they round it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from kemforge.asm import Feature, Function, RangeError, Reg, Shifted
from kemforge.kernels.modular import plantard
from kemforge.kernels.modular.constants import Constants
from kemforge.kernels.modular.plantard import Factor
from kemforge.kernels.modular.roots import centred
from kemforge.machine.isa import InstructionSet

WORD_LIMIT = 2**31 - 1
HALF_LIMIT = 2**15 - 1
SHORT_PRIME_LIMIT = 2**16 // 3  # the largest p that leaves the half-fraction any capacity worth having
LONG_PRIME_LIMIT = 2**29  # leaves a word room for a few sums


@dataclass(frozen=True)
class Residue:
    reg: Reg
    bound: int  # of its magnitude
    shifted: Shifted | None = None  # the same value before its last shift, which a sum may do for free

    def __post_init__(self) -> None:
        if self.bound > WORD_LIMIT:
            raise RangeError(f"a value may reach {self.bound}, which overflows a word")


Twiddle = Factor | Reg  # a register holds `plantard.multiplier` of any constant
Term = tuple[Residue, Factor]


class Field:
    """One value to a register. It rounds the top half of a fraction, so it needs no long multiply, but a small p."""

    lanes, limit, sums = 1, WORD_LIMIT, ("add", "sub")

    def __init__(self, f: Function, p: int, constants: Constants | None = None) -> None:
        self.f, self.p, self.constants = f, p, constants or Constants(f)

    @staticmethod
    def capacity(p: int) -> int:
        """The greatest error that rounding removes."""
        return plantard.half_rounding(p)[0]

    # Sums

    def add(self, a: Residue, b: Residue, sign: int = 1) -> Residue:
        a, b = self.make_room(a, b)
        return Residue(self.f.op(self.sums[sign < 0], a.reg, b.reg), a.bound + b.bound)

    def sub(self, a: Residue, b: Residue) -> Residue:
        return self.add(a, b, -1)

    def sum_and_difference(self, a: Residue, b: Residue) -> tuple[Residue, Residue]:
        a, b = self.make_room(a, b)
        down, up = (Residue(self.f.op(op, a.reg, b.shifted or b.reg), a.bound + b.bound) for op in self.sums[::-1])
        return up, down

    def make_room(self, a: Residue, b: Residue) -> tuple[Residue, Residue]:
        """Reduce what must be reduced, the larger first, for a + b to fit a lane."""
        while a.bound + b.bound > self.limit:
            a, b = (self.within(a, a.bound - 1), b) if a.bound >= b.bound else (a, self.within(b, b.bound - 1))
        return a, b

    def within(self, x: Residue, limit: int) -> Residue:
        """x, reduced if it may pass the limit, which is at least 3p / 4."""
        while x.bound > limit:
            before, x = x.bound, self.reduce(x)
            if x.bound >= before:
                raise RangeError(f"no reduction modulo {self.p} brings {before} down to {limit}")
        return x

    def reduce(self, x: Residue) -> Residue:
        """Something much nearer to the centred residue: that itself if it can be had, and else by Barrett's method."""
        f, p = self.f, self.p
        if self._is_exact(x, (1,)):
            return self.combine([(x, (1,))])
        dropped = max(x.bound.bit_length() - 15, 0)
        top = (x.bound >> dropped) + 1
        shift = max(s for s in range(1, 31) if top * ((2 ** (dropped + s) // p) + 1) + 2 ** (s - 1) <= WORD_LIMIT)
        scaled = f.op("mul", f.op("asr", x.reg, dropped), self.constants.fixed(2 ** (dropped + shift) // p))
        quotient = f.op("asr", f.op("add", scaled, self.constants.fixed(2 ** (shift - 1))), shift)
        bound = p // 2 + 2**dropped + (top * (2 ** (dropped + shift) % p) >> shift) + 1
        return Residue(f.op("mls", quotient, self.constants.fixed(p), x.reg), bound)

    def canonical(self, x: Residue) -> Reg:
        """The residue in [0, p)."""
        x = self.within(x, self.p - 1)
        return self.f.op("add", x.reg, self.f.op("and", self.constants.fixed(self.p), x.reg.asr(31)))

    # Products by constants

    def sign(self, w: Twiddle) -> int:
        """1 or -1 if the factor is always that, and otherwise 0."""
        return 0 if isinstance(w, Reg) or len(set(w)) > 1 else {1: 1, self.p - 1: -1}.get(w[0], 0)

    def unreduced_bound(self, terms: Sequence[Term]) -> int:
        """How large a sum of products can be with no reduction at all. It is endless if a factor varies."""
        return sum(x.bound * abs(centred(w[0], self.p)) if len(set(w)) == 1 else 2**32 for x, w in terms)

    def add_unreduced(self, total: Residue, terms: Sequence[Term]) -> Residue:
        reg = total.reg
        for x, w in terms:
            if sign := self.sign(w):
                reg = self.f.op(self.sums[sign < 0], reg, x.reg)
            else:
                reg = self.f.op("mla", x.reg, self.constants.fixed(centred(w[0], self.p)), reg)
        return Residue(reg, total.bound + self.unreduced_bound(terms))

    def times(self, x: Residue, w: Twiddle) -> Residue:
        if sign := self.sign(w):
            return x if sign > 0 else Residue(self.f.op("rsb", x.reg, 0), x.bound)
        return self.combine([(x, w)])

    def combine(self, terms: Sequence[tuple[Residue, Twiddle]]) -> Residue:
        """The sum of the products, centred exactly."""
        return self._round(self._fraction(terms))

    def product(self, x: Residue, y: Residue) -> Residue:
        """x y / 2^32, in a field whose products may exceed a word."""
        raise NotImplementedError

    def _at_most(self, terms: Sequence[tuple[Residue, Twiddle]], most: int) -> Sequence[tuple[Residue, Twiddle]]:
        """The same sum in no more terms than one fraction can take."""
        while len(terms) > most:
            terms = [(self.combine(terms[:most]), (1,)), *terms[most:]]
        return terms

    def cooley_tukey(self, a: Residue, b: Residue, w: Twiddle) -> tuple[Residue, Residue]:
        """The butterfly a + b w, a - b w."""
        if sign := self.sign(w):
            pair = self.sum_and_difference(a, b)
            return pair if sign > 0 else pair[::-1]
        return self._add_and_subtract_product(self.within(a, self.limit - self.p // 2), b, w)

    def _add_and_subtract_product(self, a: Residue, b: Residue, w: Twiddle) -> tuple[Residue, Residue]:
        return self.sum_and_difference(a, self.times(b, w))

    def _error(self, w: Twiddle) -> int:
        return self.p // 2 if isinstance(w, Reg) else plantard.error(w, self.p)

    def _is_exact(self, x: Residue, w: Twiddle) -> bool:
        return x.bound * self._error(w) <= self.capacity(self.p)

    def _fraction(self, terms: Sequence[tuple[Residue, Twiddle]]) -> Reg:
        total = None
        for x, w in terms:
            total = self._add_fraction(total, x, w, self.capacity(self.p) // len(terms))
        assert total
        return total

    def _add_fraction(self, total: Reg | None, x: Residue, w: Twiddle, share: int) -> Reg:
        """`share` is the error that this term may bring."""
        return self._accumulate(total, self.within(x, share // max(self._error(w), 1)), w)

    def _accumulate(self, total: Reg | None, x: Residue, w: Twiddle) -> Reg:
        word = self._multiplier(w)
        return self.f.op("mla", x.reg, word, total) if total else self.f.op("mul", x.reg, word)

    def _round(self, fraction: Reg) -> Residue:
        f, bias, free = self.f, plantard.half_rounding(self.p)[1], self.f.target.has(Feature.SHIFTED_OPERAND)
        top = fraction.asr(16)
        biased = f.op("add", self.constants.fixed(bias), top) if free else f.op("add", f.copy(top), bias)
        result = f.op("mul", biased, self.constants.fixed(self.p)).asr(16)
        return Residue(f.copy(result), self.p // 2, result if free else None)

    def _multiplier(self, w: Twiddle) -> Reg:
        if isinstance(w, Reg):
            return w
        if not self.f.target.has(Feature.SYMBOLS) and len(set(w)) > 1:
            inverse = pow(self.p, -1, 2**32)
            return self.constants.of_row(
                (self.p, w), lambda: self.f.op("mul", self._stepped(w, plantard.R), self.constants.fixed(inverse))
            )
        return self.constants.word(plantard.words(w, self.p)[0])

    def _stepped(self, w: Factor, scale: int) -> Reg:
        """Code that cannot address a table steps through a geometric sequence. It gives w scale, centred."""
        f, p, constants = self.f, self.p, self.constants
        rows = len(w) // constants.pieces
        by_row, by_piece = (w[at % len(w)] * pow(w[0], -1, p) % p for at in (1, rows))
        assert w == tuple(w[0] * pow(by_piece, n // rows, p) * pow(by_row, n % rows, p) % p for n in range(len(w)))

        def use(held: Reg, ratio: int, count: int) -> Reg:
            before = f.copy(held)
            if count > 1:
                f.copy(self.times(Residue(held, p // 2), (ratio,)).reg, to=held)
            return before

        first = constants.keep((p, w, scale, "piece"), lambda: f.const(centred(w[0] * scale, p)), constants.outside)
        held = constants.keep((p, w, scale, "row"), lambda: use(first, by_piece, constants.pieces))
        return use(held, by_row, rows)


class LongField(Field):
    """One value to a register. It rounds a whole fraction in one instruction, and takes a second word for large x."""

    @staticmethod
    def capacity(p: int) -> int:
        return WORD_LIMIT

    def combine(self, terms: Sequence[tuple[Residue, Twiddle]]) -> Residue:
        return super().combine(self._at_most(terms, WORD_LIMIT // self.p))

    def product(self, x: Residue, y: Residue) -> Residue:
        return self.divided(self.f.long("smull", x.reg, y.reg), x.bound * y.bound)

    def divided(self, words: tuple[Reg, Reg], bound: int) -> Residue:
        """A value of two words over 2^32, by Montgomery's reduction."""
        multiple = self.f.op("mul", words[0], self.constants.fixed(-pow(self.p, -1, 2**32)))
        self.f.long("smlal", multiple, self.constants.fixed(self.p), to=words)
        return Residue(words[1], (bound + self.p * 2**31 >> 32) + 1)

    def reduce(self, x: Residue) -> Residue:
        quotient = self.f.op("smmulr", x.reg, self._multiplier((1,)))
        bound = (self.p * 2**31 + x.bound * self._error((1,))) >> 32
        return Residue(self.f.op("mls", quotient, self.constants.fixed(self.p), x.reg), bound)

    def _add_and_subtract_product(self, a: Residue, b: Residue, w: Twiddle) -> tuple[Residue, Residue]:
        operands = self._fraction([(b, w)]), self.constants.fixed(self.p), a.reg
        up, down = (Residue(self.f.op(op, *operands), a.bound + self.p // 2) for op in ("smmlar", "smmlsr"))
        return up, down

    def _add_fraction(self, total: Reg | None, x: Residue, w: Twiddle, share: int) -> Reg:
        if isinstance(w, Reg) or x.bound * self._error(w) <= share:
            return super()._add_fraction(total, x, w, share)
        assert self.p <= share  # with the low word, the error is below p
        total = self._accumulate(total, x, w)
        return self.f.op("smmlar", x.reg, self.constants.word(plantard.words(w, self.p)[1]), total)

    def _round(self, fraction: Reg) -> Residue:
        return Residue(self.f.op("smmulr", fraction, self.constants.fixed(self.p)), self.p // 2)


class HighField(Field):
    """One value to a register. It rounds a whole fraction by a sum and a high product, unless the error is too great.

    With a quarter of a step added, a fraction stays within the first half of its step. So the floor of its product
    with p is exact, and the greatest residue does not wrap.
    """

    def combine(self, terms: Sequence[tuple[Residue, Twiddle]]) -> Residue:
        if sum(x.bound * self._error(w) for x, w in terms) > 2**30 - self.p:
            return super().combine(terms)
        fraction = self.constants.fixed(2**30 // self.p)
        for x, w in terms:
            fraction = self._accumulate(fraction, x, w)
        return Residue(self.f.op("mulh", fraction, self.constants.fixed(self.p)), self.p // 2)


class PackedField(Field):
    """Two values of 16 bits to a register, for sums, butterflies and products by one constant other than -1."""

    lanes, limit, sums = 2, HALF_LIMIT, ("uadd16", "usub16")

    def reduce(self, x: Residue) -> Residue:
        return self.combine([(x, (1,))])

    def combine(self, terms: Sequence[tuple[Residue, Twiddle]]) -> Residue:
        ((x, w),) = terms
        word = self._exact_multiplier(x, w)
        return self.pack(*(self._round_half(self.f.op(f"smulw{half}", word, x.reg), "b") for half in "bt"))

    def narrow(self, x: Residue, w: Twiddle) -> Reg:
        """x w in the top half of a register, for one x that fills a word."""
        return self._round_half(self.f.op("mul", x.reg, self._exact_multiplier(x, w)), "t")

    def pack(self, low: Reg, high: Reg) -> Residue:
        """Two centred residues, from the top halves of their registers."""
        return Residue(self.f.op("pkhtb", high, low.asr(16)), self.p // 2)

    def _exact_multiplier(self, x: Residue, w: Twiddle) -> Reg:
        if not self._is_exact(x, w):
            raise RangeError(f"a product of a value up to {x.bound} is not exact modulo {self.p}")
        return self._multiplier(w)

    def _round_half(self, fraction: Reg, half: str) -> Reg:
        fixed, bias = self.constants.fixed, plantard.half_rounding(self.p)[1]
        return self.f.op(f"smla{half}b", fraction, fixed(self.p), fixed(bias * self.p))


def scalar_field(isa: InstructionSet) -> type[Field]:
    """The fastest field that holds one value to a register."""
    return LongField if isa.has(Feature.DSP) else HighField if isa.has(Feature.HIGH_PRODUCT) else Field
