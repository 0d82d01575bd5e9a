"""Arithmetic modulo a p of more than 15 bits, for cores that have no DSP instructions."""

from __future__ import annotations

from collections.abc import Sequence

from kemforge.asm import Feature, Reg
from kemforge.kernels.modular import plantard
from kemforge.kernels.modular.field import Field, Residue, Twiddle, scalar_field
from kemforge.kernels.modular.plantard import Factor
from kemforge.kernels.modular.roots import centred
from kemforge.machine.isa import InstructionSet

WIDE_PRIME_LIMIT = 2**27  # leaves a fraction room for the errors of three terms


class WideField(Field):
    """One value to a register. As in HighField, a fraction starts a quarter of a step up, and is rounded by a floor.

    A large x takes a second word of the multiplier. The floor of that product and the word's own rounding lose under
    1.25 units of the fraction, which is an error of under 2p.
    """

    @staticmethod
    def capacity(p: int) -> int:
        return 2**30 - p

    def combine(self, terms: Sequence[tuple[Residue, Twiddle]]) -> Residue:
        terms, f = self._at_most(terms, self.capacity(self.p) // (2 * self.p)), self.f
        fraction = self.constants.fixed(2**30 // self.p)
        for x, w in terms:
            assert not isinstance(w, Reg)
            if x.bound * self._error(w) <= self.capacity(self.p) // len(terms):
                fraction = self._accumulate(fraction, x, w)
            else:
                high, low = self._multipliers(w)
                fraction = f.op("add", f.op("mla", x.reg, high, fraction), self._high(x.reg, low))
        return Residue(self._high(fraction, self.p), self.p // 2)

    def product(self, x: Residue, y: Residue) -> Residue:
        """Montgomery's: the low words of x y and of the multiple of p are equal, so the high ones differ exactly."""
        f = self.f
        multiple = f.op("mul", f.op("mul", x.reg, y.reg), self.constants.fixed(pow(self.p, -1, 2**32)))
        result = f.op("sub", self._high(x.reg, y.reg), self._high(multiple, self.p))
        return Residue(result, (x.bound * y.bound + self.p * 2**31 >> 32) + 1)

    def _high(self, x: Reg, y: Reg | int) -> Reg:
        """The floor of x y / 2^32. Cortex-M3's long multiply would show its operands, so there it is made of halves."""
        f, fixed = self.f, self.constants.fixed
        if f.target.has(Feature.HIGH_PRODUCT):
            return f.op("mulh", x, y if isinstance(y, Reg) else fixed(y))
        x0, x1 = f.op("uxth", x), f.op("asr", x, 16)
        y1: Reg | None
        if isinstance(y, Reg):
            y0, y1 = f.op("uxth", y), f.op("asr", y, 16)
        else:
            y0, y1 = fixed(y & 0xFFFF), fixed(y >> 16) if y >> 16 else None
        middle = f.op("add", f.op("mul", x1, y0), f.op("mul", x0, y0).lsr(16))
        if not y1:
            return f.op("asr", middle, 16)
        other = f.op("mla", x0, y1, f.op("uxth", middle))
        return f.op("add", f.op("add", f.op("mul", x1, y1), middle.asr(16)), other.asr(16))

    def _multipliers(self, w: Factor) -> tuple[Reg, Reg | int]:
        """The words of `plantard.words`. With no table they are h / p modulo 2^64, for h = -2^64 w, centred."""
        f, p, constants = self.f, self.p, self.constants
        high, low = plantard.words(w, p)
        if len(set(w)) == 1:
            return constants.fixed(high[0]), centred(low[0], 2**32)
        if f.target.has(Feature.SYMBOLS):
            return constants.word(high), constants.word(low)
        inverse = pow(p, -1, 2**64)
        below = centred(inverse, 2**32)
        held = constants.of_row((p, w, "held"), lambda: self._stepped(w, -(2**64)))
        low_word = constants.of_row((p, w, "low"), lambda: f.op("mul", held, constants.fixed(below)))

        def high_word() -> Reg:
            total = f.op("mla", held, constants.fixed(inverse - below >> 32), self._high(held, below))
            return f.op("add", total, low_word.lsr(31))  # the low word counts as signed

        return constants.of_row((p, w, "high"), high_word), low_word


def field_for(isa: InstructionSet, wide: bool) -> type[Field]:
    """The fastest field of one value to a register. A `wide` one takes a large p, and has `product`."""
    return WideField if wide and not isa.has(Feature.DSP) else scalar_field(isa)
