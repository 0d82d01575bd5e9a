"""All that a pipeline needs to know of an instruction, in terms that suit any instruction set."""

from __future__ import annotations

from enum import IntEnum, auto
from typing import NamedTuple


class Unit(IntEnum):
    """The kind of hardware that does the work."""

    NOP = auto()
    ADD = auto()  # a sum, a difference or a move, with no carry in
    LOGIC = auto()  # any other plain arithmetic, comparisons included
    SHIFT = auto()  # a shift or rotation alone
    EXTEND = auto()  # of a byte or halfword; also counting zeros
    FIELD = auto()  # bit fields and reversals
    EXTEND_ADD = auto()
    PACK = auto()
    LANES = auto()  # sums of packed halfwords and bytes
    SATURATE = auto()
    MULTIPLY = auto()
    MULTIPLY_ADD = auto()
    MULTIPLY_LONG = auto()
    MULTIPLY_LONG_ADD = auto()
    DIVIDE = auto()
    LOAD = auto()  # of one item
    STORE = auto()
    LOAD_MANY = auto()  # a list or a pair of words
    STORE_MANY = auto()
    BRANCH = auto()  # to a label
    CALL = auto()  # of a label
    INDIRECT = auto()  # a branch or call through a register
    PREDICATE = auto()  # makes the next instructions conditional: `it`
    TO_FPU = auto()
    FROM_FPU = auto()
    FLOAT = auto()
    FLOAT_MULTIPLY_ADD = auto()
    FLOAT_DIVIDE = auto()
    DOUBLE = auto()  # any other arithmetic in double precision
    SYSTEM = auto()  # barriers and special registers
    LOOP = auto()  # the end of a loop that the core counts: `le`
    VECTOR_LOGIC = auto()  # bitwise, and moves of a whole vector
    VECTOR_ADD = auto()  # sums, shifts, and other plain work on lanes
    VECTOR_ROUND = auto()  # a shift that rounds or saturates; a carry-less product
    VECTOR_NARROW = auto()
    VECTOR_COMPARE = auto()  # also a move of one lane
    VECTOR_MULTIPLY = auto()  # also a sum across lanes
    VECTOR_CONTROL = auto()  # makes or applies a predicate
    VECTOR_LOAD = auto()
    VECTOR_STORE = auto()
    INTERLEAVED_LOAD = auto()  # one step of `vld2` or `vld4`
    GATHER = auto()  # each lane has an address of its own
    SCATTER = auto()


LOADS = frozenset((Unit.LOAD, Unit.LOAD_MANY, Unit.VECTOR_LOAD, Unit.INTERLEAVED_LOAD, Unit.GATHER))
STORES = frozenset((Unit.STORE, Unit.STORE_MANY, Unit.VECTOR_STORE, Unit.SCATTER))
ACCESSES = LOADS | STORES
VECTOR_ACCESSES = ACCESSES - {Unit.LOAD, Unit.LOAD_MANY, Unit.STORE, Unit.STORE_MANY}
SCATTERED = frozenset((Unit.GATHER, Unit.SCATTER))
BRANCHES = frozenset((Unit.BRANCH, Unit.CALL, Unit.INDIRECT, Unit.LOOP))
MULTIPLIES = frozenset((Unit.MULTIPLY, Unit.MULTIPLY_ADD, Unit.MULTIPLY_LONG, Unit.MULTIPLY_LONG_ADD))


class Usage(NamedTuple):
    """Bit n of a mask stands for register n. The condition flags, if there are any, count as a register."""

    unit: Unit
    size: int = 4  # bytes
    writes: int = 0  # its results
    reads: int = 0  # its operands, but for those of the next four roles
    shifted: int = 0  # an operand that is shifted, or has a field taken from it, on its way in
    addend: int = 0  # what a product or an extended value is added to
    address: int = 0  # the base and index of its access
    stored: int = 0
    updates: int = 0  # a base that is written back
    words: int = 0  # that it moves to or from memory or the FPU; a byte counts as one
    width: int = 4  # bytes in each of them
    indexed: bool = False  # its address is the sum of two registers
    rotated: bool = False  # its constant is a byte that has to be shifted into place
    sets_flags: bool = False
    floating: bool = False  # it is an instruction of the FPU
    jumps: bool = False  # it may write the program counter

    @property
    def sources(self) -> int:
        return self.reads | self.shifted | self.addend | self.address | self.stored

    def last_results(self, count: int) -> int:
        """A list of registers is loaded from the lowest up, so only its last few can be late."""
        mask = self.writes
        while self.unit is Unit.LOAD_MANY and mask.bit_count() > count:
            mask &= mask - 1
        return mask


class Facts(NamedTuple):
    """What only a run can tell of an instruction. The defaults are the ordinary case."""

    skipped: bool = False  # it was predicated, and its condition failed
    taken: bool = False
    mispredicted: bool = False  # the predictor expected another instruction after it, be it taken or not
    # Of its data: the bits below its width, and the pipeline's `bank_bits`. For a gather or a scatter it is instead
    # the number of neighbouring pairs of lanes that want different words of one bank.
    address: int = 0
    halfword: bool = False  # the instruction itself starts in the middle of a word


ORDINARY, TAKEN = Facts(), Facts(taken=True)
