"""The multipliers of NTRU and NTRUEncrypt."""

from __future__ import annotations

from kemforge.catalogue.cores import M0, M3, RV32IMC
from kemforge.generate._products import ALIGNED_M4, product_unit
from kemforge.tune import polymul

# On Cortex-M4, twice the flash would save 1 to 5% of the simulated cycles, and meet more wait states.
_FLASH = {ALIGNED_M4: 20_000, M3: 9_000, M0: 6_000, RV32IMC: 9_000}
_STACK = 12_000
_SMALL = "toeplitz(toom4[serial,columns=1](schoolbook[tile={tile}]))"  # about 2n bytes of stack

# For each ring (n, q), splits that `kemforge polymul` ranks at or near the top on each core. Naming them keeps
# regeneration quick, and the tuner still chooses every option. RISC-V takes those of the M3.
_SPLITS = {
    (509, 2048): ("toom4 karatsuba karatsuba karatsuba", "toom5 toom3 karatsuba", "toom5 toom3 toom3"),
    (677, 2048): (
        "toom5 toom3 karatsuba karatsuba",
        "toom5 karatsuba karatsuba karatsuba",
        "toom5 toom3 karatsuba karatsuba",
    ),
    (701, 8192): (
        "toom3 toom3 karatsuba karatsuba karatsuba",
        "toom3 toom3 toom3 karatsuba",
        "toom5 karatsuba karatsuba karatsuba karatsuba",
    ),
    (743, 2048): (
        "toom4 toom3 karatsuba karatsuba karatsuba",
        "toom4 toom3 karatsuba karatsuba karatsuba",
        "toom5 toom3 karatsuba karatsuba",
    ),
    (821, 4096): (
        "toom5 toom3 karatsuba karatsuba",
        "toom5 toom3 karatsuba karatsuba",
        "toom5 toom3 karatsuba karatsuba",
    ),
}


def _plan(splits: str) -> str:
    methods = ["toeplitz", *splits.split(), "schoolbook"]
    return "(".join(methods) + ")" * (len(methods) - 1)


def files() -> dict[str, str]:
    found: dict[str, str] = {}
    for (n, q), splits in _SPLITS.items():
        speed = [
            polymul(n, q, "cyclic", core, max_stack=_STACK, max_flash=flash, plan=_plan(split))
            for (core, flash), split in zip(_FLASH.items(), (*splits, splits[1]), strict=True)
        ]
        small = [
            polymul(n, q, "cyclic", core, plan=_SMALL.format(tile=22 if (n, core) == (701, ALIGNED_M4) else 16))
            for core in _FLASH
        ]
        found |= product_unit(f"ring/cyclic_{n}.h", speed, small)
    return found
