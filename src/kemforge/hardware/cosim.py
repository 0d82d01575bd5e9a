"""Runs one known-answer case through an accelerator: first on its bare streams, then under firmware."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from kemforge import kat
from kemforge.build import Toolchain, unit_sources
from kemforge.build.units import SHA3
from kemforge.catalogue.answers import known_digests
from kemforge.errors import CheckError
from kemforge.hardware.board import Board, Timed
from kemforge.hardware.design import Accelerator, AcceleratorDesign
from kemforge.hardware.model import Model
from kemforge.hardware.protocol import Opcode, ReplyStatus, frame
from kemforge.measure.kem import Kem
from kemforge.sim import Argument, Machine, Out, Rng, Run

_SHAKE256 = 0x1F88  # as <kemforge/sha3.h> names it


@dataclass(frozen=True)
class Timing:
    """The first three counts are the accelerator's cycles, and the rest the processor's."""

    ss: str
    stream_cycles: int  # first word of the request to last of the reply, with the key loaded and no stalls
    load_stream_cycles: int  # the same, for loading the key
    clear_cycles: int  # how long a request that follows at once must wait, while secrets are cleared
    firmware_cycles: int  # call to return, sending the key too
    transfer_cycles: int  # the part of that which is not spent waiting for the accelerator
    loaded_firmware_cycles: int  # call to return, with the key loaded
    software_cycles: int  # the library's own function
    speed_up: float  # software_cycles / firmware_cycles


@dataclass(frozen=True)
class KeypairTiming:
    """The counts of `Timing` that apply to key generation. They depend on the public key."""

    pk: str
    stream_cycles: int
    clear_cycles: int  # this also covers hashing the public key, for decapsulation
    firmware_cycles: int
    transfer_cycles: int
    software_cycles: int
    speed_up: float


@dataclass(frozen=True)
class Cosimulation:
    """The public key of `keypair`, the ciphertext and both secrets came out of the RTL."""

    scheme: str
    top: str
    core: str
    compiler: str
    clock_ratio: float
    seed: str
    known_answer: bool  # whether a known answer was compared, besides the library's
    ct: str
    random_bytes: int  # that an encapsulation draws
    random_cycles: int  # the processor's, to make them with SHAKE256. No other count includes them.
    keypair: KeypairTiming | None  # if the accelerator makes keys
    encaps: Timing
    decaps: Timing

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def _in_software(library: Kem, seed: bytes) -> tuple[kat.Case, dict[str, list[bytes]], dict[str, Run]]:
    """The library's case, and for each operation the random bytes that it drew and its run."""
    source = kat.Drbg(seed)
    draws: dict[str, list[bytes]] = {"keypair": [], "encaps": []}

    def recorded(name: str, length: int) -> bytes:
        draws[name].append(source(length))
        return draws[name][-1]

    keypair = library.keypair(lambda length: recorded("keypair", length))
    pk, sk = keypair.outputs
    encaps = library.encaps(pk, lambda length: recorded("encaps", length))
    ct, ss = encaps.outputs
    runs = {"keypair": keypair, "encaps": encaps, "decaps": library.decaps(sk, ct)}
    return kat.Case(seed, pk, sk, ct, ss), draws, runs


def _replay(draws: list[bytes]) -> Rng:
    left = iter(draws)
    return Rng(lambda length: draw if len(draw := next(left, b"")) == length else None)


def _random_cycles(toolchain: Toolchain, length: int) -> int:
    """What a generator costs that expands a 32-byte key with the library's SHAKE256, in one call."""
    machine = Machine(toolchain.link(unit_sources([SHA3], toolchain.core), ["kf_sha3_hash"]), toolchain.core)
    run = machine.call("kf_sha3_hash", _SHAKE256, Out(length), length, bytes(32), 32)
    if run.status or run.outputs[0] != hashlib.shake_256(bytes(32)).digest(length):
        raise CheckError("the library's SHAKE256 gives wrong bytes")
    return run.cycles


def cosimulate(
    design: AcceleratorDesign,
    toolchain: Toolchain,
    seed: bytes | None,
    ratio: Fraction,
    waveform: Path | None = None,
    within: Accelerator | None = None,
) -> Cosimulation:
    """Run a set on its own accelerator, or `within` one that has several.

    Every count starts with the accelerator at rest. The library gives the keys to load and the right answers.
    """
    accelerator = within or design
    with Model(accelerator) as bare, Model(accelerator, waveform) as bridged:
        first = kat.seeds(1)[0]
        case, draws, software = _in_software(Kem.build(design.scheme, toolchain), seed or first)
        if case.seed == first and kat.digest([case]) != known_digests(design.scheme)[1]:
            raise CheckError(f"{design.name}: the library's output differs from the known answer")
        board = Board(design, bridged, toolchain, ratio)

        def stream(operation: Opcode, payload: bytes, *expected: bytes) -> tuple[int, int]:
            reply, cycles = bare.exchange(frame(operation, design.set_id, payload))
            if reply != frame(ReplyStatus.OK, design.set_id, *expected):
                raise CheckError(f"{design.name}: the reply to {operation.name} differs from the library's answer")
            return cycles, bare.rest()

        def call(name: str, inputs: list[Argument], *expected: bytes) -> Timed:
            timed = board.call(name, *(Out(len(field)) for field in expected), *inputs)
            if timed.run.status or tuple(timed.run.outputs) != expected:
                raise CheckError(f"{design.name}: the driver's {name} gave status {timed.run.status}, or wrong bytes")
            bridged.rest()
            return timed

        def beside_software(name: str, cycles: int) -> tuple[int, float]:
            return software[name].cycles, round(software[name].cycles / cycles, 2)

        def measure(
            operation: Opcode, key: bytes, payload: bytes, inputs: Callable[[Argument], list[Argument]]
        ) -> Timing:
            name, seals = operation.name.lower(), operation == Opcode.ENCAPS
            expected = (case.ct, case.ss) if seals else (case.ss,)
            load, _ = stream(Opcode.LOAD_PK if seals else Opcode.LOAD_SK, key)
            cycles, clear = stream(operation, payload, *expected)
            (cold, waiting), (warm, _) = (call(name, inputs(given), *expected) for given in (key, 0))
            firmware = cold.cycles, cold.cycles - waiting, warm.cycles
            return Timing(cold.outputs[-1].hex(), cycles, load, clear, *firmware, *beside_software(name, cold.cycles))

        bare.rest()
        call("open", [])
        coins, keypair = draws["encaps"], None
        encaps = measure(Opcode.ENCAPS, case.pk, b"".join(coins), lambda pk: [pk, _replay(coins)])
        decaps = measure(Opcode.DECAPS, case.sk, case.ct, lambda sk: [case.ct, sk])
        if Opcode.KEYPAIR in design.assemble().programs:
            # The loaded key goes first, so that only the key that the accelerator makes can decapsulate.
            stream(Opcode.ZEROIZE, b"")
            streams = stream(Opcode.KEYPAIR, b"".join(draws["keypair"]), case.pk)
            stream(Opcode.ENCAPS, b"".join(coins), case.ct, case.ss)
            stream(Opcode.DECAPS, case.ct, case.ss)
            made, waiting = call("keypair", [0, _replay(draws["keypair"])], case.pk)
            counts = *streams, made.cycles, made.cycles - waiting
            keypair = KeypairTiming(made.outputs[0].hex(), *counts, *beside_software("keypair", made.cycles))
    context = toolchain.core.name, toolchain.name, float(ratio), case.seed.hex(), case.seed == first
    randomness = (drawn := sum(map(len, coins))), _random_cycles(toolchain, drawn)
    return Cosimulation(design.name, accelerator.top, *context, case.ct.hex(), *randomness, keypair, encaps, decaps)
