"""Masked ML-KEM as the subject of an assessment: its keys, its ciphertexts, and the classes that are compared."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from kemforge.audit.masked_timing import require_masked
from kemforge.audit.power import Batch, Experiment
from kemforge.catalogue import Scheme
from kemforge.errors import CheckError
from kemforge.measure.masked import joined
from kemforge.sim.bridge import library
from kemforge.sim.lockstep import Data, Draws, Lockstep, Rows

BUDGET = 10_000_000  # instructions in one call
_Q, _N = 3329, 256
_GAMMAS = np.array([pow(17, 2 * int(f"{n:07b}"[::-1], 2) + 1, _Q) for n in range(_N // 2)])
_POWERS = np.array([[pow(int(gamma), n, _Q) for gamma in _GAMMAS] for n in range(_N // 2)])
_NOISE = 20  # the most that a coefficient of the decryption is moved, which changes no message
Residues = NDArray[np.int64]


def _ntt(f: Residues) -> tuple[Residues, Residues]:
    """The even and the odd coefficients (FIPS 203, 4.3)."""
    return f[..., ::2] @ _POWERS % _Q, f[..., 1::2] @ _POWERS % _Q


@dataclass
class Subject:
    """One key pair and a ciphertext for it, made by the image itself."""

    scheme: Scheme
    machine: Lockstep
    seed: int = 0

    def __post_init__(self) -> None:
        sizes, self._random = self.scheme.sizes, random.Random(self.seed)
        require_masked(self.scheme, self.machine.image)
        self.k, self._z_at = sizes.pk // 384, 4 + sizes.pk + 32
        self.du, self.dv = (11, 5) if self.k == 4 else (10, 4)
        self.pk, self.key = self.run("keypair_masked", bytes(sizes.pk), bytes(self.scheme.masked_bytes))
        while True:  # until the first element of the ciphertext can be divided by
            self.ct, shares, _ = self.run("encaps_masked", bytes(sizes.ct), bytes(64), self.pk)
            self.ss = joined(shares)
            if self._norms.all():
                break

    def run(self, operation: str, *buffers: bytes) -> list[bytes]:
        """A call with fresh masks. Returns the buffers as it leaves them."""
        self.machine.native.sampling = False
        places = self.machine.start(self.scheme.symbol(operation), [*buffers, Draws(self._random.randbytes)])
        if status := self.machine.finish(BUDGET):
            raise CheckError(f"{self.scheme.symbol(operation)} gave the error {status - (1 << 32)}")
        return [self.machine.read(place, len(buffer)) for place, buffer in zip(places, buffers, strict=False)]

    @property
    def _u_hat(self) -> tuple[Residues, Residues]:
        bits = int.from_bytes(self.ct[: 32 * self.du], "little")
        fields = np.array([bits >> self.du * n & (1 << self.du) - 1 for n in range(_N)])
        return _ntt(fields * _Q + (1 << self.du - 1) >> self.du)

    @property
    def _norms(self) -> Residues:
        even, odd = self._u_hat
        return np.asarray((even * even - odd * odd % _Q * _GAMMAS) % _Q)

    @cached_property
    def ciphertexts(self) -> dict[str, bytes]:
        """The nearly valid one is a step out in its last coefficient, so that it still decrypts to the message."""
        last = (self.ct[-1] + (1 << 8 - self.dv)) % 256
        nearly, noise = self.ct[:-1] + bytes([last]), self._random.randbytes(len(self.ct))
        return {"valid": self.ct, "nearly valid": nearly, "random": noise}

    def _over_u(self, f: Residues) -> Residues:
        """NTT(f / u[0]), for each row."""
        (a, b), (c, d) = _ntt(f), self._u_hat
        inverses = np.array([pow(int(norm), -1, _Q) for norm in self._norms])
        halves = (a * c - b * d % _Q * _GAMMAS) % _Q, (b * c - a * d) % _Q
        return np.stack([half * inverses % _Q for half in halves], axis=-1).reshape(f.shape)

    def keys(self, batch: Batch, near: bool = False) -> Rows:
        """The true key against random ones, or against ones that are `near`: they decrypt to the same message."""
        z_words = np.frombuffer(self.key, "<u4", 16, self._z_at)
        s_hat = np.frombuffer(self.key, "<i2", offset=self._z_at + 64).astype(np.int64).reshape(2, -1).sum(axis=0)
        others = batch.integers(0, _Q, len(s_hat))
        if near:
            others[:] = s_hat
            others[:, :_N] += self._over_u(batch.integers(-_NOISE, _NOISE + 1, _N))
        mask = batch.integers(0, _Q, len(s_hat))
        sides = [(side + _Q // 2) % _Q - _Q // 2 for side in (mask, batch.classes(s_hat, others) - mask)]
        z = np.stack(
            [side.view("<u4") for side in batch.shares(batch.secret((z_words[::2] ^ z_words[1::2]).tobytes()))], axis=-1
        )
        public = np.tile(np.frombuffer(self.key, np.uint8, self._z_at), (len(mask), 1))
        parts = (public, z.reshape(len(mask), -1), *(side.astype("<i2") for side in sides))
        return np.hstack([part.view(np.uint8) for part in parts])

    def _decaps(self, kind: str, near: bool, batch: Batch) -> list[Data | Draws]:
        return [bytes(64), self.ciphertexts[kind], self.keys(batch, near), Draws(batch.random)]

    def _check(self, kind: str, near: bool, machine: Lockstep, places: list[int]) -> None:
        """The classes are what they are said to be: just those accept that should."""
        shares, half = machine.read_rows(places[0], 64), library().HALF
        accepts = ((shares[:, :32] ^ shares[:, 32:]) == np.frombuffer(self.ss, np.uint8)).all(axis=1)
        wanted = np.repeat([kind == "valid", near], half)
        if machine.register(0) or (accepts[: 2 * half] != wanted).any():
            raise CheckError(f"{self.scheme.symbol('decaps_masked')} gives a wrong result for a {kind} ciphertext")

    def _drawing(self, size: int, buffers: list[bytes]) -> Callable[[Batch], list[Data | Draws]]:
        """The second and third draws are shares of the secret."""
        fixed = hashlib.shake_128(b"%d" % self.seed).digest(size)

        def arguments(batch: Batch) -> list[Data | Draws]:
            draws, numbers = (batch.random(32), *batch.shares(batch.secret(fixed))), count()
            return [*buffers, Draws(lambda _: draws[next(numbers)])]

        return arguments

    def experiments(self) -> Iterator[Experiment]:
        sizes, symbol = self.scheme.sizes, self.scheme.symbol
        for name, kind, near in (
            ("key", "random", False),
            ("decryption noise", "valid", True),
            ("comparison", "nearly valid", False),
            ("verdict", "valid", False),
        ):
            calls = partial(self._decaps, kind, near), partial(self._check, kind, near)
            yield Experiment(name, symbol("decaps_masked"), *calls)
        yield Experiment("message", symbol("encaps_masked"), self._drawing(32, [bytes(sizes.ct), bytes(64), self.pk]))
        buffers = [bytes(sizes.pk), bytes(self.scheme.masked_bytes)]
        yield Experiment("seed", symbol("keypair_masked"), self._drawing(64, buffers))
