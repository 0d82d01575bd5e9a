"""A built scheme, running in the simulator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from kemforge.build.toolchain import Toolchain
from kemforge.build.units import profile_flags, scheme_sources
from kemforge.catalogue import OPERATIONS, Profile, Scheme, Sizes, find_scheme
from kemforge.errors import CheckError
from kemforge.kat import Case, Drbg
from kemforge.sim import In, InOut, Machine, Out, Rng, Run

Random = Callable[[int], bytes | None]  # None makes the generator fail
Key = bytes | In


class Exchange(NamedTuple):
    """One known-answer case and the three runs that made it."""

    case: Case
    keypair: Run
    encaps: Run
    decaps: Run

    @property
    def runs(self) -> dict[str, Run]:
        return dict(zip(OPERATIONS, (self.keypair, self.encaps, self.decaps), strict=True))


class Kem:
    """Each operation returns its Run, whose `outputs` are in the order of the C prototype.

    `offset` moves every buffer that many bytes past a word boundary.
    """

    _ENTRIES: tuple[str, ...] = OPERATIONS

    def __init__(self, name: str, sizes: Sizes, machine: Machine, symbols: Sequence[str]) -> None:
        self.name, self.sizes, self.machine = name, sizes, machine
        self._symbols = dict(zip(OPERATIONS, symbols, strict=True))

    @classmethod
    def of(cls, scheme: Scheme, machine: Machine) -> Self:
        """A scheme in an image that is already built."""
        return cls(scheme.name, scheme.sizes, machine, [scheme.symbol(name) for name in cls._ENTRIES[:3]])

    @classmethod
    def build(
        cls,
        scheme: Scheme,
        toolchain: Toolchain,
        profile: Profile = Profile.SPEED,
        also: Sequence[str] = (),
        hooks: Sequence[Path] = (),
    ) -> Self:
        """`also` names further entry points of the scheme to link, such as `check_pk`, and `hooks` the user's files."""
        entries = [scheme.symbol(operation) for operation in (*cls._ENTRIES, *also)]
        image = toolchain.link([*scheme_sources([scheme], toolchain.core), *hooks], entries, profile_flags(profile))
        return cls.of(scheme, Machine(image, toolchain.core))

    def _generator(self, random: Random) -> list[Rng]:
        """The arguments that pass randomness to an operation."""
        return [Rng(random)]

    def keypair(self, random: Random, offset: int = 0) -> Run:
        outputs = Out(self.sizes.pk), Out(self.sizes.sk)
        return self.machine.call(self._symbols["keypair"], *outputs, *self._generator(random), offset=offset)

    def encaps(self, pk: Key, random: Random, offset: int = 0) -> Run:
        outputs = Out(self.sizes.ct), Out(self.sizes.ss)
        return self.machine.call(self._symbols["encaps"], *outputs, pk, *self._generator(random), offset=offset)

    def decaps(self, sk: Key, ct: bytes, offset: int = 0) -> Run:
        return self.machine.call(self._symbols["decaps"], Out(self.sizes.ss), ct, sk, offset=offset)

    def exchange(self, seed: bytes, offset: int = 0) -> Exchange:
        """Run the case of a seed, and check that every call succeeds and that both sides agree."""
        random = Drbg(seed)
        keypair = self._succeeded("keypair", self.keypair(random, offset))
        pk, sk = keypair.outputs
        encaps = self._succeeded("encaps", self.encaps(pk, random, offset))
        ct, ss = encaps.outputs
        decaps = self._succeeded("decaps", self.decaps(sk, ct, offset))
        if decaps.outputs[0] != ss:
            raise CheckError(f"{self.name}: encaps and decaps give different shared secrets")
        return Exchange(Case(seed, pk, sk, ct, ss), keypair, encaps, decaps)

    def _succeeded(self, operation: str, run: Run) -> Run:
        if run.status:
            raise CheckError(f"{self.name}: {operation} returned {run.status} in an honest exchange")
        return run


class PreparedKem(Kem):
    """The same exchange with prepared keys. The runs that prepare them are left out."""

    _ENTRIES = ("keypair", "encaps_prepared", "decaps_prepared", "prepare_pk", "prepare_sk")

    def _prepare(self, operation: str, key: Key) -> In:
        scheme = find_scheme(self.name)
        assert scheme.prepared_words
        words = scheme.prepared_words[operation == "prepare_sk"]
        run = self._succeeded(operation, self.machine.call(scheme.symbol(operation), Out(4 * words), key))
        return In(run.outputs[0], offset=0)

    def encaps(self, pk: Key, random: Random, offset: int = 0) -> Run:
        return super().encaps(self._prepare("prepare_pk", pk), random, offset)

    def decaps(self, sk: Key, ct: bytes, offset: int = 0) -> Run:
        return super().decaps(self._prepare("prepare_sk", sk), ct, offset)


class OneShotKem(Kem):
    """The same with `exchange_start` and `exchange_finish`, whose state stands in for the secret key."""

    _ENTRIES = ("exchange_start", "encaps", "exchange_finish")

    def keypair(self, random: Random, offset: int = 0) -> Run:
        words = find_scheme(self.name).exchange_words
        assert words
        state = Out(4 * max(words), offset=0)
        return self.machine.call(self._symbols["keypair"], Out(self.sizes.pk), state, Rng(random), offset=offset)

    def decaps(self, sk: Key, ct: bytes, offset: int = 0) -> Run:
        state = InOut(sk if isinstance(sk, bytes) else sk.data, 0)
        return self.machine.call(self._symbols["decaps"], Out(self.sizes.ss), ct, state, offset=offset)
