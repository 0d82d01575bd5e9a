"""What the masked kernels are written with. A shared word is two neighbouring words, whose XOR it is."""

from __future__ import annotations

from kemforge.asm import Function, Reg, Target
from kemforge.asm.secrets import Hidden, mask, share
from kemforge.asm.thumb.shares import Input, Shares

Shared = tuple[Reg, Reg]
SHARED = 8  # bytes
SIDES = (0, 1)


def shared(name: str) -> Input:
    """Uniform sharings, independent of one another and of those with other names."""
    return lambda offset: share((name, offset // SHARED), offset // 4 % 2)


def related(name: str) -> Input:
    """Shared words of which either side alone is independent of the secret, but not uniform."""
    return lambda offset: share(name, offset // 4 % 2, uniform=False)


def one_side(offset: int) -> Hidden:
    return share("one side", 0, uniform=False)


def other_side(offset: int) -> Hidden:
    return share("one side", 1, uniform=False)


def masks(offset: int) -> Hidden:
    return mask(offset)


def public(offset: int) -> None:
    return None


class Gadget(Function):
    """Each argument is named with what it points to, or with None if it is a public number.

    One that `mixes` the two sides keeps the order in which it is written, so that they change places seldom.
    """

    def __init__(self, name: str, target: Target, contract: str, mixes: bool = True, **inputs: Input | None) -> None:
        super().__init__(f"kf_masked_{name}", target, contract=contract)
        self.neighbours = Shares(self.buffer(4).offset, *inputs.values(), keeps_order=mixes)
        self.arguments = [self.argument(region if what else None) for region, what in inputs.items()]

    def get(self, base: Reg, word: int = 0) -> Shared:
        return self.load(base, SHARED * word), self.load(base, SHARED * word + 4)

    def get_together(self, base: Reg, *words: int) -> list[Shared]:
        """One side of them all and then the other, so that no two shares of a word follow each other on the bus."""
        first, second = ([self.load(base, SHARED * word + 4 * side) for word in words] for side in SIDES)
        return list(zip(first, second, strict=True))

    def put(self, x: Shared, base: Reg, word: int = 0) -> None:
        for side in SIDES:
            self.store(x[side], base, SHARED * word + 4 * side)

    def advance(self, *bases: Reg) -> None:
        for base in bases:
            self.op("add", base, SHARED, to=base)

    def xor(self, a: Shared, b: Shared) -> Shared:
        return self.op("eor", a[0], b[0]), self.op("eor", a[1], b[1])

    def toffoli(self, total: Shared, a: Shared, b: Shared, inverted: bool = False) -> Shared:
        """total ^ a & b, or with `inverted` total ^ ~a & b. The three sharings must be independent."""
        sums = list(total)
        for side in SIDES:
            for other in (side, 1 - side):
                term = self.op("bic" if inverted and side == 0 else "and", b[other], a[side])
                sums[side] = self.op("eor", sums[side], term)
        return sums[0], sums[1]

    def zero(self, source: Reg) -> Shared:
        """A fresh sharing of zero, from the next mask."""
        word = self.load(source, step=4)
        return word, word
