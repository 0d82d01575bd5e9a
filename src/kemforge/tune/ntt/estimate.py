"""Rough cycle counts, which choose how layers are merged and which few shapes are worth building.

Every figure that the tuner reports comes from built code, never from here.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from math import prod

from kemforge.kernels.modular.roots import Factoring
from kemforge.kernels.product.prices import pace
from kemforge.machine.core import Core
from kemforge.machine.isa import Feature
from kemforge.machine.usage import Unit
from kemforge.tune.ntt.design import Cuts


@dataclass(frozen=True)
class Prices:
    short: bool  # whether an element has 16 bits
    registers: int
    butterfly: float
    words: int  # of a twiddle that stays in registers
    fetch: float  # of a twiddle
    access: float  # a load and a store
    product: float  # in a leaf that fits the registers
    crowded_product: float
    output: float  # all else that a coefficient of a leaf costs


@cache
def prices(core: Core, width: int) -> Prices:
    """The instructions of kernels/modular/ for elements of `width` bytes, at the pace of the core's pipeline."""
    add, load, dsp = pace(core, Unit.ADD), pace(core, Unit.LOAD), core.has(Feature.DSP)
    words, shifts_freely = width // 2 if core.has(Feature.SYMBOLS) else 0, core.has(Feature.SHIFTED_OPERAND)
    high = pace(core, Unit.MULTIPLY)  # the upper word of a product
    if not core.has(Feature.HIGH_PRODUCT):
        high = pace(core, *[Unit.MULTIPLY] * 4, *[Unit.ADD] * (8 if shifts_freely else 20))
    if dsp:
        butterfly = pace(core, Unit.MULTIPLY, *[Unit.MULTIPLY_ADD] * (words + 1))
    elif width == 2 and core.has(Feature.HIGH_PRODUCT):
        butterfly = pace(core, Unit.MULTIPLY, Unit.ADD, Unit.MULTIPLY, Unit.ADD, Unit.ADD)
    elif width == 4:
        butterfly = pace(core, Unit.MULTIPLY, *[Unit.ADD] * 4) + 2 * high
    else:
        butterfly = pace(core, Unit.MULTIPLY, Unit.ADD, Unit.MULTIPLY, *[Unit.ADD] * (2 if shifts_freely else 5))
    fetch = words * load or 2 * (butterfly + add)  # with no table, a twiddle is a product of the last
    access = load + pace(core, Unit.STORE) + (0 if core.has(Feature.LONG_IMMEDIATES) else 2.5 * add)
    fused = core.has(Feature.MULTIPLY_ADD)
    product = pace(core, Unit.MULTIPLY_ADD) if fused else pace(core, Unit.MULTIPLY, Unit.ADD, Unit.LOAD)
    if core.has(Feature.THREE_OPERANDS) and not fused:  # a leaf's operands then stay in their registers
        product = pace(core, Unit.MULTIPLY, Unit.ADD)
    if width == 4 and not dsp:
        product = pace(core, Unit.MULTIPLY, Unit.MULTIPLY, Unit.ADD, Unit.ADD) + 2 * high
    registers = len(core.isa.registers) - (shifts_freely and not dsp)  # one holds the bias of the rounding
    output = butterfly + 2.5 * access + (0 if dsp else 3 * add)
    return Prices(width == 2, registers, butterfly, words, fetch, access, product, product + 0.8 * load, output)


def _pass(prices: Prices, radices: tuple[int, ...], columns: int, trivial: float) -> float:
    """Cycles a coefficient. `trivial` is the share of columns whose first twiddles are all 1."""
    radix, butterfly = prod(radices), prices.butterfly
    work = sum(radix / 2 * butterfly if layer == 2 else radix / 3 * (3 * butterfly + 3) for layer in radices)
    work -= trivial * (radix - 1) * (butterfly - (2 if 3 not in radices else 1.5))
    words, free = prices.words * (radix - 1 - trivial * radix / 2), prices.registers - radix - 4
    crowding = (words - max(free, 0) + 2 if words > free else 0) + 6 * max(-free, 0)
    each_row = prices.fetch * (radix - 1) + (1.5 * crowding if prices.words else 0) + 4
    return (work + crowding + 1.3 + each_row / columns) / radix + prices.access


@cache
def merge(prices: Prices, shape: Factoring, most: int, top: int, inverse: bool, padded: bool) -> tuple[float, Cuts]:
    """The cheapest passes of radix at most `most` from depth `top` down, and their cycles a coefficient."""
    depth, ways = len(shape.radices), []
    skipped = int(top == 0 and padded and not inverse and depth > 1)
    for bottom in range(top + skipped + 1, depth + 1):
        radices = shape.radices[top + skipped : bottom]
        if len(radices) > 1 and prod(radices) > most:
            break
        if inverse:
            columns, trivial = shape.length // shape.size(top) * shape.leaf, float(bottom == depth)
        else:
            columns, trivial = (
                shape.size(bottom),
                0.0 if top or shape.negacyclic or shape.trinomial else 1 / (1 + skipped),
            )
        rest, cuts = merge(prices, shape, most, bottom, inverse, padded)
        ways.append((_pass(prices, radices, columns, trivial) + rest, (top, *cuts)))
    return min(ways, default=(0.0, (top,)))


def cycles(prices: Prices, shape: Factoring, padded: bool, terms: int, p: int) -> float:
    """Of a sum of products modulo one prime. As in a matrix of that many rows, each b serves that many times."""
    forward = merge(prices, shape, 8, 0, False, padded)[0]
    inverse = merge(prices, shape, 8, int(shape.trinomial), True, padded)[0]
    product = prices.product if 2 * shape.leaf + 4 <= prices.registers else prices.crowded_product
    leaves = shape.leaf * product + prices.output + prices.output / shape.leaf
    reductions = prices.butterfly * max(min(p, 12000) - 5000, 0) / 2200 if prices.short else 0  # to keep within 16 bits
    return shape.length * ((terms + 1) * forward + terms * leaves + inverse + reductions)
