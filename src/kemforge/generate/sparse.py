"""The masked-insertion sampler."""

from __future__ import annotations

from kemforge.asm import library_file, source
from kemforge.catalogue.cores import M3
from kemforge.kernels.sparse import insert


def files() -> dict[str, str]:
    body = source(lambda target: [insert(target)], M3)
    about = "Masked insertion: see common/sparse.h."
    return {"lib/arch/armv7m/sparse.S": library_file(about, body, M3, "KF_ARCH >= KF_ARMV7M")}
