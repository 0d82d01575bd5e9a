"""The cores that we generate code for and can time, and the build profiles."""

from __future__ import annotations

from dataclasses import replace
from enum import StrEnum

from kemforge.machine.core import Core
from kemforge.machine.pipelines.cortex_m0 import CortexM0
from kemforge.machine.pipelines.cortex_m4 import CortexM3, CortexM4
from kemforge.machine.pipelines.cortex_m7 import CortexM7
from kemforge.machine.pipelines.cortex_m33 import CortexM33
from kemforge.machine.pipelines.cortex_m55 import CortexM55
from kemforge.machine.pipelines.cortex_m85 import CortexM85
from kemforge.machine.pipelines.hazard3 import Hazard3
from kemforge.machine.riscv import RV32IM, RV32IM_ZB
from kemforge.machine.thumb import ARMV6M, ARMV7EM, ARMV7M, ARMV81M

__all__ = [
    "ALL_CORES",
    "COMMON_CORES",
    "HAZARD3",
    "KERNEL_SETS",
    "M0",
    "M0PLUS",
    "M3",
    "M4",
    "M7",
    "M23",
    "M33",
    "M55",
    "M85",
    "RV32IMC",
    "VARIANTS",
    "Core",
    "Profile",
]


class Profile(StrEnum):
    SPEED = "speed"
    SMALL = "small"


M4 = Core("cortex-m4", ARMV7EM, CortexM4(), "armv7e-m", fpu=True)
M3 = Core("cortex-m3", ARMV7M, CortexM3(), "armv7-m")
M0 = Core("cortex-m0", ARMV6M, CortexM0(stages=3), "armv6-m")
M0PLUS = Core("cortex-m0plus", ARMV6M, CortexM0(stages=2), "armv6-m")
M33 = Core("cortex-m33", ARMV7EM, CortexM33(), "armv8-m.main", fpu=True, tuning="m33")
M7 = Core("cortex-m7", ARMV7EM, CortexM7(), "armv7e-m", fpu=True, tuning="m7")
M55 = Core("cortex-m55", ARMV81M, CortexM55(), "armv8.1-m.main", fpu=True, tuning="m33")
M85 = Core("cortex-m85", ARMV81M, CortexM85(), "armv8.1-m.main", fpu=True, tuning="m7")
M23 = Core("cortex-m23", ARMV6M, CortexM0(stages=2), "armv8-m.base")
HAZARD3 = Core("hazard3", RV32IM_ZB, Hazard3(), "rv32imac_zba_zbb_zbkb")
RV32IMC = Core("rv32imc", RV32IM, Hazard3(), "rv32imc")  # timed as a Hazard3 without its extensions

# Those with recorded figures, on which every scheme is tested.
COMMON_CORES = (M4, M3, M0, M0PLUS)
ALL_CORES = (*COMMON_CORES, M33, M7, M23, M55, M85, HAZARD3, RV32IMC)
# What a chip's maker may choose.
VARIANTS = (
    replace(M4, name="cortex-m4.coupled-ram", pipeline=CortexM4(coupled_ram=True)),
    replace(M33, name="cortex-m33+nofp", fpu=False),
    replace(M33, name="cortex-m33+nodsp", isa=ARMV7M),
    replace(M33, name="cortex-m33+nodsp+nofp", isa=ARMV7M, fpu=False),
    *(
        replace(core, name=f"{core.name}.small-multiply", pipeline=CortexM0(stages, multiply=32))
        for core, stages in ((M0, 3), (M0PLUS, 2), (M23, 2))
    ),
)

# Each has a folder in lib/arch and a name in lib/common/target.h. Within a family the richest comes last.
KERNEL_SETS = (ARMV6M, ARMV7M, ARMV7EM, ARMV81M, RV32IM, RV32IM_ZB)
