"""From sources to images: compilers, the library's units, and export."""

from kemforge.build.toolchain import Source, Toolchain
from kemforge.build.units import profile_flags, scheme_sources, unit_sources

__all__ = ["Source", "Toolchain", "profile_flags", "scheme_sources", "unit_sources"]
