"""Vector loads and stores: of neighbouring items, of items that have an address each, and of interleaved ones."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import Any

from kemforge.machine.operands import Address, State, Words, read_plainly
from kemforge.machine.record import Instruction
from kemforge.machine.table import form
from kemforge.machine.thumb.helium.vectors import ALL, TABLE, Lane, add, types, write_masked
from kemforge.machine.thumb.registers import FPU
from kemforge.machine.thumb.transfers import stepped
from kemforge.machine.usage import Unit, Usage
from kemforge.machine.words import Value, field, signed, word

_WORD = Lane("u", 32)
_ITEMS = {1: "b", 2: "h", 4: "w", 8: "d"}


def _move(lane: Lane, addresses: Iterable[Value], s: State, i: Instruction, mask: Value) -> None:
    """A lane that is switched off touches no memory, and is loaded as zero. One of 64 bits moves as two words."""
    if lane.width == 64:
        lane, addresses = _WORD, (word(at + half) for at in addresses for half in (0, 4))
    width, places = i.record.width, list(zip(addresses, lane.active(mask), strict=True))
    if i.record.stores:
        for (at, runs), x in zip(places, lane.of(read_plainly(s.get, i.operands[0])), strict=True):
            s.store(at, width, field(x, 0, 8 * width), runs)
    else:
        items = (s.load(at, width, runs) for at, runs in places)
        loaded = lane.vector(signed(x, 8 * width) if i.record.signed else x for x in items)
        write_masked(s, i, loaded, ALL, i.operands[0].numbers)


def _neighbours(lane: Lane, s: State, i: Instruction, mask: Value = ALL) -> None:
    start = i.start(s)
    _move(lane, (word(start + n * i.record.width) for n in range(128 // lane.width)), s, i, mask)
    i.move_base(s)


def _from_offsets(lane: Lane, scale: int, s: State, i: Instruction, mask: Value = ALL) -> None:
    offsets, start = Lane("u", lane.width).of(read_plainly(s.get, i.operands[2])), i.start(s)
    _move(lane, (word(start + word(offset) * scale) for offset in offsets), s, i, mask)


def _from_bases(lane: Lane, keeps: int, s: State, i: Instruction, mask: Value = ALL) -> None:
    """Each lane of a vector is a base. Of a lane of 64 bits only the lower word counts, and only that moves."""
    _, bases, offset = i.operands
    numbers = bases.numbers[:: lane.width // 32]
    addresses = [word(s.get(n) + offset) for n in numbers]
    _move(lane, addresses, s, i, mask)
    for number, address in zip(numbers, addresses, strict=True) if keeps else ():
        s.set(number, address)


def _by_lanes(lane: Lane, i: Instruction, usage: Usage) -> Usage:
    bases = 0 if i.find(Address) else i.record.file.mask(i.operands[1].numbers)
    return usage._replace(words=max(128 // lane.width, 4), address=usage.address | bases)


def _transfers(lane: Lane, item: int, loads: int) -> None:
    """All the forms that move items of so many bytes to or from lanes of this type."""
    name = f"v{('str', 'ldr')[loads]}{_ITEMS[item]}.{lane}"
    data, size = ">d:q" if not loads else "=d:q", item.bit_length() - 1
    traits: dict[str, Any] = {"width": min(item, 4), "signed": lane.sign == "s", "aligned": True}
    if item < 8:
        base = "1110 110P U0W{} nnnn ddd1" if 8 * item == lane.width else f"111u 110P U0W{{}} {size}nnn ddd0"
        pattern = base.format(loads).replace("u", "01"[lane.sign == "u"]) + lane.encode(" 111 zz iiiiiii")
        rules = {"a": partial(stepped, item), "when": lambda f: f.P or f.W}
        unit = Unit.VECTOR_LOAD if loads else Unit.VECTOR_STORE
        add(name, f"{data} @a", unit, None, pattern, rules, partial(_neighbours, lane), **traits)

    unit, way = (Unit.GATHER, "gather") if loads else (Unit.SCATTER, "scatter")
    traits |= {"refine": partial(_by_lanes, lane), "apart": bool(loads)}
    for scaled in range(1 + (item > 1)):
        pattern = lane.encode(f"111U 1100 100{loads} nnnn ddd0 111 zz {size >> 1}0{size & 1} mmm{scaled}")
        tag, shift = (f"scaled {way}", f", uxtw #{size}") if scaled else (way, "")
        syntax, operands = f"{{name}} {{0}}, [{{1}}, {{2}}{shift}]", f"{data} @a:bare @m:q"
        effect, rules = partial(_from_offsets, lane, item**scaled), {"a": lambda f: Address(f.n)}
        add(f"{name} {tag}", operands, unit, None, pattern, rules, effect, syntax=syntax, **traits)
    for keeps, (tag, mark) in enumerate((("bases", ""), ("stepped bases", "!"))) if item >= 4 else ():
        pattern = f"11111101 U0{keeps}{loads} mmm0 ddd1 111{item // 8} 0iiiiiii"
        syntax, operands = f"{{name}} {{0}}, [{{1}}, {{2}}]{mark}", f"{data} {'@&'[keeps]}m:q #i"
        effect, rules = partial(_from_bases, lane, keeps), {"i": lambda f: item * (f.i if f.U else -f.i)}
        add(f"{name} {tag}", operands, unit, None, pattern, rules, effect, syntax=syntax, **traits)


for _item, _lane in product(_ITEMS, types("", (8, 16, 32, 64))):
    if 8 * _item == _lane.width or 8 * _item < _lane.width < 64:
        _transfers(_lane, _item, 0)
        for _sign in "us" if 8 * _item < _lane.width else "u":
            _transfers(Lane(_sign, _lane.width), _item, 1)

# For two vectors and for four, the words of memory that each step moves.
_STEPS = {2: ((0, 1, 6, 7), (2, 3, 4, 5)), 4: ((0, 1, 10, 11), (2, 3, 12, 13), (4, 5, 14, 15), (6, 7, 8, 9))}


def _interleaved(lane: Lane, ways: int, step: int, s: State, i: Instruction) -> None:
    """Item n of memory belongs to lane n // ways of vector n % ways. No predicate applies."""
    numbers, per_word, start = i.operands[0].numbers, 32 // lane.width, i.start(s)
    held = {n: lane.of(s.get(n))[:per_word] for n in numbers}
    changed = set()
    for at in _STEPS[ways][step]:
        items = range(at * per_word, (at + 1) * per_word)
        places = [(numbers[n % ways * 4 + n // ways // per_word], n // ways % per_word) for n in items]
        if i.record.stores:
            s.store(word(start + 4 * at), 4, lane.vector(held[number][k] for number, k in places))
            continue
        for (number, k), x in zip(places, lane.of(s.load(word(start + 4 * at), 4)), strict=False):
            held[number][k] = x
            changed.add(number)
    for number in sorted(changed):
        s.set(number, lane.vector(held[number]))
    i.move_base(s)


def _vectors(ways: int, f: Any) -> Words | None:
    return Words(FPU[4 * f.d : 4 * (f.d + ways)]) if f.d + ways <= 8 else None


def _block(ways: int, f: Any) -> Address:
    return Address(f.n, 0, 16 * ways if f.W else None)


for _lane, _ways, _loads in product(types(""), _STEPS, (0, 1)):
    for _step in range(_ways):
        _pattern = _lane.encode(f"11111100 10W{_loads} nnnn ddd1 111 zz {_step:02b} 0000 {_ways // 4}")
        _form = form(_pattern, l=partial(_vectors, _ways), a=partial(_block, _ways))
        _operands, _unit = ("|l:qlist", Unit.INTERLEAVED_LOAD) if _loads else (">l:qlist", Unit.VECTOR_STORE)
        _name, _effect = f"v{('st', 'ld')[_loads]}{_ways}{_step}.{_lane}", partial(_interleaved, _lane, _ways, _step)
        TABLE.add(_name, f"{_operands} @a:block", _unit, None, _form, effect=_effect, aligned=True)
