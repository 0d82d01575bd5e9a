"""From sources to measurements: compilers, the library's units, export, and schemes running in the simulator."""

from .toolchain import Source, Toolchain
from .units import profile_flags, scheme_sources, unit_sources

__all__ = ["Source", "Toolchain", "profile_flags", "scheme_sources", "unit_sources"]
