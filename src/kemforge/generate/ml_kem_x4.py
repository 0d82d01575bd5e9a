"""ML-KEM's samplers for four Keccak states side by side."""

from __future__ import annotations

from kemforge.asm import Routine, Target
from kemforge.catalogue.cores import Profile
from kemforge.generate._kernel import FOR_HELIUM, kernel, variant
from kemforge.kernels.ml_kem.modulus import MODULI
from kemforge.kernels.ml_kem.vector import sample


def _samplers(target: Target) -> list[Routine]:
    return [sample.reject_x4(MODULI[0], target), sample.noise3(target)]


def files() -> dict[str, str]:
    return kernel(
        "ml_kem_sample_x4", "ML-KEM's samplers for four ways.", [variant(FOR_HELIUM, _samplers, Profile.SPEED)]
    )
