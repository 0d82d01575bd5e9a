"""NIST's known-answer procedure: its generator, its seeds and its .rsp text."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

SEED_BYTES = 48


class Drbg:
    """AES-256 CTR_DRBG with no derivation function (SP 800-90A, 10.2.1). A call is one `randombytes`."""

    def __init__(self, seed: bytes) -> None:
        self._state = bytes(SEED_BYTES)  # Key, then V
        self._generate(0, int.from_bytes(seed))

    def __call__(self, length: int) -> bytes:
        return self._generate(length, 0)

    def _generate(self, length: int, provided: int) -> bytes:
        """The output and the next state are consecutive blocks of one key stream, whose first block is unused."""
        cipher = Cipher(algorithms.AES(self._state[:32]), modes.CTR(self._state[32:]))
        stream = cipher.encryptor().update(bytes(16 + (length + 15) // 16 * 16 + SEED_BYTES))
        self._state = (int.from_bytes(stream[-SEED_BYTES:]) ^ provided).to_bytes(SEED_BYTES)
        return stream[16 : 16 + length]


class Case(NamedTuple):
    """A key pair and then an encapsulation, both drawn from Drbg(seed)."""

    seed: bytes
    pk: bytes
    sk: bytes
    ct: bytes
    ss: bytes


def seeds(count: int) -> list[bytes]:
    """The seeds of the first `count` cases."""
    source = Drbg(bytes(range(SEED_BYTES)))
    return [source(SEED_BYTES) for _ in range(count)]


def rsp_record(count: int, case: Case) -> str:
    return f"count = {count}\n" + "".join(f"{name} = {data.hex().upper()}\n" for name, data in case._asdict().items())


def digest(cases: Iterable[Case]) -> str:
    """The SHA-256 of the records, as `catalogue.answers` and PQClean's `nistkat-sha256` give it."""
    return hashlib.sha256("\n".join(rsp_record(*numbered) for numbered in enumerate(cases)).encode()).hexdigest()
