"""Chooses 16 or 32 bits for each instruction: for fewest cycles, then fewest bytes.

Three 32-bit instructions in a row that straddle word boundaries stall the fetch, so no such run is ever chosen.
Vector instructions keep to word boundaries.
"""

from __future__ import annotations

from dataclasses import replace

from kemforge.asm.backend import FarBranch
from kemforge.asm.flow import live_after
from kemforge.asm.ir import CALL, COPY, FLAGS, JUMP, AssemblyError, Block, Instr
from kemforge.asm.thumb.forms import is_vector, narrow
from kemforge.asm.thumb.opcodes import OP
from kemforge.machine.thumb import LR, PC
from kemforge.machine.thumb.flags import OPPOSITE

_CYCLE = 1000  # in bytes: speed comes first
_NEAR, _NEAR_ALWAYS = 256, 2048  # the reach of a 16-bit branch, with and without a condition
_LOOP = 4094  # and of `le`


def encode(blocks: list[Block], thumb1: bool, may_call: bool, shortest: bool) -> None:
    sizes = {}
    for block, lives in zip(blocks, live_after(blocks), strict=True):
        only_carry = False  # whether all that is read of the flags is the carry
        for i, live in reversed(list(zip(block.code, lives, strict=True))):
            sizes[i] = _sizes(i, FLAGS in live and not (thumb1 and only_carry and _keeps_carry(i)), thumb1)
            only_carry = not i.cond and (only_carry or (FLAGS in i.op.tests and (i.flags or FLAGS not in live)))
        block.code = _with_it(block.code)
    if thumb1:
        for i, (size,) in sizes.items():
            i.size = size
        while far := _too_far(blocks):
            _lengthen(blocks, far[0], may_call)
    else:
        while True:
            padding = _shorten(sizes) if shortest else _choose(blocks, sizes)
            if not (far := _too_far(blocks, padding)):
                break
            sizes |= dict.fromkeys(far, (4,))
            for block in blocks:
                if block.code and (end := block.code[-1]) in far and end.ins:  # `le` has no longer form
                    block.code[-1:] = Instr(OP["sub"], (LR,), (LR,), (1,), flags=True), end
                    end.op, end.cond, end.outs, end.ins, end.kept = JUMP, "ne", (), (), ()
                    sizes[block.code[-2]] = (4,)
        for block in blocks:
            block.code = [step for i in block.code for step in ([Instr(OP["nop"], size=2), i] if i in padding else [i])]
    for i, choices in sizes.items():  # a 16-bit form that sets flags is written as one that does
        i.flags |= i.size == 2 and not i.cond and 2 in choices and not narrow(i).keeps_flags


def _keeps_carry(i: Instr) -> bool:
    """Whether its 16-bit form sets only N and Z."""
    return i.name in ("mul", "and", "orr", "eor", "bic", "mvn") or (i.op is COPY and bool(i.imms))


def _sizes(i: Instr, flags_live: bool, thumb1: bool) -> tuple[int, ...]:
    if i.size:  # an earlier pass has chosen
        return (i.size,)
    forms = narrow(i)
    if i.flags and not i.outs:
        short = forms.sets_flags
    elif i.flags:
        short = forms.sets_flags and not i.cond
    else:
        short = forms.keeps_flags or (forms.sets_flags and (bool(i.cond) or not flags_live))
    if i.name == "bx" or PC in i.ins or (i.name == "mul" and i.cond and short):  # these cannot be asked for wide
        return (2,)
    if not thumb1:
        return (2, 4) if short else (4,)
    if not short and i.op is not CALL:
        cause = "would change flags that are still needed" if forms.sets_flags else "has no form for these operands"
        raise AssemblyError(f"{i.name} {cause} on ARMv6-M", i)
    return (2 if short else 4,)


def _with_it(code: list[Instr]) -> list[Instr]:
    """Put an `it` before each group of up to four conditional instructions."""
    result: list[Instr] = []
    it = None
    for i in code:
        if not i.cond or i.op is JUMP:
            it = None
        elif it and len(it.symbol) < 3 and i.cond in (it.cond, OPPOSITE[it.cond or ""]):
            it.symbol += "t" if i.cond == it.cond else "e"
        else:
            result.append(it := Instr(OP["it"], cond=i.cond, size=2))
        result.append(i)
        if i.flags:
            it = None
    return result


def _shorten(sizes: dict[Instr, tuple[int, ...]]) -> set[Instr]:
    for i, choices in sizes.items():
        i.size = min(choices)
    return set()


def _choose(blocks: list[Block], sizes: dict[Instr, tuple[int, ...]]) -> set[Instr]:
    """Set the sizes by dynamic programming, and return the instructions that need a `nop` before them."""
    landings: dict[str, float] = {}
    for i in sizes:
        if i.op.jumps:
            landings[i.symbol] = landings.get(i.symbol, 0) + i.taken
    # A state is 0 on a word boundary, or else one more than the straddlers so far.
    paths: dict[int, tuple[float, object]] = {0: (0, None)}
    landing = 1.0  # the call itself
    for block in blocks:
        landing += landings.get(block.label, 0)
        for p, i in enumerate(block.code):
            before_it = p + 1 < len(block.code) and block.code[p + 1].name == "it"
            wide_cost = _CYCLE * (landing + block.times if before_it else landing)
            forms_address = PC in i.ins or (i.name == "movt" and bool(i.symbol))  # the distance to pc is fixed
            may_pad = (not i.cond or i.op is JUMP or i.name == "it") and not forms_address
            pad_cost, straddle_cost = 2 + _CYCLE * (block.times + landing), _CYCLE * block.times if is_vector(i) else 0
            following: dict[int, tuple[float, object]] = {}
            for state, (cost, path) in paths.items():
                for padded in (False, True) if may_pad else (False,):
                    start = int(state == 0) if padded else state
                    for size in sizes.get(i, (2,)):
                        end = int(start == 0) if size == 2 else start and start + 1
                        total = cost + size + (wide_cost if size == 4 else 0) + (pad_cost if padded else 0)
                        total += straddle_cost if start else 0
                        if end <= 3 and (end not in following or total < following[end][0]):
                            following[end] = (total, (path, i, size, padded))
            paths, landing = following, 0
    padding = set()
    path = min(paths.values(), key=lambda option: option[0])[1]
    while isinstance(path, tuple):
        path, i, size, padded = path
        i.size = size
        if padded:
            padding.add(i)
    return padding


def _too_far(blocks: list[Block], padding: set[Instr] | None = None) -> list[Instr]:
    places, branches, at = {}, [], 0
    for block in blocks:
        places[block.label] = at
        for i in block.code:
            at += 2 if padding and i in padding else 0
            if i.op.jumps and (i.size == 2 or i.ins):
                branches.append((i, at + 4))
            at += i.size
    reach = {i: _LOOP if i.ins else _NEAR if i.cond else _NEAR_ALWAYS for i, _ in branches}
    return [i for i, origin in branches if not -reach[i] <= places[i.symbol] - origin < reach[i]]


def _lengthen(blocks: list[Block], branch: Instr, may_call: bool) -> None:
    """Give a branch of ARMv6-M more reach: jump round an unconditional one, or use `bl`."""
    if not branch.cond:
        if not may_call:
            raise FarBranch
        branch.op, branch.size = CALL, 4
        return
    n = next(n for n, block in enumerate(blocks) if branch in block.code[-1:])
    after, passes = blocks[n + 1], max(blocks[n].times - branch.taken, 0)
    after.label = after.label or f"{branch.symbol}_past{n}"
    blocks.insert(n + 1, Block(times=branch.taken, code=[replace(branch, cond=None)]))
    branch.cond, branch.symbol, branch.taken = OPPOSITE[branch.cond], after.label, passes
