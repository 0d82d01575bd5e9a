"""The kernels of lib/kem/ml_kem/ring.inc, as FIPS 203 defines them. Kyber's round 1 has the same in another ring."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from kemforge.machine.words import Value, bounds
from kemforge.prove.contract import Array, Case, Outcome, Span, Table, unsigned, within
from kemforge.prove.forms import Form, Forms, combine
from kemforge.prove.memory import require
from kemforge.prove.solver import equal

N = 256
INT16 = Span(-(2**15), 2**15 - 1)
_PIECE = 16


def coefficients(
    name: str, count: int, takes: Span | None = None, gives: Span | None = None, adds: bool = False
) -> Array:
    return Array(name, count, 16, 4, takes, gives, adds)


def room_for(change: Span) -> Span:
    return Span(INT16.low - min(change.low, 0), INT16.high - max(change.high, 0))


def elementwise(outcome: Outcome, array: Array, wanted: Iterable[Value]) -> None:
    """The array holds exactly these values, or has gained them."""
    assert array.gives
    for n, (found, value) in enumerate(zip(outcome.after(array), wanted, strict=True)):
        assert array.gives.holds(*bounds(value)), "the contract contradicts itself"
        total = outcome.before[array][n] + value if array.adds else value
        require(equal(found, total), f"element {n} of {array.name} is not shown to be that of FIPS 203")


@dataclass(frozen=True)
class _Ring:
    q: int
    zeta: int
    layers: int

    @property
    def reduced(self) -> Span:
        return within(self.q // 2)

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

    def _transform(self, name: str, claim: Callable[[Array, Outcome], None], takes: Span, gives: Span) -> list[Case]:
        poly = coefficients("poly", N, takes, gives)
        return [Case((poly, Table(f"kf_mod{self.q}_{name}_roots")), partial(claim, poly))]

    def _product(self, terms: int, count: int) -> list[Case]:
        a = coefficients("a", terms * count, within(2 ** self.q.bit_length() - 1))
        b, cases = coefficients("b", terms * count, INT16), []
        for weight in (Span(0, 0), Span(1, self.reduced.high), Span(self.reduced.low, -1)):
            total = coefficients("sum", count, INT16 if weight.low else None, self.reduced)
            for first in range(0, N, count):
                gammas = Table(f"kf_mod{self.q}_gammas", first, count)
                cases.append(Case((total, a, b, gammas, weight), partial(self._multiplies, total, a, b, first)))
        return cases

    def _encoder(self, width: int, count: int, last: int, value: Callable[[Value], Value]) -> Case:
        """Algorithm 5."""
        out, poly = Array("out", count, width, 1, gives=unsigned(width)), coefficients("poly", count, INT16)
        return Case((out, poly, Span(last, last)), lambda o: elementwise(o, out, map(value, o.before[poly])))

    def _pack(self, times: int) -> Case:
        """The last argument is the word that stands for `times` in Plantard's multiplication."""
        centred = (times * self.factor + self.q // 2) % self.q - self.q // 2
        word = centred * pow(self.q, -1, 2**32) % 2**32
        return self._encoder(self.q.bit_length(), N, word, lambda x: x * times % self.q)

    def _compress(self, d: int) -> list[Case]:
        """Equation 4.7, of the residue."""
        q = self.q
        return [self._encoder(d, n, n, lambda x: ((x % q << d + 1) + q) // (2 * q) % 2**d) for n in (64, N)]

    def _decoder(self, width: int, count: int, gives: Span, adds: bool, value: Callable[[Value], Value]) -> Case:
        """Algorithm 6."""
        data = Array("in", count, width, 1, unsigned(width))
        poly = coefficients("poly", count, room_for(gives) if adds else None, gives, adds)
        return Case((poly, data, Span(count, count)), lambda o: elementwise(o, poly, map(value, o.before[data])))

    def _decompress(self, d: int, sign: int = 0) -> list[Case]:
        """Equation 4.8. With a sign, the result is added or subtracted."""
        gives = Span(-self.q, 0) if sign < 0 else Span(0, self.q)
        return [self._decoder(d, N, gives, bool(sign), lambda y: (y * self.q + 2 ** (d - 1)) // 2**d * (sign or 1))]

    def contracts(self) -> dict[str, list[Case]]:
        bits = self.q.bit_length()
        transformed = INT16 if self.layers == 7 else within(2**bits - 1)
        restored = within(2047) if self.layers == 7 else self.reduced
        counts = (32 if bits % 2 else 16, 64, N, 2 * N, 3 * N, 4 * N)
        kernels = {
            "forward": self._transform("forward", self._ntt, within(self.q), transformed),
            "inverse": self._transform("inverse", self._inverse_ntt, self.reduced, restored),
            "piece": self._product(1, _PIECE),
            **{f"row{k}": self._product(k, N) for k in (2, 3, 4)},
            "pack": [self._pack(1), self._pack(self.factor)],
            "unpack": [self._decoder(bits, count, unsigned(bits), False, lambda y: y) for count in counts],
            **{f"compress{d}": self._compress(d) for d in (1, 3, 4, 5, 10, 11)},
            **{f"decompress{d}": self._decompress(d) for d in (10, 11)},
            **{f"subtract{d}": self._decompress(d, -1) for d in (3, 4, 5)},
            "add1": self._decompress(1, 1),
        }
        return {f"kf_mod{self.q}_{name}": cases for name, cases in kernels.items()}


CONTRACTS = _Ring(3329, 17, 7).contracts() | _Ring(7681, 62, 8).contracts()
