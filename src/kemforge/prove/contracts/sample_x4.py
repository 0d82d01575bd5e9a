"""The kernels of lib/kem/ml_kem/ml_kem_sample_x4.h, as FIPS 203 defines them."""

from __future__ import annotations

from itertools import pairwise

from kemforge.machine.words import Value, cone, field, join, less, word
from kemforge.prove.contract import Array, Case, Outcome, unsigned, within
from kemforge.prove.contracts.keccak import lanes
from kemforge.prove.contracts.sample import bit_string, noise
from kemforge.prove.contracts.stated import stated
from kemforge.prove.memory import number, require
from kemforge.prove.solver import equal

_Q, _WAYS, _CANDIDATES = 3329, 4, 112

_STATED = stated("kem/ml_kem/coefficients.h", "kem/ml_kem/ml_kem_sample_x4.h")


def _follows(place: Value, after: Value, x: Value) -> bool:
    """Whether an address moves on just if x is kept, whatever x and the values from which it was itself made."""
    older = set(cone([place]))
    shared = [term for term in cone([after], older.__contains__) if term in older]
    return equal(word(after - place), 2 * less(x, _Q), free=[*shared, x])


def _reject() -> Case:
    """Algorithm 7. Each way stores every candidate just past the kept ones, so none lies more than a block on."""
    out = Array("out", _CANDIDATES, 16, 2, gives=unsigned(12), appended=True)
    at = Array("at", _WAYS, 32, 4, within(2**30), within(2**30 + _CANDIDATES))
    source, masks = lanes(21 * _WAYS), Array("masks", _WAYS, 32, 4, unsigned(12))

    def claim(outcome: Outcome) -> None:
        log = outcome.regions[out].log or []
        whole = len(log) == _WAYS * _CANDIDATES and all(store.happens == 1 and store.size == 2 for store in log)
        require(whole, "it does not make one store for each candidate of each way")
        for way, mask in enumerate(outcome.before[masks]):
            stores, bits = log[way::_WAYS], bit_string(outcome.before[source][way::_WAYS])
            places = [*(store.at.place for store in stores), 2 * outcome.after(at)[way]]
            require(
                equal(word(places[0]), word(2 * outcome.before[at][way])), f"way {way} does not start where it should"
            )
            for n, (store, ends) in enumerate(zip(stores, pairwise(places), strict=True)):
                x = field(number(store.value), 0, 16)
                right = equal(x, join((bit, 1) for bit in bits[12 * n :][:12]) & mask)
                require(right, f"candidate {n} of way {way} is not shown to be that of FIPS 203")
                require(_follows(*ends, x), f"candidate {n} of way {way} is not shown to be kept rightly")

    return Case((out, at, source, masks), claim, public=True)


CONTRACTS = {
    "kf_ml_kem_noise3_of_lanes": noise(_STATED["kf_ml_kem_noise3_of_lanes"], 3),
    "kf_ml_kem_reject_block_x4": [_reject()],
}
