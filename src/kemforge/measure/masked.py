"""Masked ML-KEM in the simulator, behind the interface of a plain scheme."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import count

from kemforge.build import Toolchain, unit_sources
from kemforge.catalogue import Scheme, find_scheme
from kemforge.catalogue.scheme import MASKED
from kemforge.kat import Drbg
from kemforge.measure.kem import Kem, Key, Random
from kemforge.sim import Image, InOut, Out, Rng, Run


def build_masked(scheme: Scheme, toolchain: Toolchain) -> Image:
    sources = unit_sources([scheme.require_masking(toolchain.core)], toolchain.core)
    return Image(toolchain.link(sources, [scheme.symbol(operation) for operation in MASKED], ["-g"]))


def xor(a: bytes, b: bytes) -> bytes:
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


def joined(shares: bytes) -> bytes:
    return xor(shares[:32], shares[32:])


class MaskedKem(Kem):
    """Its secret key is the masked one. A run's `outputs` have the shared secret joined, and `buffers` its shares."""

    _ENTRIES = ("keypair_masked", "encaps_masked", "decaps_masked")

    def masks(self) -> Callable[[int], bytes]:
        """The source of one call's masks. It is the same for every call, so that figures can be repeated."""
        return Drbg(bytes(48))

    def _sharing(self, random: Random) -> Rng:
        """Gives a seed for the masks, and then two shares of what `random` gives."""
        masks, draws, share = self.masks(), count(), b""

        def draw(size: int) -> bytes | None:
            nonlocal share
            if next(draws) < 2:
                return (share := masks(size))
            secret = random(size)
            return secret and xor(share, secret)

        return Rng(draw)

    def keypair(self, random: Random, offset: int = 0) -> Run:
        outputs = Out(self.sizes.pk), Out(find_scheme(self.name).masked_bytes, 0)
        return self.machine.call(self._symbols["keypair"], *outputs, self._sharing(random), offset=offset)

    def encaps(self, pk: Key, random: Random, offset: int = 0) -> Run:
        outputs = Out(self.sizes.ct), Out(64)
        run = self.machine.call(self._symbols["encaps"], *outputs, pk, self._sharing(random), offset=offset)
        return replace(run, outputs=[run.outputs[0], joined(run.outputs[1])])

    def decaps(self, sk: Key, ct: bytes, offset: int = 0) -> Run:
        key = InOut(sk if isinstance(sk, bytes) else sk.data, 0)
        run = self.machine.call(self._symbols["decaps"], Out(64), ct, key, Rng(self.masks()), offset=offset)
        return replace(run, outputs=[joined(run.outputs[0])])
