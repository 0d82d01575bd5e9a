"""What a user asks for: a ring, a core and a budget."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from kemforge.catalogue.cores import M4, Core
from kemforge.errors import RequestError
from kemforge.kernels.folds import Wrap

MAX_N = 2048
MAX_Q = 1 << 24


class Ring(StrEnum):
    PLAIN = "plain"
    CYCLIC = "cyclic"
    NEGACYCLIC = "negacyclic"
    NTRUPRIME = "ntruprime"
    TRINOMIAL = "trinomial"


@dataclass(frozen=True)
class Request:
    """A product r = a b of polynomials with n coefficients modulo q.

    Coefficients lie in [0, q), except that with `small` those of b are signed and at most that large.
    """

    n: int
    q: int
    ring: Ring = Ring.PLAIN
    core: Core = M4
    small: int | None = None
    max_stack: int | None = None
    max_flash: int | None = None
    to_beat: int | None = None  # the cycles of a plan that is known to fit: a family need offer nothing slower
    split: int | None = None  # private, for `ntt` plans: a is the bits below this one, and a small b is the others
    wide: bool = False  # whether coefficients take 32 bits, even if q is small enough for 16

    def __post_init__(self) -> None:
        if self.ring not in list(Ring):
            raise RequestError(f"there is no ring {self.ring!r}; choose one of {', '.join(Ring)}")
        object.__setattr__(self, "ring", Ring(self.ring))
        if not 1 <= self.n <= MAX_N:
            raise RequestError(f"n must be from 1 to {MAX_N}, not {self.n}")
        if self.ring is Ring.TRINOMIAL and self.n % 2:
            raise RequestError(f"the ring of x^n - x^(n/2) + 1 needs an even n, not {self.n}")
        if not 2 <= self.q <= MAX_Q or (self.q % 2 == 0 and self.q.bit_count() > 1):
            raise RequestError(f"q must be a power of two or an odd number, from 2 to 2^24 = {MAX_Q}, not {self.q}")
        most = MAX_Q if self.width == 4 else (1 << 15) - 1
        if self.small is not None and not 1 <= self.small <= most:
            raise RequestError(f"--small must be from 1 to {most}, not {self.small}")
        for option, budget in (("--max-stack", self.max_stack), ("--max-flash", self.max_flash)):
            if budget is not None and budget < 0:
                raise RequestError(f"{option} counts bytes, so it must be 0 or more, not {budget}")

    @property
    def binary(self) -> bool:
        """Whether q is a power of two."""
        return self.q % 2 == 0

    @property
    def width(self) -> int:
        """The bytes of a coefficient."""
        return 4 if self.wide or self.q > 1 << 16 else 2

    @property
    def splits(self) -> bool:
        """Whether Karatsuba's and Toom's methods serve, which compute modulo 2^16."""
        return self.binary and self.width == 2

    @property
    def wrap(self) -> Wrap:
        if self.ring is Ring.TRINOMIAL:
            return (-1, *[0] * (self.n // 2 - 1), 1)
        return {"plain": (), "cyclic": (1,), "negacyclic": (-1,), "ntruprime": (1, 1)}[self.ring]

    @property
    def most_products(self) -> int:
        """A bound on the products of two coefficients that one result sums."""
        return {"ntruprime": 2 * self.n, "trinomial": 3 * self.n // 2}.get(self.ring, self.n)

    @property
    def formula(self) -> str:
        tails = {"cyclic": "- 1", "negacyclic": "+ 1", "ntruprime": "- x - 1", "trinomial": f"- x^{self.n // 2} + 1"}
        return f"r = a b modulo {self.q}" + (f" and x^{self.n} {tails[self.ring]}" if self.wrap else "")

    @property
    def results(self) -> int:
        """The number of coefficients of r."""
        return self.n if self.wrap else 2 * self.n - 1
