"""Checking a built scheme and taking its figures."""

from __future__ import annotations

import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.sections import SymbolTableSection

from kemforge import kat
from kemforge.build.toolchain import Toolchain
from kemforge.catalogue import Profile, Scheme, find_core, find_profile, find_scheme
from kemforge.catalogue.answers import known_digests
from kemforge.catalogue.figures import Build, Choice, Figures
from kemforge.catalogue.headline import OnPart
from kemforge.catalogue.parts import find_part, part_names
from kemforge.errors import CheckError, RequestError
from kemforge.machine.part import Part
from kemforge.measure.kem import Exchange, Kem, OneShotKem, PreparedKem
from kemforge.measure.masked import MaskedKem, build_masked
from kemforge.sim import Image, Machine, Run

_HASHING = re.compile(r"keccak|sponge|shake|sha[23]|sha512|fips202|aes|kf_hash|hashblocks", re.IGNORECASE)


@dataclass(frozen=True)
class Spread:
    """Of the cycles of several seeds."""

    seeds: int
    min: int
    median: int
    mean: int
    max: int

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Spread:
        cycles = [run.cycles for run in runs]
        return cls(
            len(runs), min(cycles), round(statistics.median(cycles)), round(statistics.mean(cycles)), max(cycles)
        )


@dataclass(frozen=True)
class OperationFigures:
    """Of the first seed, but for the stack, which is the deepest of any."""

    cycles: int
    stack: int
    hashing: int  # cycles inside hash functions and ciphers
    functions: dict[str, int]  # cycles in each, callees apart, largest first
    fetch_stalls: dict[str, int]  # those among them spent waiting for instructions
    read_stalls: dict[str, int]  # and for constants
    microseconds: float | None  # on a part
    spread: Spread | None = None


@dataclass(frozen=True)
class OneShot:
    """The cycles of `exchange_start` and `exchange_finish`, and the bytes of their stack and their state."""

    start: int
    finish: int
    stack: int
    state: int


@dataclass(frozen=True)
class Measurement:
    """Its fields are those of `bench --json`."""

    scheme: str
    core: str
    profile: str | None  # None for sources that are not ours
    compiler: str
    flags: str
    seed: str
    known_answer: bool  # whether a known answer was compared, besides the two sides agreeing
    flash: int
    static_ram: int
    keypair: OperationFigures
    encaps: OperationFigures
    decaps: OperationFigures
    part: str | None = None
    megahertz: float | None = None
    wait_states: int = 0
    notes: tuple[str, ...] = ()
    exchange: OneShot | None = None

    @property
    def operations(self) -> dict[str, OperationFigures]:
        return {"keypair": self.keypair, "encaps": self.encaps, "decaps": self.decaps}

    @property
    def stack(self) -> int:
        return max(operation.stack for operation in self.operations.values())

    def on(self, part: Part) -> OnPart:
        cycles = [operation.cycles for operation in self.operations.values()]
        return OnPart(self.scheme, part, self.profile or "", cycles, self.stack, self.flash)


def _hash_functions(image: Image) -> set[str]:
    """Functions named after a hash or cipher, and the static ones of a file so named."""
    names, in_hash_file = set(), False
    table = image.elf.get_section_by_name(".symtab")
    assert isinstance(table, SymbolTableSection)
    for symbol in table.iter_symbols():
        if symbol["st_info"]["type"] == "STT_FILE":
            in_hash_file = bool(_HASHING.search(Path(symbol.name).name))
        elif _HASHING.search(symbol.name) or (in_hash_file and symbol["st_info"]["bind"] == "STB_LOCAL"):
            names.add(symbol.name)
    return names


def operation_figures(
    image: Image, samples: Sequence[Mapping[str, Run]], part: Part | None
) -> dict[str, OperationFigures]:
    """Each sample has the runs of one seed."""
    hashes = _hash_functions(image)
    return {
        name: OperationFigures(
            run.cycles,
            max(runs[name].stack for runs in samples),
            sum(n for f, n in run.profile.items() if f in hashes),
            run.profile,
            run.fetch_stalls,
            run.read_stalls,
            part.microseconds(run.cycles) if part else None,
            Spread.of([runs[name] for runs in samples]) if samples[1:] else None,
        )
        for name, run in samples[0].items()
    }


def check_known_answer(kem: Kem, scheme: Scheme) -> Exchange:
    """Run case 0, and compare it with the scheme's digest."""
    exchange = kem.exchange(kat.seeds(1)[0])
    if kat.digest([exchange.case]) != known_digests(scheme)[1]:
        raise CheckError(f"{kem.name}: the output differs from the known answer of {scheme.name}")
    return exchange


def measure(
    kem: Kem,
    toolchain: Toolchain,
    scheme: Scheme | None,
    profile: Profile | None,
    seed: bytes | None = None,
    part: Part | None = None,
    seeds: int = 1,
) -> Measurement:
    """Whatever the seed, an implementation of a catalogued scheme must first give the known answer."""
    kem.machine.flash = part.flash if part else None
    exchange = check_known_answer(kem, scheme) if scheme else None
    if not exchange or (seed and seed != exchange.case.seed):
        exchange = kem.exchange(seed or kat.seeds(1)[0])
    samples = [exchange.runs, *(kem.exchange(other).runs for other in kat.seeds_from(seed, seeds)[1:])]
    operations = operation_figures(kem.machine.image, samples, part)
    return Measurement(
        scheme=kem.name,
        core=toolchain.core.name,
        profile=profile and profile.value,
        compiler=toolchain.name,
        flags=" ".join(toolchain.flags),
        seed=exchange.case.seed.hex(),
        known_answer=scheme is not None,
        flash=kem.machine.image.flash_bytes,
        static_ram=kem.machine.image.static_ram_bytes,
        part=part.name if part else None,
        megahertz=part.megahertz if part else None,
        wait_states=part.flash.wait_states if part else 0,
        notes=(),
        exchange=None,
        **operations,
    )


def measure_scheme(
    scheme: Scheme,
    toolchain: Toolchain,
    profile: Profile,
    seed: bytes | None = None,
    prepared: bool = False,
    part: Part | None = None,
    seeds: int = 1,
    hooks: Sequence[Path] = (),
) -> Measurement:
    if prepared and not scheme.prepared_words:
        raise RequestError(f"{scheme.name} has no prepared keys: only ML-KEM does")
    kem = (PreparedKem if prepared else Kem).build(scheme, toolchain, profile, hooks=hooks)
    return measure(kem, toolchain, scheme, profile, seed, part, seeds)


def measure_one_shot(
    scheme: Scheme,
    toolchain: Toolchain,
    profile: Profile,
    seed: bytes | None = None,
    part: Part | None = None,
    hooks: Sequence[Path] = (),
) -> OneShot | None:
    """None if the scheme has no such exchange. It must give the bytes that the three plain calls give."""
    if not scheme.exchange_words:
        return None
    kem = OneShotKem.build(scheme, toolchain, profile, ("keypair", "decaps"), hooks)
    kem.machine.flash, seed = part.flash if part else None, seed or kat.seeds(1)[0]
    got, plain = kem.exchange(seed), Kem.of(scheme, kem.machine).exchange(seed).case
    if (got.case.pk, got.case.ss) != (plain.pk, plain.ss):
        raise CheckError(f"{scheme.name}: exchange_start and exchange_finish differ from keypair and decaps")
    state = 4 * scheme.exchange_words[profile == Profile.SMALL]
    return OneShot(got.keypair.cycles, got.decaps.cycles, max(got.keypair.stack, got.decaps.stack), state)


def _measure_masked(scheme: Scheme, toolchain: Toolchain) -> Figures:
    known = check_known_answer(Kem.build(scheme, toolchain), scheme).case
    image = build_masked(scheme, toolchain)
    got = MaskedKem.of(scheme, Machine(image, toolchain.core)).exchange(known.seed)
    if (got.case.pk, got.case.ct, got.case.ss) != (known.pk, known.ct, known.ss):
        raise CheckError(f"{scheme.name}: the masked functions differ from the known answer")
    stack = max(run.stack for run in got.runs.values())
    return Figures(got.keypair.cycles, got.encaps.cycles, got.decaps.cycles, stack, image.flash_bytes, toolchain.name)


def measure_build(build: Build) -> Figures:
    """One row of the recorded figures."""
    part = find_part(build.target) if build.target in part_names() else None
    toolchain = Toolchain.find(part.tuned_core if part else find_core(build.target), "gcc")
    if build.variant == Choice.FPU:
        toolchain = toolchain.adding("-DKF_USE_FPU")
    if build.variant == Choice.MASKED:
        return _measure_masked(find_scheme(build.scheme), toolchain)
    prepared = build.variant == Choice.PREPARED
    got = measure_scheme(find_scheme(build.scheme), toolchain, find_profile(build.profile), None, prepared, part)
    return Figures(got.keypair.cycles, got.encaps.cycles, got.decaps.cycles, got.stack, got.flash, got.compiler)
