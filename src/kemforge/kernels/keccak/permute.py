"""The permutation. Its words are plain variables, so the passes choose what stays in registers between rounds."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

from kemforge.asm import AssemblyError, Feature, Function, Reg, Routine, Table, Target
from kemforge.kernels.keccak import complement, rotations
from kemforge.kernels.keccak.round import (
    CHI,
    CONSTANT,
    EFFECT,
    IOTA,
    MASK,
    PARITY,
    ROUNDS,
    beside,
    neighbours,
    order,
    origin,
    round_constants,
)


@dataclass(frozen=True)
class Word:
    """The value of a register, rotated left."""

    reg: Reg
    owes: int = 0

    def rotated(self, left: int) -> Word:
        return Word(self.reg, (self.owes + left) % 32)


@dataclass
class State:
    words: dict[int, Word] = field(default_factory=dict)  # those missing are in memory
    parities: dict[int, Word] = field(default_factory=dict)


def _offset(word: int) -> int:
    return 8 * (word // 10 * 5 + word % 5) + 4 * (word // 5 % 2)


def _rotate(value: int, left: int) -> int:
    return (value << left % 32 | value >> -left % 32) & 0xFFFFFFFF


def _model(target: Target) -> str:
    """Which order of steps suits it. Most trade some loads and stores for longer runs of them."""
    if not target.has(Feature.SHIFTED_OPERAND):
        return "rv32" if len(target.registers) > 24 else "thumb1"
    if target.fetch_bound or not target.favours_runs:
        return "fewest"
    return "fpu" if target.fpu else "stack"


class _Permutation:
    def __init__(self, name: str, target: Target) -> None:
        table = "" if target.has(Feature.SYMBOLS) else ", const uint32_t *kf_keccak_constants"
        contract = f"void {name}(kf_lane state[25]{table})\nKeccak-f[1600] (FIPS 202, 3.3) on bit-interleaved lanes."
        self.f = Function(name, target, contract=contract)
        self.memory = self.f.argument("state")
        self.lazy = target.has(Feature.SHIFTED_OPERAND)
        self.order = order(_model(target))
        self.debts = rotations.steady(self.order) if self.lazy else rotations.NONE
        self.chi = complement.PLAIN if target.has(Feature.AND_NOT) else complement.complemented()
        self.inverted = frozenset[int]() if target.has(Feature.AND_NOT) else complement.INVERTED
        self.constants = self.f.variable("constants")
        self.loaded: list[Reg] = []
        self.last_constant = 0
        self.drift = 0  # how far each round leaves the whole state rotated right, until the final one undoes it all
        self.other: Reg | None = None  # where a round writes every word, if not in variables

    def load(self, word: int) -> Word:
        value = self.f.load(self.memory, _offset(word))
        return Word(self.f.op("mvn", value) if word in self.inverted else value)

    def store(self, word: int, value: Reg) -> None:
        self.f.store(self.f.op("mvn", value) if word in self.inverted else value, self.memory, _offset(word))

    def pay(self, word: Word, owes: int, to: Reg | None = None) -> Word:
        """The same value in a register that owes just so much."""
        if word.owes == owes and to is None:
            return word
        return Word(self.f.op("ror", word.reg, (owes - word.owes) % 32, to=to), owes)

    def combine(self, op: str, a: Word, b: Word, owes: int | None = None, to: Reg | None = None) -> Word:
        """a op b. If neither operand of an exclusive or owes what the result should, that costs a rotation."""
        if op == "eor" and owes is not None and a.owes != owes:
            a, b = (b, a) if b.owes == owes else (self.pay(a, owes), b)
        return Word(self.f.op(op, a.reg, b.reg.ror(a.owes - b.owes), to=to), a.owes)

    def round(self, old: State, number: int | None, carried: State | None = None, final: bool = False) -> State:
        """Round `number`, or with None the one that `constants` points to. Results go to `carried`, if given.

        The final round makes no parities, and leaves its words in memory.
        """
        f, debts, new = self.f, self.debts, State()
        made: dict[int, Word] = {}
        summed = [0] * 10
        paid = self._to_pay(old) if final else set()

        def finish(word: int, a: Word, b: Word) -> None:
            to = carried.words[word].reg if carried else None
            new.words[word] = self.combine("eor", a, b, 0 if final else debts.words[word], to)
            if final:
                self.store(word, new.words[word].reg)
            elif self.other:
                f.store(new.words[word].reg, self.other, _offset(word))

        @cache
        def opposite(word: int) -> Word:
            return Word(f.op("mvn", made[word].reg), made[word].owes)

        def chi_input(word: int, distance: int) -> Word:
            return (
                opposite(beside(word, distance)) if self.chi[word].inverts[distance] else made[beside(word, distance)]
            )

        for step in self.order:
            word = step % 50
            if step >= IOTA:
                finish(5 * (step - IOTA), made[CHI + 5 * (step - IOTA)], made[step - IOTA + CONSTANT])
            elif step >= CONSTANT:
                made[step] = self._constant(step - CONSTANT, number, 0 if final else debts.words[5 * (step - CONSTANT)])
            elif step >= EFFECT:
                first, second, left = neighbours(word)
                made[step] = self.combine(
                    "eor", old.parities[first], old.parities[second].rotated(left), debts.effects[word]
                )
            elif step >= PARITY:
                column, total = word % 10, new.words[word]
                summed[column] += 1
                if summed[column] > 1 and not final:
                    to = carried.parities[column].reg if carried and summed[column] == 5 else None
                    total = self.combine("eor", new.parities[column], total, debts.sums[word], to)
                new.parities[column] = total
            elif step >= CHI and word in (0, 5):
                made[step] = self.combine(
                    "eor", chi_input(word, 0), made[MASK + word], 0 if final else debts.words[word]
                )
            elif step >= CHI:
                finish(word, chi_input(word, 0), made[MASK + word])
            elif step >= MASK:
                made[step] = self.combine(self.chi[word].mask, chi_input(word, 2), chi_input(word, 1))
            else:
                source, left = origin(word)
                left += self.drift * (ROUNDS - 1 if final else -1)
                effect = made[EFFECT + source % 10]
                before = old.words.get(source) or self.load(source)
                free = final and (before.owes + left) % 32 == 0
                moved = self.combine("eor", before, effect, before.owes if free else effect.owes).rotated(left)
                made[step] = self.pay(moved, 0) if not self.lazy or word in paid else moved
        return new

    def _to_pay(self, old: State) -> set[int]:
        """The fewest inputs of chi to rotate, so that each output has input x or x + 2 owing nothing."""
        paid = set()
        for start in range(0, 50, 5):
            row = range(start, start + 5)
            clear = {
                word
                for word, (source, left) in zip(row, map(origin, row), strict=True)
                if -left % 32 in (old.words[source].owes, self.debts.effects[source % 10])
            }
            choices = (set(some) for count in range(4) for some in combinations(row, count))
            paid |= next(some for some in choices if all({word, beside(word, 2)} & (clear | some) for word in row))
        return paid

    def _drifted(self, number: int) -> int:
        return self.drift * ((number + 1) % ROUNDS)

    def _constant(self, half: int, number: int | None, owes: int) -> Word:
        f = self.f
        if number is not None:
            return Word(f.const(_rotate(round_constants()[number][half], -owes - self._drifted(number))), owes)
        earlier = len(self.loaded)  # in this turn of the loop, which moves the pointer but once where it can
        if not f.target.has(Feature.WRITE_BACK):
            value = f.load(self.constants, step=4)
        else:
            value = f.load(self.constants, 4 * earlier - 16) if earlier else f.load(self.constants, step=16)
        self.loaded.append(value)
        if earlier == 3 and f.target.has(Feature.SYMBOLS) and not f.target.fetch_bound:
            f.compare("cmp", value, self.last_constant)
        return Word(value, owes)

    def enter(self, carried: State | None) -> State:
        """Sum the columns of the state in memory. With `carried`, move the words and the sums there."""
        state = State()
        for word in sorted(range(50), key=lambda word: word % 10):
            column, value = word % 10, self.load(word)
            if carried:
                value = self.pay(value, self.debts.words[word], carried.words[word].reg)
            if column in state.parities:
                owes = self.debts.parities[column] if carried else 0
                to = carried.parities[column].reg if carried and word >= 40 else None
                value = self.combine("eor", state.parities[column], value, owes if value.owes == owes else None, to)
            state.parities[column] = value
        return state

    def _table(self, rounds: range) -> Table:
        """The constants of these rounds, as their steps read them."""
        halves, constants = [step - CONSTANT for step in self.order if CONSTANT <= step < IOTA], round_constants()
        words = (
            _rotate(constants[n][half], -self.debts.words[5 * half] - self._drifted(n))
            for n in rounds
            for half in halves
        )
        return Table("kf_keccak_constants", tuple(words))

    def build(self, peeled: bool) -> list[Routine | Table]:
        f, debts = self.f, self.debts
        looped = range(1, ROUNDS - 1) if peeled else range(ROUNDS)
        if peeled and not f.target.has(Feature.FLAGS):
            self.drift = 1  # rho turns four words by one place, and only three by none
        table = self._table(looped)
        self.last_constant = table.words[-1]  # seeing it ends the loop, which spares a counter
        if table.words[3::4].count(self.last_constant) > 1:
            raise AssemblyError("the last round constant would end the loop early")

        carried = State(
            {word: Word(f.variable(), owes) for word, owes in sorted(debts.words.items())},
            {column: Word(f.variable(), owes) for column, owes in enumerate(debts.parities)},
        )
        given = None if f.target.has(Feature.SYMBOLS) else f.argument("constants")
        if peeled:
            self.round(self.enter(None), 0, carried)
        else:
            self.enter(carried)
        f.copy(given or f.symbol(table), to=self.constants)
        with f.loop(len(looped) // 2) if given else f.do_while("ne", len(looped) // 2):
            self.round(self.round(carried, None), None, carried)
            if f.target.fetch_bound:  # flags that were set any sooner would rule out 16-bit steps, which change them
                f.compare("cmp", self.loaded[-1], self.last_constant)
        if peeled:
            self.round(carried, ROUNDS - 1, final=True)
        else:
            for word, value in carried.words.items():
                self.store(word, self.pay(value, 0).reg)
        return [f.finish(), table] if given else [f.finish(moves=150_000 if peeled else 30_000)]

    def build_single_round(self) -> list[Routine | Table]:
        """Rounds go to and fro between the state and a buffer, and only the parities are carried."""
        f, state, inverted = self.f, self.memory, self.inverted
        self.inverted = frozenset()  # they stay so in memory

        def invert() -> None:
            for word in sorted(inverted):
                f.store(f.op("mvn", f.load(self.memory, _offset(word))), self.memory, _offset(word))

        invert()
        carried = self.enter(None)
        f.copy(f.symbol(self._table(range(ROUNDS))), to=self.constants)
        self.other = f.address(f.buffer(200))
        with f.loop(ROUNDS):
            for column, parity in self.round(carried, None).parities.items():
                f.copy(parity.reg, to=carried.parities[column].reg)
            written = f.copy(self.other)
            f.copy(state, to=self.other)
            f.copy(written, to=state)
        invert()
        return [f.finish()]


def permute(target: Target, small: bool) -> list[Routine | Table]:
    """Two rounds in a loop. Unless it must be small, the first and last stand apart and work on the state itself.

    ARMv6-M cannot name the table of constants, so there the function is kf_keccak_rounds and takes it as well.
    A round on RV32 has half as many bytes again as on Thumb-2, so there the small loop has only one.
    """
    name = "kf_keccak_permute" if target.has(Feature.SYMBOLS) else "kf_keccak_rounds"
    if small and not target.has(Feature.FLAGS):
        return _Permutation(name, target).build_single_round()
    return _Permutation(name, target).build(not small)
