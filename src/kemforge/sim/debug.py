"""What an image's debug data says of its functions. If that is missing or damaged, it says nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import StrEnum
from typing import Any

from kemforge.sim.image import DAMAGE, Image

_ORIGINS = ("DW_AT_abstract_origin", "DW_AT_specification")
_ALIASES = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")
_SCALARS = ("base_type", "enumeration_type", "pointer_type", "reference_type", "rvalue_reference_type")
_FLOAT = 4  # DW_ATE_float
_MAX_LINKS = 64  # in one chain of references


class Kind(StrEnum):
    """Of a parameter, as far as a calling convention cares."""

    WORD = "word"
    INT64 = "int64"
    FLOAT = "float"
    DOUBLE = "double"

    @property
    def words(self) -> int:
        return 2 if self in (Kind.INT64, Kind.DOUBLE) else 1

    @property
    def floating(self) -> bool:
        return self in (Kind.FLOAT, Kind.DOUBLE)


def prototype(image: Image, address: int) -> list[Kind] | None:
    """The parameters of the function at an address. None if they are not known, or are not all scalars."""
    if "." in image.place(address).replace(".lto_priv.", ""):  # a compiler's clone need not keep its prototype
        return None
    with suppress(*DAMAGE):
        # The linker moves dropped functions to address 0.
        here = (die for die in _functions(image) if _value(die, "low_pc") in (address, address + 1))
        found = next((die for die in here if address or _name(die) in image.functions[:1]), None)
        if not found:
            return None
        die = _origin(found)
        result, children = _type(die), list(die.iter_children())
        if any(child.tag == "DW_TAG_unspecified_parameters" for child in children) or (result and not _kind(result)):
            return None
        kinds = [_kind(_type(child)) for child in children if child.tag == "DW_TAG_formal_parameter"]
        in_assembly = _value(die.cu.get_top_DIE(), "language") == 0x8001
        return None if in_assembly or None in kinds else [kind for kind in kinds if kind]
    return None


def inlined(image: Image, names: Collection[str]) -> set[str]:
    """Those of the functions whose code lies inside another, or under another name."""
    found = {name for name in names for symbol in image.functions if symbol.startswith(f"{name}.")}
    with suppress(*DAMAGE):
        for function in _functions(image) if names else ():
            start = _value(function, "low_pc")
            if start and image.is_code(start):
                found |= {_name(die) for die in _within(function) if die.tag == "DW_TAG_inlined_subroutine"}
    return found & set(names)


def _functions(image: Image) -> Iterator[Any]:
    if image.elf.has_dwarf_info():
        for unit in image.elf.get_dwarf_info(follow_links=False).iter_CUs():
            yield from (die for die in unit.get_top_DIE().iter_children() if die.tag == "DW_TAG_subprogram")


def _within(die: Any) -> Iterator[Any]:
    for child in die.iter_children():
        yield child
        yield from _within(child)


def _value(die: Any, attribute: str) -> Any:
    return getattr(die.attributes.get(f"DW_AT_{attribute}"), "value", None)


def _origin(die: Any) -> Any:
    for _ in range(_MAX_LINKS):
        if link := next((name for name in _ORIGINS if name in die.attributes), None):
            die = die.get_DIE_from_attribute(link)
    return die


def _name(die: Any) -> str:
    return bytes(_value(_origin(die), "name") or b"").decode(errors="replace")


def _type(die: Any) -> Any:
    """Without its typedefs and qualifiers. None for void."""
    for _ in range(_MAX_LINKS):
        if "DW_AT_type" not in die.attributes:
            break
        if (die := die.get_DIE_from_attribute("DW_AT_type")).tag.removeprefix("DW_TAG_") not in _ALIASES:
            return die
    return None


def _kind(type_: Any) -> Kind | None:
    if not type_ or type_.tag.removeprefix("DW_TAG_") not in _SCALARS or (size := _value(type_, "byte_size") or 4) > 8:
        return None
    if _value(type_, "encoding") == _FLOAT:
        return Kind.DOUBLE if size == 8 else Kind.FLOAT
    return Kind.INT64 if size == 8 else Kind.WORD
