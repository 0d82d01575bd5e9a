"""Tables of records, and the decoder that their encodings make."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import groupby
from types import SimpleNamespace
from typing import Any, NamedTuple

from kemforge.machine.operands import Address, Condition, Kind, Operand, RegisterFile, Role, Words
from kemforge.machine.record import Function, Instruction, Record, nothing
from kemforge.machine.usage import Unit

Rule = Callable[[Any], Any]  # of the fields of an encoding, which are its attributes
_OPERAND = re.compile(r"([^\w ]*)(\w)(?::(\w+))?")


class Form(NamedTuple):
    pattern: str
    extensions: str | None
    when: Rule | None
    sp: str
    pc: str
    rules: Mapping[str, Rule | str | int]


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

    def add(
        self, name: str, operands: str, unit: Unit, compute: Function | None = None, *forms: Form, **traits: Any
    ) -> Record:
        """Each operand is the mark of its `Role`, a letter, and after a colon its kind if that is not the usual."""
        assert name not in self.records, name
        parsed = []
        for mark, letter, kind in _OPERAND.findall(operands):
            usual = {Role.CONSTANT: "constant", Role.ADDRESS: "address"}.get(Role(mark), "r")
            parsed.append(Operand(letter, Role(mark), self.kinds[kind or usual]))
        record = Record(self.file, name, (*parsed,), unit, compute or nothing, **self._traits | traits)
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
        self.file, self._mask = self._tables[0].file, lru_cache(None)(mask)
        self.records = {name: record for table in self._tables for name, record in table.records.items()}
        self._keys, self._like = keys, lru_cache(None)(self._forms_like)
        self.decode = lru_cache(1 << 16)(self._decode)

    @cached_property
    def _forms(self) -> list[tuple[int, int, Form, Record]]:
        """Each with the mask of its fixed bits and their value. The most particular come first."""
        pairs = (pair for table in self._tables for pair in table.forms)
        found = [(int(re.sub("[^1]", "0", x.pattern.replace("0", "1")), 2), x, record) for x, record in pairs]
        found.sort(key=lambda item: -item[0].bit_count())
        return [(mask, int(re.sub("[^1]", "0", x.pattern), 2), x, record) for mask, x, record in found]

    def _forms_like(self, size: int, key: int, bits: int) -> list[tuple[int, int, Form, Record]]:
        return [x for x in self._forms if len(x[2].pattern) == 8 * size and not (x[1] ^ bits) & x[0] & key]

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
            if self._guards and isinstance(value, Words | Address):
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


@lru_cache(None)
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
