"""The back end for RV32."""

from __future__ import annotations

from functools import cached_property

from kemforge.asm.backend import BackEnd, Fresh, Layout
from kemforge.asm.ir import COPY, Block, Instr, VariableClass
from kemforge.asm.riscv import frame, fuse, legalise, syntax
from kemforge.asm.riscv.opcodes import OFFERED, OP
from kemforge.machine.operands import Address
from kemforge.machine.riscv import ARGUMENTS, RA, SAVED, TEMPORARIES
from kemforge.machine.riscv.records import RISCV
from kemforge.machine.usage import BRANCHES, Usage

_TWO_OPERAND = frozenset(("add", "sub", "and", "orr", "eor", "lsl", "lsr", "asr"))  # in their compressed form


class RiscVBackEnd(BackEnd):
    offered = OFFERED
    # Relaxation would let the linker reach a table through gp, and move a loop off its word boundary.
    preamble = "\t.option norelax\n\t.cfi_sections .debug_frame\n"

    @cached_property
    def classes(self) -> tuple[VariableClass, ...]:
        return (VariableClass("r", 4, self.isa.registers, (OP["ldr"], OP["str"], COPY)),)

    def rewrite(self, i: Instr, fresh: Fresh) -> list[Instr] | None:
        return legalise.rewrite(i, self.isa, fresh)

    def constrain(self, blocks: list[Block], fresh: Fresh) -> None:
        for block in blocks:
            fuse.comparison(block, fresh)
            fuse.steps(block)

    def can_rebuild(self, value: int) -> bool:
        return len(frame.constant(0, value)) == 1

    def allocation_order(self, private: bool) -> tuple[int, ...]:
        return (*ARGUMENTS, *TEMPORARIES, *SAVED, RA)

    def is_compact(self, register: int) -> bool:
        return register in syntax.COMPACT

    def may_narrow(self, i: Instr) -> bool:
        return i.name in _TWO_OPERAND

    def narrow_ties(self, i: Instr) -> int:
        return 2 if i.op.commutes else 1

    def lay_out(self, blocks: list[Block], private: bool, slots: int, buffers: int, far: bool) -> Layout:
        return frame.lay_out(blocks, self.isa.convention, private, slots, buffers)

    def usage(self, i: Instr) -> Usage:
        record, size, mask = RISCV.records.get(syntax.mnemonic(i), RISCV.records["add"]), i.size or 4, self.file.mask
        if i.op.width:
            return record.bind(i.outs, i.ins[1:], address=Address(i.ins[0]), size=size).usage
        return Usage(record.unit, size, mask(i.outs), mask(i.ins), jumps=record.unit in BRANCHES)

    def text(self, i: Instr) -> str:
        return syntax.text(i)
