"""Shared words: the linear steps, and the AND that compares and selects."""

from __future__ import annotations

from kemforge.asm import Routine, Target
from kemforge.kernels.keccak.lanes import Swapper
from kemforge.kernels.masked.gadget import SHARED, SIDES, Gadget, masks, one_side, public, shared

KEY_WORDS = 8


def add_to_side(target: Target, from_side: bool) -> Routine:
    name, source = ("xor_side", "the same share of others") if from_side else ("xor_words", "plain words")
    contract = (
        f"void kf_masked_{name}(uint32_t *side, const uint32_t *words, size_t count)\n"
        f"Adds {source} to one share of each shared word."
    )
    f = Gadget(name, target, contract, mixes=False, x=one_side, words=one_side, count=None)
    x, words, count = f.arguments
    with f.loop(count):
        f.store(f.op("eor", f.load(x), f.load(words, step=SHARED if from_side else 4)), x, step=SHARED)
    return f.finish()


def side_to_bytes(target: Target) -> Routine:
    contract = (
        "void kf_masked_side_to_bytes(uint8_t *out, const uint32_t *side, size_t count)\n"
        "Writes one share of each shared word, at any alignment."
    )
    f = Gadget("side_to_bytes", target, contract, out=public, x=one_side, count=None)
    out, x, count = f.arguments
    with f.loop(count):
        word = f.load(x, step=SHARED)
        for byte in range(4):
            f.store(f.op("lsr", word, 8 * byte) if byte else word, out, 0, "strb", step=1)
    return f.finish()


def reorder(target: Target, interleaves: bool) -> Routine:
    name = "interleave" if interleaves else "deinterleave"
    contract = (
        f"void kf_masked_{name}(kf_shared *x, size_t lanes)\n"
        f"Turns each pair of shared words {'into' if interleaves else 'from'} the even and odd bits of a lane."
    )
    f = Gadget(name, target, contract, x=shared("x"), count=None)
    x, count = f.arguments
    swapper, distances = Swapper(f), (16, 8, 4, 2, 1)
    with f.loop(count):
        for side in SIDES:
            words = f.load(x, 4 * side), f.load(x, SHARED + 4 * side)
            for n, word in enumerate(swapper.swaps(*words, distances if interleaves else distances[::-1])):
                f.store(word, x, SHARED * n + 4 * side)
        f.op("add", x, 2 * SHARED, to=x)
    return f.finish()


def clear_if_set(target: Target) -> Routine:
    contract = (
        "void kf_masked_and_not(kf_shared *all, const kf_shared *x, const uint32_t *masks, size_t count)\n"
        "*all &= ~x[i] for each i, with a mask for each."
    )
    f = Gadget("and_not", target, contract, every=shared("all"), x=shared("x"), source=masks, count=None)
    every, x, source, count = f.arguments
    with f.loop(count):
        f.put(f.toffoli(f.zero(source), f.get(x), f.get(every), inverted=True), every)
        f.advance(x)
    return f.finish()


def spread(target: Target) -> Routine:
    contract = (
        "void kf_masked_spread(kf_shared *all, const uint32_t masks[10])\n"
        "Makes every bit of *all the AND of its 32 bits."
    )
    f = Gadget("spread", target, contract, every=shared("all"), source=masks)
    every, source = f.arguments
    x = f.get(every)
    for distance in (16, 8, 4, 2, 1):
        word = f.load(source, step=4)
        turned = f.op("eor", word, x[0].ror(distance)), f.op("eor", word, x[1].ror(distance))
        x = f.toffoli(f.zero(source), x, turned)
    f.put(x, every)
    return f.finish()


def select(target: Target) -> Routine:
    contract = (
        "void kf_masked_select(kf_shared key[8], const kf_shared other[8], const kf_shared *keeps, "
        f"const uint32_t masks[{KEY_WORDS}])\nReplaces the key by the other unless *keeps is all ones, and not zero."
    )
    f = Gadget(
        "select", target, contract, key=shared("key"), other=shared("other"), keeps=shared("keeps"), source=masks
    )
    key, other, keeps, source = f.arguments
    with f.loop(KEY_WORDS):
        fallback = f.get(other)
        change = f.toffoli(f.zero(source), f.get(keeps), f.xor(f.get(key), fallback))
        f.put(f.xor(change, fallback), key)
        f.advance(key, other)
    return f.finish()
