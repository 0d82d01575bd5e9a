"""Moves lanes between bytes and the interleaved state, by masked swaps between a lane's two words."""

from __future__ import annotations

from itertools import product

from kemforge.asm import Feature, Function, Reg, Routine, Target
from kemforge.kernels.vectors import BYTES, STORE

MASKS = {1: 0x55555555, 2: 0x33333333, 4: 0x0F0F0F0F, 8: 0x00FF00FF, 16: 0x0000FFFF}


class Swapper:
    """Swaps at distances 1 to 16, in that order, turn (even, odd) into (low, high); in the other order, back."""

    def __init__(self, f: Function, distances: tuple[int, ...] = (1, 2, 4, 8)) -> None:
        self.f = f
        self.masks = {d: MASKS[d] if f.target.has(Feature.MASK_IMMEDIATES) else f.const(MASKS[d]) for d in distances}

    def swap(self, a: Reg, b: Reg, distance: int) -> tuple[Reg, Reg]:
        """Exchange the bits of `a` in mask << distance with those of `b` in the mask."""
        f = self.f
        if distance == 16 and f.target.has(Feature.DSP):
            return f.op("pkhbt", a, b.lsl(16)), f.op("pkhtb", b, a.asr(16))
        if distance == 16 and f.target.has(Feature.ZIP):
            return f.op("pack", a, b), f.op("pack", f.op("lsr", a, 16), f.op("lsr", b, 16))
        change = f.op("eor", b, a.lsr(distance))
        change = f.op("uxth", change) if distance == 16 else f.op("and", change, self.masks[distance])
        b = f.op("eor", b, change)
        return f.op("eor", a, change.lsl(distance)), b

    def swaps(self, a: Reg, b: Reg, distances: tuple[int, ...]) -> tuple[Reg, Reg]:
        f = self.f
        if f.target.has(Feature.ZIP) and len(distances) == 5:  # all but the widest swap stay within a word
            if distances[0] == 16:
                return self.swap(f.op("unzip", a), f.op("unzip", b), 16)
            a, b = self.swap(a, b, 16)
            return f.op("zip", a), f.op("zip", b)
        for distance in distances:
            a, b = self.swap(a, b, distance)
        return a, b


def _load_word(f: Function, pointer: Reg, offset: int) -> Reg:
    """For a machine with no unaligned access."""
    if f.target.has(Feature.ZIP):
        data = [f.load(pointer, offset + byte, "ldrb") for byte in range(4)]
        return f.op("pack", f.op("packh", *data[:2]), f.op("packh", *data[2:]))
    word = f.load(pointer, offset + 3, "ldrb")
    for byte in (2, 1, 0):
        word = f.op("orr", f.op("lsl", word, 8), f.load(pointer, offset + byte, "ldrb"))
    return word


def _store_word(f: Function, word: Reg, pointer: Reg, offset: int) -> None:
    for byte in range(4):
        f.store(word := f.op("lsr", word, 8) if byte else word, pointer, offset + byte, "strb")


def absorb(target: Target) -> Routine:
    contract = (
        "void kf_keccak_absorb(kf_lane *lanes, const uint8_t *in, size_t count)\n"
        "Adds 8 count >= 8 bytes, at any alignment, to as many bit-interleaved lanes."
    )
    f = Function("kf_keccak_absorb", target, contract=contract)
    lanes, data, count = f.argument("lanes"), f.argument("data"), f.argument()
    swapper = Swapper(f)
    with f.loop(count, 17):
        if not target.has(Feature.UNALIGNED):
            low, high = _load_word(f, data, 0), _load_word(f, data, 4)
            f.op("add", data, 8, to=data)
        else:
            high, low = f.load(data, 4), f.load(data, step=8)
        even, odd = swapper.swaps(low, high, (16, 8, 4, 2, 1))
        f.store(f.op("eor", odd, f.load(lanes, 4)), lanes, 4)
        f.store(f.op("eor", even, f.load(lanes)), lanes, step=8)
    return f.finish()


def extract(target: Target) -> Routine:
    contract = (
        "void kf_keccak_extract(uint8_t *out, const kf_lane *lanes, size_t count)\n"
        "Writes count >= 1 bit-interleaved lanes as 8 count bytes, at any alignment."
    )
    f = Function("kf_keccak_extract", target, contract=contract)
    data, lanes, count = f.argument("data"), f.argument("lanes"), f.argument()
    swapper = Swapper(f)
    with f.loop(count, 17):
        even, odd = f.load_many(lanes, 2)
        low, high = swapper.swaps(even, odd, (1, 2, 4, 8, 16))
        if not target.has(Feature.UNALIGNED):
            _store_word(f, low, data, 0)
            _store_word(f, high, data, 4)
            f.op("add", data, 8, to=data)
        else:
            f.store(high, data, 4)
            f.store(low, data, step=8)
    return f.finish()


def _swap_vectors(f: Function, a: Reg, b: Reg, masks: dict[int, Reg]) -> tuple[Reg, Reg]:
    """Every swap of `Swapper`, from 16 down, in each word of two vectors."""
    for distance in (16, 8, 4):
        low = f.op(f"vsli.{2 * distance}", b, distance, to=f.copy(a))
        a, b = low, f.op(f"vsri.{2 * distance}", a, distance, to=b)
    for distance in (2, 1):
        change = f.op("vand", f.op("veor", b, f.op("vshr.u32", a, distance)), masks[distance])
        a, b = f.op("veor", a, f.op("vmul.i32", change, f.const(1 << distance))), f.op("veor", b, change)
    return a, b


def absorb_way(target: Target) -> Routine:
    """Vectors sort the bits of four lanes, and scalar code in their shadow pairs the halves and adds them."""
    contract = (
        "void kf_keccak_x4_absorb(kf_lane_x4 state[17], unsigned way, const uint8_t in[136])\n"
        "Adds a block to one of four bit-interleaved states."
    )
    f = Function("kf_keccak_x4_absorb", target, contract=contract)
    state, way, data = f.argument("state"), f.argument(), f.argument("data")
    f.op("add", state, way.lsl(2), to=state)
    masks, sorted_ = {d: f.op("vmov.i8", MASKS[d] % 256) for d in (1, 2)}, f.buffer(2 * BYTES)

    def add(lane: int, half: int, word: Reg) -> None:
        at = 2 * BYTES * lane + BYTES * half
        f.store(f.op("eor", word, f.load(state, at)), state, at)

    def sort() -> None:
        a, b = (f.load(data, 0, "vldrb.u8", step=BYTES) for _ in range(2))
        for half, bits in enumerate(_swap_vectors(f, a, b, masks)):
            f.store(bits, sorted_, BYTES * half, STORE)

    def pair() -> None:
        for half, lane in product((0, 1), repeat=2):
            low, high = (f.load(sorted_, BYTES * half + 8 * lane + 4 * n) for n in range(2))
            for later, word in enumerate(Swapper(f, ()).swap(low, high, 16)):
                add(lane + 2 * later, half, word)
        f.op("add", state, 8 * BYTES, to=state)

    with f.loop(4, overlap=True):
        sort()
        pair()
    for half, word in enumerate(Swapper(f).swaps(f.load(data), f.load(data, 4), (16, 8, 4, 2, 1))):
        add(0, half, word)
    return f.finish()
