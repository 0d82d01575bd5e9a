"""The maps behind Karatsuba and Toom, and the placing of loads, checked with no simulator."""

import random

import numpy as np
import pytest

from kemforge.catalogue.cores import M3, M4
from kemforge.kernels.product import toom
from kemforge.kernels.product.body import Draft, place
from kemforge.kernels.product.linear import MODULUS, trace, transpose

CHAINS = [(name,) for name in toom.METHODS] + [("karatsuba",) * 3, ("toom3", "toom3"), ("toom4", "karatsuba")]


def matrix(function, inputs):
    rows = [dict(value.form) for value in trace(function, inputs)[1]]
    return np.array([[row.get(column, 0) for column in range(inputs)] for row in rows], dtype=object)


def draw(count, seed):
    return np.array(random.Random(seed).choices(range(MODULUS), k=count), dtype=object)


@pytest.mark.parametrize("methods", CHAINS, ids="-".join)
def test_a_plain_split_multiplies(methods):
    split = toom.split(methods, toeplitz=False)
    a, b = draw(split.parts, 1), draw(split.parts, 2)
    points = (matrix(split.left, split.parts) @ a) * (matrix(split.right, split.parts) @ b)
    got = matrix(split.join, 2 * split.products)[:, ::2] @ points
    assert list(got % MODULUS) == [*((np.convolve(a, b) << split.bits) % MODULUS), 0]


@pytest.mark.parametrize("methods", CHAINS, ids="-".join)
def test_a_toeplitz_split_multiplies(methods):
    split = toom.split(methods, toeplitz=True)
    n = split.parts
    t, b = draw(2 * n, 3), draw(n, 4)
    points = (matrix(split.left, 2 * n)[1::2] @ t) * (matrix(split.right, n) @ b)
    want = [(sum(t[n + i - j] * b[j] for j in range(n)) << split.bits) % MODULUS for i in range(n)]
    assert list(matrix(split.join, split.products) @ points % MODULUS) == want


def test_bits_of_precision():
    bits = {name: method.bits for name, method in toom.METHODS.items()}
    assert bits == {"karatsuba": 0, "toom3": 1, "toom4": 3, "toom5": 3}


def test_transposing_a_circuit_transposes_its_matrix():
    def function(v):
        return [v[0] * 3 - v[1], -v[2], v[0] - v[0], (v[0] * 3 - v[1]) * 8 + v[2]]

    assert (matrix(transpose(function, 3), 4) == matrix(function, 3).T).all()


def execute(ops, memory):
    """Return the memory afterwards, and the most values that were ever live."""
    memory, values, most = dict(memory), {}, 0
    last = {value: index for index, op in enumerate(ops) for value in op.operands}
    for index, op in enumerate(ops):
        operands = [values[value] for value in op.operands]
        values = {value: held for value, held in values.items() if last[value] > index}
        if op.result is None:
            memory[op.stream, op.amount] = operands[0]
        else:
            values[op.result] = memory[op.stream, op.amount] if op.is_load else operands[0] + 3 * operands[1]
        most = max(most, len(values))
    return memory, most


@pytest.mark.parametrize("seed", range(40))
def test_placed_loads_keep_the_meaning_and_the_limit(seed):
    """Stores land on words that are still to be read, and registers are few enough to force spills."""
    chance, draft = random.Random(seed), Draft()
    memory = {(0, 4 * word): chance.getrandbits(32) for word in range(12)}
    known = {draft.load("ldr", *address): value for address, value in memory.items()}
    want, unwritten = dict(memory), chance.sample(list(memory), 12)
    while unwritten:
        total = chance.choice(list(known))
        for _ in range(chance.randint(1, 5)):
            other = chance.choice(list(known))
            value = known[total] + 3 * known[other]
            total = draft.op("add", total, other)
            known[total] = value
        address = unwritten.pop()
        draft.store("str", total, *address)
        want[address] = known[total]
    available = chance.randint(4, 10)
    after, most = execute(place(draft, chance.choice([M3, M4]), available, seed % 2).ops, memory)
    assert {address: after[address] for address in want} == want
    assert most <= available
