"""What tests share: system tools, and library code built for the simulator or for the host."""

from support.builds import ANY_BYTES, host, host_kem, kem, machine, toolchain
from support.tools import kemforge, need, run

__all__ = ["ANY_BYTES", "host", "host_kem", "kem", "kemforge", "machine", "need", "run", "toolchain"]
