"""Thumb instructions as data, and the passes that turn them into text. docs/assembly.md is the guide."""

from .bounds import Range, RangeError
from .builder import Buffer, Function, Label, Operand, Reg, Shifted
from .ir import AssemblyError, Routine, Table, Target
from .printer import library_file, source

__all__ = [
    "AssemblyError",
    "Buffer",
    "Function",
    "Label",
    "Operand",
    "Range",
    "RangeError",
    "Reg",
    "Routine",
    "Shifted",
    "Table",
    "Target",
    "library_file",
    "source",
]
