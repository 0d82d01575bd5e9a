"""The ring products of NTRU Prime. A transform writes r last, so r may be a."""

from __future__ import annotations

from kemforge.catalogue.cores import M0, M3, M4, RV32IMC
from kemforge.generate._products import product_unit
from kemforge.tune import polymul
from kemforge.tune.multiplier import multiplier_for
from kemforge.tune.request import Request, Ring

# p, q, and three transforms: those that a free search finds for 32-bit lanes and for 16-bit ones (naming them
# saves minutes), and that of the `small` profile, whose larger leaves keep its tables short.
_RINGS = (
    (653, 4621, "length=1344,leaf=7", "length=1344,leaf=7", "length=1344,leaf=7"),
    (761, 4591, "length=1536,leaf=6", "length=1536,leaf=6", "length=1536,leaf=8"),
    (857, 5167, "length=1792,leaf=7", "length=1728,leaf=9", "length=1728,leaf=9"),
)
_SMALL = 2  # a code in a malformed secret key can stand for 2
_SPLIT = 13  # a residue leaves three bits of its halfword for b, which saves the `small` profile a polynomial

_PORTABLE = """#include "../common/bytes.h"
#include "modq.h"
#define KF_PRIME_{p}_STACK (2 * {p} + 2)
static inline void kf_prime_{p}(uint16_t *r, const uint16_t *a, const uint16_t *b)
{{
    static const kf_modq modq = KF_MODQ({q});
    uint16_t copy[{p}];
    kf_copy(copy, a, sizeof copy);
    kf_mul_modq(r, copy, (const int16_t *)b, {p}, &modq);
}}
"""


def files() -> dict[str, str]:
    found: dict[str, str] = {}
    for p, q, fast, compact, lean in _RINGS:
        plans = {M4: f"ntt[{fast},lanes=32,merge=8,unroll=24]"}
        plans |= dict.fromkeys((M3, M0), f"ntt[{compact},lanes=16,merge=4,unroll=1]")
        plans[RV32IMC] = f"ntt[{fast},lanes=32,merge=8,unroll=1]"
        speed = [polymul(p, q, "ntruprime", core, _SMALL, plan=plan) for core, plan in plans.items()]
        small = [  # Cortex-M3 runs the code of the M0, which has no tables
            multiplier_for(
                Request(p, q, Ring.NTRUPRIME, core, _SMALL, split=_SPLIT),
                f"ntt[{lean},lanes={lanes},merge=4,unroll=1,lean=2]",
            )
            for core, lanes in ((M4, 32), (M0, 16), (RV32IMC, 32))
        ]
        found |= product_unit(f"ring/prime_{p}.h", speed, small, _PORTABLE.format(p=p, q=q), overlap="r may be a")
    return found
