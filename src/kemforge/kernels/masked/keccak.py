"""A round of Keccak-f[1600] in two shares, as two kernels. The linear steps run on each share in turn.

Chi is five Toffoli gates in place, with a spare sharing of zero (Daemen and others, TCHES 2020(3)). That is a
bijection on the masks, so the state stays uniformly shared and rounds need no fresh randomness.
"""

from __future__ import annotations

from functools import reduce

from kemforge.asm import Reg, Routine, Table, Target
from kemforge.asm.secrets import Hidden, mask
from kemforge.kernels.keccak.round import neighbours, origin, round_constants
from kemforge.kernels.masked.gadget import SHARED, SIDES, Gadget, shared

_WORDS = 50
_MOVED, _SPARE = SHARED * _WORDS, 2 * SHARED * _WORDS  # offsets in kf_masked_keccak


def _fields(offset: int) -> Hidden | int | None:
    """What each kernel overwrites is a sum of many of the words that it reads, and counts as unrelated to any few."""
    return mask("spare") if offset >= _SPARE else shared("keccak")(offset)


def _place(word: int) -> int:
    """The offset of one of round.py's words."""
    return SHARED * (word // 10 * 10 + word % 5 * 2 + word // 5 % 2)


def linear(target: Target) -> Routine:
    contract = "void kf_masked_theta_rho_pi(kf_masked_keccak *k)\nFrom k->state to k->moved."
    f = Gadget("theta_rho_pi", target, contract, mixes=False, k=_fields)
    (k,) = f.arguments
    moved = {origin(word)[0]: (word, origin(word)[1]) for word in range(_WORDS)}

    def column(first: int) -> list[Reg]:
        return [f.load(k, _place(word)) for word in range(first, _WORDS, 10)]

    def parity(words: list[Reg]) -> Reg:
        return reduce(lambda a, b: f.op("eor", a, b), words)

    with f.loop(2):
        parities = {n: parity(column(n)) for n in range(10)}
        n = 1
        for _ in range(10):  # round the ring in which each effect shares a parity with the next
            before, after, left = neighbours(n)
            effect = f.op("eor", parities[before], parities[after].ror(32 - left) if left else parities[after])
            for word, value in zip(range(n, _WORDS, 10), column(n), strict=True):
                to, left = moved[word]
                value = f.op("eor", value, effect)
                f.store(f.op("ror", value, 32 - left) if left else value, k, _MOVED + _place(to))
            n = after - after % 5 + (after + 1) % 5
        f.op("add", k, 4, to=k)
    return f.finish()


def chi(target: Target) -> Routine:
    contract = "void kf_masked_chi_iota(kf_masked_keccak *k, unsigned round)\nFrom k->moved to k->state; round < 24."
    f = Gadget("chi_iota", target, contract, k=_fields, number=None)
    k, number = f.arguments
    spare, row = f.load(k, _SPARE), f.copy(k)
    with f.loop(5):
        for half in (0, 5):
            places = [_place(half + x) // SHARED for x in range(5)]
            a, e = f.get_together(row, _WORDS + places[0], _WORDS + places[4])
            last = f.toffoli((spare, spare), e, a, inverted=True)  # what d needs of the old e and a
            b, c, d = f.get_together(row, *(_WORDS + place for place in places[1:4]))
            a = f.toffoli(a, b, c, inverted=True)
            c = f.toffoli(c, d, e, inverted=True)
            e = f.toffoli(e, a, b, inverted=True)  # where b is set, a has not changed
            b = f.toffoli(b, c, d, inverted=True)
            for side in SIDES:
                finished = f.op("eor", d[side], last[side])
                for place, word in zip(places, (a[side], b[side], c[side], finished, e[side]), strict=True):
                    f.store(word, row, SHARED * place + 4 * side)
            f.copy(last[0], to=spare)
        f.op("add", row, 10 * SHARED, to=row)
    f.store(spare, k, _SPARE)
    table = Table("kf_masked_round_constants", tuple(half for halves in round_constants() for half in halves))
    constants = f.op("add", f.symbol(table), number.lsl(3))
    for half in (0, 1):
        f.store(f.op("eor", f.load(k, SHARED * half), f.load(constants, 4 * half)), k, SHARED * half)
    return f.finish()
