"""The kernel of SHA-512."""

from __future__ import annotations

from kemforge.asm import library_file, source
from kemforge.catalogue.cores import M0, M4
from kemforge.kernels.sha512 import compress


def files() -> dict[str, str]:
    builds = (("armv6m", M0, "KF_ARCH == KF_ARMV6M"), ("armv7m", M4, "KF_ARCH >= KF_ARMV7M"))
    return {
        f"lib/arch/{folder}/sha512.S": library_file(
            "The compression function of SHA-512.",
            source(lambda target: [compress(target)], core),
            core,
            f"{condition} && !defined(KF_SMALL)",
        )
        for folder, core, condition in builds
    }
