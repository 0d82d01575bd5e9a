"""Schemes, cores and profiles: the one list that headers, CMake, the commands and the docs come from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import TypeVar

from kemforge.catalogue import frodo, hybrid, kindi, ml_kem, ntru, ntruencrypt, ntruprime, rlizard, round5, saber
from kemforge.catalogue.cores import ALL_CORES, COMMON_CORES, VARIANTS, Core, Profile
from kemforge.catalogue.scheme import OPERATIONS, Scheme, Sizes, Status
from kemforge.errors import RequestError

__all__ = [
    "COMMON_CORES",
    "OPERATIONS",
    "SCHEMES",
    "Core",
    "Profile",
    "Scheme",
    "Sizes",
    "Status",
    "choose",
    "find_core",
    "find_profile",
    "find_scheme",
    "find_schemes",
]

SCHEMES: tuple[Scheme, ...] = tuple(
    scheme
    for family in (ml_kem, hybrid, saber, ntru, ntruencrypt, ntruprime, frodo, round5, rlizard, kindi)
    for scheme in family.SCHEMES
)

_T = TypeVar("_T")


def _canonical(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def choose(kind: str, name: str, known: Mapping[str, _T]) -> _T:
    """Look a user's word up, in any case and with `_` for `-`. An unknown one gets the nearest valid names."""
    key = _canonical(name)
    if key in known:
        return known[key]
    near = get_close_matches(key[:100], known, cutoff=0.55) or [other for other in known if key and key in other]
    hint = f"did you mean {' or '.join(near)}?" if near else f"choose from {', '.join(known)}"
    raise RequestError(f"unknown {kind} {name!r}: {hint}")


def find_scheme(name: str) -> Scheme:
    return choose("scheme", name, {scheme.name: scheme for scheme in SCHEMES})


def find_schemes(patterns: Iterable[str]) -> list[Scheme]:
    """Resolve names and shell patterns such as `ml-kem-*`, in the order given and with no repeats."""
    found: list[Scheme] = []
    for pattern in patterns:
        found += [s for s in SCHEMES if fnmatchcase(s.name, _canonical(pattern))] or [find_scheme(pattern)]
    return list(dict.fromkeys(found))


def find_core(name: str) -> Core:
    return choose("core", name.lower().replace("m0+", "m0plus"), {core.name: core for core in (*ALL_CORES, *VARIANTS)})


def find_profile(name: str) -> Profile:
    return choose("profile", name, {profile.value: profile for profile in Profile})
