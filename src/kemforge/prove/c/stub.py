"""A stub takes a callee's place. It asserts what the contract requires, and then does all that the contract allows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, combinations

from kemforge.prove.c.contract import SIZEOF, WORKSPACE, Contract, check


@cache
def stub(contract: Contract) -> str:
    body = chain(_requirements(contract), _effects(contract), _promises(contract))
    return f"{contract.function.head} {{\n" + "\n".join(body) + "\n}\n"


def _requirements(contract: Contract) -> Iterator[str]:
    name = contract.name
    for parameter in contract.parameters.values():
        if parameter.type == WORKSPACE:
            yield check(f"KF_IS_OPEN({parameter.name})", f"{name} requires an open workspace")
    yield from (check(condition, f"{name} requires {condition}") for condition in contract.conditions)
    yield from contract.locate()
    for region in contract.regions:
        there, what = contract.if_there(region), f"{name} requires of {region.pointer}"
        in_pairs = region.has_range and region.bytes != "2 * (1)"
        alignment = "4" if in_pairs else f"__alignof__(*({region.pointer}))"
        yield there + check(f"__CPROVER_r_ok({region.at}, {region.size})", f"{what} {region.bytes} bytes")
        yield there + check(f"{alignment} == 1 || kf_low_bits({region.at}) % {alignment} == 0", f"{what} alignment")
        if region.kind == "READS_STRING":
            yield check(f"{region.at}[{region.size} - 1] == 0", f"{what} a NUL")
        elif region.kind in ("TAKES", "ADDS"):
            says = f"{'the range' if region.kind == 'TAKES' else 'room to add'} [{', '.join(region.rest)}]"
            yield there + check(f"KF_APPLY(KF_WITHIN, {region.before})", f"{what} {says}")
    allowed = [set(pair) for pair in contract.of("MAY_OVERLAP")]
    for a, b in combinations(contract.regions, 2):  # the harness keeps these apart
        nested = f"{a.root}.".startswith(f"{b.root}.") or f"{b.root}.".startswith(f"{a.root}.")
        if (a.is_written or b.is_written) and not nested and {a.root, b.root} not in allowed:
            says = f"{name} requires {a.pointer} and {b.pointer} apart"
            yield check(f"KF_APART({a.at}, {a.size}, {b.at}, {b.size})", says)


def _effects(contract: Contract) -> Iterator[str]:
    """A clause with a range comes last, since it may narrow one without."""
    for region in sorted(contract.regions, key=lambda region: region.kind != "WRITES"):
        there, parameter = contract.if_there(region), contract.parameters.get(region.pointer)
        if region.kind == "WRITES" and SIZEOF.fullmatch(region.bytes):
            yield f"{there} KF_DO_SETS({region.pointer}, {region.size});"
        elif region.kind == "WRITES" and parameter and parameter.type == "kf_coefficient":
            yield f"KF_DO_APPENDS({region.at}, {region.size});"
        elif region.is_written:
            arguments = region.range if region.has_range else ", ".join([region.at, region.size, *region.rest])
            yield f"{there} KF_DO_{region.kind}({arguments});"


def _promises(contract: Contract) -> Iterator[str]:
    """An assumption is no use to CBMC for a loop's bound, or for where a pointer points. So those are assigned too."""
    written = [region.pointer for region in contract.regions if region.kind == "WRITES"]

    def may_set(place: str) -> bool:
        return place == "kf_result" or any(place.startswith(f"{p}->") or p == f"&{place}" for p in written)

    if (result := contract.function.result) != "void":
        yield f"{result} kf_result;"
    if contract.returns_into:
        yield f"kf_result = {contract.returns_into} + kf_any_size();"
    for promise in contract.promises:
        if (known := re.fullmatch(r"(\w[\w.>-]*) == ([^=&|?]+)", promise)) and may_set(known[1]):
            yield f"{known[1]} = {known[2]};"
        if (inside := re.search(r"KF_IS_IN\((\w+->\w+), (\w+),", promise)) and may_set(inside[1]):
            yield f"{inside[1]} = kf_any_size() ? {inside[2]} + kf_any_size() : 0;"
        yield f"__CPROVER_assume({promise});"
    if result != "void":
        yield "return kf_result;"
