"""Replaying a jump of divsteps on bitsliced polynomials: the functions of lib/ring/divsteps.h.

In Thumb-2 a slice stays in registers for the whole jump. With DSP instructions, "replace f" goes to the GE flags and
"add f" to a sign bit, which an operand's shift spreads for nothing. Otherwise each decision becomes a mask.
"""

from __future__ import annotations

from collections.abc import Callable

from kemforge.asm import Buffer, Feature, Function, Reg, Routine, Target

_SLICE_BYTES = 32
_REPLACE, _ADD, _LATER = 0, 4, 8  # the fields of a kf_jump, and one more in its copy


class _Jump:
    """The decisions of one slice's steps in turn, and the queue of bits that pass from slice to slice."""

    def __init__(self, k: Function, jump: Buffer, queue: Reg) -> None:
        self.k, self.jump, self.queue = k, jump, queue
        self.selects = k.target.has(Feature.DSP)
        self.holds_carry = k.target.has(Feature.SHIFTED_OPERAND)  # ARMv6-M cannot help changing the flags
        self.adds, self.bit, self.step = k.load(jump, _ADD), 0, 0
        self.replaces = k.variable()
        if self.holds_carry:
            k.op("add", queue, queue, to=queue, flags=True)

    def next_bit(self) -> Callable[[str, Reg], Reg]:
        """Applies an operation with the mask of the next bit of `add`. It serves until the next call."""
        k, self.bit = self.k, self.bit + 1
        if not self.selects:
            mask = k.op("sbfx", self.adds, 32 - self.bit, 1)
            return lambda name, x: k.op(name, x, mask)
        if self.bit > 1:
            k.op("lsl", self.adds, 1, to=self.adds)
        return lambda name, x: k.op(name, x, self.adds.asr(31))

    def next_replace(self) -> Callable[[Reg, Reg], Reg]:
        """Chooses between g and f."""
        k, step, self.step = self.k, self.step, self.step + 1
        if not self.selects:
            if step == 0:
                self.replaces = k.load(self.jump, _REPLACE)
            mask = k.op("sbfx", self.replaces, 31 - step, 1)
            return lambda g, f: k.op("eor", f, k.op("and", k.op("eor", f, g), mask))
        if step % 16 == 0:
            self.replaces = k.load(self.jump, _LATER if step else _REPLACE)
        k.op("uadd16", self.replaces, self.replaces, to=self.replaces)
        return lambda g, f: k.op("sel", g, f)

    def shift(self, word: Reg) -> None:
        """Double the word. Its new low bit leaves the top of the queue, and its old top bit joins the bottom."""
        k, queue = self.k, self.queue
        if self.holds_carry:  # the bit that is next to leave waits in the carry
            k.op("adc", word, word, to=word, flags=True)
            k.op("adc", queue, queue, to=queue, flags=True)
        else:
            top = k.op("lsr", word, 31)
            k.op("add", queue, queue, to=queue, flags=True)
            k.op("adc", word, word, to=word)
            k.op("orr", queue, top, to=queue)


Step = Callable[[_Jump, list[Reg], list[Reg]], None]  # updates the words of f and g


def _step_mod2(jump: _Jump, f: list[Reg], g: list[Reg]) -> None:
    k, add, choose = jump.k, jump.next_bit(), jump.next_replace()
    for way in range(4):
        added = add("and", f[way])
        f[way], g[way] = choose(g[way], f[way]), k.op("eor", g[way], added)
    jump.shift(g[0])
    g[:] = *g[1:], g[0]


def _step_mod3(jump: _Jump, f: list[Reg], g: list[Reg]) -> None:
    """As kf_eliminate_mod3. Words 0 and 1 are the ways of "not zero", and words 2 and 3 those of "negative"."""
    k, negate, choose = jump.k, jump.next_bit(), jump.next_replace()
    signs = []
    for sign in (2, 3):
        signs.append(k.op("eor", negate("eor", f[sign]), g[sign]))
        f[sign] = choose(g[sign], f[sign])
    add = jump.next_bit()
    for way in (0, 1):
        added = add("and", f[way])
        f[way] = choose(g[way], f[way])
        flips = k.op("and", k.op("eor", signs[way], g[way]), added)
        g[way], g[2 + way] = k.op("orr", k.op("eor", g[way], added), flips), k.op("eor", g[2 + way], flips)
    jump.shift(g[0])
    jump.shift(g[2])
    g[:] = g[1], g[0], g[3], g[2]


def _copy(k: Function, jump: Reg, steps: int) -> Buffer:
    """A copy in the frame, which needs no pointer. For the GE flags, both halves of a word get the same 16 steps."""
    copy, replace = k.buffer(12), k.load(jump, _REPLACE)
    k.store(k.load(jump, _ADD), copy, _ADD)
    if k.target.has(Feature.DSP):
        if steps > 16:
            k.store(k.op("pkhbt", replace, replace.lsl(16)), copy, _LATER)
        replace = k.op("pkhtb", replace, replace.asr(16))
    k.store(replace, copy, _REPLACE)
    return copy


def _replay(name: str, target: Target, step: Step, steps: int) -> Routine:
    contract = (
        f"void {name}(kf_slice *slices, size_t count, const kf_jump *jump)\n"
        f"Replays {steps} recorded divsteps on count >= 1 slices, laid out as in ring/divsteps.h."
    )
    k = Function(name, target, contract=contract)
    slices, count, recorded = k.argument("slices"), k.argument(), _copy(k, k.argument("jump"), steps)
    at, queue = k.op("add", slices, count.lsl(5)), k.const(0)
    with k.do_while("ne", 12):
        k.op("sub", at, _SLICE_BYTES, to=at)
        words = [k.load(at, offset) for offset in range(0, _SLICE_BYTES, 4)]
        f, g, jump = words[:4], words[4:], _Jump(k, recorded, queue)
        for _ in range(steps):
            step(jump, f, g)
        for n, word in enumerate(f + g):
            k.store(word, at, 4 * n)
        k.compare("cmp", at, slices)
    return k.finish()


def replay_mod2(target: Target) -> Routine:
    return _replay("kf_replay_mod2", target, _step_mod2, 32)


def replay_mod3(target: Target) -> Routine:
    return _replay("kf_replay_mod3", target, _step_mod3, 16)
