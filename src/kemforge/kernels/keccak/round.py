"""One round of Keccak-f[1600] (FIPS 202, 3) on bit-interleaved words, as steps that may run in many orders.

Word 10 y + 5 half + x holds the even (half 0) or odd bits of lane (x, y), and column word 5 half + x likewise.
Each step is one instruction, and has the number of its kind plus that of its word:

    EFFECT    what theta adds to a column, from the parities that the round before left
    THETA     an input of chi: a word plus its column's effect, moved by rho and pi
    MASK      the and-not of chi
    CHI       a word of the new state
    CONSTANT  loads half of the round constant, and IOTA adds it
    PARITY    adds a new word to its column's parity
"""

from __future__ import annotations

from functools import cache
from importlib.resources import files

THETA, MASK, CHI, PARITY, EFFECT, CONSTANT, IOTA = 0, 50, 100, 150, 200, 210, 212
ROUNDS = 24


def order(model: str) -> list[int]:
    """The order that tools/keccak_order.c found for one of its models."""
    lines = files(__package__).joinpath("orders.txt").read_text().splitlines()
    return [int(step) for line in lines if line.startswith(f"{model} ") for step in line.split()[1:]]


@cache
def _rho() -> dict[tuple[int, int], int]:
    offsets, x, y = {(0, 0): 0}, 1, 0
    for t in range(24):
        offsets[x, y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


def origin(word: int) -> tuple[int, int]:
    """The word that rho and pi move here, and how far they rotate it left."""
    y, half, x = word // 10, word // 5 % 2, word % 5
    column = (x + 3 * y) % 5
    left = _rho()[column, x]
    return 10 * x + 5 * (half ^ left % 2) + column, (left + 1 - half) // 2 % 32


def beside(word: int, distance: int) -> int:
    """The word further along the same half row."""
    return word - word % 5 + (word + distance) % 5


def neighbours(column: int) -> tuple[int, int, int]:
    """The two parities whose sum is a column's effect, and how far the second is rotated left."""
    return beside(column, 4), beside((column + 5) % 10, 1), int(column < 5)


def round_constants() -> list[tuple[int, int]]:
    """Even and odd halves. Output j of the shift register is bit 2^j - 1 of a constant (algorithms 5 and 6)."""
    register, bits = 1, []
    for _ in range(7 * ROUNDS):
        bits.append(register & 1)
        register = register << 1 ^ (register >> 7) * 0x171
    return [(bits[7 * r], sum(bits[7 * r + j] << 2 ** (j - 1) - 1 for j in range(1, 7))) for r in range(ROUNDS)]
