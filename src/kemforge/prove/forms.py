"""Each term as an exact sum of integer atoms with integer coefficients, from which residues and bounds are read.

An atom is an input, a product of atoms, or a quotient floor(F / 2^k). A wrap-around is thus a quotient times a power
of two, and it leaves the sum only if the bounds show that it is constant, or if a later step cancels it. So a result
whose quotients all have coefficients divisible by the modulus has suffered no overflow and lost no carry.

For bounds, a quotient is also (F - remainder) / 2^k. That is its expansion, in which the large parts of a reduction
cancel. This one rule proves Plantard's, Montgomery's and Barrett's reductions, in whatever instructions.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from kemforge.machine.words import Term, Value, bounds, cone, parts, serials
from kemforge.prove.memory import require

POINT = 1024  # binary places of an expansion's coefficients
MAX_WORK = 3_000_000  # operations on coefficients. Right code takes far fewer, but wrong code makes sums without end.


@dataclass(eq=False, slots=True)
class Atom:
    low: int
    high: int
    expansion: Form | None = None  # of a quotient, times 2^POINT
    meaning: Form | None = None  # of an atom that names a sum: that sum, modulo the modulus,
    exact: Form | None = None  # and for a factor or a product of factors, the sum itself
    factors: tuple[Atom, ...] = ()  # of a product
    is_remainder: bool = False
    serial: int = 0

    def __post_init__(self) -> None:
        self.serial = next(serials)


Form: TypeAlias = dict[Atom, int]  # never changed once made
UNIT = Atom(1, 1)


def combine(*scaled: tuple[Form, int]) -> Form:
    total: Form = {}
    for form, factor in scaled:
        for atom, coefficient in form.items():
            total[atom] = total.get(atom, 0) + coefficient * factor
    return {atom: coefficient for atom, coefficient in total.items() if coefficient}


def _constant(value: int) -> Form:
    return {UNIT: value} if value else {}


def _span(form: Form) -> tuple[int, int]:
    low = high = 0
    for atom, c in form.items():
        low += c * (atom.low if c > 0 else atom.high)
        high += c * (atom.high if c > 0 else atom.low)
    return low, high


def _expand(form: Form) -> Form:
    return combine(*((atom.expansion or {atom: 1 << POINT}, c) for atom, c in form.items()))


def _range(form: Form, expansion: Form) -> tuple[int, int]:
    low, high = _span(form)
    views = [expansion]
    if any(atom.exact for atom in expansion):  # Karatsuba's middle term is bounded only once it is multiplied out
        views.append(combine(*((atom.exact or {atom: 1}, c) for atom, c in expansion.items())))
    for least, most in map(_span, views):
        low, high = max(low, -(-least >> POINT)), min(high, most >> POINT)
    return low, high


class Forms:
    def __init__(self, modulus: int) -> None:
        self.modulus, self._work = modulus, 0
        self._factors: dict[frozenset[tuple[Atom, int]], Atom] = {}
        self._names: dict[frozenset[tuple[Atom, int]], Atom] = {}
        self._known: dict[Term, Form] = {}
        self._quotients: dict[tuple[frozenset[tuple[Atom, int]], int], Form] = {}
        self._products: dict[tuple[Atom, ...], Atom] = {}

    def of(self, x: Value) -> Form:
        if not isinstance(x, Term):
            return _constant(x)
        if x not in self._known:
            for term in cone([x], self._known.__contains__):
                if term not in self._known:
                    self._known[term] = self._evaluate(term)
        return self._known[x]

    def assume(self, x: Term, value: int) -> None:
        """From here on, consider only inputs for which x has this value. It eliminates the last quotient of x."""
        zero = combine((self.of(x), 1), (_constant(value), -1))
        last = max(zero, key=lambda atom: atom.serial, default=UNIT)
        if last.expansion and abs(zero[last]) == 1:
            for key, form in self._quotients.items():
                self._quotients[key] = combine((form, 1), (zero, -form.get(last, 0) * zero[last]))
            self._known = {term: form for term, form in self._known.items() if last not in form}

    def range(self, x: Value) -> tuple[int, int]:
        (low, high), (least, most) = bounds(x), _range(self.of(x), _expand(self.of(x)))
        return max(low, least), min(high, most)

    def residue(self, form: Form) -> Form:
        """The same value modulo the modulus, in terms of inputs and of whatever quotients do not vanish."""
        total = combine(*(({atom: 1} if atom.meaning is None else atom.meaning, c) for atom, c in form.items()))
        return {atom: r for atom, c in total.items() if (r := c % self.modulus)}

    def _spend(self, work: int) -> None:
        self._work += work
        require(self._work <= MAX_WORK, "its arithmetic is not that of the specification, or is too long to follow")

    def multiply(self, a: Form, b: Form) -> Form:
        self._spend(10 * len(a) * len(b))
        return combine(*(({self._product(x, y): c}, d) for x, c in a.items() for y, d in b.items()))

    def _product(self, x: Atom, y: Atom) -> Atom:
        if x is UNIT or y is UNIT:
            return y if x is UNIT else x
        factors = tuple(sorted((*(x.factors or (x,)), *(y.factors or (y,))), key=lambda atom: atom.serial))
        if factors not in self._products:
            corners = [m * n for m in (x.low, x.high) for n in (y.low, y.high)]
            self._products[factors] = atom = Atom(min(corners), max(corners), factors=factors)
            if x.meaning is not None or y.meaning is not None:
                atom.meaning = self.residue(self.multiply(self.residue({x: 1}), self.residue({y: 1})))
            if x.exact or y.exact:
                atom.exact = self.multiply(x.exact or {x: 1}, y.exact or {y: 1})
        return self._products[factors]

    def _evaluate(self, term: Term) -> Form:
        match term.op, term.args:
            case "add" | "sub", (x, y):
                return combine((self.of(x), 1), (self.of(y), 1 if term.op == "add" else -1))
            case "mul", (x, int(y)):
                return combine((self.of(x), y))
            case "mul", (x, y):
                return self.multiply(self._factor(x), self._factor(y))
            case "field", (x, at, width):
                low, high = (end >> at for end in bounds(x))
                top = self._shifted(self.of(x), at, *bounds(x))
                if (above := _plainly_shifted(top, width, low, high)) is None:
                    above = self._shifted(self.of(x), at + width, *bounds(x))
                return combine((top, 1), (above, -1 << width))
            case "signed", (x, width):
                half, (low, high) = 1 << width - 1, bounds(x)
                wraps = self._shifted(combine((self.of(x), 1), (_constant(half), 1)), width, low + half, high + half)
                return self._named(combine((self.of(x), 1), (wraps, -1 << width)), term)
            case "select", (bit, one, zero):
                return self.of(zero + bit * (one - zero))
            case "join", _:
                return combine(*self._placed(parts(term)))
            case "and", (x, y) if (bit := _spread_bit(y)) is not None:
                return self.of(x * bit)
            case "and", (x, y) if (bit := _spread_bit(x)) is not None:
                return self.of(y * bit)
            case "xor", (x, int(mask)) if mask & mask + 1 == 0 and x.high <= mask:
                return combine((_constant(mask), 1), (self.of(x), -1))
        return {Atom(term.low, term.high): 1}  # a variable, or a value of which only the bounds are known

    def _placed(self, pieces: Iterable[tuple[Value, int]]) -> Iterable[tuple[Form, int]]:
        at = 0
        for part, size in pieces:
            yield self.of(part), 1 << at
            at += size

    def _named(self, form: Form, term: Term) -> Form:
        """One atom in place of a finished reduction, so that sums stay short."""
        quotients = [c for atom, c in form.items() if atom.expansion]
        if not quotients or any(c % self.modulus for c in quotients):
            return form
        if (key := frozenset(form.items())) not in self._names:
            low, high = _range(form, _expand(form))
            self._names[key] = Atom(max(low, term.low), min(high, term.high), meaning=self.residue(form))
        return {self._names[key]: 1}

    def _factor(self, x: Term) -> Form:
        """One atom in place of a factor that holds quotients, so that its products have their true bounds."""
        form = self.of(x)
        if not any(atom.expansion and c % 2**32 for atom, c in form.items()):  # a signed word's wrap cancels later
            return form
        name = Atom(x.low, x.high, meaning=self.residue(form), exact=form)
        return {self._factors.setdefault(frozenset(form.items()), name): 1}

    def _shifted(self, form: Form, k: int, low: int, high: int) -> Form:
        """floor(form / 2^k), for a form between `low` and `high`."""
        if k == 0:
            return form
        if (plain := _plainly_shifted(form, k, low, high)) is not None:
            return plain
        whole = {atom: c >> k for atom, c in form.items() if atom is UNIT or c % (1 << k) == 0}
        rest = combine((form, 1), (whole, -1 << k))
        if (key := (frozenset(rest.items()), k)) not in self._quotients:
            self._spend(sum(len(atom.expansion or ()) + 1 for atom in form))
            found = _without_quotient(form, k, low, high, whole)
            self._quotients[key] = _quotient(rest, k) if found is None else combine((found, 1), (whole, -1))
        return combine((whole, 1), (self._quotients[key], 1))


def _spread_bit(x: Value) -> Value | None:
    """The bit that x repeats in all 32 places, if it is such a mask."""
    if isinstance(x, Term) and x.op == "field" and x.args[1:] == (0, 32) and (sign := x.args[0]).op == "signed":
        return sign.args[0] if sign.args[1] == 1 else None
    return None


def _plainly_shifted(form: Form, k: int, low: int, high: int) -> Form | None:
    if low >> k == high >> k:
        return _constant(low >> k)
    if high - low == 1:  # every function of two values is linear
        return combine((form, 1), (_constant((low >> k) - low), 1))
    return None


def _without_quotient(form: Form, k: int, low: int, high: int, exact: Form) -> Form | None:
    """Perhaps the bounds settle floor(form / 2^k), once some multiple of 2^k is set aside."""
    half = 1 << k - 1
    nearest = {atom: n for atom, c in form.items() if (n := c + half >> k)}
    ties = (nearest | {atom: c >> k} for atom, c in form.items() if c % (2 * half) == half and atom is not UNIT)
    tried: list[Form] = []
    for whole in ({}, exact, nearest, *ties):
        if whole not in tried:
            tried.append(whole)
            rest = combine((form, 1), (whole, -1 << k))
            least, most = _range(rest, _expand(rest))
            ends = (least, most) if whole else (max(low, least), min(high, most))
            if (plain := _plainly_shifted(rest, k, *ends)) is not None:
                return combine((whole, 1), (plain, 1))
    return None


def _quotient(form: Form, k: int) -> Form:
    expansion, unit = _expand(form), POINT + k
    low, high = _range(form, expansion)
    # Perhaps it is a whole multiple of the inputs, and a fraction that stays between two integers.
    nearest = {atom: c + (1 << unit - 1) >> unit for atom, c in expansion.items() if not atom.is_remainder}
    least, most = (end >> unit for end in _span(combine((expansion, 1), (nearest, -1 << unit))))
    if least == most:
        return combine((nearest, 1), (_constant(least), 1))
    if any(c % (1 << k) for c in expansion.values()):  # it has run out of binary places
        return {Atom(low >> k, high >> k, {Atom(low >> k, high >> k): 1 << POINT}): 1}
    remainder = Atom(0, (1 << k) - 1, is_remainder=True)
    expansion = {atom: c >> k for atom, c in expansion.items()} | {remainder: -1 << POINT - k}
    return {Atom(low >> k, high >> k, expansion): 1}
