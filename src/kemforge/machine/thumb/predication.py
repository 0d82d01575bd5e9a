"""Armv8.1-M's loops, and what switches the lanes of a vector off: a `vpt` block, or the tail of a loop.

The low four bits of MASKING are what is left of the block's mask. The bits above them are the logarithm of the lanes
that a loop counts in each vector, or 0 outside such a loop. While MASKING is not zero, `masked` replaces each record.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from kemforge.machine.isa import Feature
from kemforge.machine.operands import Label, State
from kemforge.machine.record import Instruction, Record
from kemforge.machine.table import form
from kemforge.machine.thumb.helium import MASKABLE
from kemforge.machine.thumb.registers import FPSCR, LR, MASKING, P0, table
from kemforge.machine.thumb.transfers import stepped
from kemforge.machine.usage import Unit
from kemforge.machine.words import Value, by_amount, field, invert, join, less, select, shift_left, word

TABLE = table("mve", needs=Feature.VECTOR)
add = TABLE.add


def _state(s: State) -> tuple[Value, Value]:
    return field(s.get(MASKING), 0, 4), field(s.get(MASKING), 4, 3)


def _set_state(s: State, block: Value, tail: Value) -> None:
    s.set(MASKING, join(((block, 4), (tail, 3))))


def _under_mask(record: Record, s: State, i: Instruction) -> None:
    """After each instruction of a block, the top bit of its mask says whether the next takes the other lanes."""
    block, tail = _state(s)
    left = select(less(0, tail), s.get(LR), 16)  # lanes
    limit = by_amount(shift_left, select(less(left, 16), left, 16), field(4 - tail, 0, 2))  # bytes
    mask = select(less(0, block), s.get(P0), 0xFFFF) & join((less(n, limit), 1) for n in range(16))
    s.steer(mask)
    if P0 in record.writes:
        predicate = record.compute(*i.inputs(s)) & mask
    else:
        predicate = s.get(P0)
        record.effect(s, i, mask)  # type: ignore[call-arg]
    s.set(P0, select(less(8, block), invert(predicate, 16), predicate))
    _set_state(s, i.operands[-1] if record.name.startswith("vpt") else shift_left(block, 1), tail)


def masked(record: Record) -> Record:
    return replace(record, effect=partial(_under_mask, record)) if record in MASKABLE else record


def _open_block(s: State, i: Instruction) -> None:
    _set_state(s, i.operands[0], _state(s)[1])


def _start(tail: int, s: State, i: Instruction) -> None:
    """A loop that would not run at all is jumped over, if there is a label."""
    count = s.get(i.operands[1].numbers[0])
    runs = less(0, count) if i.find(Label) else 1
    s.set(LR, select(runs, count, s.get(LR)) if i.find(Label) else count)
    if tail:
        _set_state(s, _state(s)[0], select(runs, tail, _state(s)[1]))
    if i.find(Label):
        s.jump(i.target(s), runs ^ 1)


def _end(counts_lanes: bool, s: State, i: Instruction) -> None:
    (block, tail), left = _state(s), s.get(LR)
    step = by_amount(shift_left, 1, tail) if counts_lanes else 1
    again = less(step, left)
    s.set(LR, select(again, word(left - step), left))
    if counts_lanes:
        _set_state(s, block, select(again, tail, 0))
    s.jump(i.target(s), again)


def _label(sign: int, f: Any) -> Label:
    return Label(4 + sign * (4 * f.h + 2 * f.l))


_LOOP, _FAR, _HERE = "11110000 0{} {} {}", "1100 l hhhhhhhhhh 1", "1110 0000 0000 0001"
_AHEAD: dict[str, Any] = {"d": LR, "l": partial(_label, 1)}
_BACK: dict[str, Any] = {"d": LR, "l": partial(_label, -1)}
# fmt: off
for _size in range(5):
    _tail, _in, _op = f"tp.{8 << _size}" if _size < 4 else "", "mve" if _size < 4 else "v8.1", f"{_size:03b}"
    _effect = partial(_start, 4 - _size)
    add(f"dls{_tail}", "=d n", Unit.ADD, None, form(_LOOP.format(_op, "nnnn", _HERE), _in, d=LR), effect=_effect)
    add(f"wls{_tail}", "=d n #l:label", Unit.BRANCH, None, form(_LOOP.format(_op, "nnnn", _FAR), _in, **_AHEAD),
        effect=_effect)
add("le", "&d #l:label", Unit.LOOP, None, form(_LOOP.format("000", "1111", _FAR), "v8.1", **_BACK),
    effect=partial(_end, False))
add("letp", "&d #l:label", Unit.LOOP, None, form(_LOOP.format("001", "1111", _FAR), **_BACK),
    effect=partial(_end, True))
add("le forever", "#l:label", Unit.LOOP, None, form(_LOOP.format("010", "1111", _FAR), "v8.1", **_BACK),
    effect=lambda s, i: s.jump(i.target(s)))
add("lctp", "", Unit.LOGIC, None, form(_LOOP.format("000", "1111", _HERE)),
    effect=lambda s, _: _set_state(s, _state(s)[0], 0))

_CONTROL: dict[str, Any] = {"floating": True}
add("vpst", "#k", Unit.VECTOR_CONTROL, None, form("11111110 0k11 0001 kkk0 1111 0100 1101", when=lambda f: f.k),
    effect=_open_block, reads=(P0,), **_CONTROL)
add("vmrs predicate", "=t", Unit.VECTOR_CONTROL, lambda predicate: predicate,
    form("11101110 1111 1101 tttt 1010 0001 0000"), reads=(P0,), syntax="{name} {0}, p0", **_CONTROL)
add("vmsr predicate", "t", Unit.VECTOR_CONTROL, None, form("11101110 1110 1101 tttt 1010 0001 0000"),
    effect=lambda s, i: s.set(P0, field(i.inputs(s)[0], 0, 16)), writes=(P0,), syntax="{name} p0, {0}", **_CONTROL)
add("vmrs status", "=t", Unit.VECTOR_CONTROL, lambda status: status & 0xF800_0000,
    form("11101110 1111 0010 tttt 1010 0001 0000"), reads=(FPSCR,), syntax="{name} {0}, fpscr_nzcvqc", **_CONTROL)
add("vmsr status", "t", Unit.VECTOR_CONTROL, None, form("11101110 1110 0010 tttt 1010 0001 0000"),
    effect=lambda s, i: s.set(FPSCR, s.get(FPSCR) & 0x07FF_FFFF | i.inputs(s)[0] & 0xF800_0000),
    syntax="{name} fpscr_nzcvqc, {0}", **_CONTROL)
# fmt: on


def _load_predicate(s: State, i: Instruction) -> None:
    s.set(P0, field(s.load(i.start(s), 4), 0, 16))
    i.move_base(s)


def _store_predicate(s: State, i: Instruction) -> None:
    s.store(i.start(s), 4, s.get(P0))
    i.move_base(s)


_SAVED: dict[str, Any] = {"syntax": "{name} p0, {0}", "aligned": True, **_CONTROL}
_STORE, _LOAD = (
    form(f"1110110P U1W{n} nnnn 1010 1111 1iiiiiii", a=partial(stepped, 4), when=lambda f: f.P or f.W) for n in (0, 1)
)
add("vldr predicate", "@a", Unit.LOAD, None, _LOAD, effect=_load_predicate, writes=(P0,), **_SAVED)
add("vstr predicate", "@a", Unit.STORE, None, _STORE, effect=_store_predicate, reads=(P0,), **_SAVED)
