"""The masked-insertion sampler."""

from __future__ import annotations

from kemforge.catalogue.cores import M3, M4
from kemforge.generate._kernel import kernel, variant
from kemforge.kernels.sparse import insert


def files() -> dict[str, str]:
    variants = [variant(core, lambda target: [insert(target)]) for core in (M3, M4)]
    return kernel("sparse", "Masked insertion.", variants)
