"""The compression function of SHA-512 (FIPS 180-4, 6.4.2). A 64-bit word is a pair (low, high)."""

from __future__ import annotations

from collections.abc import Sequence

from kemforge.asm import Feature, Function, Operand, Reg, Routine, Shifted, Target

Word = tuple[Reg, Reg]

ROUNDS = 80


def _xor(f: Function, terms: Sequence[Operand]) -> Reg:
    total = terms[0] if isinstance(terms[0], Reg) else f.copy(terms[0])
    for term in terms[1:]:
        total = f.op("eor", total, term)
    return total


def _sigma(f: Function, x: Word, *rotations: int, shift: int = 0) -> Word:
    """The XOR of rotations of x and, if given, one shift.

    The halves of a rotation differ by that rotation of low ^ high, so the second half costs one term and not two.
    """
    low, high = x

    def rotated(near: Reg, far: Reg) -> list[Shifted]:
        pairs = ((near.lsr(n), far.lsl(32 - n)) if n < 32 else (far.lsr(n - 32), near.lsl(64 - n)) for n in rotations)
        return [term for pair in pairs for term in pair]

    def shifted(near: Reg) -> list[Shifted]:
        return [near.lsr(shift), high.lsl(32 - shift)] if shift else []

    top = _xor(f, shifted(high)[:1] + rotated(high, low))
    if not f.target.has(Feature.ROTATE):
        return _xor(f, shifted(low) + rotated(low, high)), top
    both = f.op("eor", low, high)
    return _xor(f, [top, *map(both.ror, rotations), *shifted(both)]), top


def _add(f: Function, a: Word, b: Word, to: Word | None = None) -> Word:
    low, high = to or (None, None)
    return f.op("add", a[0], b[0], to=low, flags=True), f.op("adc", a[1], b[1], to=high)


def _load(f: Function, base: Reg, index: int) -> Word:
    return f.load(base, 8 * index), f.load(base, 8 * index + 4)


def _store(f: Function, x: Word, base: Reg, index: int) -> None:
    f.store(x[0], base, 8 * index)
    f.store(x[1], base, 8 * index + 4)


def _big_endian(f: Function, base: Reg, offset: int) -> Reg:
    """A word at any alignment."""
    if f.target.has(Feature.UNALIGNED):
        return f.op("rev", f.load(base, offset))
    word = f.load(base, offset, "ldrb")
    for i in range(1, 4):
        word = f.op("orr", f.load(base, offset + i, "ldrb"), word.lsl(8))
    return word


def _schedule(f: Function, w: Reg, block: Reg) -> None:
    """Write the 80 words from `w` on. The oldest and the two newest that a word needs stay in registers."""
    with f.loop(4):
        for i in range(4):
            _store(f, (_big_endian(f, block, 8 * i + 4), _big_endian(f, block, 8 * i)), w, i)
        f.op("add", block, 32, to=block)
        f.op("add", w, 32, to=w)
    f.op("sub", w, 128, to=w)
    oldest, newest = [_load(f, w, 0), (f.variable(), f.variable())], [_load(f, w, 14), _load(f, w, 15)]
    with f.loop((ROUNDS - 16) // 4):
        for i in range(4):
            total = _add(f, oldest[i % 2], _sigma(f, newest[i % 2], 19, 61, shift=6))
            total = _add(f, total, _load(f, w, i + 9))
            for half, to in enumerate(oldest[1 - i % 2]):
                f.load(w, 8 * (i + 1) + 4 * half, to=to)
            _store(f, _add(f, total, _sigma(f, oldest[1 - i % 2], 1, 8, shift=7), newest[i % 2]), w, i + 16)
        f.op("add", w, 32, to=w)


def _round(f: Function, v: list[Word], constant: Word, word: Word) -> None:
    """Write the new e over d, and the new a over h. Of the orders tried, this one spills least."""
    a, b, c, d, e, e1, e2, h = v

    def choice(i: int) -> Reg:
        return f.op("eor", f.op("and", f.op("eor", e2[i], e1[i]), e[i]), e2[i])

    def majority(i: int) -> Reg:
        return f.op("eor", f.op("and", f.op("eor", c[i], b[i]), f.op("eor", a[i], b[i])), b[i])

    first = _add(f, _add(f, _add(f, h, constant), word), (choice(0), choice(1)))
    first = _add(f, first, _sigma(f, e, 14, 18, 41))
    second = _add(f, (majority(0), majority(1)), _sigma(f, a, 28, 34, 39))
    _add(f, d, first, d)
    _add(f, first, second, h)


def compress(target: Target) -> Routine:
    contract = (
        "void kf_sha512_compress(uint64_t state[8], const uint8_t block[128], const uint64_t constants[80])\n"
        "The compression function (FIPS 180-4, 6.4.2), on one block at any alignment."
    )
    f = Function("kf_sha512_compress", target, contract=contract)
    state, block, k = f.argument("state"), f.argument("block"), f.argument("constants")
    words = f.buffer(8 * ROUNDS)
    _schedule(f, f.address(words), block)

    w, v = f.address(words), [_load(f, state, i) for i in range(8)]
    with f.loop(ROUNDS // 8):
        for i in range(8):
            _round(f, v[-i:] + v[:-i], _load(f, k, i), _load(f, w, i))
        for base in (k, w):
            f.op("add", base, 64, to=base)
    for i in range(8):
        _store(f, _add(f, v[i], _load(f, state, i)), state, i)
    return f.finish()
