"""The kernel of SHA-512."""

from __future__ import annotations

from kemforge.asm import library_file, source
from kemforge.catalogue.cores import M4
from kemforge.kernels.sha512 import compress


def files() -> dict[str, str]:
    kernel = source(lambda target: [compress(target)], M4)
    condition = "KF_ARCH >= KF_ARMV7M && !defined(KF_SMALL)"
    return {"lib/arch/armv7m/sha512.S": library_file("The compression function of SHA-512.", kernel, M4, condition)}
