"""The NTT and its inverse (FIPS 203, algorithms 9 and 10), in passes that each do several layers in registers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from kemforge.asm import Feature, Function, Reg, Routine, Table, Target
from kemforge.kernels.ml_kem.modulus import Modulus, N
from kemforge.kernels.modular.field import HALF_LIMIT, Field, PackedField, Residue, scalar_field
from kemforge.kernels.modular.loops import walk

Finish = Callable[[int, Residue], None]

_DEEP, _MIDDLING, _SHALLOW = (4, 3), (3, 2, 2), (2, 2, 2, 1)  # layers in each pass


@dataclass(frozen=True)
class _Pass:
    first: int
    depth: int
    packed: bool


def _passes(modulus: Modulus, target: Target, small: bool) -> list[_Pass]:
    dsp = target.has(Feature.DSP)
    crowded = small and (len(target.registers) <= 8 or (dsp and modulus.layers == 8))  # eight need twice the tables
    roomy = (dsp or len(target.registers) > 24) and not small
    depths = [*(_SHALLOW if crowded else _DEEP if roomy else _MIDDLING)]
    if modulus.layers == 8:  # the last layer pairs neighbours, which would share a register
        depths = [*depths, 1] if dsp else [*depths[:-1], depths[-1] + 1]
    return [_Pass(sum(depths[:n]), depth, dsp and sum(depths[:n]) < 7) for n, depth in enumerate(depths)]


def bounds(modulus: Modulus, target: Target, inverse: bool) -> tuple[int, int]:
    """Of the coefficients that a transform takes, and of those that it returns."""
    # Vectors multiply by Barrett's method, whose products are less tight.
    restored = modulus.packed // 2 if target.has(Feature.VECTOR) else modulus.reduced
    return (modulus.reduced, restored) if inverse else (modulus.q, modulus.transformed)


def transformer(modulus: Modulus, target: Target, inverse: bool) -> Function:
    name, (taken, returned) = modulus.name("inverse" if inverse else "forward"), bounds(modulus, target, inverse)
    contract = (
        f"void {name}(int16_t poly[{N}], const uint32_t *roots)\n"
        f"The {f'inverse NTT times {modulus.plantard_r}' if inverse else 'NTT'} modulo {modulus.q}, in place, "
        f"from |x| <= {taken} to |x| <= {returned}. `roots` is {name}_roots."
    )
    return Function(name, target, contract=contract)


class _Transform:
    def __init__(self, modulus: Modulus, target: Target, inverse: bool) -> None:
        self.modulus, self.inverse, self.f = modulus, inverse, transformer(modulus, target, inverse)
        self.poly, self.table = self.f.argument("poly"), self.f.argument("table")
        self.words: list[int] = []

    def _twiddle(self, node: int) -> int:
        """Node 0 stands for the scale of the inverse, which its last layer applies."""
        m = self.modulus
        if not self.inverse:
            return m.multiplier(m.zeta(node))
        return m.multiplier((pow(m.zeta(node), -1, m.q) if node else 1) * (m.inverse_scale if node < 2 else 1))

    def run(self, each: _Pass, bound: int, limit: int) -> int:
        """Emit one pass over coefficients within `bound`, and return their bound after it, which is within `limit`."""
        f, size, blocks = self.f, 1 << each.depth, 1 << each.first
        k = (PackedField if each.packed else scalar_field(f.target.isa))(f, self.modulus.q)
        load, store = ("ldr", "str") if each.packed else ("ldrsh", "strh")
        stride, step = 2 * (N >> each.first + each.depth), 2 * k.lanes  # in bytes
        columns = stride // step
        nodes = range(0 if self.inverse and not each.first else 1, size)  # counted from the root of a block
        for block in range(blocks, 2 * blocks):
            self.words += (self._twiddle(n and n + (block - 1 << n.bit_length() - 1)) for n in nodes)

        pointer, stored = f.copy(self.poly), []
        with walk(f, pointer, blocks, size * stride):
            twiddles = {n: f.load(self.table, 4 * at) for at, n in enumerate(nodes)}
            with walk(f, pointer, columns, step):
                move = step if columns > 1 else size * stride
                early = move if f.target.has(Feature.WRITE_BACK) else 0  # the first load moves the pointer for free
                loaded = [f.load(pointer, 0, load, step=early)]
                loaded += [f.load(pointer, n * stride - early, load) for n in range(1, size)]
                values = {n: Residue(reg, bound) for n, reg in enumerate(loaded)}

                def finish(n: int, value: Residue) -> None:
                    stored.append(k.within(value, limit))
                    f.store(stored[-1].reg, pointer, n * stride - early, store)

                (_gentleman_sande if self.inverse else _cooley_tukey)(k, values, twiddles, 1, finish)
                if not early:
                    f.op("add", pointer, move, to=pointer)
            if columns > 1 and blocks > 1:
                f.op("add", pointer, (size - 1) * stride, to=pointer)
            f.op("add", self.table, 4 * len(nodes), to=self.table)
        return max(value.bound for value in stored)


def _halves(values: dict[int, Residue]) -> list[tuple[int, int]]:
    places = list(values)
    return list(zip(places[: len(places) // 2], places[len(places) // 2 :], strict=True))


def _cooley_tukey(k: Field, values: dict[int, Residue], twiddles: dict[int, Reg], node: int, finish: Finish) -> None:
    """The tree of butterflies below `node`, depth first, so that values are stored soon."""
    if len(values) == 1:
        finish(*values.popitem())
        return
    low, high = {}, {}
    for a, b in _halves(values):
        low[a], high[b] = k.cooley_tukey(values[a], values[b], twiddles[node])
    _cooley_tukey(k, low, twiddles, 2 * node, finish)
    _cooley_tukey(k, high, twiddles, 2 * node + 1, finish)


def _gentleman_sande(k: Field, values: dict[int, Residue], twiddles: dict[int, Reg], node: int, finish: Finish) -> None:
    """The same tree, from its leaves."""
    if len(values) == 1:
        finish(*values.popitem())
        return
    pairs = _halves(values)
    for side in (0, 1):
        half = {pair[side]: values[pair[side]] for pair in pairs}
        _gentleman_sande(k, half, twiddles, 2 * node + side, values.__setitem__)
    for a, b in pairs:
        total, difference = k.sum_and_difference(values[a], values[b])
        finish(a, k.times(total, twiddles[0]) if node == 1 and 0 in twiddles else total)
        finish(b, k.times(difference, twiddles[node]))


def _build(modulus: Modulus, target: Target, inverse: bool, small: bool, between: int) -> tuple[Routine, Table]:
    transform, passes = _Transform(modulus, target, inverse), _passes(modulus, target, small)
    bound, promised = bounds(modulus, target, inverse)
    for n, each in enumerate(reversed(passes) if inverse else passes, 1):
        bound = transform.run(each, bound, promised if n == len(passes) else between)
    return transform.f.finish(), Table(f"{transform.f.name}_roots", tuple(transform.words))


def transform(modulus: Modulus, target: Target, inverse: bool, small: bool = False) -> tuple[Routine, Table]:
    """A reduction between passes may spare two within the next, so several limits on what is stored are tried."""
    limits = [HALF_LIMIT, *(modulus.reduced * factor for factor in (4, 2, 1) if inverse)]
    quick = replace(target, effort=0)
    best = min(limits, key=lambda limit: _build(modulus, quick, inverse, small, limit)[0].cycles)
    return _build(modulus, target, inverse, small, best)
