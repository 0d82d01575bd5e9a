"""Linear maps modulo 2^16 as circuits: written as plain arithmetic, shared where equal, and transposed for free."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

MODULUS = 1 << 16

# A combination of a circuit's inputs, as (node, coefficient) in the order of the nodes.
_Form = tuple[tuple[int, int], ...]


class Node(NamedTuple):
    kind: str  # input, sum, scale or shift
    terms: _Form = ()  # the operands, each with its sign
    amount: int = 0  # the factor of a scale, or the bits of a shift to the right


def _combine(*parts: tuple[_Form, int]) -> _Form:
    total: dict[int, int] = {}
    for form, factor in parts:
        for node, coefficient in form:
            total[node] = (total.get(node, 0) + factor * coefficient) % MODULUS
    return tuple(sorted(term for term in total.items() if term[1]))


@dataclass(eq=False)
class Circuit:
    nodes: list[Node] = field(default_factory=list)
    _known: dict[_Form, Value] = field(default_factory=dict)

    @property
    def zero(self) -> Value:
        return Value(self, -1, 0, ())

    def input(self) -> Value:
        return self.add(Node("input"))

    def add(self, node: Node, form: _Form | None = None) -> Value:
        """Return a value of this form, with a new node only if there is none for it or for its negative."""
        if form is None:
            form = ((len(self.nodes), 1),)
        if not form:
            return self.zero
        if form not in self._known:
            value = Value(self, len(self.nodes), 1, form)
            self.nodes.append(node)
            self._known[(-value).form] = -value
            self._known[form] = value
        return self._known[form]


@dataclass(frozen=True)
class Value:
    """A node with a sign, which is 0 for zero. Negation costs nothing until a value is stored."""

    circuit: Circuit
    node: int
    sign: int
    form: _Form

    def __neg__(self) -> Value:
        return Value(self.circuit, self.node, -self.sign, _combine((self.form, -1)))

    def __add__(self, other: Value) -> Value:
        if not (self.sign and other.sign):
            return self if self.sign else other
        node = Node("sum", ((self.node, self.sign), (other.node, other.sign)))
        return self.circuit.add(node, _combine((self.form, 1), (other.form, 1)))

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __mul__(self, factor: int) -> Value:
        factor %= MODULUS
        if not (factor and self.sign):
            return self.circuit.zero
        if factor > MODULUS // 2:
            return -(self * -factor)
        if factor == 1:
            return self
        return self.circuit.add(Node("scale", ((self.node, self.sign),), factor), _combine((self.form, factor)))

    def __rshift__(self, bits: int) -> Value:
        """Divide a multiple of 2^bits. The top `bits` bits of the result are lost."""
        if not (bits and self.sign):
            return self
        return self.circuit.add(Node("shift", ((self.node, self.sign),), bits))


Map = Callable[[Sequence[Value]], list[Value]]


def trace(function: Map, inputs: int) -> tuple[Circuit, list[Value]]:
    """Apply a map to fresh inputs, which are the first nodes of the circuit."""
    circuit = Circuit()
    return circuit, function([circuit.input() for _ in range(inputs)])


def part(function: Map, inputs: int, outputs: slice) -> Map:
    """Some outputs of a map, by just the nodes that they need."""
    circuit, results = _traced(function, inputs)

    def replay(values: Sequence[Value]) -> list[Value]:
        known = {-1: values[0].circuit.zero, **dict(enumerate(values))}

        def value(index: int, sign: int) -> Value:
            if index not in known:
                node = circuit.nodes[index]
                x, *rest = (value(*term) for term in node.terms)
                known[index] = x + rest[0] if rest else x * node.amount if node.kind == "scale" else x >> node.amount
            return -known[index] if sign < 0 else known[index]

        return [value(result.node, result.sign) for result in results[outputs]]

    return replay


_traced = cache(trace)


def transpose(function: Map, inputs: int) -> Map:
    """The map whose matrix is the transpose: the same circuit run backwards. It must hold no shift."""
    circuit, outputs = trace(function, inputs)

    def backwards(values: Sequence[Value]) -> list[Value]:
        sums = [values[0].circuit.zero] * len(circuit.nodes)
        for output, value in zip(outputs, values, strict=True):
            sums[output.node] += value * output.sign
        for index, node in reversed(list(enumerate(circuit.nodes))):
            value = sums[index] * node.amount if node.kind == "scale" else sums[index]
            for operand, sign in node.terms:
                sums[operand] += value * sign
        return sums[:inputs]

    return backwards
