"""The families of instruction sets, by the name that each set gives."""

from kemforge.machine.riscv.records import RISCV
from kemforge.machine.thumb.records import THUMB

FAMILIES = {"thumb": THUMB, "riscv": RISCV}
