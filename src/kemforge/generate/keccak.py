"""The Keccak kernels."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from kemforge.asm import Routine, Table, Target, listing
from kemforge.catalogue.cores import HAZARD3, M0PLUS, M3, M4, M55, RV32IMC, Profile
from kemforge.generate._kernel import (
    FOR_ALL,
    FOR_FLASH,
    FOR_HELIUM,
    FOR_M7,
    FOR_M33,
    Variant,
    kernel,
    profiles,
    variant,
)
from kemforge.kernels.keccak import four_ways, lanes
from kemforge.kernels.keccak.permute import permute

_CORES = (M3, M0PLUS, HAZARD3, RV32IMC)
_TUNED = [replace(core, isa=M3.isa) for core in (FOR_FLASH, FOR_M33, FOR_M7)]  # the permutation needs no DSP


def _permutation(small: bool, target: Target) -> list[Routine | Table]:
    """On RV32 a short search removes the last stalls, which the quick schedule lacks the registers for."""
    return permute(replace(target, effort=4) if target.core in (HAZARD3, RV32IMC) else target, small)


def files() -> dict[str, str]:
    moving = [
        variant(core, lambda target: [lanes.absorb(target), lanes.extract(target)])
        for core in (FOR_ALL, FOR_HELIUM, *_CORES)
    ]
    permuting = [each for core in (M4, *_CORES, *_TUNED) for each in profiles(core, _permutation)]
    m55 = replace(M55, fpu=False)  # it shares the M33's tuning, but needs a shifted operand a cycle sooner
    permuting.append(Variant(m55, listing(partial(_permutation, False), m55, effort=16), Profile.SPEED))
    core = replace(M55, tuning="")  # its schedule leaves the M85 no stall
    four = [Variant(core, listing(lambda target: [four_ways.permute(target)], core, effort=8), Profile.SPEED)]
    absorbing = [variant(FOR_HELIUM, lambda target: [lanes.absorb_way(target)], Profile.SPEED)]
    return {
        **kernel("keccak_x4/absorb", "A block into one of four Keccak states.", absorbing),
        **kernel("keccak_x4", "Keccak-f[1600] of four states.", four, unless="KF_USER_KECCAK"),
        **kernel("keccak/lanes", "Lanes in and out of the Keccak state.", moving),
        **kernel("keccak/permute", "Keccak-f[1600].", permuting, unless="KF_USER_KECCAK"),
    }
