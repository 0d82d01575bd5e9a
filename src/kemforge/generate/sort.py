"""The kernels of the sorting network."""

from __future__ import annotations

from kemforge.asm import Routine, Target
from kemforge.catalogue.cores import M0, M3, M4, Profile
from kemforge.generate._kernel import kernel, variant
from kemforge.kernels.sort import sort_pass


def files() -> dict[str, str]:
    variants = []
    for profile, block in ((Profile.SPEED, 8), (Profile.SMALL, 2)):

        def build(target: Target, block: int = block) -> list[Routine]:
            return [sort_pass(target, block)]

        variants += [variant(core, build, profile) for core in (M0, M3, M4)]
    return kernel("sort", "Two stages of the sorting network.", variants)
