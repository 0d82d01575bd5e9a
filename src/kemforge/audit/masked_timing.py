"""The audit of timing and residue for the masked entry points. Every draw, and so every mask, counts as a secret."""

from __future__ import annotations

from dataclasses import replace

from kemforge import kat
from kemforge.audit.exercises import Exercises, altered
from kemforge.audit.findings import Audit
from kemforge.catalogue import Core, Scheme
from kemforge.catalogue.scheme import MASKED
from kemforge.errors import CheckError, RequestError
from kemforge.measure.masked import joined
from kemforge.sim import Fault, Image, InOut, Out, Rng
from kemforge.sim.arguments import mask
from kemforge.sim.taint import Secret, TaintMachine


class _MaskedExercises(Exercises):
    def run(self) -> None:
        sizes, size, rng, failing = self.scheme.sizes, self.scheme.masked_bytes, Rng(kat.Drbg(self.seed)), Rng(_fails)
        keys, message, public = (self.keys[0], Out(size, 0)), (self.message[0], Out(64)), [range(4 + sizes.pk + 32)]
        pk, key = self.call("keypair_masked", "", *keys, rng).outputs
        ct, shares = self.call("encaps_masked", "", *message, pk, rng).outputs
        secret = Secret(InOut(key, 0), mask(size, public))
        theirs = self.call("decaps_masked", "valid ciphertext", Out(64), ct, secret, rng).outputs[0]
        if joined(theirs) != joined(shares):
            raise CheckError(f"{self.scheme.name}: this build's masked exchange does not agree with itself")
        self.call("decaps_masked", "altered ciphertext", Out(64), altered(ct), secret, rng)
        self.call("decaps_masked", "erased key", Out(64), ct, InOut(bytes(size), 0), rng)
        self.call("keypair_masked", "generator failing", *keys, failing)
        self.call("encaps_masked", "generator failing", *message, pk, failing)
        self.call("decaps_masked", "generator failing", Out(64), ct, secret, failing)
        if self.scheme.symbol("mask_sk") in self.machine.image.symbols:  # it takes any secret vector
            draw = kat.Drbg(self.seed)
            plain = draw(sizes.pk - 32) + key[4 : public[0].stop] + draw(32)
            self.call("mask_sk", "", keys[1], self.secret_key(plain), rng)


def _fails(_: int) -> None:
    return None


def require_masked(scheme: Scheme, image: Image) -> None:
    """Each of the three makes inputs for the next."""
    for name in map(scheme.symbol, MASKED):
        if name not in image.symbols and name != scheme.symbol("mask_sk"):
            raise RequestError(f"{image.path} has no {name}: link it with -Wl,-u,{name}")


def audit_masked(scheme: Scheme, image: Image, core: Core, accept: list[str], build: str) -> Audit:
    require_masked(scheme, image)
    machine = TaintMachine(image, core)
    exercises = _MaskedExercises(scheme, machine, lambda: machine)
    try:
        exercises.run()
    except Fault as fault:
        raise CheckError(f"{scheme.name}: {fault}") from None
    return replace(exercises.log.audit(f"{scheme.name}, masked", accept, []), builds=[build])
