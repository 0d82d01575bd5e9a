"""Masked insertion into a set of positions, as lib/common/sparse.h declares it."""

from __future__ import annotations

from kemforge.asm import Feature, Function, Routine, Target

_N, _SUM, _BITS = 0, 4, 8  # the fields of a kf_positions
_GROUP = 4  # words that are visited together


def insert(target: Target) -> Routine:
    """Every group is read and written. A mask picks the one that changes."""
    contract = (
        "uint32_t kf_positions_insert(kf_positions *set, uint32_t position)\n"
        "Adds a secret position, and returns all ones if it was below n and new. Any other changes nothing."
    )
    f = Function("kf_positions_insert", target, contract=contract)
    positions, position = f.argument(), f.argument()
    at, unit, done = f.copy(positions), f.const(1), f.label()
    n = f.load(at, _N, step=_BITS)
    f.compare("cmp", position, n)
    first = f.op("lsl", f.op("sbc", n, n), 31)  # the first group's bit, or zero if the position is out of range
    group, within = f.op("lsr", first, f.op("lsr", position, 7)), f.op("and", position, 32 * _GROUP - 1)
    # A shift reads one byte of its count, and gives zero from 32 on: so also for these negative counts.
    bits = [f.op("lsl", unit, f.op("sub", within, 32 * k) if k else within) for k in range(_GROUP)]
    end, total = f.op("add", at, f.op("add", n, 7).lsr(3)), f.const(0)

    def visit() -> None:
        words = [f.load(at, 4 * k) for k in range(_GROUP)]
        for word, bit in zip(words, bits, strict=True):
            f.op("orr", word, f.op("and", bit, group.asr(31)), to=word)
        f.op("lsl", group, 1, to=group)
        for word in words:
            f.store(word, at, step=4)
        for even, odd in zip(words[::2], words[1::2], strict=True):
            if target.has(Feature.DSP):
                f.long("umaal", odd, unit, to=(total, even))
            else:
                f.op("add", total, f.op("add", even, odd), to=total)
        f.compare("cmp", at, end)

    with f.do_while("lo", turns=4):
        visit()
        f.branch(done, "hs", 0.1)
        visit()
    f.place(done, 1)
    change = f.op("sub", total, f.load(positions, _SUM))
    f.store(total, positions, _SUM)
    return f.finish(f.op("asr", f.op("rsb", change, 0), 31))  # it is one bit at most
