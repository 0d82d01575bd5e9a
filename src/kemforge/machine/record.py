"""One record for each instruction: its operands and their roles, its syntax, its unit, its meaning and its encodings.

The assembler, the simulator, the audit and the prover know an instruction only through its record.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from kemforge.machine.isa import Feature
from kemforge.machine.operands import WRITTEN, Address, Condition, Label, Operand, RegisterFile, Role, State, Words
from kemforge.machine.usage import ACCESSES, BRANCHES, LOADS, STORES, Unit, Usage
from kemforge.machine.words import Value, field, shift_left, signed, word

Function = Callable[..., Value]
Effect = Callable[[State, "Instruction"], None]


def calculate(s: State, i: Instruction) -> None:
    """The meaning of an instruction that only computes its results."""
    inputs = i.inputs(s)
    i.write(s, i.record.compute(*inputs))
    for number in i.record.sticky:
        s.accrue(number, *inputs)


def transfer(s: State, i: Instruction) -> None:
    """The meaning of a plain load or store, of one word of a register after another."""
    record, start = i.record, i.start(s)
    for n, number in enumerate(i.moved):
        at = word(start + n * record.width)
        if record.stores:
            s.store(at, record.width, i.get(s, number))
        else:
            value = s.load(at, record.width)
            i.put(s, number, word(signed(value, 8 * record.width)) if record.signed else value)
    i.move_base(s)


def nothing(*_: object) -> int:
    return 0


def unknown(*_: object) -> None:
    """The meaning of an instruction that no tool but Unicorn may run."""
    raise NotImplementedError


@cache
def _are_met(needs: str, extensions: frozenset[str]) -> bool:
    return not any(extensions.isdisjoint(need.split("|")) for need in needs.split())


@dataclass(frozen=True, eq=False)
class Record:
    """A word after a space in `name` tells apart records that are written with the same mnemonic.

    `compute` takes every operand that is read, in the order of the text and as unsigned numbers or symbols, and then
    the implicit `reads`. Its value is exact: the results take its words, lowest first. `effect` is the whole meaning.
    """

    file: RegisterFile
    name: str
    operands: tuple[Operand, ...]
    unit: Unit
    compute: Function = nothing
    effect: Effect = calculate
    syntax: str = ""  # a format of `name` and the operands, if they are not simply listed
    needs: Feature = Feature.NONE  # to be asked for by a kernel. A back end builds one that needs nothing from others.
    reads: tuple[int, ...] = ()  # implicitly
    writes: tuple[int, ...] = ()
    sticky: tuple[int, ...] = ()  # the status words that it may add to
    may_set_flags: bool = False
    compares: bool = False  # it does nothing but set them
    commutes: bool = False
    apart: bool = False  # its result may share no register with a source
    width: int = 4  # bytes in each item that it moves to or from memory
    signed: bool = False  # a narrow item is loaded with its sign
    aligned: bool = False  # it faults on an unaligned address, even on a core that otherwise allows one
    floating: bool = False  # it needs the FPU's registers
    exact: bool = True  # if not, its meaning says only what depends on what, and nothing can be proved of it
    # Whether the audit should take each bit of a result to depend on all that any does, and spare itself the detail.
    coarse: Callable[[Instruction], object] = nothing
    refine: Callable[[Instruction, Usage], Usage] | None = None  # adds what the roles do not tell a pipeline

    def __repr__(self) -> str:
        return f"<{self.name}>"

    @property
    def mnemonic(self) -> str:
        return self.name.partition(" ")[0]

    @cached_property
    def in_place(self) -> bool:
        """Whether its results are also read."""
        return any(each.role.is_written and each.role is not Role.RESULT for each in self.operands)

    @property
    def loads(self) -> bool:
        return self.unit in LOADS

    @property
    def stores(self) -> bool:
        return self.unit in STORES

    def bind(
        self,
        outs: Sequence[int | Words] = (),
        ins: Sequence[int | Words] = (),
        imms: Sequence[Any] = (),
        shift: tuple[str, int] | None = None,
        address: Address | None = None,
        size: int = 4,
        sets_flags: bool = False,
        condition: Condition | None = None,
    ) -> Instruction:
        """An instruction as an assembler holds it. `shift` is that of the last of `ins`, which leave out an address.

        A plain number is one word, so it may also be a variable. The only operand of its side takes all as a list.
        """
        results, sources = ([x if isinstance(x, Words) else Words((x,)) for x in side] for side in (outs, ins))
        if shift:
            sources[-1] = sources[-1]._replace(shift=shift)
        constants, values = list(imms), list[Any]()
        for _, role, kind in self.operands:
            side = results if role.is_written else sources
            if kind.letter == "a":
                values.append(address)
            elif kind.letter == "l":
                values.append(Words(tuple(n for each in side for n in each.numbers)))
            else:
                left = constants if kind.letter == "i" or not side else side
                values.append(left.pop(0) if left else 0)
        return Instruction(self, (*values,), size, sets_flags or self.compares, condition)


@dataclass(frozen=True)
class Instruction:
    """A record with its operands, each of which is `Words`, an `Address`, a `Label`, a `Condition` or a constant."""

    record: Record
    operands: tuple[Any, ...]
    size: int = 4
    sets_flags: bool = False
    condition: Condition | None = None  # that an earlier instruction has put on it
    extensions: str = ""  # that its encoding needs. Each word may have `|` between some of which any will do.

    def find(self, kind: type) -> Any:
        """Its first operand of this type, or None."""
        for each in self.operands:
            if type(each) is kind:
                return each
        return None

    def numbers(self, *roles: Role) -> list[int]:
        pairs = zip(self.record.operands, self.operands, strict=True)
        return [n for operand, value in pairs if operand.role in roles for n in getattr(value, "numbers", ())]

    def is_in(self, extensions: frozenset[str]) -> bool:
        return _are_met(self.extensions, extensions)

    @property
    def address(self) -> Any:
        return self.find(Address)

    @property
    def calls(self) -> bool:
        """What links any other register than the usual is a part of its caller, such as a prologue."""
        return self.record.unit in (Unit.CALL, Unit.INDIRECT) and bool(self.usage.writes >> self.record.file.link & 1)

    @property
    def decides(self) -> bool:
        """Whether it is a branch with a condition of its own."""
        return self.record.unit in (Unit.BRANCH, Unit.LOOP) and len(self.operands) > 1

    @cached_property
    def written(self) -> list[int]:
        return self.numbers(*WRITTEN)

    @cached_property
    def moved(self) -> list[int]:
        """The words that go to or come from memory."""
        return self.numbers(Role.STORED) if self.record.stores else self.written

    @property
    def block(self) -> tuple[Condition, ...]:
        """The conditions that it puts on the instructions after it."""
        return self.find(tuple) or ()

    @cached_property
    def usage(self) -> Usage:
        record, file = self.record, self.record.file
        masks: dict[Role, int] = defaultdict(int)
        for (_, role, kind), value in zip(record.operands, self.operands, strict=True):
            if isinstance(value, (Words, Address)):
                masks[Role.EARLY if kind.letter == "o" and value.shift else role] |= file.mask(value.numbers)
        flags, address, accesses = file.mask(file.flags[:1]), self.address, record.unit in ACCESSES
        written = (*self.written, *record.writes)
        conditional = (self.condition or self.find(Condition)) and not accesses
        usage = Usage(
            record.unit,
            self.size,
            file.mask(written) | (flags if self.sets_flags else 0),
            masks[Role.READ] | masks[Role.KEPT] | file.mask(record.reads) | (flags if conditional else 0),
            masks[Role.EARLY],
            masks[Role.ADDEND] | masks[Role.SUM],
            masks[Role.ADDRESS],
            masks[Role.STORED],
            updates=file.mask([address.base]) if address and address.step is not None else 0,
            words=max(len(self.moved), 1) if accesses else 0,
            width=record.width,
            indexed=accesses and address is not None and address.indexer is not None,
            sets_flags=self.sets_flags,
            floating=record.floating,
            jumps=record.unit in BRANCHES or file.pc in written,
        )
        return record.refine(self, usage) if record.refine else usage

    def text(self, here: int = 0) -> str:
        """As it is written, if it lies at `here`."""
        record = self.record
        stem, dot, kind = record.mnemonic.partition(".")
        suffix = ("s" if self.sets_flags and not record.compares else "") + (self.condition or ("",))[0]
        values = ((here + x.distance) % 2**32 if isinstance(x, Label) else x for x in self.operands)
        shown = [operand.kind.show(value) for operand, value in zip(record.operands, values, strict=True)]
        syntax = record.syntax or "{name} {all}"
        return syntax.format(*shown, name=stem + suffix + dot + kind, all=", ".join(filter(None, shown))).strip()

    # The parts of which meanings are made.

    def get(self, s: State, number: int) -> Value:
        file = self.record.file
        return 0 if number == file.zero else word(s.get(number) + file.ahead) if number == file.pc else s.get(number)

    def put(self, s: State, number: int, value: Value) -> None:
        file = self.record.file
        if number == file.pc:
            s.jump(value if self.record.loads else value | file.code_bit)
        elif number != file.zero:
            s.set(number, value)

    def inputs(self, s: State) -> list[Value]:
        """What `compute` takes."""
        pairs = zip(self.record.operands, self.operands, strict=True)
        read = [
            (kind, x) for (_, role, kind), x in pairs if role is not Role.RESULT and type(x) not in (Address, Label)
        ]
        return [*(kind.read(lambda n: self.get(s, n), x) for kind, x in read), *map(s.get, self.record.reads)]

    def write(self, s: State, result: Value) -> None:
        for n, number in enumerate(self.written):
            self.put(s, number, field(result, 32 * n, 32))

    def target(self, s: State) -> Value:
        """Its label, as a pointer to code."""
        file = self.record.file
        return word(s.get(file.pc) + (self.find(Label).distance + file.code_bit))

    def origin(self, here: Value) -> Value:
        """The program counter as a base. A table branch reads it as it is, and anything else rounds it down."""
        return (here & 0xFFFF_FFFC if self.address.indexer is None else here) + self.record.file.ahead

    def start(self, s: State) -> Value:
        """The address of its access."""
        address = self.address
        base = self.origin(s.get(address.base)) if address.base == self.record.file.pc else self.get(s, address.base)
        index = 0 if address.indexer is None else shift_left(s.get(address.indexer), address.shift)
        return word(base + index + address.offset)

    def move_base(self, s: State) -> None:
        if (address := self.address).step is not None:
            s.set(address.base, word(s.get(address.base) + address.step))
