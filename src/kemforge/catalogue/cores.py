"""The cores that we generate code for and can time, and the build profiles."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Arch(IntEnum):
    """Numbered as in lib/common/target.h: each runs the code of those before it."""

    ARMV6M = 1
    ARMV7M = 2
    ARMV7EM = 3

    @property
    def folder(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Core:
    name: str
    arch: Arch
    fpu: bool = False  # whether a part may have one


class Profile(StrEnum):
    SPEED = "speed"
    SMALL = "small"


M4 = Core("cortex-m4", Arch.ARMV7EM, fpu=True)
M3 = Core("cortex-m3", Arch.ARMV7M)
M0 = Core("cortex-m0", Arch.ARMV6M)
M0PLUS = Core("cortex-m0plus", Arch.ARMV6M)
CORES = (M4, M3, M0, M0PLUS)
