"""What every model offers."""

from collections.abc import Callable
from typing import Protocol

Random = Callable[[int], bytes]


class Kem(Protocol):
    """One parameter set. Each call of `random` is one call of NIST's `randombytes`."""

    def keypair(self, random: Random) -> tuple[bytes, bytes]:
        """Return (public key, secret key)."""

    def encaps(self, pk: bytes, random: Random) -> tuple[bytes, bytes]:
        """Return (ciphertext, shared secret)."""

    def decaps(self, sk: bytes, ct: bytes) -> bytes | None:
        """Return the shared secret, or None where the scheme rejects explicitly."""
