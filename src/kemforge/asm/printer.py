"""Writes routines and tables as text that both GCC and Clang assemble."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from textwrap import wrap
from typing import NamedTuple

from kemforge.asm.backend import BackEnd
from kemforge.asm.ir import WORD, Routine, Table
from kemforge.asm.target import Target
from kemforge.catalogue.cores import Core

Items = Iterable[Routine | Table]


class Listing(NamedTuple):
    text: str
    stack: int  # the most that any of its routines takes
    stack_with_fpu: int


def listing(build: Callable[[Target], Items], core: Core, fpu: str = "KF_FPU", effort: int = 0) -> Listing:
    """The text of what `build` returns, and of all that it refers to.

    On a core that may have an FPU it is built twice, and the preprocessor condition `fpu` picks if they differ.
    """
    backend, plain = Target(core).backend, list(build(Target(core, effort=effort)))
    builds = plain, list(build(Target(core, fpu=True, effort=effort))) if core.fpu else plain
    without, with_fpu = (_sections(items, backend) for items in builds)
    parts = [backend.preamble]
    for name in dict.fromkeys((*without, *with_fpu)):
        first, second = with_fpu.get(name, ""), without.get(name, "")
        parts.append(first if first == second else f"#if {fpu}\n{first}#else\n{second}#endif\n")
    stacks = [max((item.stack for item in items if isinstance(item, Routine)), default=0) for items in builds]
    return Listing("\n".join(parts), *stacks)


def source(build: Callable[[Target], Items], core: Core, fpu: str = "KF_FPU") -> str:
    return listing(build, core, fpu).text


def _sections(items: Items, backend: BackEnd) -> dict[str, str]:
    """Each has a section of its own, so that the linker can drop it. Tables that are only referred to are local."""
    named = list(items)
    found = {}
    for item in named:
        for part in item.closure() if isinstance(item, Routine) else [item]:
            if part.name not in found:
                lines = _routine(part, backend) if isinstance(part, Routine) else _table(part, part in named)
                found[part.name] = "".join(f"{line}\n" for line in lines)
    return found


def _symbol(name: str, section: str, kind: str, public: bool, alignment: int = 4) -> Iterator[str]:
    yield f'\t.section .{section}.{name},"{"ax" if kind == "function" else "a"}",%progbits'
    yield f"\t.p2align {alignment.bit_length() - 1}"
    if public:
        yield f"\t.global {name}"
    yield f"\t.type {name}, %{kind}"
    yield f"{name}:"


def _table(table: Table, public: bool) -> Iterator[str]:
    yield from _symbol(table.name, "rodata", "object", public, table.alignment)
    words = iter(table.words)
    while row := list(islice(words, 8)):
        yield "\t.word " + ", ".join(f"{word & WORD:#010x}" for word in row)
    yield f"\t.size {table.name}, . - {table.name}"


def _routine(routine: Routine, backend: BackEnd) -> Iterator[str]:
    if routine.contract:
        yield "/* " + "\n * ".join(line for part in routine.contract.splitlines() for line in wrap(part, 114)) + " */"
    yield from _symbol(routine.name, "text", "function", not routine.private)
    yield "\t.cfi_startproc"
    if not routine.private:
        yield from backend.landing_pad
    for block in routine.blocks:
        if block.label:
            yield f"{block.label}:"
        for i in block.code:
            yield f"\t{backend.text(i)}"
            yield from (f"\t.cfi_{directive}" for directive in i.unwind)
    yield "\t.cfi_endproc"
    yield f"\t.size {routine.name}, . - {routine.name}"
