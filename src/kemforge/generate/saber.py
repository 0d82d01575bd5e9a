"""Saber's ring products: the tuner's transforms, with their stages apart."""

from __future__ import annotations

from functools import partial

from kemforge.asm import library_file, source
from kemforge.catalogue.cores import M0, M3, M4
from kemforge.tune.ntt.routes import routes
from kemforge.tune.request import Request, Ring

_NAME = "kf_saber_ring"
_SECRET, _RANK = 5, 4  # the largest of any set, as saber_ring.h promises


def files() -> dict[str, str]:
    found = {}
    for core in (M4, M3, M0):
        request = Request(256, 2**13, Ring.NEGACYCLIC, core, _SECRET)
        for profile, lean, terms in (("speed", 0, _RANK), ("small", 1, 1)):
            route = routes(request, terms)[0]
            design = route.design({"merge": 8, "unroll": 1 if lean and core is not M4 else 8, "lean": lean})
            body = source(partial(design.apart, _NAME, terms=terms), core)
            condition = f"KF_ARCH == KF_{core.arch.name} && {'' if lean else '!'}defined(KF_SMALL)"
            text = library_file(f"Saber's ring in the {profile} profile.", body, core, condition, depth=3)
            found[f"lib/arch/{core.arch.folder}/saber_ring/{profile}.S"] = text
    return found
