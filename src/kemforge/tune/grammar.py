"""Which methods and options a plan for q a power of two may hold, and in what order."""

from __future__ import annotations

from kemforge.errors import RequestError
from kemforge.kernels.product import toom
from kemforge.tune.plan import Plan
from kemforge.tune.request import Request, Ring

AUTO = Plan("auto")

_SPLIT = ("shared", "looped", "unrolled", "serial", "fused", "columns")
_OPTIONS = {
    "schoolbook": ("tile", "edge"),
    **dict.fromkeys(toom.METHODS, _SPLIT),
    "karatsuba": (*_SPLIT, "inplace", "edge"),
    **dict.fromkeys(("toeplitz", "fold", "horner"), ("columns",)),
    AUTO.method: (),
}
_MOST = {"columns": 64, "tile": 32, "edge": 31}  # the options that take a number
_RING_METHODS = ("toeplitz", "fold", "horner")
_INNERMOST = ("schoolbook", "horner", AUTO.method)
METHODS = tuple(_OPTIONS)


def check(plan: Plan, request: Request, bits: int) -> Plan:
    """Say what is wrong with a plan, if anything. A plain product in a ring comes back inside `fold`."""
    for level in plan.levels():
        _check_level(level)
        if level.method in _RING_METHODS and (level is not plan or request.ring == Ring.PLAIN):
            raise RequestError(f"{level.method} reduces into a ring: it stands outermost, and not with --ring plain")
    if plan.method == "toeplitz" and len(request.wrap) > 1:
        raise RequestError(f"toeplitz needs a cyclic or negacyclic ring; use fold for {request.ring}")
    if spent(plan) > bits:
        prices = ", ".join(f"{name} {method.bits}" for name, method in toom.METHODS.items())
        raise RequestError(
            f"the plan spends {spent(plan)} bits of precision, and q = {request.q} leaves {bits} of 16. "
            f"Use a smaller q or cheaper levels (bits spent: {prices})"
        )
    return Plan("fold", plan) if request.wrap and plan.method not in (*_RING_METHODS, AUTO.method) else plan


def spent(plan: Plan) -> int:
    """Bits of precision."""
    return sum(toom.METHODS[level.method].bits for level in plan.levels() if level.method in toom.METHODS)


def _check_level(level: Plan) -> None:
    method = level.method
    if method not in _OPTIONS:
        raise RequestError(f"{method!r} cannot stand inside this plan; choose from {', '.join(METHODS)}")
    if method in _INNERMOST and level.inner:
        raise RequestError(f"{method} takes no inner plan: write it innermost")
    if method not in _INNERMOST and not level.inner:
        raise RequestError(f"{method} needs an inner plan: write {method}(schoolbook) or {method}(auto)")
    for key, value in level.options:
        if key not in _OPTIONS[method]:
            raise RequestError(
                f"{method} has no option {key!r}; its options are: {', '.join(_OPTIONS[method]) or 'none'}"
            )
        if key in _MOST and not 1 <= (value or 0) <= _MOST[key]:
            raise RequestError(f"write {key}=N, with N from 1 to {_MOST[key]}")
        if key not in _MOST and value is not None:
            raise RequestError(f"{key} takes no number")
        if key == "tile" and value != 1 and (value or 0) % 2:
            raise RequestError("write tile=N with N even, or 1")
