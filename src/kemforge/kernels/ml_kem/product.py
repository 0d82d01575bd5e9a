"""Sums of products in the NTT domain (FIPS 203, algorithms 11 and 12). Each sum is reduced once, in 32 bits."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from kemforge.asm import Feature, Function, Reg, Routine, Target
from kemforge.kernels.ml_kem.modulus import INT16, Modulus, N
from kemforge.kernels.modular.field import PackedField, Residue, scalar_field
from kemforge.kernels.modular.loops import walk

PIECE = 16  # coefficients in a call of the small profile
Loop = Callable[[Function, Modulus, list[Reg], int, int, Reg | None], None]


@dataclass(frozen=True)
class _Half:
    """A 16-bit factor: with DSP instructions the bottom or top of its register, and otherwise all of it."""

    reg: Reg
    side: str
    bound: int


class _Loop:
    """One loop over the coefficients, with its own constants."""

    def __init__(self, f: Function, modulus: Modulus, pointers: list[Reg]) -> None:
        self.f, self.modulus, self.dsp = f, modulus, f.target.has(Feature.DSP)
        self.k = (PackedField if self.dsp else scalar_field(f.target.isa))(f, modulus.q)
        self.out, self.a, self.b, self.gammas = pointers

    def pair(self, pointer: Reg, offset: int, bound: int, step: int = 0) -> tuple[_Half, _Half]:
        f = self.f
        if self.dsp:
            high = low = f.load(pointer, offset, step=step)
        elif not f.target.has(Feature.LONG_IMMEDIATES):  # a signed load would need its offset in a register
            word = f.load(pointer, offset, step=step)
            high, low = f.op("asr", word, 16), f.op("sxth", word)
        else:
            high, low = f.load(pointer, offset + 2, "ldrsh"), f.load(pointer, offset, "ldrsh", step=step)
        return _Half(low, "b", bound), _Half(high, "t", bound)

    def add(self, total: Residue | None, x: _Half, y: _Half) -> Residue:
        ops = (f"smul{x.side}{y.side}", f"smla{x.side}{y.side}") if self.dsp else ("mul", "mla")
        return self._accumulate(total, ops, x.reg, y.reg, x.bound * y.bound)

    def add_crossed(self, total: Residue | None, x: tuple[_Half, _Half], y: tuple[_Half, _Half]) -> Residue:
        if not self.dsp:
            return self.add(self.add(total, x[0], y[1]), x[1], y[0])
        return self._accumulate(total, ("smuadx", "smladx"), x[0].reg, y[0].reg, 2 * x[0].bound * y[0].bound)

    def _accumulate(self, total: Residue | None, ops: tuple[str, str], x: Reg, y: Reg, bound: int) -> Residue:
        if total is None:
            return Residue(self.f.op(ops[0], x, y), bound)
        return Residue(self.f.op(ops[1], x, y, total.reg), total.bound + bound)

    def reduce(self, total: Residue | None) -> _Half:
        """The sum over R."""
        assert total is not None
        k, m = self.k, self.modulus
        w = (pow(m.plantard_r, -1, m.q),)
        return _Half(k.narrow(total, w) if isinstance(k, PackedField) else k.times(total, w).reg, "t", m.reduced)

    def two(self, terms: int, gamma: _Half | None, weight: _Half | None) -> None:
        """Two coefficients of the sum, modulo X^2 - gamma or else one by one. Every pointer moves past them."""
        f = self.f
        low = high = wrapped = None
        if weight:
            low, high = (self.add(None, old, weight) for old in self.pair(self.out, 0, INT16.bound))
        for term in reversed(range(terms)):
            step = 0 if term else 4
            x = self.pair(self.a, 2 * N * term, self.modulus.packed, step)
            y = self.pair(self.b, 2 * N * term, INT16.bound, step)
            low = self.add(low, x[0], y[0])
            if gamma:
                wrapped, high = self.add(wrapped, x[1], y[1]), self.add_crossed(high, x, y)
            else:
                high = self.add(high, x[1], y[1])
        if gamma:
            low = self.add(low, self.reduce(wrapped), gamma)
        first, second = self.reduce(low).reg, self.reduce(high).reg
        if isinstance(self.k, PackedField):
            f.store(self.k.pack(first, second).reg, self.out, step=4)
        else:
            f.store(second, self.out, 2, "strh")
            f.store(first, self.out, 0, "strh", step=4)

    def run(self, terms: int, count: int, weight: Reg | None) -> None:
        m, unrolled = self.modulus, 2 if self.dsp and count == N else 1
        if weight and self.dsp:  # it shares a register with q
            q = self.k.constants.fixed(m.q)
            weight = self.f.op("pkhbt", q, weight.lsl(16), to=q)
        with walk(self.f, self.out, count // 4 // unrolled, 8 * unrolled):
            for _ in range(unrolled):
                for gamma in self.pair(self.gammas, 0, m.reduced, 4) if m.layers == 7 else (None, None):
                    self.two(terms, gamma, _Half(weight, "t", m.reduced) if weight else None)


def _loop(f: Function, modulus: Modulus, pointers: list[Reg], terms: int, count: int, weight: Reg | None) -> None:
    _Loop(f, modulus, pointers).run(terms, count, weight)


def product(modulus: Modulus, target: Target, terms: int, loop: Loop = _loop) -> Routine:
    """A whole row of `terms` products, or with terms = 1 a piece of one. A weight of 0 has a loop of its own."""
    name, count = modulus.name(f"row{terms}" if terms > 1 else "piece"), N if terms > 1 else PIECE
    contract = (
        f"void {name}(int16_t sum[{count}], const int16_t *a, const int16_t *b, const uint32_t *gammas, int weight)\n"
        f"sum = (a b + weight sum) / {modulus.plantard_r} modulo {modulus.q} in the NTT domain, over {terms} term(s), "
        f"for |a| <= {modulus.packed} and any b.\nThe weight and the results are at most {modulus.reduced} in size."
    )
    f = Function(name, target, contract=contract)
    pointers, weight = [f.argument(region) for region in ("sum", "a", "b", "gammas")], f.argument()
    weighted, done = f.label(), f.label()
    f.compare("cmp", weight, 0)
    f.branch(weighted, "ne", 0.5)
    loop(f, modulus, pointers, terms, count, None)
    f.branch(done)
    f.place(weighted, 0.5)
    loop(f, modulus, pointers, terms, count, weight)
    f.place(done, 1)
    return f.finish()
