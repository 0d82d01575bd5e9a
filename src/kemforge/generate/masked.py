"""The kernels of masked ML-KEM."""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm import Routine, Target
from kemforge.catalogue.cores import M4
from kemforge.generate._kernel import kernel, variant
from kemforge.kernels.masked import chacha, compress, keccak, residues, words

_Q = 3329


def routines(target: Target) -> list[Routine]:
    plain = (words.side_to_bytes, words.clear_if_set, words.spread)
    return [
        *(build(target) for build in (*plain, words.select, keccak.linear, keccak.chi, chacha.block)),
        *(words.add_to_side(target, from_side) for from_side in (True, False)),
        *(words.reorder(target, interleaves) for interleaves in (True, False)),
        compress.scale_and_slice(_Q, target),
        compress.add_planes(target),
        residues.add_mask(_Q, target),
        *(residues.convert(_Q, f"noise{eta}", (1,) * eta + (-1,) * eta, 1, target) for eta in (2, 3)),
        residues.convert(_Q, "message", (1,), (_Q + 1) // 2, target),
    ]


def files() -> dict[str, str]:
    """No share ever waits in the FPU, whose paths the model of leakage does not know."""
    return kernel("masked_gadgets", "The kernels of masked ML-KEM.", [variant(replace(M4, fpu=False), routines)])
