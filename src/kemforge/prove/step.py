"""The state on which the prover runs the meaning of one instruction.

A meaning knows only numbers. So each pointer goes in as an unknown word, and a sum of such a word comes out a pointer.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from kemforge.machine.record import Instruction
from kemforge.machine.words import Term, Value, cone, field, serials, substitute, word
from kemforge.prove.memory import Pointer, Word, add, comparable, require, subtract, unknown

if TYPE_CHECKING:
    from kemforge.prove.processor import Processor


class Step:
    def __init__(self, processor: Processor, instruction: Instruction, here: int) -> None:
        self._processor, self._instruction, self._here = processor, instruction, here
        self._first = next(serials)  # a term with a greater number is this instruction's own
        self._pointers: dict[Value, Pointer] = {}
        self._writes: list[Callable[[], None]] = []
        self._later: list[Callable[[], None]] = []  # stores come after sp has moved, so that a push is not below it

    def run(self) -> None:
        self._instruction.record.effect(self, self._instruction)
        for change in self._writes + self._later:
            change()
        self._writes.clear()

    def get(self, number: int) -> Value:
        return self._here if number == self._processor.file.pc else self._number(self._processor.get(number))

    def set(self, number: int, value: Value) -> None:
        self._writes.append(partial(self._processor.set, number, self._word(value)))

    def defer(self, number: int, value: Callable[[], Value]) -> None:
        self._writes.append(partial(self._processor.defer, number, lambda: self._compared(value())))

    def accrue(self, number: int, *causes: Value) -> None:
        """Nothing that is exact can read it."""

    def load(self, address: Value, size: int, when: Value = 1) -> Value:
        require(not isinstance(when, Term), "whether memory is read depends on data")
        aligned = self._instruction.record.aligned
        return self._number(self._processor.load(self._word(address), size, aligned)) if when else 0

    def store(self, address: Value, size: int, value: Value, when: Value = 1) -> None:
        if when != 0:
            aligned = self._instruction.record.aligned
            self._later.append(
                partial(self._processor.store, self._word(address), size, self._word(value), aligned, when)
            )

    def jump(self, target: Value, when: Value = 1) -> None:
        if self._processor.decide(self._compared(when)):
            self._later.append(partial(self._processor.jump, self._word(target)))

    def steer(self, mask: Value) -> None:
        require(self._processor.choices is not None or not isinstance(mask, Term), "a predicate depends on a secret")

    def _number(self, x: Word) -> Value:
        if not isinstance(x, Pointer):
            return x
        self._pointers[name := unknown()] = x
        return name

    def _word(self, x: Value) -> Word:
        found = self._sum(x) if self._pointers else None
        return self._compared(x) if found is None else found

    def _sum(self, x: Value) -> Word | None:
        """The low word of x, if that is a sum with a pointer in it."""
        if not isinstance(x, Term) or x.serial < self._first or x in self._pointers:
            return self._pointers.get(x)
        if x.op == "field" and x.args[1:] == (0, 32):
            return self._sum(x.args[0])
        if x.op not in ("add", "sub") or (found := [*map(self._sum, x.args)]) == [None, None]:
            return None
        a, b = (word(y) if each is None else each for y, each in zip(x.args, found, strict=True))
        return add(a, b) if x.op == "add" else subtract(a, b)

    def _compared(self, x: Value) -> Value:
        """With what is known of each difference of two pointers."""
        if len(self._pointers) < 2:
            return x
        known: dict[Term, Value] = {}
        for term in cone([x], lambda term: term.serial < self._first):
            is_low = term.op == "field" and term.args[1] + term.args[2] <= 32
            difference = term.args[0] if is_low else term
            if difference.op == "sub" and all(y in self._pointers for y in difference.args):
                first, second = (self._pointers[y] for y in difference.args)
                a, b = comparable(first, second, ordered=not is_low)
                known[term] = field(a - b, *term.args[1:]) if is_low else a - b
        return substitute(x, known) if known else x
