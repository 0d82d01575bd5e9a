"""The kernels of inversion modulo 2 and 3."""

from __future__ import annotations

from ..asm import library_file, source
from ..catalogue.cores import M3
from ..kernels.divsteps import replay_mod2, replay_mod3


def files() -> dict[str, str]:
    body = source(lambda target: [replay_mod2(target), replay_mod3(target)], M3)
    about, condition = "Jumps of divsteps modulo 2 and 3.", "KF_ARCH >= KF_ARMV7M && !defined(KF_SMALL)"
    return {"lib/arch/armv7m/divsteps.S": library_file(about, body, M3, condition)}
