"""Every accelerated parameter set. A family is one module here, and one module of rtl/families/."""

from __future__ import annotations

from collections.abc import Iterable

from kemforge.catalogue import find_schemes
from kemforge.errors import RequestError
from kemforge.hardware.design import Accelerator, AcceleratorDesign, CombinedDesign
from kemforge.hardware.families import frodo, ml_kem, ntru, ntruprime, round5, saber

DESIGNS: dict[str, AcceleratorDesign] = {
    design.name: design for family in (ml_kem, saber, frodo, round5, ntru, ntruprime) for design in family.DESIGNS
}
ML_KEM = CombinedDesign("ml-kem", "kf_ml_kem", ml_kem.DESIGNS)
ACCELERATORS: dict[str, Accelerator] = {ML_KEM.name: ML_KEM, **DESIGNS}


def find_designs(patterns: Iterable[str]) -> list[AcceleratorDesign]:
    """Resolve names, and shell patterns. A pattern passes over the sets that have no accelerator."""
    found: dict[str, AcceleratorDesign] = {}
    for pattern in patterns:
        names = [scheme.name for scheme in find_schemes([pattern])]
        if not any(name in DESIGNS for name in names):
            raise RequestError(f"there is no accelerator for {pattern}: choose from {', '.join(DESIGNS)}")
        found |= {name: DESIGNS[name] for name in names if name in DESIGNS}
    return list(found.values())
