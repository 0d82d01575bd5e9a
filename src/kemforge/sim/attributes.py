"""What an image says that it was built for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile

from kemforge.catalogue.cores import ALL_CORES, M7, Core
from kemforge.errors import RequestError
from kemforge.machine.riscv import extensions
from kemforge.machine.thumb import FPU
from kemforge.sim.image import DAMAGE, Image

# Tag_CPU_arch and Tag_FP_arch, from the Addenda to Arm's ABI.
_ARM = {10: "armv7-m", 11: "armv6-m", 12: "armv6-m", 13: "armv7e-m", 16: "armv8-m.base", 17: "armv8-m.main"}
_ARM |= {21: "armv8.1-m.main"}
_FPV5 = (7, 8)


class Attributes(NamedTuple):
    architecture: str | None  # None if the image does not say
    cores: list[Core]  # of that architecture, the likeliest first
    float_arguments: tuple[int, ...] = ()  # the registers that pass floats, if the ordinary ones do not
    even_pairs: bool = False  # whether a 64-bit argument starts at an even register


def _thumb(elf: ELFFile, tags: dict[str, Any]) -> Attributes:
    number = tags.get("TAG_CPU_ARCH", 0)
    generic = number == 10 and tags.get("TAG_CPU_ARCH_PROFILE") != ord("M")  # ARMv7 of any profile
    architecture = None if generic else _ARM.get(number)
    likely = M7.name if tags.get("TAG_FP_ARCH") in _FPV5 else str(tags.get("TAG_CPU_NAME")).lower().replace("+", "plus")
    cores = sorted((core for core in ALL_CORES if core.architecture == architecture), key=lambda c: c.name != likely)
    hard_float = tags.get("TAG_ABI_VFP_ARGS") == 1 or elf["e_flags"] & 0x400
    return Attributes(architecture, cores, FPU[:16] if hard_float else (), even_pairs=True)


def _riscv(elf: ELFFile, tags: dict[str, Any]) -> Attributes:
    """Every core that has all of the image's extensions runs it. The one with the fewest is the likeliest."""
    march = tags.get("TAG_ARCH")
    cores = [core for core in ALL_CORES if march and extensions.named(march) <= extensions.of_core(core)]
    return Attributes(march, sorted(cores, key=lambda core: len(extensions.of_core(core))))


_READERS: dict[str, Callable[[ELFFile, dict[str, Any]], Attributes]] = {"thumb": _thumb, "riscv": _riscv}


def read_attributes(image: Image) -> Attributes:
    try:
        return _READERS[image.family](image.elf, image.build_tags())
    except DAMAGE:
        raise RequestError(f"{image.path} has damaged build attributes") from None


def core_for(image: Image, named: Core | None) -> Core:
    """The core that an image was built for. One that the user has named must be of the image's architecture."""
    architecture, cores, *_ = read_attributes(image)
    if named and (not architecture or named.architecture in (core.architecture for core in cores)):
        return named
    if not architecture:
        raise RequestError(f"{image.path} does not say what it was built for: give --core")
    if not cores:
        raise RequestError(f"{image.path} was built for {architecture}, and no such core is modelled")
    if named:
        names = " or ".join(core.name for core in cores)
        raise RequestError(
            f"{image.path} was built for {architecture} ({names}), which contradicts the core {named.name}. "
            "If it does run there, add --trust-core"
        )
    return cores[0]
