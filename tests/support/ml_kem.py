"""ML-KEM with all its entry points, on the host or in the simulator."""

from functools import cache

import pytest

from kemforge.catalogue import find_scheme
from kemforge.sim import Out, Rng
from support.builds import ANY_BYTES, host_kem, kem

SETS = ["ml-kem-512", "ml-kem-768", "ml-kem-1024"]
ERROR_RNG, ERROR_PUBLIC_KEY, ERROR_SECRET_KEY, ERROR_OLD_FORMAT = -1, -2, -3, -8
ERROR_OVERLAP, ERROR_WORKSPACE = -10, -11


def counting(length):
    """A generator for tests that need no randomness. One that gave only zeros would be refused."""
    return bytes(range(length))


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


every_set = pytest.mark.parametrize("name", SETS)
every_place = pytest.mark.parametrize(
    "place",
    [
        *("host speed", "host small", "cortex-m4 speed"),
        *map(long, ("cortex-m4 small", "cortex-m0plus small", "hazard3 speed", "rv32imc small")),
    ],
)


class Device:
    def __init__(self, name, place, any_bytes=False):
        self.scheme, (core, profile) = find_scheme(name), place.split()
        flags = [ANY_BYTES] * any_bytes
        if profile == "four-ways":  # what a core with vectors runs, over the portable kernels
            profile, flags = "speed", [*flags, "-DKF_FOUR_WAYS=1"]
        if profile == "fpu":
            profile, flags = "speed", [*flags, "-DKF_USE_FPU"]
        if core == "host":
            self.kem = host_kem(name, profile, flags=flags)
        else:
            self.kem = kem(name, core, profile, flags=flags, also=self.scheme.extras)
        self.sizes = self.scheme.sizes

    def call(self, operation, *arguments):
        return self.kem.machine.call(self.scheme.symbol(operation), *arguments)

    def from_seed(self, seed):
        return self.call("keypair_from_seed", Out(self.sizes.pk), Out(self.sizes.sk), seed).outputs

    def encaps(self, pk, m):
        return self.kem.encaps(pk, lambda _: m).outputs

    def decaps(self, sk, ct):
        return self.kem.decaps(sk, ct).outputs[0]

    def prepare(self, kind, key):
        return self.call(f"prepare_{kind}", Out(4 * self.scheme.prepared_words[kind == "sk"]), key)

    def encaps_prepared(self, prepared, m):
        return self.call("encaps_prepared", Out(self.sizes.ct), Out(32), prepared, Rng(lambda _: m))

    def decaps_prepared(self, prepared, ct):
        return self.call("decaps_prepared", Out(32), ct, prepared)


device = cache(Device)


def refused(run, status):
    return run.status == status and not any(b"".join(run.outputs))
