"""The kernels of inversion modulo 2 and 3."""

from __future__ import annotations

from kemforge.catalogue.cores import M0, M3, M4, Profile
from kemforge.generate._kernel import kernel, variant
from kemforge.kernels.divsteps import replay_mod2, replay_mod3


def files() -> dict[str, str]:
    variants = [variant(core, lambda t: [replay_mod2(t), replay_mod3(t)], Profile.SPEED) for core in (M0, M3, M4)]
    return kernel("divsteps", "Jumps of divsteps modulo 2 and 3.", variants)
