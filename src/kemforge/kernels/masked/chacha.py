"""The generator of masks: ChaCha with eight rounds (Bernstein, 2008; RFC 8439 has it with twenty)."""

from __future__ import annotations

from kemforge.asm import Reg, Routine, Target
from kemforge.kernels.masked.gadget import Gadget, masks, public

ROUNDS = 8
_COUNTER = 12
_COLUMNS = [(n, 4 + n, 8 + n, 12 + n) for n in range(4)]
_DIAGONALS = [(n, 4 + (n + 1) % 4, 8 + (n + 2) % 4, 12 + (n + 3) % 4) for n in (2, 3, 0, 1)]


def block(target: Target) -> Routine:
    """Each word keeps the rotation that it owes, which rides on the next instruction that reads it."""
    contract = (
        "void kf_masked_chacha(uint32_t out[16], uint32_t input[16])\n"
        f"One block of ChaCha{ROUNDS}. It then counts on in word {_COUNTER} of the input."
    )
    f = Gadget("chacha", target, contract, mixes=False, out=public, state=masks)
    out, state = f.arguments
    words, owed = [f.load(state, 4 * n) for n in range(16)], [0] * 16
    f.store(f.op("add", words[_COUNTER], 1), state, 4 * _COUNTER)

    def combine(op: str, plain: Reg, n: int) -> Reg:
        return f.op(op, plain, words[n].ror(32 - owed[n]) if owed[n] else words[n])

    for a, b, c, d in (_COLUMNS + _DIAGONALS) * (ROUNDS // 2):
        for total, term, mixed, left in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
            words[total] = combine("add", words[total], term)
            words[mixed], owed[mixed] = combine("eor", words[total], mixed), left
    for n in range(16):
        start = f.load(state, 4 * n)
        f.store(combine("add", f.op("sub", start, 1) if n == _COUNTER else start, n), out, 4 * n)
    return f.finish()
