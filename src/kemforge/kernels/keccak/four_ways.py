"""Keccak-f[1600] on four states at once: each word of a bit-interleaved state is one lane of a vector.

A vector instruction holds its pipe for two cycles, so full speed needs every other instruction to be for another pipe.
A round has 202 logical operations and 52 rotations. Half of each rotation is given to the multiplier, which leaves the
integer pipe as many instructions as the multiplier and the memory have together. They are written here in turns, in an
order that needs exactly the eight registers.
"""

from __future__ import annotations

from collections.abc import Iterator

from kemforge.asm import Function, Reg, Routine, Table, Target
from kemforge.kernels.keccak.round import ROUNDS, beside, neighbours, origin, round_constants

_WORDS, _VECTOR = 50, 16
_EFFECTS = _WORDS  # theta's ten follow the second state
_CHI_ORDER = (0, 1, 4, 3, 2)  # in which the last three each free a register
_CHI_LAG = 3  # words by which it follows rho
_CONTRACT = (
    "void kf_keccak_x4_permute(kf_keccak_x4 *x4)\n"
    "Permutes each of the four states. What it leaves in x4->scratch is as secret as they are."
)


class _Words:
    """Vectors in the order of round.py's words, behind a pointer to their middle, since an offset reaches 508 bytes."""

    def __init__(self, f: Function, start: Reg, first: int, count: int, region: str) -> None:
        self.f, self.middle = f, count // 2
        self.base = f.op("add", start, _VECTOR * (first + self.middle), to=f.variable(region))

    def _offset(self, word: int) -> int:
        y, half, x = word // 10, word // 5 % 2, word % 5
        return _VECTOR * (10 * y + 2 * x + half - self.middle)

    def load(self, word: int) -> Reg:
        return self.f.load(self.base, self._offset(word), "vldrw.u32")

    def store(self, word: int, value: Reg) -> None:
        self.f.store(value, self.base, self._offset(word), "vstrw.32")


class _Rounds:
    def __init__(self, f: Function, scratch: _Words) -> None:
        self.f, self.scratch = f, scratch
        constants = [half for halves in round_constants() for half in halves]
        self.constants = f.symbol(Table("kf_keccak_x4_constants", tuple(c for c in constants for _ in range(4))))
        self.powers: dict[int, Reg] = {}  # 2^n serves the rotations by n and by n + 1
        for left in sorted({origin(word)[1] for word in range(_WORDS)} - {0}):
            if left - 1 not in self.powers:
                self.powers[left] = f.const(1 << left)

    def rotation(self, x: Reg, left: int) -> Iterator[Reg]:
        """In two steps: the multiplier shifts one way, and then the other part is inserted."""
        f = self.f
        if left == 0:
            yield from (x, x)
        elif left in self.powers:
            yield (part := f.op("vmul.i32", x, self.powers[left]))
            yield f.op("vsri.32", x, 32 - left, to=part)
        else:  # the upper half of twice the product; the insertion overwrites the copies of its sign
            yield (part := f.op("vqdmulh.s32", x, self.powers[left - 1]))
            yield f.op("vsli.32", x, left, to=part)

    def theta(self, old: _Words) -> None:
        """Each effect joins two parities, and they form one ring of ten, so three at most are held."""
        f = self.f

        def parity(column: int) -> Reg:
            total = old.load(column)
            for word in range(column + 10, _WORDS, 10):
                total = f.op("veor", total, old.load(word))
            return total

        first = before = parity(column := 0)
        for _ in range(10):
            effect = beside(column, 1)
            _, column, left = neighbours(effect)
            after = parity(column) if column else first
            *_, turned = self.rotation(after, left)
            self.scratch.store(_EFFECTS + effect, f.op("veor", before, turned))
            before = after

    def round(self, old: _Words, new: _Words) -> None:
        """Each turn makes one input of chi, loads for the next, and finishes a word from three turns before."""
        f, inputs = self.f, list[Reg]()
        self.theta(old)
        source = origin(0)[0]
        word, effect = old.load(source), self.scratch.load(_EFFECTS + source % 10)
        for turn in range(_WORDS + _CHI_LAG):
            made = (turn - _CHI_LAG) // 5 * 5 + _CHI_ORDER[(turn - _CHI_LAG) % 5]
            if turn < _WORDS:
                rotation = self.rotation(f.op("veor", word, effect), origin(turn)[1])
                next(rotation)
            if made >= 0:
                mask = f.op("vbic", inputs[beside(made, 2)], inputs[beside(made, 1)])
            if turn + 1 < _WORDS:
                word = old.load(source := origin(turn + 1)[0])
            if turn < _WORDS:
                inputs.append(next(rotation))
            if turn + 1 < _WORDS:
                effect = self.scratch.load(_EFFECTS + source % 10)
            if made >= 0:
                result = f.op("veor", inputs[made], mask)
                if made in (0, 5):
                    result = f.op("veor", result, f.load(self.constants, op="vldrw.u32", step=_VECTOR))
                new.store(made, result)


def permute(target: Target) -> Routine:
    f = Function("kf_keccak_x4_permute", target, contract=_CONTRACT)
    x4 = f.argument()
    state, scratch = _Words(f, x4, 0, _WORDS, "state"), _Words(f, x4, _WORDS, _WORDS + 10, "scratch")
    rounds = _Rounds(f, scratch)
    left = f.const(ROUNDS)
    with f.do_while("ne", ROUNDS // 2):  # too long for a loop that the core counts
        rounds.round(state, scratch)
        rounds.round(scratch, state)
        f.op("sub", left, 2, to=left, flags=True)
    return f.finish()
