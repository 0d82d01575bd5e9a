"""How much stack a set's sources declare, which is how deep they wipe it (lib/common/wipe.h)."""

from __future__ import annotations

from elftools.elf.elffile import ELFFile

from kemforge.build.toolchain import Source, Toolchain
from kemforge.build.units import profile_flags
from kemforge.catalogue import Profile, Scheme
from kemforge.catalogue.cores import HAZARD3, M0, M3, M4, M7, M33, M55, M85, RV32IMC
from kemforge.catalogue.stacks import COLUMNS
from kemforge.files import LIBRARY

# Every choice of kernels. Without an FPU they spill to the stack, so that is the deeper build.
_BUILDS = (
    *((core, "-mfloat-abi=soft") for core in (M0, M3, M4, M33, M7)),
    *((core, "-mfloat-abi=soft -DKF_TUNE=KF_TUNE_FLASH") for core in (M3, M4)),
    *((core, "-mfloat-abi=hard") for core in (M55, M85)),
    *((core, "-mfloat-abi=hard -mno-unaligned-access") for core in (M4, M55)),  # misaligned bytes go through a buffer
    (HAZARD3, ""),
    (RV32IMC, ""),
    (M4, "-DKF_NO_ASM"),
)
_DROP_ENTRIES = '#include "common/compiler.h"\n#undef KF_ENTRY\n#define KF_ENTRY\n'  # so that no function is compiled
_NO_OTHERS = "#ifndef OTHERS_STACK\n#define OTHERS_STACK 0\n#endif\n"


def declared_depths(scheme: Scheme, profile: Profile) -> tuple[int, ...]:
    """For each of COLUMNS, the most bytes that any build declares, its C frames apart."""
    depths = ", ".join(f"{column.upper()}_STACK" for column in COLUMNS)
    table = f'__attribute__((used, section(".depths"))) const uint32_t depths[] = {{{depths}}};'
    source, found = Source("depths.c", f'{_DROP_ENTRIES}#include "{scheme.source}"\n{_NO_OTHERS}{table}\n'), []
    for core, cflags in _BUILDS:
        tools = Toolchain.find(core, "gcc", f"-O1 -fwhole-program {cflags}")
        with tools.compile(source, [f"-I{LIBRARY}", *profile_flags(profile)]).open("rb") as stream:
            section = ELFFile(stream).get_section_by_name(".depths")
            assert section
            found.append(memoryview(section.data()).cast("I"))
    return tuple(map(max, *found))
