"""The values that pass between the builder, the passes and the printer.

A register is a number. Those below FLAGS are the machine's, and the rest are variables that have no place yet;
`BackEnd.class_of` tells what kind of register either is. While variable v is out of the registers it waits in the spill
slot -v. The common passes know an instruction only by what its `Opcode` says.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from kemforge.machine.isa import Feature
from kemforge.machine.operands import Role
from kemforge.machine.record import Record
from kemforge.machine.usage import Unit

WIDE = 64  # registers of several words are numbered from here, after the machine's single words
FLAGS = 127  # the condition flags, as one register
VIRTUAL = 128
WORD = 0xFFFFFFFF

# The regions of the stack frame, from sp upwards.
SLOTS, BUFFERS, ARGUMENTS = "<slots>", "<buffers>", "<arguments>"


class AssemblyError(Exception):
    """A program that cannot be turned into correct code."""

    def __init__(self, reason: str, culprit: Instr | None = None) -> None:
        super().__init__(reason)
        self.line = culprit.line if culprit else None


@dataclass(frozen=True, eq=False)
class VariableClass:
    """A kind of variable, and the registers that can hold one."""

    letter: str
    size: int  # bytes, in a register and in a spill slot
    registers: tuple[int, ...]
    moves: tuple[Opcode, Opcode, Opcode]  # that load, store and copy one
    covers: Mapping[int, tuple[int, ...]] = field(default_factory=dict)  # the single words that each register overlays


@dataclass(frozen=True, eq=False, slots=True)
class Opcode:
    """What the passes may ask of an instruction. All but the few below come from the machine's records."""

    name: str
    takes: tuple[str, ...] = ()  # for each source, what it may be: a class's letter, s if shifted, i an integer
    gives: str = "r"  # the class of each result
    needs: Feature = Feature.NONE
    in_place: bool = False  # its results are also read
    apart: bool = False  # no result may share a register with a source
    commutes: bool = False
    may_set_flags: bool = False
    tests: tuple[int, ...] = ()  # registers that it always reads but never names, such as FLAGS
    sets: tuple[int, ...] = ()  # and that it writes
    loads: bool = False
    stores: bool = False
    width: int = 0  # the bytes that it accesses, unless it takes a list of registers
    scale: int = 0  # if each lane has its own offset, the bytes that a unit of that stands for
    jumps: bool = False  # to a label
    fixed: bool = False  # it passes control elsewhere, so nothing moves across it
    record: Record | None = None

    @property
    def unit(self) -> Unit | None:
        return self.record.unit if self.record else None

    @staticmethod
    def of(record: Record) -> Opcode:
        takes, gives = [], ""
        for _, role, kind in record.operands:
            letter = kind.registers.prefix if kind.registers and kind.registers.words > 1 else "r"
            if role.is_written:
                gives += letter
            elif role is not Role.ADDRESS:
                takes.append({"s": "rs", "o": "rsi", "i": "i"}.get(kind.letter, letter))
        tests, sets = ((FLAGS if r in record.file.flags else r for r in side) for side in (record.reads, record.writes))
        traits = record.needs, record.in_place, record.apart, record.commutes, record.may_set_flags
        memory = record.loads, record.stores, record.width if record.unit in (Unit.LOAD, Unit.STORE) else 0
        return Opcode(record.mnemonic, (*takes,), gives, *traits, (*tests,), (*sets,), *memory, record=record)


# What every machine has, or its back end expands.
COPY = Opcode("mov", ("rsi",), may_set_flags=True)  # it also copies a variable of any other class
CONST, FRAME, SYMBOL = Opcode("const"), Opcode("frame"), Opcode("symbol")  # a number, a buffer's address, a symbol's
SPILL, RELOAD = Opcode("spill"), Opcode("reload")
JUMP = Opcode("jump", jumps=True, fixed=True)
CALL, RETURN = Opcode("call", sets=(FLAGS,), fixed=True), Opcode("return", fixed=True)


class Mode(Enum):
    OFFSET = auto()  # [base, #imm]
    INDEX = auto()  # [base, index, lsl #n]
    BEFORE = auto()  # [base, #imm]!
    AFTER = auto()  # [base], #imm


class Places(NamedTuple):
    """Where one instruction finds each variable that it reads, and puts each that it writes."""

    read: Mapping[int, int]
    written: Mapping[int, int]


@dataclass(slots=True, eq=False)
class Instr:
    """One instruction. An access has its base, and index if any, first in `ins`, and its offset in `imms`."""

    op: Opcode
    outs: tuple[int, ...] = ()
    ins: tuple[int, ...] = ()
    imms: tuple[int, ...] = ()
    shift: tuple[str, int] | None = None  # of the last register in `ins`
    kept: tuple[int, ...] = ()  # read and then written in the same place
    flags: bool = False  # a later instruction reads the flags that this one sets
    cond: str | None = None
    mode: Mode = Mode.OFFSET
    region: str | None = None  # accesses to different regions never overlap; None may be any but the slots
    ahead: bool = False  # it belongs to the next turn of a loop that overlaps
    symbol: str = ""  # or label
    callee: Routine | None = None
    taken: float = 0  # times that a branch is taken in one call
    size: int = 0  # bytes, once encoded
    unwind: tuple[str, ...] = ()  # call frame directives for what it does to the frame, without `.cfi_`
    line: tuple[str, int] | None = None  # of the kernel that asked for it
    places: tuple[Places, ...] = ()  # of the variables that its registers have replaced

    @property
    def name(self) -> str:
        return self.op.name

    @property
    def uses(self) -> tuple[int, ...]:
        return self.ins + self.kept

    @property
    def defs(self) -> tuple[int, ...]:
        return self.outs + tuple(r for r in self.kept if r not in self.outs) if self.kept else self.outs

    @property
    def address(self) -> tuple[int, ...]:
        return self.ins[: 2 if self.mode is Mode.INDEX else 1]

    @property
    def is_load(self) -> bool:
        """Of one item."""
        return self.op.loads and self.op.width > 0

    @property
    def is_idle(self) -> bool:
        return self.op is COPY and self.outs == self.ins and not self.flags


@dataclass(eq=False)
class Block:
    """Straight-line code. Only its last instruction may branch."""

    label: str = ""
    times: float = 1  # that it runs in one call
    code: list[Instr] = field(default_factory=list)
    overlaps: bool = False  # it is a whole loop, and no turn reads memory that another writes


@dataclass(frozen=True)
class Table:
    """Constant 32-bit words, kept apart from the code."""

    name: str
    words: tuple[int, ...]
    alignment: int = 4  # bytes

    @property
    def size(self) -> int:
        return 4 * len(self.words)


@dataclass(frozen=True, eq=False)
class Routine:
    """A finished function. Its figures include what it calls, save functions known only by name."""

    name: str
    private: bool
    contract: str
    blocks: tuple[Block, ...]
    cycles: int  # of one call with aligned buffers, without the jumps in and out
    stack: int
    size: int  # bytes of its own code
    clobbers: frozenset[int]
    needs: tuple[Routine | Table, ...]

    def closure(self) -> list[Routine | Table]:
        """Itself and everything that it refers to, each once."""
        found: dict[str, Routine | Table] = {self.name: self}
        for need in self.needs:
            for item in need.closure() if isinstance(need, Routine) else [need]:
                found.setdefault(item.name, item)
        return list(found.values())

    @property
    def flash(self) -> int:
        return sum(item.size + item.size % 4 for item in self.closure())
