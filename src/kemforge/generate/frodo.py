"""FrodoKEM's products on a tile, and its matrix for a core with vectors."""

from __future__ import annotations

from kemforge.asm import Routine, Target
from kemforge.catalogue.cores import M0PLUS, M3, M4, Profile
from kemforge.generate._kernel import FOR_HELIUM, kernel, profiles, variant
from kemforge.kernels.frodo import rows_of_states, swap_states, tile_times, times_tile


def _products(small: bool, target: Target) -> list[Routine]:
    rows, group = (2, 1) if small else (8, 8)  # KF_TILE_ROWS and KF_TILE_GROUP of frodo_tile.h
    return [tile_times(target, rows), times_tile(target, rows, group)]


def files() -> dict[str, str]:
    variants = [each for core in (M4, M3, M0PLUS) for each in profiles(core, _products)]
    four = variant(FOR_HELIUM, lambda target: [swap_states(target), rows_of_states(target)], Profile.SPEED)
    written = kernel("frodo_tile", "FrodoKEM's products on a tile.", variants)
    return written | kernel("frodo_x4", "FrodoKEM's matrix, from four Keccak states.", [four])
