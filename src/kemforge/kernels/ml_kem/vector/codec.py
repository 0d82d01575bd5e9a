"""Polynomials to bytes and back (FIPS 203, 4.2.1). Bytes are gathered and scattered, so they may have any alignment.

Every map from a coefficient to its field is checked here on all 2^16 inputs, so none needs them reduced.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from kemforge.asm import Function, RangeError, Reg, Routine, Target
from kemforge.kernels.ml_kem.codec import EVERY, compressor, decompressor, packer, unpacker
from kemforge.kernels.ml_kem.modulus import Modulus, N
from kemforge.kernels.vectors import BYTES, LANES, LOAD, STORE, constants

_BASES = 10  # that fit in registers


def _encode(f: Function, out: Reg, poly: Reg, count: Reg | int, width: int, field: Callable[[Reg], Reg]) -> Routine:
    """Each of four lanes takes a run of coefficients that fills whole bytes. `field` may leave bits above the width."""
    run = 8 if width % 2 else 4
    size = run * width // 8
    sources, sinks = constants(f, range(0, 8 * run, 2 * run), range(0, 4 * size, size))
    held = run + size <= _BASES  # a gather has no offset but its base, so that must be held or else moved
    bases = [[f.op("add", p, n * step) for n in range(many)] for p, many, step in ((poly, run, 2), (out, size, 1))]
    strides = f.const(8 * run), f.const(4 * size)

    def base(side: int, n: int) -> Reg:
        if held:
            return bases[side][n]
        return f.op("add", pointer, 2 - side, to=pointer) if (pointer := (poly, out)[side]) and n else pointer

    turns = count // (4 * run) if isinstance(count, int) else f.op("lsr", count, run.bit_length() + 1)
    with f.loop(turns, N // (4 * run), overlap=True):
        pending, bits, done = None, 0, 0
        for n in range(run):
            x = field(f.load(base(0, n), sources, "vldrh.s32"))
            pending, bits = f.op("vsli.32", x, bits, to=pending) if pending and bits else x, bits + width
            while bits >= 8:
                f.store(pending, base(1, done), sinks, "vstrb.32")
                pending, bits, done = f.op("vshr.u32", pending, 8), bits - 8, done + 1
        if held:
            f.op("vadd.i32", sources, strides[0], to=sources)
            f.op("vadd.i32", sinks, strides[1], to=sinks)
        else:
            f.op("add", poly, 6 * run + 2, to=poly)
            f.op("add", out, 3 * size + 1, to=out)
    return f.finish()


def compress(modulus: Modulus, target: Target, width: int) -> Routine:
    """round(x scale / 2^31), for scale = 2^(31 + width) / q."""
    q, scale = modulus.q, round(2 ** (31 + width) / modulus.q)
    if scale >> 31 or np.any(((EVERY * scale + 2**30 >> 31) - ((EVERY % q << width) + q // 2) // q) % (1 << width)):
        raise RangeError(f"compression to {width} bits is not exact")
    f = compressor(modulus, target, width)
    out, poly, count, factor = f.argument("out"), f.argument("poly"), f.argument(), f.const(scale)
    return _encode(f, out, poly, count, width, lambda x: f.op("vqrdmulh.s32", x, factor))


def pack(modulus: Modulus, target: Target) -> Routine:
    """The low word of x times a multiplier is the result over q as a fraction, give or take less than 1 / 2q."""
    q, half = modulus.q, 2**31 // modulus.q
    for w in (1, modulus.plantard_r):
        if np.any((EVERY * modulus.multiplier(w) + half) % 2**32 * q >> 32 != EVERY * w % q):
            raise RangeError("packing is not exact")
    f = packer(modulus, target)
    out, poly, multiplier = f.argument("out"), f.argument("poly"), f.op("vdup.32", f.argument())
    scale, bias = f.op("vdup.32", f.const(q)), f.const(half)

    def residue(x: Reg) -> Reg:
        return f.op("vmulh.u32", f.op("vmlas.s32", multiplier, bias, to=x), scale)

    return _encode(f, out, poly, N, modulus.bits, residue)


def _decode(f: Function, width: int, value: Callable[[Reg], Reg], onto: str | None = None) -> Routine:
    """`value` gets each field at the top of its lane, above bits of no meaning."""
    poly, data, count = f.argument("poly"), f.argument("in"), f.argument()
    ends = [(n + 1) * width for n in range(LANES)]  # in bits
    last, spare = [(end - 1) // 8 for end in ends], [-end % 8 for end in ends]
    third = any(width + bits > 16 for bits in spare)  # some field lies in three bytes
    vectors = [[max(at - back, 0) for at in last for back in (1, 0)], [1 << bits for bits in spare]]
    vectors += [[max(at - 2, 0) for at in last], [256 << bits for bits in spare]] if third else []
    windows, powers, *lowest = constants(f, *vectors)
    with f.loop(f.op("lsr", count, 4), N // 16):
        for _ in range(2):
            top = f.op("vmul.i16", f.load(data, windows, "vldrb.u8"), powers)
            if third:
                top = f.op("vorr", top, f.op("vmulh.u16", f.load(data, lowest[0], "vldrb.u16"), lowest[1]))
            f.op("add", data, width, to=data)
            x = value(top)
            f.store(f.op(onto, f.load(poly, 0, LOAD), x) if onto else x, poly, 0, STORE, step=BYTES)
    return f.finish()


def decompress(modulus: Modulus, target: Target, width: int, name: str, sign: int = 0) -> Routine:
    """The rounded top half of y 2^(16 - width) q."""
    f = decompressor(modulus, target, width, name, sign)
    mask, q = (f.op("vdup.16", f.const(x)) for x in (2**16 - 2 ** (16 - width), modulus.q))
    onto = {1: "vadd.i16", -1: "vsub.i16"}.get(sign)
    return _decode(f, width, lambda top: f.op("vrmulh.u16", f.op("vand", top, mask), q), onto)


def unpack(modulus: Modulus, target: Target) -> Routine:
    f = unpacker(modulus, target)
    return _decode(f, modulus.bits, lambda top: f.op("vshr.u16", top, 16 - modulus.bits))
