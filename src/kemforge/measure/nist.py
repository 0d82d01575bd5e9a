"""Anyone's implementation of NIST's interface, running in the simulator."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kemforge.build import Toolchain
from kemforge.errors import CheckError
from kemforge.kat import Drbg, Signed
from kemforge.measure.api import Api
from kemforge.measure.kem import Kem, Key, Random
from kemforge.sim import Fault, InOut, Machine, Out, Rng, Run

HEAP = 4 << 20
SERVED = re.compile(r"\w*randombytes|exit|abort|__assert_func")

Draws = Mapping[str, Sequence[int]]  # by operation, the length of each call of `randombytes`


@dataclass(frozen=True)
class Program:
    """An implementation, linked."""

    image: Path
    toolchain: Toolchain
    api: Api
    entries: list[str]  # the symbols of the three operations
    void: set[str]  # those among them that return nothing
    long_length: bool  # whether `randombytes` takes its length in 64 bits
    notes: tuple[str, ...] = ()  # what was done to make it run, which a result must state
    regrouped: Draws = field(default_factory=dict)  # the calls whose bytes it is given, however it groups its own

    def machine(self) -> Machine:
        return Machine(self.image, self.toolchain.core, heap=HEAP)

    def running_on(self, machine: Machine) -> NistKem:
        """The machine must hold `image`, and have a heap."""
        return NistKem(self, machine)


class Host:
    """Serves the global `randombytes`, and notes how each operation last drew from it."""

    def __init__(self, program: Program, machine: Machine) -> None:
        self._program, self._machine = program, machine
        self.draws: dict[str, list[int]] = {}
        self._random: Random = bytes
        self._lengths: list[int] = []
        self._pool = b""
        machine.relax()
        for name in filter(SERVED.fullmatch, machine.image.symbols):
            machine.serve(name, self._randombytes if "randombytes" in name else partial(self._stop, name))

    def begin(self, operation: str, random: Random) -> None:
        self._random = random
        self._lengths = self.draws[operation] = []
        self._pool = b"".join(random(length) or b"" for length in self._program.regrouped.get(operation, ()))

    def status(self, number: int, run: Run) -> Run:
        """What a `void` function leaves in the register of results is no status."""
        return replace(run, status=0) if self._program.entries[number] in self._program.void else run

    def _fill(self, length: int) -> bytes | None:
        self._lengths.append(length)
        if not self._pool:
            return self._random(length)
        data, self._pool = self._pool[:length], self._pool[length:]
        return data if len(data) == length else data + (self._random(length - len(data)) or b"")

    def _randombytes(self, out: int, r1: int, r2: int, _: int) -> int:
        skips = self._program.long_length and self._machine.image.family == "thumb"  # to an even register
        return self._machine.draw(self._fill, out, r2 if skips else r1)

    def _stop(self, function: str, *_: int) -> int:
        raise Fault(f"{self._program.api.name} gave up: it called {function}")


class NistKem(Kem):
    def __init__(self, program: Program, machine: Machine) -> None:
        super().__init__(program.api.name, program.api.sizes, machine, program.entries)
        self.host = Host(program, machine)

    def _generator(self, random: Random) -> list[Rng]:
        return []

    def keypair(self, random: Random, offset: int = 0) -> Run:
        self.host.begin("keypair", random)
        return self.host.status(0, super().keypair(random, offset))

    def encaps(self, pk: Key, random: Random, offset: int = 0) -> Run:
        self.host.begin("encaps", random)
        return self.host.status(1, super().encaps(pk, random, offset))

    def decaps(self, sk: Key, ct: bytes, offset: int = 0) -> Run:
        return self.host.status(2, super().decaps(sk, ct, offset))


class Signing(NamedTuple):
    """One known-answer case and the three runs that made it."""

    case: Signed
    runs: dict[str, Run]


class Signer:
    """A signature scheme. Each operation returns its Run, whose `outputs` are in the order of the C prototype."""

    def __init__(self, program: Program, machine: Machine) -> None:
        self.name, self.sizes, self.machine = program.api.name, program.api.sizes, machine
        self.host, self._entries = Host(program, machine), program.entries

    def keypair(self, random: Random) -> Run:
        self.host.begin("keypair", random)
        return self.host.status(0, self.machine.call(self._entries[0], Out(self.sizes.pk), Out(self.sizes.sk)))

    def sign_arguments(self, message: bytes) -> tuple[Out, InOut, bytes, int]:
        """All but the key, which is last."""
        return Out(len(message) + self.sizes.ct), InOut(bytes(8)), message, len(message)

    def sign(self, sk: bytes, message: bytes, random: Random) -> Run:
        self.host.begin("sign", random)
        return self.machine.call(self._entries[1], *self.sign_arguments(message), sk)

    def open(self, pk: bytes, signed: bytes) -> Run:
        return self.machine.call(self._entries[2], Out(len(signed)), InOut(bytes(8)), signed, len(signed), pk)

    def signing(self, seed: bytes, message: bytes) -> Signing:
        """Run the case of a seed, and check that every call succeeds and that the message comes back."""
        random, runs = Drbg(seed), {}

        def succeeded(operation: str, run: Run) -> list[bytes]:
            if run.status:
                raise CheckError(f"{self.name}: {operation} returned {run.status} for an honest key and message")
            runs[operation] = run
            return run.outputs

        def written(operation: str, run: Run) -> bytes:
            data, length = succeeded(operation, run)
            if (count := int.from_bytes(length, "little")) > len(data):
                raise CheckError(f"{self.name}: {operation} says that it wrote {count} bytes, in room for {len(data)}")
            return data[:count]

        pk, sk = succeeded("keypair", self.keypair(random))
        signed = written("sign", self.sign(sk, message, random))
        if written("open", self.open(pk, signed)) != message:
            raise CheckError(f"{self.name}: open gives another message than the one that was signed")
        return Signing(Signed(seed, message, pk, sk, signed), runs)
