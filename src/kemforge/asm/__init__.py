"""Instructions as data, and the passes that turn them into text. docs/assembly.md is the guide."""

from kemforge.asm.bounds import Range, RangeError
from kemforge.asm.builder import Function
from kemforge.asm.ir import AssemblyError, Routine, Table
from kemforge.asm.printer import Listing, listing, source
from kemforge.asm.target import Target
from kemforge.asm.values import Buffer, Label, Operand, Reg, Shifted
from kemforge.machine.isa import Feature

__all__ = [
    "AssemblyError",
    "Buffer",
    "Feature",
    "Function",
    "Label",
    "Listing",
    "Operand",
    "Range",
    "RangeError",
    "Reg",
    "Routine",
    "Shifted",
    "Table",
    "Target",
    "listing",
    "source",
]
