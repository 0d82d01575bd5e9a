"""The back end for Thumb-1 and Thumb-2."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property

from kemforge.asm.backend import BackEnd, Fresh, Layout
from kemforge.asm.ir import COPY, WIDE, Block, Instr, VariableClass
from kemforge.asm.thumb import encode, forms, legalise, syntax
from kemforge.asm.thumb.frame import Frame
from kemforge.asm.thumb.opcodes import OFFERED, OP
from kemforge.asm.thumb.write_back import merge_steps
from kemforge.machine.isa import Feature
from kemforge.machine.thumb import FPU, LR, R12
from kemforge.machine.thumb.registers import VECTOR
from kemforge.machine.usage import Usage

_NARROWABLE = {*forms.TWO_OPERAND, "add", "sub", "lsl", "lsr", "asr", "cmp", "const", "mvn", "ldm", "stm"}
_QUADS = {WIDE + n: VECTOR.member(n) for n in range(VECTOR.length)}

# The word is `bti`, which older assemblers do not know. It changes no register.
LANDING_PAD = ("#ifdef __ARM_FEATURE_BTI_DEFAULT", "\t.inst.w 0xf3af800f", "#endif")


class ThumbBackEnd(BackEnd):
    offered, landing_pad = OFFERED, LANDING_PAD
    # Unwind data is for debuggers, and stays out of flash. Attribute 25 says that sp stays 8-byte aligned.
    preamble = "\t.syntax unified\n\t.thumb\n\t.eabi_attribute 25, 1\n\t.cfi_sections .debug_frame\n"

    @property
    def thumb1(self) -> bool:
        """Whether the 16-bit forms are all that there is."""
        return not self.isa.has(Feature.THREE_OPERANDS)

    @cached_property
    def classes(self) -> tuple[VariableClass, ...]:
        words = VariableClass("r", 4, self.isa.registers, (OP["ldr"], OP["str"], COPY))
        vectors = VariableClass("q", 16, (*_QUADS,), (OP["vldrw.u32"], OP["vstrw.32"], OP["vmov"]), _QUADS)
        return (words, vectors) if self.isa.has(Feature.VECTOR) else (words,)

    def rewrite(self, i: Instr, fresh: Fresh) -> list[Instr] | None:
        return legalise.rewrite(i, self.thumb1, fresh)

    def constrain(self, blocks: list[Block], fresh: Fresh) -> None:
        if self.thumb1:
            legalise.tie_operands(blocks, fresh)
        else:
            for block in blocks:
                merge_steps(block)

    def loop_end(self) -> Instr | None:
        """It needs no `dls`, which would only move the count to lr."""
        return Instr(OP["le"], (LR,), (LR,), kept=(LR,)) if self.isa.has(Feature.VECTOR) else None

    def spare_registers(self, fpu: bool) -> tuple[int, ...]:
        return FPU if fpu else self.isa.spare

    def restrictions(self, i: Instr) -> Mapping[int, Collection[int]]:
        """An interleaved access needs four consecutive vectors. Loads get the first four, and stores the rest."""
        if forms.is_vector(i) and len(listed := i.outs + i.ins[1:]) == 4:
            vectors = self.class_of(listed[0]).registers[0 if i.outs else 4 :]
            return {r: (register,) for r, register in zip(listed, vectors, strict=False)}
        return {i.ins[0]: range(8)} if forms.needs_low_base(i) else {}

    def can_rebuild(self, value: int) -> bool:
        return not self.thumb1 and len(legalise.constant(0, value, False)) == 1  # Thumb-1 would change the flags

    def allocation_order(self, private: bool) -> tuple[int, ...]:
        """A public function takes first what it need not save; lr is the cheapest to save, as it brings the return."""
        return self.isa.registers if private or self.thumb1 else (0, 1, 2, 3, R12, LR, *range(4, 12))

    def is_compact(self, register: int) -> bool:
        return register < 8

    def may_narrow(self, i: Instr) -> bool:
        return (i.name in _NARROWABLE or (i.op.width > 0 and not forms.is_vector(i))) and not i.shift

    def narrow_ties(self, i: Instr) -> int:
        return 0 if self.thumb1 or i.name not in forms.TWO_OPERAND else 2 if i.op.commutes else 1

    def lay_out(self, blocks: list[Block], private: bool, slots: int, buffers: int, far: bool) -> Layout:
        frame = Frame(blocks, self, private, slots, buffers, far)
        frame.apply(blocks)
        encode.encode(blocks, self.thumb1, far, self.shortest)
        return Layout(frame.size, frame.clobbers)

    def usage(self, i: Instr) -> Usage:
        return syntax.usage(i, self.class_of(i.outs[0]).moves[2] if i.op is COPY else i.op)

    def text(self, i: Instr) -> str:
        return syntax.text(i)
