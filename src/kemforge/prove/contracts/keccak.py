"""Keccak-f[1600] bit by bit, as FIPS 202 defines it, and the lanes of lib/hash/keccak.h and keccak_x4.h."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import TypeVar

from kemforge.prove.bits import ONE, Bit, Bits
from kemforge.prove.contract import Array, Case, Outcome, Span, Table, unsigned
from kemforge.prove.contracts.stated import stated
from kemforge.prove.memory import require

_T = TypeVar("_T")
_WORD = unsigned(32)
_WAYS, _RATE = 4, 17  # states side by side, and lanes in a block of SHAKE256
_PLACES = [(x, y, z) for y, x, z in product(range(5), range(5), range(64))]  # in the order of a string (3.1.2)


def lanes(count: int, written: bool = False) -> Array:
    return Array("lanes", 2 * count, 32, 4, _WORD, _WORD if written else None)


def in_order(stored: Sequence[_T]) -> list[_T]:
    """The bits of lanes that are stored as a word of their even bits and then a word of their odd bits."""
    return [stored[n - n % 64 + n % 2 * 32 + n % 64 // 2] for n in range(len(stored))]


def _rc(t: int) -> int:
    """Algorithm 5."""
    r = [1, 0, 0, 0, 0, 0, 0, 0]
    for _ in range(t % 255):
        r = [0, *r]
        r = [bit ^ r[8] if n in (0, 4, 5, 6) else bit for n, bit in enumerate(r[:8])]
    return r[0]


def permutation(bits: Bits, string: Sequence[Bit]) -> list[Bit]:
    """Algorithms 1 to 7."""
    a = dict(zip(_PLACES, string, strict=True))
    offsets, x, y = {(0, 0): 0}, 1, 0
    for t in range(24):
        offsets[x, y] = (t + 1) * (t + 2) // 2
        x, y = y, (2 * x + 3 * y) % 5
    for number in range(24):
        c = {(x, z): a[x, 0, z] ^ a[x, 1, z] ^ a[x, 2, z] ^ a[x, 3, z] ^ a[x, 4, z] for x, _, z in _PLACES[:320]}
        d = {(x, z): c[(x - 1) % 5, z] ^ c[(x + 1) % 5, (z - 1) % 64] for x, z in c}
        a = {(x, y, z): a[x, y, z] ^ d[x, z] for x, y, z in a}  # theta
        a = {(x, y, z): a[x, y, (z - offsets[x, y]) % 64] for x, y, z in a}  # rho
        a = {(x, y, z): a[(x + 3 * y) % 5, x, z] for x, y, z in a}  # pi
        a = {
            (x, y, z): bits.plus_product(a[x, y, z], a[(x + 1) % 5, y, z] ^ ONE, a[(x + 2) % 5, y, z]) for x, y, z in a
        }  # chi
        for j in range(7):  # iota
            if _rc(j + 7 * number):
                a[0, 0, 2**j - 1] ^= ONE
    return [a[place] for place in _PLACES]


def _same(found: Sequence[Bit], wanted: Sequence[Bit], source: str) -> None:
    for n, (a, b) in enumerate(zip(found, wanted, strict=True)):
        require(a == b, f"bit {n % 64} of lane {n // 64} is not shown to be {source}")


def _permutes(state: Array, outcome: Outcome) -> None:
    bits = Bits()
    wanted = permutation(bits, in_order(bits.of(outcome.before[state], 32)))
    _same(in_order(bits.of(outcome.after(state), 32)), wanted, "that of FIPS 202")


def _permutes_four(x4: Array, outcome: Outcome) -> None:
    """Every fourth word belongs to one state, and so no state depends on another, nor on the scratch after them."""
    before, after = outcome.before[x4], outcome.after(x4)
    for way in range(4):
        bits = Bits()
        wanted = permutation(bits, in_order(bits.of(before[way:200:4], 32)))
        _same(in_order(bits.of(after[way:200:4], 32)), wanted, f"that of FIPS 202, in state {way}")


def _absorbs(state: Array, data: Array, outcome: Outcome) -> None:
    bits = Bits()
    old, new = in_order(bits.of(outcome.before[state], 32)), bits.of(outcome.before[data], 32)
    wanted = [a ^ b for a, b in zip(old, new, strict=True)]
    _same(in_order(bits.of(outcome.after(state), 32)), wanted, "the old bit plus the input's")


def _extracts(data: Array, state: Array, outcome: Outcome) -> None:
    bits = Bits()
    _same(bits.of(outcome.after(data), 32), in_order(bits.of(outcome.before[state], 32)), "the state's")


def _absorb(count: int) -> Case:
    arrays = lanes(count, True), Array("in", 2 * count, 32, 1, takes=_WORD)
    return Case((*arrays, Span(count, count)), partial(_absorbs, *arrays))


def _absorb_one_way(way: int) -> Case:
    """A block goes into one of four states."""
    state, data = lanes(_RATE * _WAYS, True), Array("in", 2 * _RATE, 32, 1, takes=_WORD)

    def claim(outcome: Outcome) -> None:
        bits, ends = Bits(), (outcome.before[state], outcome.after(state))
        for n in range(_WAYS):
            old, new = (in_order(bits.of(words[n::_WAYS], 32)) for words in ends)
            wanted = [a ^ b for a, b in zip(old, bits.of(outcome.before[data], 32), strict=True)] if n == way else old
            require(new == wanted, f"way {n} is not shown to {'gain the block' if n == way else 'stay as it was'}")

    return Case((state, Span(way, way), data), claim)


def _extract(count: int) -> Case:
    arrays = Array("out", 2 * count, 32, 1, gives=_WORD), lanes(count)
    return Case((*arrays, Span(count, count)), partial(_extracts, *arrays))


_STATED = stated("hash/keccak.h")
_STATE, _X4 = lanes(25, True), Array("x4", 8 * (25 + 30), 32, 4, _WORD, _WORD)
CONTRACTS = {
    "kf_keccak_permute": [Case([_STATE], partial(_permutes, _STATE))],
    "kf_keccak_rounds": [Case([_STATE, Table("kf_keccak_constants")], partial(_permutes, _STATE))],
    "kf_keccak_x4_permute": [Case([_X4], partial(_permutes_four, _X4))],
    "kf_keccak_x4_absorb": [_absorb_one_way(way) for way in range(_WAYS)],
    "kf_keccak_absorb": [_absorb(count) for count in _STATED["kf_keccak_absorb"].values("count")],
    "kf_keccak_extract": [_extract(count) for count in _STATED["kf_keccak_extract"].values("count")],
}
