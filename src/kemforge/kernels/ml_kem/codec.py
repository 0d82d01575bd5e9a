"""Polynomials to bytes and back (FIPS 203, 4.2.1), with DSP instructions. Words of bytes may be unaligned.

Every map from a coefficient to its field is checked here on all 2^16 inputs, so none needs them reduced.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from kemforge.asm import Feature, Function, RangeError, Reg, Routine, Target
from kemforge.kernels.ml_kem.modulus import INT16, Modulus, N
from kemforge.kernels.modular.roots import centred

EVERY = np.arange(INT16.low, INT16.high + 1, dtype=np.int64)
_DECODER = "int16_t *poly, const uint8_t *in, size_t count"


def _function(modulus: Modulus, target: Target, kernel: str, parameters: str, about: str) -> Function:
    name = modulus.name(kernel)
    return Function(name, target, contract=f"void {name}({parameters})\n{about}")


def compressor(modulus: Modulus, target: Target, width: int) -> Function:
    about = f"ByteEncode of Compress to {width} bits, for any coefficients."
    return _function(modulus, target, f"compress{width}", "uint8_t *out, const int16_t *poly, size_t count", about)


def packer(modulus: Modulus, target: Target) -> Function:
    about = f"ByteEncode of the residues of poly times 1 or {modulus.plantard_r}, given as its Plantard multiplier."
    return _function(modulus, target, "pack", f"uint8_t *out, const int16_t poly[{N}], uint32_t times", about)


def decompressor(modulus: Modulus, target: Target, width: int, name: str, sign: int) -> Function:
    """It sets the coefficients if `sign` is 0, and otherwise adds to them or subtracts."""
    about = f"poly {('=', '+=', '-=')[sign]} Decompress of fields of {width} bits, which lies in [0, {modulus.q}]."
    return _function(modulus, target, f"{name}{width}", _DECODER, about)


def unpacker(modulus: Modulus, target: Target) -> Function:
    return _function(modulus, target, "unpack", _DECODER, f"ByteDecode of {modulus.bits} bits, with no reduction.")


@contextmanager
def _periods(f: Function, count: Reg, width: int) -> Iterator[int]:
    """Loop over `count` coefficients, as many at a time as fill whole words."""
    period = max(16, 32 // math.gcd(width, 32))
    with f.do_while("ne", N // period):
        yield period
        f.op("sub", count, period, to=count, flags=True)


def write_fields(f: Function, out: Reg, width: int, fields: Iterator[Reg]) -> None:
    """Pack the low `width` bits of each register. Later fields overwrite the bits above."""
    word, used = None, 0
    for field in fields:
        taken = min(width, 32 - used)
        word = f.op("bfi", field, used, taken, to=word) if word else field
        used += taken
        if used == 32:
            f.store(word, out, step=4)
            word, used = (f.op("lsr", field, taken) if taken < width else None), width - taken


def read_fields(f: Function, words: Iterator[Reg], width: int, stride: int) -> Iterator[Reg]:
    """The low `width` bits of every `stride`, zero-extended."""
    word, at = next(words), 0
    while True:
        if at >= 32:
            word, at = next(words), at - 32
        if at + width < 32:
            yield f.op("ubfx", word, at, width)
        elif at + width == 32:
            yield f.op("lsr", word, at)
        else:
            low, word, at = f.op("lsr", word, at), next(words), at - 32
            if not f.target.has(Feature.BIT_FIELDS):
                yield f.op("orr", low, f.op("lsr", f.op("lsl", word, 32 - at - width), 32 - width))
            else:
                yield f.op("bfi", word, -at, at + width, to=low)
        at += stride


def compress(modulus: Modulus, target: Target, width: int) -> Routine:
    """The rounded top word of x 2^(32 + width) / q. A scale past 2^31 wraps, and adding x makes up for that."""
    q, scale = modulus.q, ((2 << 32 + width) // modulus.q + 1) // 2
    wraps = scale != centred(scale, 2**32)
    result = (EVERY * centred(scale, 2**32) + 2**31 >> 32) + (EVERY if wraps else 0)
    if np.any((result - ((EVERY % q << width) + q // 2) // q) % (1 << width)):
        raise RangeError(f"compression to {width} bits is not exact")

    f = compressor(modulus, target, width)
    out, poly, count = f.argument("out"), f.argument("poly"), f.argument()
    factor = f.const(scale)
    with _periods(f, count, width) as period:
        values = (f.load(poly, 0, "ldrsh", step=2) for _ in range(period))
        fields = (f.op("smmlar", x, factor, x) if wraps else f.op("smmulr", x, factor) for x in values)
        write_fields(f, out, width, fields)
    return f.finish()


def pack(modulus: Modulus, target: Target) -> Routine:
    """The low half of x times a multiplier, over 2^16, is the result over q as a fraction. Moved by nearly a half, it
    is a signed fraction, whose product with q is the result less q / 2."""
    q, middle = modulus.q, modulus.q // 2
    shift = round((0.3 - middle) * 2**16 / q)
    for w in (1, modulus.plantard_r):
        fraction = ((EVERY * centred(modulus.multiplier(w), 2**32) >> 16) + shift).astype(np.int16).astype(np.int64)
        if np.any((fraction * q >> 16) + middle != EVERY * w % q):
            raise RangeError("packing is not exact")

    f = packer(modulus, target)
    out, poly, multiplier = f.argument("out"), f.argument("poly"), f.argument()
    moved, scale, centre = f.const(shift), f.const(q), f.const(middle)
    with _periods(f, f.const(N), modulus.bits) as period:
        pairs = (f.load(poly, step=4) for _ in range(period // 2))
        fractions = (f.op(f"smlaw{half}", multiplier, pair, moved) for pair in pairs for half in "bt")
        write_fields(f, out, modulus.bits, (f.op("smlawb", scale, fraction, centre) for fraction in fractions))
    return f.finish()


def _decode(f: Function, width: int, join: Callable[[Reg, Reg], Reg], onto: str | None = None) -> Routine:
    poly, data, count = f.argument("poly"), f.argument("in"), f.argument()
    with _periods(f, count, width) as period:
        fields = read_fields(f, (f.load(data, step=4) for _ in range(period)), width, width)
        for at in range(0, 2 * period, 4):
            pair = join(next(fields), next(fields))
            f.store(f.op(onto, f.load(poly, at), pair) if onto else pair, poly, at)
        f.op("add", poly, 2 * period, to=poly)
    return f.finish()


def decompress(modulus: Modulus, target: Target, width: int, name: str, sign: int = 0) -> Routine:
    """The top half of y q 2^(16 - width) + 2^15."""
    f = decompressor(modulus, target, width, name, sign)
    scale, half = f.const(modulus.q << 16 - width), f.const(2**15)

    def join(low: Reg, high: Reg) -> Reg:
        return f.op("pkhtb", f.op("mla", high, scale, half), f.op("mla", low, scale, half).asr(16))

    return _decode(f, width, join, {1: "uadd16", -1: "usub16"}.get(sign))


def unpack(modulus: Modulus, target: Target) -> Routine:
    f = unpacker(modulus, target)
    return _decode(f, modulus.bits, lambda low, high: f.op("orr", low, high.lsl(16)))
