"""Tables of records, and the decoder that their encodings make."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import groupby
from string import ascii_letters
from types import SimpleNamespace
from typing import Any, NamedTuple

from kemforge.machine.operands import Address, Condition, Kind, Operand, RegisterFile, Role, Words
from kemforge.machine.record import Function, Instruction, Record, nothing
from kemforge.machine.usage import Unit

Rule = Callable[[Any], Any]  # of the fields of an encoding, which are its attributes
_ONES = str.maketrans(dict.fromkeys(f"{ascii_letters}-", "0"))  # leaves of a pattern the bits that must be set


class Form(NamedTuple):
    pattern: str
    extensions: str | None
    when: Rule | None
    sp: str
    pc: str
    rules: Mapping[str, Rule | str | int]


_Encoding = tuple[int, int, Form, Record]  # the mask of a form's fixed bits, and their value


def form(
    pattern: str,
    extensions: str | None = None,
    *,
    when: Rule | None = None,
    sp: str = "",
    pc: str = "",
    **rules: Rule | str | int,
) -> Form:
    """One encoding, from its top bit down. The bits of each letter make a field, and `-` is a bit that is ignored.

    An operand is the field of its letter, unless `rules` gives another letter, a number or a function. The field S says
    whether flags are set. Where a family keeps sp and pc apart, only the operands named here may be those registers.
    """
    return Form(pattern.replace(" ", ""), extensions, when, sp, pc, rules)


def signed_field(value: int, width: int) -> int:
    return value - (value >> width - 1 << width)


class Table:
    """`extensions` is what an encoding of 2 and of 4 bytes needs, unless it says otherwise."""

    def __init__(self, file: RegisterFile, kinds: Mapping[str, Kind], extensions: tuple[str, str], **traits: Any):
        self.file, self.kinds, self.extensions, self._traits = file, kinds, extensions, traits
        self.records: dict[str, Record] = {}
        self.forms: list[tuple[Form, Record]] = []
        self._operand = cache(self._read_operand)

    def _read_operand(self, text: str) -> Operand:
        marked, _, kind = text.partition(":")
        role = Role(marked[:-1])
        usual = {Role.CONSTANT: "constant", Role.ADDRESS: "address"}.get(role, "r")
        return Operand(marked[-1], role, self.kinds[kind or usual])

    def add(
        self, name: str, operands: str, unit: Unit, compute: Function | None = None, *forms: Form, **traits: Any
    ) -> Record:
        """Each operand is the mark of its `Role`, a letter, and after a colon its kind if that is not the usual."""
        assert name not in self.records, name
        parsed = tuple(map(self._operand, operands.split()))
        record = Record(self.file, name, parsed, unit, compute or nothing, **self._traits | traits)
        self.records[name] = record
        for each in forms:
            usual = self.extensions[len(each.pattern) == 32]
            self.forms.append((each if each.extensions else each._replace(extensions=usual), record))
        return record


class Family:
    """All the instructions of the sets that share their encodings. What no record describes is refused."""

    def __init__(
        self,
        tables: Iterable[Table],
        size_of: Callable[[bytes], int],
        number: Callable[[bytes], int],
        keys: tuple[int, int],
        guards: bool = False,
        mask: Callable[[Record], Record] = lambda record: record,
    ) -> None:
        """`size_of` takes an instruction's first two bytes, and `number` all its bits. See `form` for `guards`.

        `keys` are the bits that do most to tell instructions of 2 and of 4 bytes apart, which makes decoding quick.
        `mask` gives what stands in the place of a record while lanes may be switched off.
        """
        self._tables, self.size_of, self._number, self._guards = (*tables,), size_of, number, guards
        self.file, self._mask = self._tables[0].file, cache(mask)
        self.records = {name: record for table in self._tables for name, record in table.records.items()}
        self._keys, self._like = keys, cache(self._forms_like)
        self.decode = lru_cache(1 << 16)(self._decode)

    @cached_property
    def _forms(self) -> dict[int, list[_Encoding]]:
        """By size in bytes. The most particular come first."""
        found: dict[int, list[_Encoding]] = {2: [], 4: []}
        for each, record in (pair for table in self._tables for pair in table.forms):
            fixed, value = (int(x.translate(_ONES), 2) for x in (each.pattern.replace("0", "1"), each.pattern))
            found[len(each.pattern) // 8].append((fixed, value, each, record))
        return {size: sorted(forms, key=lambda item: -item[0].bit_count()) for size, forms in found.items()}

    def _forms_like(self, size: int, key: int, bits: int) -> list[_Encoding]:
        return [x for x in self._forms[size] if not (x[1] ^ bits) & x[0] & key]

    def walk(self, start: int, code: bytes) -> Iterator[tuple[int, Instruction | None]]:
        """Each address in a stretch of code, with the instruction there if it has a record."""
        at, block = 0, list[Condition]()
        while at + 1 < len(code):
            end, condition = at + self.size_of(code[at : at + 2]), block.pop(0) if block else None
            yield start + at, (i := self.decode(code[at:end], condition) if end <= len(code) else None)
            block += i.block if i else ()
            at = end

    def _decode(self, code: bytes, condition: Condition | None = None, masked: bool = False) -> Instruction | None:
        """Exactly one instruction. It is `masked` while a predicate or the tail of a loop may switch lanes off."""
        bits = self._number(code)
        key = self._keys[len(code) == 4]
        for mask, value, each, record in self._like(len(code), key, bits & key):
            if bits & mask == value:
                fields = _fields(each.pattern, bits)
                if (operands := self._operands(each, record, fields)) is None:
                    continue
                # Under a condition, the short forms that would set the flags leave them alone.
                sets = record.may_set_flags and ("S" in each.rules or vars(fields).get("S") == 1)
                sets = record.compares or (sets and not (condition and len(code) == 2))
                chosen = self._mask(record) if masked else record
                found = Instruction(chosen, operands, len(code), sets, condition, each.extensions or "")
                if not self._guards or _is_predictable(found):
                    return found
        return None

    def _operands(self, each: Form, record: Record, fields: SimpleNamespace) -> tuple[Any, ...] | None:
        if each.when and not each.when(fields):
            return None
        values = []
        for letter, _, kind in record.operands:
            rule = each.rules.get(letter, letter)
            value = getattr(fields, rule) if isinstance(rule, str) else rule(fields) if callable(rule) else rule
            # A flexible operand is a constant, unless its rule says otherwise.
            if kind.registers and isinstance(value, int) and (kind.letter != "o" or isinstance(rule, str)):
                value = Words(kind.registers.member(value)) if value < kind.registers.length else None
            if value is None:
                return None
            if self._guards and isinstance(value, (Words, Address)):
                rest = value.numbers[isinstance(value, Address) :]
                if (self.file.sp in rest and letter not in each.sp) or (
                    self.file.pc in value.numbers and letter not in each.pc
                ):
                    return None
            values.append(value)
        return (*values,)


def _is_predictable(i: Instruction) -> bool:
    """No register may be written twice."""
    address, written = i.address, [*i.written]
    if address and address.step is not None:
        written.append(address.base)
    return len(set(written)) == len(written)


@cache
def _layout(pattern: str) -> list[tuple[str, int, int]]:
    """Each run of a letter, with the place of its lowest bit and its length."""
    runs, left = [], len(pattern)
    for letter, run in groupby(pattern):
        left -= (length := len([*run]))
        if letter.isalpha():
            runs.append((letter, left, length))
    return runs


def _fields(pattern: str, bits: int) -> SimpleNamespace:
    fields: dict[str, int] = {}
    for letter, at, length in _layout(pattern):
        fields[letter] = fields.get(letter, 0) << length | bits >> at & (1 << length) - 1
    return SimpleNamespace(**fields)
