"""ML-KEM (FIPS 203) and the Kyber submissions to rounds 1 and 2. sk = s | pk | H(pk) | z."""

from __future__ import annotations

from kemforge.catalogue.scheme import EXCHANGE, PEM, Scheme, Sizes, Status, span

_EXTRAS = (
    *EXCHANGE,
    "keypair_from_seed",
    "decaps_from_seed",
    "pk_from_sk",
    "check_pk",
    "check_sk",
    "prepare_pk",
    "prepare_sk",
    "encaps_prepared",
    "decaps_prepared",
    "check_prepared_pk",
    "check_prepared_sk",
    "pk_from_der",
    "sk_from_der",
    "pk_to_der",
    "seed_to_der",
    *PEM,
)


def _public(pk: int, sk: int) -> tuple[range, ...]:
    return (span(sk - 64 - pk, pk + 32),)


def _ml_kem(k: int, ct: int) -> Scheme:
    pk, sk = 384 * k + 32, 768 * k + 96
    note = "FIPS 203. Matching its test vectors is not a FIPS 140 validation."
    prepared = (128 * k * (k + 1) + 19, 128 * k * (k + 2) + 35)
    return Scheme(
        f"ml-kem-{256 * k}",
        "ml_kem",
        Status.STANDARD,
        note,
        2 * k - 3,
        Sizes(pk, sk, ct, 32),
        _public(pk, sk),
        extras=_EXTRAS,
        prepared_words=prepared,
        exchange_words=(1 + 128 * k * k + sk // 4, 1 + sk // 4),
    )


def _kyber(version: int, k: int, pk: int, sk: int, ct: int) -> Scheme:
    note = f"Kyber as submitted to NIST's round {version}. It does not interoperate with ML-KEM, which replaces it."
    return Scheme(
        f"kyber{256 * k}-r{version}",
        "kyber",
        Status.SUPERSEDED,
        note,
        2 * k - 3,
        Sizes(pk, sk, ct, 32),
        _public(pk, sk),
    )


SCHEMES = (
    _ml_kem(k=2, ct=768),
    _ml_kem(k=3, ct=1088),
    _ml_kem(k=4, ct=1568),
    _kyber(2, k=2, pk=800, sk=1632, ct=736),
    _kyber(2, k=3, pk=1184, sk=2400, ct=1088),
    _kyber(2, k=4, pk=1568, sk=3168, ct=1568),
    _kyber(1, k=2, pk=736, sk=1632, ct=800),
    _kyber(1, k=3, pk=1088, sk=2400, ct=1152),
    _kyber(1, k=4, pk=1440, sk=3168, ct=1504),
)
