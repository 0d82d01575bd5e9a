"""The names by which the assembler still knows some records."""

from __future__ import annotations

from kemforge.machine.thumb.records import OPERATIONS
from kemforge.machine.thumb.registers import GE

__all__ = ["OPERATIONS", "SETS_GE"]
SETS_GE = frozenset(name for name, record in OPERATIONS.items() if GE in record.writes)
