"""Samplers that read the lanes of a Keccak state where they lie."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from kemforge.asm import Feature, Function, Range, RangeError, Reg, Routine, Target
from kemforge.kernels.keccak.lanes import Swapper
from kemforge.kernels.ml_kem.codec import read_fields
from kemforge.kernels.modular.loops import walk

_GROUP = 3  # lanes, which hold a whole number of candidates in every version


def reject(target: Target, name: str, q: int, stride: int, multiples: int = 1) -> Routine:
    """Keep the candidates below `multiples` q (FIPS 203, algorithm 7). The matrix is public, so this may branch."""
    contract = (
        f"int16_t *{name}(int16_t *out, const int16_t *full, const kf_lane *lanes, const kf_lane *spent)\n"
        f"Writes the residues modulo {q} of the candidates below {multiples * q}, {_GROUP} lanes at a time, until out "
        "reaches `full`\nor the lanes are spent, and returns the new out. The last group may write past `full`."
    )
    f = Function(name, target, contract=contract)
    out, full, lanes, spent = f.argument("out"), f.argument(), f.argument("lanes"), f.argument()
    swapper, bound, done = Swapper(f), f.const(multiples * q), f.label()
    reduce = _Reducer(f, q, multiples * q) if multiples > 1 else None

    def words() -> Iterator[Reg]:
        for _ in range(_GROUP):
            steps = target.has(Feature.WRITE_BACK)
            even, odd = (f.load(lanes, step=4) for _ in "eo") if steps else f.load_many(lanes, 2)
            yield from swapper.swaps(even, odd, (1, 2, 4, 8, 16))

    with f.do_while("lo", 7):
        for x in islice(read_fields(f, words(), (multiples * q).bit_length(), stride), 64 * _GROUP // stride):
            kept = reduce(x) if reduce else x
            if not target.has(Feature.CONDITIONAL):  # store it anyway, and move on only if it is good
                f.store(kept, out, 0, "strh")
                good = f.op("lsr", f.op("sub", x, bound), 31) if target.has(Feature.FLAGS) else f.op("sltu", x, bound)
                f.op("add", out, good.lsl(1), to=out)
            else:
                f.compare("cmp", x, bound)
                f.store(kept, out, 0, "strh", step=2, cond="lo")
        f.compare("cmp", out, full)
        f.branch(done, "hs")
        f.compare("cmp", lanes, spent)
    f.place(done)
    return f.finish(out)


class _Reducer:
    """x mod q for x below `limit`, by Barrett's method."""

    def __init__(self, f: Function, q: int, limit: int) -> None:
        scale = -(-(2**26) // q)
        (Range(0, limit) * scale).unsigned(32, "a candidate's quotient")
        if any(x * scale >> 26 != x // q for x in range(limit)):
            raise RangeError("the quotient of a candidate is not exact")
        self.f, self.q, self.scale = f, f.const(q), f.const(scale)

    def __call__(self, x: Reg) -> Reg:
        return self.f.op("mls", self.f.op("lsr", self.f.op("mul", x, self.scale), 26), self.q, x)


def noise_function(target: Target, adds: bool) -> Function:
    name, change = ("kf_ml_kem_add_noise2", "+=") if adds else ("kf_ml_kem_noise2", "=")
    contract = f"void {name}(int16_t poly[256], const kf_lane lanes[16])\npoly {change} SamplePolyCBD_2, in [-2, 2]."
    return Function(name, target, contract=contract)


def noise(target: Target, adds: bool) -> Routine:
    """Eta = 2 (FIPS 203, algorithm 8). Bits 2i of a lane's words count for coefficient i, and 2i + 1 against."""
    f = noise_function(target, adds)
    (_packed_noise if target.has(Feature.DSP) else _scalar_noise)(f, f.argument("poly"), f.argument("lanes"), adds)
    return f.finish()


def _scalar_noise(f: Function, poly: Reg, lanes: Reg, adds: bool) -> None:
    """One word takes the even coefficients and one the odd, each as a signed nibble."""
    ones, twos, eights = f.const(0x55555555), f.const(0x33333333), f.const(0x88888888)
    with walk(f, lanes, 16, 8):
        even, odd = f.load_many(lanes, 2)
        plus, minus = (f.op("add", f.op("and", ones, even.lsr(n)), f.op("and", ones, odd.lsr(n))) for n in (0, 1))
        raised = (f.op("add", eights, f.op("and", twos, plus.lsr(n))) for n in (0, 2))  # so that no nibble borrows
        nibbles = [f.op("eor", f.op("sub", next(raised), f.op("and", twos, minus.lsr(n))), eights) for n in (0, 2)]
        for n in range(16):
            value = f.op("sbfx", nibbles[n % 2], n // 2 * 4, 4)
            f.store(f.op("add", value, f.load(poly, 0, "ldrsh")) if adds else value, poly, 0, "strh", step=2)


def _packed_noise(f: Function, poly: Reg, lanes: Reg, adds: bool) -> None:
    """Packing a word beside itself, two bits on, puts neighbours in the same nibble of the two halves."""
    ones, nibbles, twos = f.const(0x11111111), f.const(0x000F000F), f.const(0x00020002)
    with walk(f, lanes, 16, 8):
        words = f.load(lanes, step=4), f.load(lanes, step=4)
        for top in (False, True):
            total: Reg | int = 0x22222222  # so that no nibble borrows
            for word in words:
                both = f.op("pkhtb", f.op("lsr", word, 2), word.asr(16)) if top else f.op("pkhbt", word, word.lsl(14))
                total = f.op("sub", f.op("add", f.op("and", ones, both), total), f.op("and", ones, both.lsr(1)))
            assert isinstance(total, Reg)
            old = [f.load(poly, 4 * n) for n in range(4) if adds]  # all before the first store, to make one run
            for nibble in range(4):
                pair = f.op("usub16", f.op("and", nibbles, total.lsr(4 * nibble)), twos)
                f.store(f.op("uadd16", pair, old[nibble]) if adds else pair, poly, step=4)
