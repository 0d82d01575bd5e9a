"""Thumb's loads and stores."""

from __future__ import annotations

from functools import partial
from typing import Any

from kemforge.machine.operands import Address, State, Words
from kemforge.machine.record import Instruction, transfer
from kemforge.machine.table import Form, Table, form
from kemforge.machine.thumb.registers import LR, PC, SP, table
from kemforge.machine.usage import Unit
from kemforge.machine.words import opaque, word

TABLE = table(effect=transfer)
add = TABLE.add


def stepped(scale: int, f: Any) -> Address:
    """From a base n and a count i: U adds it, P does so before the access, and W keeps the sum."""
    step = scale * f.i if f.U else -scale * f.i
    return Address(f.n, step if getattr(f, "P", 1) else 0, step if getattr(f, "W", 0) else None)


def _offset(scale: int, f: Any) -> Address:
    return Address(getattr(f, "n", SP), scale * getattr(f, "i", 0))


def _indexed(f: Any) -> Address:
    return Address(f.n, indexer=f.m, shift=getattr(f, "i", 0))


def _literal(scale: int, f: Any) -> Address:
    return Address(PC, scale * f.i if getattr(f, "U", 1) else -scale * f.i)


def _wide(op: str, target: str = "tttt", **special: str) -> list[Form]:
    """`op` has the bits for a sign, for the size and for a load."""
    start, rest = f"1111100 {op[0]}", f"{op[1:]} nnnn {target}"
    forms = [
        form(f"{start} 1 {rest} iiiiiiiiiiii", a=partial(_offset, 1), when=None, **special),
        form(f"{start} 0 {rest} 1PUW iiiiiiii", a=partial(stepped, 1), when=lambda f: f.P or f.W, **special),
        form(f"{start} 0 {rest} 0000 00ii mmmm", a=_indexed, when=None, **special),
    ]
    literal = f"{start} U {op[1:]} 1111 {target} iiiiiiiiiiii"
    return forms + (
        [form(literal, a=partial(_literal, 1), sp="t", pc="a" + special.get("pc", ""))] if op[3] == "1" else []
    )


def _single(name: str, op: str, indexed: str, short: str = "", *more: Form) -> None:
    width, loads = 1 << int(op[1:3], 2), op[3] == "1"
    forms = [*_wide(op, **({"sp": "t", "pc": "t" if loads else ""} if width == 4 else {})), *more]
    forms += [form(f"0101 {indexed} mmm nnn ttt", a=_indexed)]
    forms += [form(f"{short} iiiii nnn ttt", a=partial(_offset, width))] if short else []
    operands, unit = ("=t @a", Unit.LOAD) if loads else (">t @a", Unit.STORE)
    add(name, operands, unit, None, *forms, width=width, signed=op[0] == "1")


_FROM_POOL = form("01001 ttt iiiiiiii", a=partial(_literal, 4), pc="a")
_single("ldr", "0101", "100", "01101", form("10011 ttt iiiiiiii", a=partial(_offset, 4)), _FROM_POOL)
_single("str", "0100", "000", "01100", form("10010 ttt iiiiiiii", a=partial(_offset, 4)))
_single("ldrh", "0011", "101", "10001")
_single("strh", "0010", "001", "10000")
_single("ldrb", "0001", "110", "01111")
_single("strb", "0000", "010", "01110")
_single("ldrsh", "1011", "111")
_single("ldrsb", "1001", "011")


def _listed(extra: int, f: Any) -> Words | None:
    bits = f.l | getattr(f, "x", 0) << extra
    return Words(tuple(n for n in range(16) if bits >> n & 1)) if bits else None


def run_of(base: int, count: int, down: bool, moves: bool) -> Address:
    """Where a list of words lies."""
    return Address(base, -4 * count if down else 0, (-4 * count if down else 4 * count) if moves else None)


def _run(down: bool, loads: bool, f: Any) -> Address:
    """A short load keeps its base only if it does not load it."""
    base = getattr(f, "n", SP)
    return run_of(base, f.l.bit_count() + getattr(f, "x", 0), down, getattr(f, "W", not (loads and f.l >> base & 1)))


def add_list(to: Table, name: str, loads: bool, kind: str, *forms: Form) -> None:
    """A push or pop does not show its base."""
    operands, unit = (f"@a:base =l:{kind}", Unit.LOAD_MANY) if loads else (f"@a:base >l:{kind}", Unit.STORE_MANY)
    syntax = "{name} {1}" if "push" in name or "pop" in name else ""
    to.add(name, operands, unit, None, *forms, effect=transfer, aligned=True, syntax=syntax)


for _name, _loads, _down, _patterns in (
    ("ldm", True, False, ("11101000 10W1 nnnn llllllllllllllll", "11001 nnn llllllll")),
    ("stm", False, False, ("11101000 10W0 nnnn llllllllllllllll", "11000 nnn llllllll")),
    ("ldmdb", True, True, ("11101001 00W1 nnnn llllllllllllllll",)),
    ("stmdb", False, True, ("11101001 00W0 nnnn llllllllllllllll",)),
    ("pop", True, False, ("11101000 1011 1101 llllllllllllllll", "1011110 x llllllll")),
    ("push", False, True, ("11101001 0010 1101 llllllllllllllll", "1011010 x llllllll")),
):
    _rules: dict[str, Any] = {"a": partial(_run, _down, _loads), "l": partial(_listed, PC if _loads else LR)}
    add_list(TABLE, _name, _loads, "list", *(form(each, pc="l" if _loads else "", **_rules) for each in _patterns))

_PAIR: dict[str, Any] = {"a": partial(stepped, 4), "when": lambda f: (f.P or f.W) and not (f.n == PC and f.W)}
add(
    "ldrd",
    "=t =u @a",
    Unit.LOAD_MANY,
    None,
    form("1110100P U1W1 nnnn tttt uuuu iiiiiiii", pc="a", **_PAIR),
    aligned=True,
)
add("strd", ">t >u @a", Unit.STORE_MANY, None, form("1110100P U1W0 nnnn tttt uuuu iiiiiiii", **_PAIR), aligned=True)


def _store_exclusive(s: State, i: Instruction) -> None:
    transfer(s, i)
    i.write(s, opaque())


def _ordered(name: str, pattern: str, extensions: str, width: int) -> None:
    """An exclusive access, or one that acquires or releases."""
    each = form(f"11101000 {pattern}", extensions, a=partial(_offset, 4))
    operands, unit = ("=t @a", Unit.LOAD) if name[0] == "l" else (">t @a", Unit.STORE)
    if "dddd" in pattern:
        add(name, f"=d {operands}", unit, None, each, width=width, aligned=True, effect=_store_exclusive, exact=False)
    else:
        add(name, operands, unit, None, each, width=width, aligned=True, exact=False)


_ordered("ldrex", "0101 nnnn tttt 1111 iiiiiiii", "baseline", 4)
_ordered("strex", "0100 nnnn tttt dddd iiiiiiii", "baseline", 4)
for _n, _size in enumerate(("b", "h", "")):
    for _load, _store, _op in (("ldrex", "strex", "01"), ("lda", "stl", "10"), ("ldaex", "stlex", "11")):
        if _size or _op != "01":
            _end, _in = f"nnnn tttt 1111 {_op}{_n:02b}", "baseline" if _op == "01" else "v8"
            _ordered(_load + _size, f"1101 {_end} 1111", _in, 1 << _n)
            _ordered(_store + _size, f"1100 {_end} {'1111' if _op == '10' else 'dddd'}", _in, 1 << _n)


def _table_branch(s: State, i: Instruction) -> None:
    s.jump(word(s.get(PC) + 5 + 2 * s.load(i.start(s), i.record.width)))


def _preload(s: State, i: Instruction) -> None:
    s.load(i.start(s), 0)


for _n, _name in enumerate(("tbb", "tbh")):
    _form = form(
        f"11101000 1101 nnnn 1111 0000 000{_n} mmmm", a=partial(lambda n, f: Address(f.n, 0, None, f.m, n), _n), pc="a"
    )
    add(_name, "@a", Unit.LOAD, None, _form, effect=_table_branch, width=1 << _n, writes=(PC,))
for _n, _name in enumerate(("pld", "pli")):
    add(_name, "a:address", Unit.NOP, None, *_wide(f"{_n}001", "1111"), effect=_preload, exact=False)
