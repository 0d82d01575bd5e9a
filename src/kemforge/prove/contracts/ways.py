"""The kernel of lib/hash/keccak_x4.h that touches one of four states."""

from __future__ import annotations

from kemforge.prove.bits import Bits
from kemforge.prove.contract import Array, Case, Outcome, Span, unsigned
from kemforge.prove.contracts.keccak import in_order, lanes
from kemforge.prove.memory import require

_WAYS, _LANES = 4, 17


def _absorb(way: int) -> Case:
    state, data = lanes(_LANES * _WAYS, True), Array("in", 2 * _LANES, 32, 1, takes=unsigned(32))

    def claim(outcome: Outcome) -> None:
        bits, ends = Bits(), (outcome.before[state], outcome.after(state))
        for n in range(_WAYS):
            old, new = (in_order(bits.of(words[n::_WAYS], 32)) for words in ends)
            wanted = [a ^ b for a, b in zip(old, bits.of(outcome.before[data], 32), strict=True)] if n == way else old
            require(new == wanted, f"way {n} is not shown to {'gain the block' if n == way else 'stay as it was'}")

    return Case((state, Span(way, way), data), claim)


CONTRACTS = {"kf_keccak_x4_absorb": [_absorb(way) for way in range(_WAYS)]}
