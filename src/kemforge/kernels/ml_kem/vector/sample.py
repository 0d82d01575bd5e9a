"""Samplers that read bit-interleaved lanes of Keccak where they lie (FIPS 203, algorithms 7 and 8)."""

from __future__ import annotations

from collections.abc import Iterator

from kemforge.asm import Function, RangeError, Reg, Routine, Target
from kemforge.kernels.ml_kem.modulus import Modulus, N
from kemforge.kernels.ml_kem.sample import noise_function
from kemforge.kernels.vectors import BYTES, LANES, LOAD, STORE, constants, plain_words

_GROUPS, _CANDIDATES = 7, 16  # a block of SHAKE128 has seven groups of three lanes
_BASES = 8


def reject_x4(modulus: Modulus, target: Target) -> Routine:
    """Each lane of a vector follows one state. Every candidate is stored, and its lane moves on only if it is good."""
    q, bits, minus_half = modulus.q, modulus.bits, -(2**30) // modulus.q
    if any(x * minus_half + 2**30 >> 31 != -(x >= q) for x in range(1 << bits)):
        raise RangeError("the test of a candidate is not exact")
    name = "kf_ml_kem_reject_block_x4"
    contract = (
        f"void {name}(int16_t *out, intptr_t at[4], const kf_lane_x4 lanes[21], const uint32_t masks[4])\n"
        f"For each way n, appends its candidates below {q} at out + at[n], and adds their number to at[n]. It may "
        f"write {_GROUPS * _CANDIDATES} coefficients there.\nCandidates are first ANDed with masks[n] <= "
        f"{modulus.packed}, so a way with a mask of 0 may be secret. |at[n]| <= 2^30."
    )
    f = Function(name, target, contract=contract)
    out, at, lanes, masks = (f.argument(region) for region in ("out", "at", "lanes", "masks"))
    place, mask = f.load(at, 0, LOAD), f.load(masks, 0, LOAD)
    bases = [f.op("add", out, 2 * n) for n in range(_BASES)]  # candidate n goes to base n, less those rejected
    two, period, tester, shifter = (f.const(x) for x in (2, _BASES, minus_half, 2 ** (31 - bits)))

    with f.loop(_GROUPS, overlap=True):
        source, now = plain_words(f, lanes, two), place
        x = word = place
        for n in range(_CANDIDATES):
            if (bit := n * bits % 32) == 0:
                x = word = next(source)
            else:  # the multiplier has time to spare for the usual shift
                x = f.op("vqdmulh.s32", x, shifter) if bit >= bits else f.op("vshr.u32", word, bit)
            if bit + bits > 32:
                f.op("vsli.32", word := next(source), 32 - bit, to=x)
            candidate = f.op("vand", x, mask)
            f.store(candidate, bases[n % _BASES], now.lsl(1), "vstrh.32")
            if n % 2:  # in place it takes one instruction, but must wait for the store
                f.op("vqrdmlah.s32", candidate, tester, to=now)
            else:
                now = f.op("vadd.i32", now, f.op("vqrdmulh.s32", candidate, tester))
            if n % _BASES == _BASES - 1:
                now = f.op("vadd.i32", now, period, to=place if n == _CANDIDATES - 1 else None)
    f.store(place, at, 0, STORE)
    return f.finish()


def noise(target: Target, adds: bool) -> Routine:
    """Eta = 2. With two bits at the top of a lane, rounding it to a multiple of 2^15 gives the lower less the upper."""
    f = noise_function(target, adds)
    poly, lanes = f.argument("poly"), f.argument("lanes")
    (powers,), one, old = constants(f, (1 << 14 - 2 * n for n in range(LANES))), f.const(1), f.copy(poly)
    with f.loop(N // (2 * LANES), overlap=True):
        even, odd = f.load(lanes, step=4), f.load(lanes, step=4)
        for shift in (0, 16):
            first, second = (
                f.op("vmul.i16", powers, f.op("lsr", word, shift) if shift else word) for word in (even, odd)
            )
            x = f.op("vqrdmlah.s16", second, one, to=f.op("vrshr.s16", first, 15))
            f.store(f.op("vadd.i16", x, f.load(old, 0, LOAD, step=BYTES)) if adds else x, poly, 0, STORE, step=BYTES)
    return f.finish()


def noise3(target: Target) -> Routine:
    """Eta = 3. A coefficient has three bits of each word of a lane. Scalar code sums eight at a time, each plus 4."""
    name = "kf_ml_kem_noise3_of_lanes"
    f = Function(name, target, contract=f"void {name}(int16_t poly[{N}], const kf_lane lanes[24])\nSamplePolyCBD_3.")
    poly, lanes = f.argument("poly"), f.argument("lanes")
    (powers,) = constants(f, (1 << 26 - 6 * n for n in range(4)))
    ones, four = f.const(0x49249249), f.const(4)

    def windows(half: int) -> Iterator[Reg]:
        """Three words as four times 24 bits, with others above them."""
        yield (a := f.load(lanes, 4 * half))
        yield f.op("orr", f.op("lsr", a, 24), (b := f.load(lanes, 8 + 4 * half)).lsl(8))
        yield f.op("orr", f.op("lsr", b, 16), (c := f.load(lanes, 16 + 4 * half)).lsl(16))
        yield f.op("lsr", c, 8)

    with f.loop(N // (4 * LANES)):
        for even, odd in zip(windows(0), windows(1), strict=True):
            total = f.op("and", ones, even)
            for op, word, bit in (
                ("add", odd, 0),
                ("add", even, 1),
                ("sub", odd, 1),
                ("sub", even, 2),
                ("sub", odd, 2),
            ):
                total = f.op(op, total, f.op("and", ones, word.lsr(bit)))
            pairs = f.op("vmul.i32", powers, f.op("add", total, ones.lsl(2)))
            x = f.op("vshr.u16", f.op("vsri.32", pairs, 13, to=pairs), 13)
            f.store(f.op("vsub.i16", x, four), poly, 0, STORE, step=BYTES)
        f.op("add", lanes, 24, to=lanes)
    return f.finish()
