"""What the kernels of mod3329.h compute, as FIPS 203 defines it. Kyber's round 1 has the same in another ring."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from kemforge.machine.words import Value, bounds
from kemforge.prove.contract import Array, Case, Outcome, Span, Table, unsigned
from kemforge.prove.contracts.stated import Stated, stated
from kemforge.prove.forms import Form, Forms, combine
from kemforge.prove.memory import require
from kemforge.prove.solver import equal

N = 256
INT16 = Span(-(2**15), 2**15 - 1)


def coefficients(contract: Stated, name: str, **values: int) -> Array:
    """The array that a contract describes. One that gains values may hold any that leave room for them."""
    count, ranges = contract.coefficients(name, **values)
    if change := ranges.get("ADDS"):
        room = Span(INT16.low - min(change.low, 0), INT16.high - max(change.high, 0))
        return Array(name, count, 16, 4, room, change, adds=True)
    return Array(name, count, 16, 4, ranges.get("TAKES"), ranges.get("GIVES"))


def elementwise(outcome: Outcome, array: Array, wanted: Iterable[Value]) -> None:
    """The array holds exactly these values, or has gained them."""
    assert array.gives
    for n, (found, value) in enumerate(zip(outcome.after(array), wanted, strict=True)):
        require(array.gives.holds(*bounds(value)), f"FIPS 203's element {n} of {array.name} is not in {array.gives}")
        total = outcome.before[array][n] + value if array.adds else value
        require(equal(found, total), f"element {n} of {array.name} is not shown to be that of FIPS 203")


@dataclass(frozen=True)
class _Ring:
    q: int
    zeta: int
    layers: int

    @property
    def factor(self) -> int:
        """Products are divided by this, and the inverse NTT multiplies by it."""
        return (-(2**32) + self.q // 2) % self.q - self.q // 2

    def _power(self, i: int, times: int = 1, plus: int = 0) -> int:
        return pow(self.zeta, times * int(f"{i:0{self.layers}b}"[::-1], 2) + plus, self.q)

    def _congruent(self, forms: Forms, outcome: Outcome, array: Array, wanted: Sequence[Form]) -> None:
        assert array.gives
        for n, (found, value) in enumerate(zip(outcome.after(array), wanted, strict=True)):
            extra = forms.residue(combine((forms.of(found), 1), (value, -1)))
            if any(atom.expansion for atom in extra):
                require(False, f"coefficient {n} rests on a value that may overflow, or on an inexact reduction")
            require(not extra, f"coefficient {n} is not that of FIPS 203 modulo {self.q}")
            span = Span(*forms.range(found))
            require(array.gives.holds(*span), f"coefficient {n} is shown to lie in {span}, but not in {array.gives}")

    def _ntt(self, poly: Array, outcome: Outcome) -> None:
        """Algorithm 9."""
        forms = Forms(self.q)
        f, i = [forms.of(x) for x in outcome.before[poly]], 1
        for length in (128 >> n for n in range(self.layers)):
            for start in range(0, N, 2 * length):
                zeta, i = self._power(i), i + 1
                for j in range(start, start + length):
                    f[j], f[j + length] = (combine((f[j], 1), (f[j + length], z)) for z in (zeta, -zeta))
        self._congruent(forms, outcome, poly, f)

    def _inverse_ntt(self, poly: Array, outcome: Outcome) -> None:
        """Algorithm 10."""
        forms = Forms(self.q)
        f, i = [forms.of(x) for x in outcome.before[poly]], 2**self.layers - 1
        for length in (128 >> n for n in reversed(range(self.layers))):
            for start in range(0, N, 2 * length):
                zeta, i = self._power(i), i - 1
                for j in range(start, start + length):
                    t, u = f[j], f[j + length]
                    f[j], f[j + length] = combine((t, 1), (u, 1)), combine((u, zeta), (t, -zeta))
        scale = pow(2, -self.layers, self.q) * self.factor
        self._congruent(forms, outcome, poly, [combine((x, scale)) for x in f])

    def _multiplies(self, total: Array, a: Array, b: Array, first: int, outcome: Outcome) -> None:
        """Algorithms 11 and 12 from coefficient `first` on, summed over a row, with the old sum times the weight."""
        forms, (weight,) = Forms(self.q), outcome.values
        h = [weight * x for x in outcome.before.get(total, [0] * total.count)]
        f, g = outcome.before[a], outcome.before[b]
        for j in range(0, a.count, 2):
            i = j % N
            if self.layers == 8:
                h[i], h[i + 1] = h[i] + f[j] * g[j], h[i + 1] + f[j + 1] * g[j + 1]
            else:
                h[i] += f[j] * g[j] + f[j + 1] * g[j + 1] * self._power((first + i) // 2, 2, 1)
                h[i + 1] += f[j] * g[j + 1] + f[j + 1] * g[j]
        self._congruent(forms, outcome, total, [combine((forms.of(x), pow(self.factor, -1, self.q))) for x in h])

    def _transform(self, name: str, claim: Callable[[Array, Outcome], None], contract: Stated) -> list[Case]:
        poly = coefficients(contract, "poly")
        return [Case((poly, Table(f"kf_mod{self.q}_{name}_roots")), partial(claim, poly))]

    def _product(self, contract: Stated) -> list[Case]:
        (a, b, total), weights = (coefficients(contract, name) for name in ("a", "b", "sum")), contract.values("weight")
        cases = []
        for weight in (Span(0, 0), Span(1, max(weights)), Span(min(weights), -1)):
            old = replace(total, takes=INT16 if weight.low else None)
            for first in range(0, N, total.count):
                gammas = Table(f"kf_mod{self.q}_gammas", first, contract.bytes_at("gammas"))
                cases.append(Case((old, a, b, gammas, weight), partial(self._multiplies, old, a, b, first)))
        return cases

    @staticmethod
    def _encoder(contract: Stated, width: int, value: Callable[[Value], Value], **last: int) -> Case:
        """Algorithm 5."""
        poly, [number] = coefficients(contract, "poly", **last), last.values()
        out = Array("out", poly.count, width, 1, gives=unsigned(width))
        assert out.size == contract.bytes_at("out", **last)
        return Case((out, poly, Span(number, number)), lambda o: elementwise(o, out, map(value, o.before[poly])))

    def _pack(self, contract: Stated) -> list[Case]:
        """The last argument is the word that stands for a factor in Plantard's multiplication."""

        def case(word: int) -> Case:
            product = (word * self.q + 2**31) % 2**32 - 2**31
            times = product * pow(self.factor, -1, self.q) % self.q
            times = {1: 1, self.factor % self.q: self.factor}[times]
            return self._encoder(contract, self.q.bit_length(), lambda x: x * times % self.q, times=word)

        return list(map(case, contract.values("times")))

    def _compress(self, d: int, contract: Stated) -> list[Case]:
        """Equation 4.7, of the residue."""
        q, counts = self.q, contract.values("count")
        return [self._encoder(contract, d, lambda x: ((x % q << d + 1) + q) // (2 * q) % 2**d, count=n) for n in counts]

    @staticmethod
    def _decoder(contract: Stated, width: int, value: Callable[[Value], Value]) -> list[Case]:
        """Algorithm 6."""

        def case(count: int) -> Case:
            data, poly = Array("in", count, width, 1, unsigned(width)), coefficients(contract, "poly", count=count)
            assert data.size == contract.bytes_at("in", count=count)
            return Case((poly, data, Span(count, count)), lambda o: elementwise(o, poly, map(value, o.before[data])))

        return list(map(case, contract.values("count")))

    def _decompress(self, d: int, sign: int, contract: Stated) -> list[Case]:
        """Equation 4.8, times a sign."""
        return self._decoder(contract, d, lambda y: (y * self.q + 2 ** (d - 1)) // 2**d * sign)

    def contracts(self, header: str) -> dict[str, list[Case]]:
        kernels: dict[str, Callable[[Stated], list[Case]]] = {
            "forward": partial(self._transform, "forward", self._ntt),
            "inverse": partial(self._transform, "inverse", self._inverse_ntt),
            **dict.fromkeys(("piece", "row2", "row3", "row4"), self._product),
            "pack": self._pack,
            "unpack": lambda contract: self._decoder(contract, self.q.bit_length(), lambda y: y),
            **{f"compress{d}": partial(self._compress, d) for d in (1, 3, 4, 5, 10, 11)},
            **{f"decompress{d}": partial(self._decompress, d, 1) for d in (10, 11)},
            **{f"subtract{d}": partial(self._decompress, d, -1) for d in (3, 4, 5)},
            "add1": partial(self._decompress, 1, 1),
        }
        found = stated("kem/ml_kem/coefficients.h", header).items()
        return {name: kernels[name.removeprefix(f"kf_mod{self.q}_")](contract) for name, contract in found}


CONTRACTS = _Ring(3329, 17, 7).contracts("kem/ml_kem/mod3329.h") | _Ring(7681, 62, 8).contracts("kem/kyber/mod7681.h")
