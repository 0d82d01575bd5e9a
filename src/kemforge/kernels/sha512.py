"""The compression function of SHA-512 (FIPS 180-4, 6.4.2) for ARMv7-M. A 64-bit word is a pair (low, high)."""

from __future__ import annotations

from kemforge.asm import Function, Reg, Routine, Shifted, Target

Word = tuple[Reg, Reg]

ROUNDS = 80


def _xor(f: Function, total: Reg, terms: list[Shifted]) -> Reg:
    for term in terms:
        total = f.op("eor", total, term)
    return total


def _sigma(f: Function, x: Word, *rotations: int, shift: int = 0) -> Word:
    """The XOR of rotations of x and, if given, one shift.

    The halves of a rotation differ by that rotation of low ^ high, so the second half costs one term and not two.
    """
    low, high = x
    terms = [high.lsr(shift)] if shift else []
    for bits in rotations:
        terms += [high.lsr(bits), low.lsl(32 - bits)] if bits < 32 else [low.lsr(bits - 32), high.lsl(64 - bits)]
    top, both = _xor(f, f.copy(terms[0]), terms[1:]), f.op("eor", low, high)
    terms = [both.ror(bits) for bits in rotations] + ([both.lsr(shift), high.lsl(32 - shift)] if shift else [])
    return _xor(f, top, terms), top


def _add(f: Function, a: Word, b: Word, to: Word | None = None) -> Word:
    low, high = to or (None, None)
    return f.op("add", a[0], b[0], to=low, flags=True), f.op("adc", a[1], b[1], to=high)


def _load(f: Function, base: Reg, index: int) -> Word:
    return f.load(base, 8 * index), f.load(base, 8 * index + 4)


def _store(f: Function, x: Word, base: Reg, index: int) -> None:
    f.store(x[0], base, 8 * index)
    f.store(x[1], base, 8 * index + 4)


def _schedule(f: Function, w: Reg, block: Reg) -> None:
    """Write the 80 words from `w` on. The oldest and the two newest that a word needs stay in registers."""
    with f.loop(4):
        for i in range(4):
            high, low = _load(f, block, i)
            _store(f, (f.op("rev", low), f.op("rev", high)), w, i)
        f.op("add", block, 32, to=block)
        f.op("add", w, 32, to=w)
    oldest, newest = [_load(f, w, -16), (f.variable(), f.variable())], [_load(f, w, -2), _load(f, w, -1)]
    with f.loop((ROUNDS - 16) // 4):
        for i in range(4):
            total = _add(f, oldest[i % 2], _sigma(f, newest[i % 2], 19, 61, shift=6))
            total = _add(f, total, _load(f, w, i - 7))
            for half, to in enumerate(oldest[1 - i % 2]):
                f.load(w, 8 * (i - 15) + 4 * half, to=to)
            _store(f, _add(f, total, _sigma(f, oldest[1 - i % 2], 1, 8, shift=7), newest[i % 2]), w, i)
        f.op("add", w, 32, to=w)


def _round(f: Function, v: list[Word], constant: Word, word: Word) -> None:
    """Write the new e over d, and the new a over h. Of the orders tried, this one spills least."""
    a, b, c, d, e, e1, e2, h = v

    def choice(i: int) -> Reg:
        return f.op("eor", f.op("and", f.op("eor", e2[i], e1[i]), e[i]), e2[i])

    def majority(i: int) -> Reg:
        return f.op("eor", f.op("and", f.op("eor", c[i], b[i]), f.op("eor", a[i], b[i])), b[i])

    low, high = _add(f, _add(f, h, constant), word)
    first = f.op("add", low, choice(0), flags=True), f.op("adc", high, choice(1))
    first = _add(f, first, _sigma(f, e, 14, 18, 41))
    second = _add(f, (majority(0), majority(1)), _sigma(f, a, 28, 34, 39))
    _add(f, d, first, d)
    _add(f, first, second, h)


def compress(target: Target) -> Routine:
    """void kf_sha512_compress(uint64_t state[8], const uint8_t block[128])"""
    f = Function("kf_sha512_compress", target)
    state, block = f.argument("state"), f.argument("block")
    words = f.buffer(8 * ROUNDS)
    _schedule(f, f.address(words), block)

    w, k, v = f.address(words), f.symbol("kf_sha512_constants"), [_load(f, state, i) for i in range(8)]
    with f.loop(ROUNDS // 8):
        for i in range(8):
            constant, word = ((f.load(base, step=4), f.load(base, step=4)) for base in (k, w))
            _round(f, v[-i:] + v[:-i], constant, word)
    for i in range(8):
        _store(f, _add(f, v[i], _load(f, state, i)), state, i)
    return f.finish()
