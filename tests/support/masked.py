"""Masked ML-KEM in the simulator, with fresh masks for every call."""

import random

from kemforge.catalogue import find_scheme
from kemforge.catalogue.scheme import MASKED
from kemforge.measure.masked import MaskedKem
from kemforge.sim import Out, Rng
from support.builds import machine


class Masked(MaskedKem):
    @classmethod
    def named(cls, name, core="cortex-m4", cc="gcc", cflags=None):
        scheme = find_scheme(name)
        entries = [scheme.symbol(operation) for operation in MASKED]
        kem = cls.of(scheme, machine([scheme.masked_source], entries, core, cc=cc, cflags=cflags))
        kem.scheme, kem.random = scheme, random.Random(name)
        return kem

    def masks(self):
        return self.random.randbytes

    def call(self, operation, *arguments):
        return self.machine.call(self.scheme.symbol(operation), *arguments)

    def mask(self, sk):
        return self.call("mask_sk", Out(self.scheme.masked_bytes), sk, Rng(self.masks()))
