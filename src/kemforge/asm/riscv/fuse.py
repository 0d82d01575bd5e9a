"""RV32 has no flags and no access that moves its base. These passes recover what Thumb's idioms meant."""

from __future__ import annotations

from collections import Counter

from kemforge.asm.backend import Fresh
from kemforge.asm.ir import COPY, AssemblyError, Block, Instr
from kemforge.asm.riscv.legalise import REACH
from kemforge.asm.riscv.opcodes import OP

_OF_RESULT = {"eq": "eq", "ne": "ne", "mi": "lt", "pl": "ge"}
_OF_OPERANDS = {"cs": "hs", "cc": "lo"} | {c: c for c in ("eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs")}


def comparison(block: Block, fresh: Fresh) -> None:
    """Give a conditional branch the operands of the comparison before it. A missing second one is zero."""
    code = block.code
    if code and code[-1].cond:
        branch, at = code[-1], max((p for p, i in enumerate(code) if i.name == "cmp"), default=None)
        if at is None:
            raise AssemblyError("on RV32 a branch must follow its comparison with no label or branch between", branch)
        conditions = _OF_RESULT if code[at].symbol else _OF_OPERANDS
        if branch.cond not in conditions:
            raise AssemblyError(f"RV32 cannot tell {branch.cond} from this comparison", branch)
        changed = {r for i in code[at:] for r in i.defs}
        copies = {r: fresh() for r in code[at].ins if r in changed}
        branch.cond, branch.ins = conditions[branch.cond], tuple(copies.get(r, r) for r in code[at].ins)
        code[at:at] = [Instr(COPY, (copy,), (r,)) for r, copy in copies.items()]
    block.code = [i for i in code if i.name != "cmp"]


def steps(block: Block) -> None:
    """Let the accesses through a pointer make up for its steps in their offsets, so that it moves only once."""
    owed: Counter[int] = Counter()
    code: list[Instr] = []

    def catch_up(*pointers: int) -> None:
        code.extend(Instr(OP["add"], (r,), (r,), (step,)) for r in pointers if (step := owed.pop(r, 0)))

    for i in block.code:
        moves = i.name == "add" and i.outs == i.ins and i.imms
        if moves or (i.op.width and i.ins[0] not in i.ins[1:]):
            if owed[i.ins[0]] + i.imms[0] not in REACH:
                catch_up(i.ins[0])
            i.imms = (owed[i.ins[0]] + i.imms[0],)
            catch_up(*i.ins[1:])
        else:
            catch_up(*(list(owed) if i.op.fixed else i.uses))
        for r in i.defs:
            del owed[r]
        if moves:
            owed[i.ins[0]] = i.imms[0]
        else:
            code.append(i)
    catch_up(*list(owed))
    block.code = code
