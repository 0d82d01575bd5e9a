"""Helium, the M-profile Vector Extension: its integer instructions, from the Armv8-M Architecture Reference Manual."""

from kemforge.machine.thumb.helium import arithmetic, moves, reductions, shifts, transfers
from kemforge.machine.thumb.helium.vectors import MASKABLE, TABLE

__all__ = ["MASKABLE", "TABLE", "arithmetic", "moves", "reductions", "shifts", "transfers"]
