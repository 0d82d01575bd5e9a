"""What the catalogue records about one parameter set."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

OPERATIONS = ("keypair", "encaps", "decaps")
EXCHANGE = ("exchange_start", "exchange_finish")
PEM = ("pem_to_der", "der_to_pem")  # entry points that sets share, and whose symbols name none


class Status(StrEnum):
    STANDARD = "standard"  # the choice for new designs
    HYBRID = "hybrid"  # the standard joined with X25519, by a specification that is not NIST's
    ALTERNATIVE = "alternative"  # well studied and unbroken, but not chosen by NIST
    SUPERSEDED = "superseded"  # an earlier version, kept for comparison with published work
    RESEARCH = "research"  # little studied or in doubt: never deploy it


class Sizes(NamedTuple):
    """In bytes: public key, secret key, ciphertext and shared secret."""

    pk: int
    sk: int
    ct: int
    ss: int


@dataclass(frozen=True)
class Scheme:
    name: str
    family: str  # its folder under lib/kem/
    status: Status
    note: str  # what a user must know before choosing it
    category: int  # the NIST security category claimed for it
    sizes: Sizes
    public_in_sk: tuple[range, ...]  # the bytes of a secret key that hold nothing secret
    explicit_rejection: bool = False  # whether decaps returns KF_ERROR_CIPHERTEXT for an invalid ciphertext
    rejects_small_order: bool = False  # whether it returns that for an X25519 point of small order, and for no other
    extras: tuple[str, ...] = ()  # entry points beyond OPERATIONS
    prepared_words: tuple[int, int] | None = None  # 32-bit words in a prepared public key and secret key
    exchange_words: tuple[int, int] | None = None  # those in the state of an exchange, in `speed` and in `small`

    @property
    def identifier(self) -> str:
        return self.name.replace("-", "_")

    @property
    def source(self) -> str:
        """The set's file, from lib/."""
        return f"kem/{self.family}/{self.identifier}.c"

    @property
    def header(self) -> str:
        """The set's public header, as an #include line names it."""
        return f"kemforge/{self.identifier}.h"

    def symbol(self, operation: str) -> str:
        return f"kf_{operation}" if operation in PEM else f"kf_{self.identifier}_{operation}"


def span(start: int, length: int) -> range:
    return range(start, start + length)
