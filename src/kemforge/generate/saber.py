"""Saber's ring: the tuner's fastest transform for each architecture, with its stages apart."""

from __future__ import annotations

from functools import partial

from kemforge.catalogue.cores import M0, M3, M4, RV32IMC, Core, Profile
from kemforge.generate._kernel import Variant, kernel, variant
from kemforge.tune.ntt.routes import routes
from kemforge.tune.request import Request, Ring

_NAME = "kf_saber_ring"
_SECRET, _RANK = 5, 4  # the largest of any set, as saber_ring.h promises

# The options `merge`, `unroll` and `lean` of an ntt plan. A lean one interpolates every product by itself.
_STYLES = {
    (M4, Profile.SPEED): (8, 16, 0),
    (M3, Profile.SPEED): (8, 4, 0),
    (M0, Profile.SPEED): (8, 2, 0),
    (RV32IMC, Profile.SPEED): (8, 2, 0),
    (M4, Profile.SMALL): (8, 4, 2),
    (M3, Profile.SMALL): (4, 1, 1),
    (M0, Profile.SMALL): (4, 1, 1),
    (RV32IMC, Profile.SMALL): (4, 1, 1),
}


def _variant(core: Core, profile: Profile) -> Variant:
    merge, unroll, lean = _STYLES[core, profile]
    terms = 1 if lean else _RANK
    design = routes(Request(256, 2**13, Ring.NEGACYCLIC, core, _SECRET), terms)[0].design(merge, unroll, lean)
    assert design.evaluated_bytes == 1024, "kf_saber_evaluated has another size"
    return variant(core, partial(design.apart, _NAME, terms=terms), profile)


def files() -> dict[str, str]:
    return kernel("saber_ring", "Saber's ring.", [_variant(core, profile) for core, profile in _STYLES])
