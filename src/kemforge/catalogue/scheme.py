"""What the catalogue records about one parameter set."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from kemforge.errors import RequestError
from kemforge.machine.core import Core
from kemforge.machine.isa import Feature

OPERATIONS = ("keypair", "encaps", "decaps")
EXCHANGE = ("exchange_start", "exchange_finish")
MASKED = ("keypair_masked", "mask_sk", "encaps_masked", "decaps_masked")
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
    def masked_source(self) -> str | None:
        """The file of its masked entry points, if it has any."""
        return f"kem/ml_kem_masked/{self.identifier}_masked.c" if self.family == "ml_kem" else None

    def require_masking(self, core: Core) -> str:
        """`masked_source`, if it serves on this core."""
        if not self.masked_source:
            raise RequestError(f"only ML-KEM is masked, and {self.name} is not")
        if core.cpu.partition("+")[0] not in ("cortex-m4", "cortex-m33") or not core.has(Feature.DSP):
            raise RequestError(f"masked ML-KEM is for cortex-m4, and cortex-m33 with DSP, but not for {core.name}")
        return self.masked_source

    @property
    def masked_bytes(self) -> int:
        """In a masked key: its format, the public key and its hash, and two shares of z and of the secret vector."""
        return 4 + self.sizes.pk + 32 + 2 * (32 + self.sizes.pk // 384 * 512)

    @property
    def header(self) -> str:
        """The set's public header, as an #include line names it."""
        return f"kemforge/{self.identifier}.h"

    def symbol(self, operation: str) -> str:
        return f"kf_{operation}" if operation in PEM else f"kf_{self.identifier}_{operation}"


def span(start: int, length: int) -> range:
    return range(start, start + length)
