"""Masked ML-KEM in the simulator, behind calls that take and give plain values."""

import random

from kemforge.catalogue import find_scheme
from kemforge.catalogue.scheme import MASKED
from kemforge.measure.masked import xor
from kemforge.sim import InOut, Out, Rng
from support.builds import machine


class Masked:
    def __init__(self, name, core="cortex-m4", cc="gcc", cflags=None, flags=()):
        self.scheme = scheme = find_scheme(name)
        entries = [scheme.symbol(operation) for operation in MASKED]
        self.machine = machine([scheme.masked_source], entries, core, cc=cc, cflags=cflags, flags=flags)
        self.random = random.Random(name)

    def rng(self, secret=b""):
        """Its second and third draws are shares of the secret."""
        share = self.random.randbytes(len(secret))
        draws = iter([self.random.randbytes(32), share, xor(share, secret)])
        return Rng(lambda _: next(draws))

    def call(self, operation, *arguments, **options):
        return self.machine.call(self.scheme.symbol(operation), *arguments, **options)

    def keypair(self, seed):
        return self.call("keypair_masked", Out(self.scheme.sizes.pk), Out(self.scheme.masked_bytes), self.rng(seed))

    def mask(self, sk):
        return self.call("mask_sk", Out(self.scheme.masked_bytes), sk, self.rng())

    def encaps(self, pk, m):
        return self.call("encaps_masked", Out(self.scheme.sizes.ct), Out(64), pk, self.rng(m))

    def decaps(self, key, ct):
        return self.call("decaps_masked", Out(64), ct, InOut(key), self.rng())
