"""The samplers of lib/kem/ml_kem/ml_kem_sample.h, as FIPS 203 defines them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from kemforge.machine.words import Value, field, join, less
from kemforge.prove.contract import Array, Case, Inside, Outcome, Span
from kemforge.prove.contracts.keccak import in_order, lanes
from kemforge.prove.contracts.ring import N, coefficients, elementwise
from kemforge.prove.contracts.stated import Stated, stated
from kemforge.prove.memory import Pointer, Unproved, number, require
from kemforge.prove.solver import equal

_GROUP = 3  # lanes
_OVERRUN = 15
_STATED = stated("kem/ml_kem/coefficients.h", "kem/ml_kem/ml_kem_sample.h")


def bit_string(words: Sequence[Value]) -> list[Value]:
    return in_order([field(word, n, 1) for word in words for n in range(32)])


def noise(contract: Stated, eta: int) -> list[Case]:
    """Algorithm 8."""
    poly, source = coefficients(contract, "poly"), lanes(8 * eta)

    def claim(outcome: Outcome) -> None:
        b = bit_string(outcome.before[source])
        starts = range(0, 2 * eta * N, 2 * eta)
        elementwise(outcome, poly, (sum(b[at : at + eta]) - sum(b[at + eta : at + 2 * eta]) for at in starts))

    return [Case((poly, source), claim)]


@dataclass(frozen=True)
class _Sampler:
    """Algorithm 7, which keeps the residues of the candidates below `bound`."""

    q: int
    stride: int
    bound: int

    def _appends(self, out: Array, source: Array, outcome: Outcome) -> None:
        """Each candidate has one store, just past the kept ones, and a group starts only while there is room.

        So the kept ones are the specification's, and no store lies more than a group less one past the last place.
        """
        stores, bits = outcome.regions[out].log or [], bit_string(outcome.before[source])
        group, room = 64 * _GROUP // self.stride, outcome.values[0]
        assert group - 1 <= _OVERRUN
        if not isinstance(outcome.result, Pointer) or outcome.result.region is not outcome.regions[out]:
            raise Unproved("it does not return a pointer into out")
        ends = [*(store.at for store in stores), outcome.result]
        whole = stores and len(stores) % group == 0 and len(stores) * self.stride <= len(bits)
        require(whole and ends[0].place == 0, "it does not make one store for each candidate of whole groups")
        for n, store in enumerate(stores):
            x = join((bit, 1) for bit in bits[n * self.stride :][: self.bound.bit_length()])
            kept, value = less(x, self.bound), field(number(store.value), 0, 16)
            right = equal(kept & store.happens, kept) and equal(kept * value, kept * self._residue(x))
            require(store.size == 2 and right, f"candidate {n} is not shown to be stored as in FIPS 203")
            moves = equal(ends[n + 1].place, store.at.place + 2 * kept, free=[store.at.moved])
            require(moves, f"candidate {n} is not shown to be kept as in FIPS 203")

        decisions, finished = outcome.processor.decisions, len(stores) * self.stride == len(bits)
        tested = ends[group::group]
        require(len(tested) - finished <= len(decisions) <= len(tested), "it does not test for room after each group")
        for end, (condition, taken) in zip(tested, decisions, strict=False):
            if end is not ends[-1] or not finished:
                has_room = less(end.place, 2 * room)
                wanted = has_room if taken == (end is not ends[-1]) else 1 - has_room
                require(equal(condition, wanted, free=[end.moved]), "it is not shown to stop just when out is full")

    def _residue(self, x: Value) -> Value:
        return x if self.bound == self.q else x % self.q

    def case(self, groups: int) -> Case:
        out = Array("out", N + _OVERRUN, 16, 2, gives=Span(0, self.q - 1), appended=True)
        source = lanes(_GROUP * groups)
        arguments = out, Inside(out, Span(1, N)), source, Inside(source, Span(source.count, source.count))
        return Case(arguments, partial(self._appends, out, source), public=True)


_SAMPLERS = {
    "kf_ml_kem_reject": _Sampler(3329, 12, 3329),
    "kf_kyber_reject_r2": _Sampler(3329, 16, 19 * 3329),
    "kf_kyber_reject_r1": _Sampler(7681, 16, 7681),
}
CONTRACTS = {
    **{name: noise(_STATED[name], 2) for name in ("kf_ml_kem_noise2", "kf_ml_kem_add_noise2")},
    **{name: [sampler.case(1), sampler.case(7)] for name, sampler in _SAMPLERS.items()},
}
