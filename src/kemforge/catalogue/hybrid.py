"""ML-KEM-768 joined with X25519. A public key or a ciphertext is ML-KEM's, and then a point."""

from __future__ import annotations

from kemforge.catalogue.scheme import EXCHANGE, Scheme, Sizes, Status, span

X_WING_EXPANDED_BYTES = 2464  # dk | scalar | point
PUBLIC_IN_DK = (span(1152, 1216),)

SCHEMES = (
    Scheme(
        "x25519-ml-kem-768",
        "hybrid",
        Status.HYBRID,
        "TLS 1.3's group X25519MLKEM768 (RFC 10024). Its secret is safe only in a key schedule that "
        "hashes the transcript, as TLS's does: in other protocols use x-wing.",
        3,
        Sizes(1216, 2432, 1120, 64),
        PUBLIC_IN_DK,
        rejects_small_order=True,
        extras=(*EXCHANGE, "keypair_from_seed", "decaps_from_seed", "pk_from_sk"),
        exchange_words=(1753 + 8, 601 + 8),  # ML-KEM-768's, and the scalar
    ),
    Scheme(
        "x-wing",
        "hybrid",
        Status.HYBRID,
        "A hybrid for any protocol. It follows draft-connolly-cfrg-xwing-kem, which is a draft and may yet change.",
        3,
        Sizes(1216, 32, 1120, 32),
        (),
        extras=(*EXCHANGE, "pk_from_sk", "expand_sk", "decaps_expanded"),
        exchange_words=(1753 + 16, 601 + 16),  # ML-KEM-768's, the scalar and its point
    ),
)
