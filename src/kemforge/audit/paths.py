"""Whether the branches that an audit found really went another way, when the secrets were others."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from kemforge import kat
from kemforge.audit.exercises import altered
from kemforge.audit.findings import Finding
from kemforge.machine.operands import Label
from kemforge.machine.record import Instruction
from kemforge.measure.nist import HEAP, Program, Signer
from kemforge.sim import Machine
from kemforge.sim.bridge import library

SEEDS = 4
_MOST_VISITS = 20_000  # that are compared, of one branch in one run. Each costs a call to Python.

Ways = Mapping[int, list[bool]]  # by branch: whether it was taken, each time


class _Watcher(Machine):
    """Notes the ways of some branches, for as long as they stay `watched`."""

    def __init__(self, program: Program, branches: Collection[int]) -> None:
        super().__init__(program.image, program.toolchain.core, heap=HEAP)
        self.watched: dict[int, tuple[int, int, int]] = {}  # each with itself, what follows it and its target
        for at in branches:
            i = self.architecture.family.decode(self._listing.code(at))
            if i and (label := i.find(Label)):
                self.watched[at] = at, at + i.size, at + label.distance
        self._stops: dict[int, Any] = {at: None for stops in self.watched.values() for at in stops}  # their sites
        self._ways: dict[int, list[bool]] = {}
        self._pending = 0

    def ways(self) -> Ways:
        """Since the last time that they were asked for."""
        ways, self._ways, self._pending = self._ways, {}, 0
        self.mark()
        return ways

    def mark(self) -> None:
        """Stop only where a branch is still of interest."""
        wanted = {at for branch, stops in self.watched.items() if self._has_room(branch) for at in stops}
        for at, site in self._stops.items():
            if site:
                site.traits = site.traits | library().MARKED if at in wanted else site.traits & ~library().MARKED

    def _has_room(self, branch: int) -> bool:
        return len(self._ways.get(branch, ())) < _MOST_VISITS

    def _describe(self, address: int, instruction: Instruction) -> Any:
        site = super()._describe(address, instruction)
        if address in self._stops:
            self._stops[address] = site
            site.traits |= library().MARKED
        return site

    def _arrive(self, address: int, jumped: bool) -> bool:
        if (branch := self._pending) in self.watched and self._has_room(branch):
            self._ways.setdefault(branch, []).append(address != self.watched[branch][1])
            if not self._has_room(branch):
                self.mark()
        self._pending = address
        return super()._arrive(address, jumped)


def _operations(program: Program, machine: Machine) -> Iterator[str]:
    """Runs each operation that has a secret, for one seed after another, and names it when it has run."""
    if program.api.signs:
        signer, message = Signer(program, machine), kat.requests(1, signs=True)[0]["msg"]
        for random in map(kat.Drbg, kat.seeds(SEEDS)):
            sk = signer.keypair(random).outputs[1]
            yield "keypair"
            signer.sign(sk, message, random)
            yield "sign"
        return
    kem = program.running_on(machine)
    for random in map(kat.Drbg, kat.seeds(SEEDS)):
        pk, sk = kem.keypair(random).outputs
        yield "keypair"
        ct = kem.encaps(pk, random).outputs[0]
        yield "encaps"
        for each in (ct, altered(ct)):
            kem.decaps(sk, each)
            yield "decaps"


def with_paths(program: Program, findings: list[Finding]) -> list[Finding]:
    """Say of each branch that never differed that it did not. It stays a finding, since a rare secret may turn it."""
    branches = {finding.address for finding in findings if finding.kind == "branch"}
    if not branches:
        return findings
    machine, first = _Watcher(program, branches), dict[str, Ways]()
    for operation in _operations(program, machine):
        ways = machine.ways()
        before = first.setdefault(operation, ways)
        for branch in [branch for branch in machine.watched if ways.get(branch) != before.get(branch)]:
            del machine.watched[branch]
        machine.mark()
        if not machine.watched:
            break
    remarks = {}
    for branch in machine.watched:
        if visits := max(len(ways.get(branch, ())) for ways in first.values()):
            limit = f", in the first {visits:,} visits of each run" if visits == _MOST_VISITS else ""
            remarks[branch] = f", but its path never differed over {SEEDS} seeds{limit}"
    return [replace(f, message=f.message + remarks.get(f.address, "")) if f.kind == "branch" else f for f in findings]
