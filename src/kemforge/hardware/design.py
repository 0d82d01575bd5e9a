"""One accelerator: a family's stages, and a program for each operation."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import groupby
from typing import ClassVar, NamedTuple, TypeAlias

from kemforge.catalogue import Scheme, find_scheme
from kemforge.files import ROOT
from kemforge.hardware.flow import BitString, buffer, constant, words, zeros
from kemforge.hardware.move import QUEUE_WORDS, HashUnit, Move
from kemforge.hardware.program import SHA512, SHAKE128, MemoryMap, Microprogram, Sink, allocate
from kemforge.hardware.protocol import NAME_BYTES, SEED_BYTES, Opcode


def defined(macro: str) -> cached_property[int]:
    """A parameter of the set, read from the library's C so that it is written only there."""
    return cached_property(lambda design: int(design.macros[macro]))


class KeyParts(NamedTuple):
    """The driver looks for blank bytes in three parts of a secret key. The second and third start here."""

    middle: int
    tail: int
    small_middle: bool = False  # it holds small coefficients, and does not look random


class Assembled(NamedTuple):
    programs: dict[Opcode, Microprogram]
    moves: dict[Opcode, list[Move]]
    clearing: dict[Opcode, int]  # the move at which a program starts to clear up
    memory: MemoryMap


@dataclass(frozen=True)
class AcceleratorDesign(ABC):
    """A family is a subclass, and a parameter set is an instance."""

    name: str
    set_id: int  # in the protocol, so it never changes

    stages: ClassVar[str]  # the module in rtl/families/
    ops: ClassVar[type[IntEnum]]
    hash_unit: ClassVar[HashUnit] = HashUnit.SPONGE

    @property
    def scheme(self) -> Scheme:
        return find_scheme(self.name)

    @property
    def top(self) -> str:
        return f"kf_{self.scheme.identifier}"

    @property
    def sets(self) -> tuple[AcceleratorDesign, ...]:
        return (self,)

    @property
    def c_text(self) -> str:
        """The lines of the library that define the set's parameters."""
        return (ROOT / "lib" / self.scheme.source).read_text()

    @property
    def macros(self) -> dict[str, str]:
        return dict(re.findall(r"^#define (\w+) ([\d, ]+)", self.c_text, re.MULTILINE))

    @property
    def parameters(self) -> Mapping[str, int | str]:
        """Of the stages: numbers, or Verilog's literals."""
        return {}

    @property
    def draws(self) -> tuple[int, int]:
        """How many calls of `randombytes` an encapsulation makes, and the bytes in each."""
        return 1, 32

    @property
    def key_parts(self) -> KeyParts:
        return KeyParts(0, self.scheme.sizes.sk - 32)

    @abstractmethod
    def write(
        self, load_pk: Microprogram, load_sk: Microprogram, encaps: Microprogram, decaps: Microprogram
    ) -> Microprogram | None:
        """Write the scheme's programs. A family that makes keys returns a further one for that."""

    def start_scrub(self, program: Microprogram) -> None:  # noqa: B027
        """Start any part of `scrub` that can run on by itself while the memory is wiped."""

    @abstractmethod
    def scrub(self, program: Microprogram) -> None:
        """Overwrite all that the stages hold, but for a key."""

    def scrub_key(self, program: Microprogram) -> None:  # noqa: B027
        """Overwrite any part of a key that the stages hold."""

    def _clear(self, program: Microprogram, memory: BitString, dirty: set[int]) -> None:
        """Overwrite these words of the memory, and all that has passed through the engine and the stages."""
        program.begin(SHA512 if self.hash_unit == HashUnit.SHA512 else SHAKE128)
        self.start_scrub(program)
        for _, pairs in groupby(enumerate(sorted(dirty)), lambda pair: pair[1] - pair[0]):
            run = [address for _, address in pairs]
            program.run(zeros(64 * len(run)), memory[64 * run[0] :])
        self.scrub(program)
        # What passes through the engine last is all that its registers and its queue keep.
        program.forget()
        program.run(zeros(64 * QUEUE_WORDS), Sink.CHECK)

    def assemble(self) -> Assembled:
        programs = {operation: Microprogram() for operation in list(Opcode)[: Opcode.KEYPAIR]}
        if keypair := self.write(*list(programs.values())[Opcode.LOAD_PK :]):
            programs[Opcode.KEYPAIR] = keypair
        name = self.name.encode().ljust(NAME_BYTES, b"\0")
        parts = [constant(int.from_bytes(name[i : i + 4], "little"), 32) for i in range(0, len(name), 4)]
        programs[Opcode.IDENTIFY].run(parts, Sink.REPLY)

        memory = allocate(programs.values())
        everything = buffer("memory", 64 * memory.words)
        assert everything.buffer
        addresses = memory.addresses | {everything.buffer: 0}
        self.scrub_key(programs[Opcode.ZEROIZE])
        self._clear(programs[Opcode.ZEROIZE], everything, set(range(memory.words)))
        # A load leaves nothing but the key and what follows from it. The other operations clear up after themselves.
        clearing = {op: len(program.steps) for op, program in programs.items() if op >= Opcode.ENCAPS}
        for operation in clearing:
            kept = programs[Opcode.LOAD_SK].written(addresses) if operation == Opcode.KEYPAIR else set()
            self._clear(programs[operation], everything, programs[operation].written(addresses) - kept)

        moves = {operation: [step.placed(addresses) for step in each.steps] for operation, each in programs.items()}
        for listing in moves.values():
            listing[-1] = replace(listing[-1], last=1)
        self._check(programs)
        return Assembled(programs, moves, clearing, memory)

    def _check(self, programs: Mapping[Opcode, Microprogram]) -> None:
        pk, sk, ct, ss = (8 * size for size in self.scheme.sizes)
        coins, seed = 8 * self.draws[0] * self.draws[1], 8 * SEED_BYTES
        lengths = [(0, 8 * NAME_BYTES), (0, 0), (pk, 0), (sk, 0), (coins, 64 * words(ct) + ss), (ct, ss), (seed, pk)]
        for operation, program in programs.items():
            if (found := (program.request_bits, program.reply_bits)) != lengths[operation]:
                raise ValueError(f"{self.name}: {operation.name} moves {found} bits, not {lengths[operation]}")


@dataclass(frozen=True)
class CombinedDesign:
    """One accelerator for several sets of a family whose stages have no parameters. The largest set comes last."""

    name: str
    top: str
    sets: tuple[AcceleratorDesign, ...]


Accelerator: TypeAlias = AcceleratorDesign | CombinedDesign
