"""The fault campaign: masked decapsulation, with one instruction skipped at a time."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kemforge.audit.lines import source_lines
from kemforge.audit.masked import BUDGET, Subject
from kemforge.catalogue import Core
from kemforge.errors import RequestError
from kemforge.measure.masked import joined
from kemforge.sim import Fault
from kemforge.sim.bridge import ffi
from kemforge.sim.lockstep import Draws, Lockstep

OUTCOMES = ("unchanged", "changed", "detected", "crashed", "released")
_COMPARES, _SLICES, _SELECTS = "kf_masked_compare", "kf_masked_slice", "kf_masked_select"
_SLICES_A_BLOCK = 4  # two shares, for each of two verdicts
_GRACE = 100_000  # instructions past the usual end, after which a call counts as crashed


@dataclass(frozen=True)
class Release:
    guarded: bool  # it lies in the comparison or the selection
    address: int
    instruction: str
    function: str
    source: str | None


@dataclass(frozen=True)
class Campaign:
    """Its fields are those of `audit --faults --json`. Each count is of skips, by their outcome."""

    ciphertext: str
    guarded: dict[str, int]
    elsewhere: dict[str, int]
    releases: list[Release]


def _shows(shares: bytes, key: bytes) -> bool:
    """Whether any word of the key is in the result, or in a share of it."""
    seen = (joined(shares), shares[:32], shares[32:])
    return any(each[at : at + 4] == key[at : at + 4] for each in seen for at in range(0, 32, 4))


class _Call:
    def __init__(self, subject: Subject, machine: Lockstep, ciphertext: bytes) -> None:
        self.machine, self._function = machine, subject.scheme.symbol("decaps_masked")
        self._arguments = bytes(64), ciphertext, subject.key, Draws(lambda size: random.Random(0).randbytes(size))

    def start(self) -> None:
        self._out = self.machine.start(self._function, self._arguments)[0]

    @property
    def shares(self) -> bytes:
        return self.machine.read(self._out, 64)

    def path(self) -> NDArray[np.uint32]:
        """Run it whole, and return the address of each instruction."""
        path, native = np.zeros(BUDGET, np.uint32), self.machine.native
        self.start()
        native.path = ffi.from_buffer("uint32_t[]", path)
        try:
            self.machine.finish(BUDGET)
        finally:
            native.path = ffi.NULL
        return path[: native.instructions]

    def outcome(self, limit: int, usual: bytes, unverified: bytes) -> str:
        try:
            returned = self.machine.advance(limit, skips=True) == "RETURNED"
        except (Fault, RequestError):  # it gave the generator a wild pointer, or ran into what is not modelled
            returned = False
        if unverified != usual and _shows(self.shares, unverified):
            return "released"
        if not returned:
            return "crashed"
        return "detected" if self.machine.register(0) else "unchanged" if joined(self.shares) == usual else "changed"


def _choose(path: NDArray[np.uint32], machine: Lockstep, sample: int) -> tuple[list[int], int]:
    """The moments at which to skip, and the first that is guarded: the comparison of v begins there.

    From its last block on, in which the nearly valid ciphertext differs, every moment is taken. Before that, each
    instruction of the comparison is skipped at its first turn and at another.
    """
    compares, slices = (np.flatnonzero(path == machine.image.entry(name)) for name in (_COMPARES, _SLICES))
    guarded, last_block = int(compares[-1]), int(slices[-_SLICES_A_BLOCK - 1])
    rng, turns = random.Random(0), dict[int, list[int]]()
    for moment in range(guarded, last_block):
        turns.setdefault(int(path[moment]), []).append(moment)
    earlier = {moment for each in turns.values() for moment in (each[0], rng.choice(each))}
    return sorted({*rng.sample(range(guarded), sample), *earlier, *range(last_block, len(path))}), guarded


def campaign(
    subject: Subject, core: Core, kind: str, sample: int, watch: Callable[[Sequence[int]], Iterable[int]] = iter
) -> Campaign:
    """`sample` is the number of skips outside the comparison and the selection."""
    machine, ciphertext = subject.machine, subject.ciphertexts[kind]
    careless = _Call(subject, Lockstep(machine.image, core), ciphertext)
    careless.machine.replace(_SELECTS, lambda: None)
    careless.path()
    call = _Call(subject, machine, ciphertext)
    path = call.path()
    usual, unverified = joined(call.shares), joined(careless.shares)
    moments, guarded = _choose(path, machine, sample)
    counts, released = {True: Counter[str](), False: Counter[str]()}, set[tuple[bool, int]]()
    call.start()
    for moment in watch(moments):
        machine.advance(moment)
        restore = machine.snapshot()
        outcome = call.outcome(len(path) + _GRACE, usual, unverified)
        restore()
        counts[moment >= guarded][outcome] += 1
        if outcome == "released":
            released.add((moment >= guarded, int(path[moment])))
    lines = source_lines(machine.image, {address for _, address in released})
    releases = [
        Release(inside, at, machine.disassemble(at), machine.image.place(at), lines.get(at))
        for inside, at in sorted(released)
    ]
    inside, outside = ({name: counts[where][name] for name in OUTCOMES} for where in (True, False))
    return Campaign(kind, inside, outside, releases)
