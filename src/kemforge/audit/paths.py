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
_MOST_VISITS = 100_000  # of one branch in one run. Each costs a call to Python.

Ways = Mapping[int, list[bool]]  # by branch: whether it was taken, each time


class _Watcher(Machine):
    """Notes the ways of some branches, for as long as they stay `watched`."""

    def __init__(self, program: Program, branches: Collection[int]) -> None:
        super().__init__(program.image, program.toolchain.core, heap=HEAP)
        self.watched: dict[int, int] = {}  # each with the address after it
        self._stops: dict[int, Any] = {}  # the branches and what may follow them, with their sites once they have run
        for at in branches:
            i = self.architecture.family.decode(self._code(at))
            if i and (label := i.find(Label)):
                self.watched[at] = at + i.size
                self._stops |= dict.fromkeys((at, at + i.size, at + label.distance))
        self._ways: dict[int, list[bool]] = {}
        self._pending: int | None = None

    def ways(self) -> Ways:
        """Since the last time that they were asked for."""
        ways, self._ways = self._ways, {}
        return ways

    def forget(self, branch: int) -> None:
        del self.watched[branch]
        for site in () if self.watched else filter(None, self._stops.values()):
            site.traits &= ~library().MARKED

    def _describe(self, address: int, instruction: Instruction) -> Any:
        site = super()._describe(address, instruction)
        if address in self._stops:
            self._stops[address] = site
            site.traits |= library().MARKED
        return site

    def _arrive(self, address: int, jumped: bool) -> bool:
        if (branch := self._pending) is not None and branch in self.watched:
            (ways := self._ways.setdefault(branch, [])).append(address != self.watched[branch])
            if len(ways) > _MOST_VISITS:
                self.forget(branch)
        self._pending = address
        return address not in self._handlers or super()._arrive(address, jumped)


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
            machine.forget(branch)
        if not machine.watched:
            break
    same = {branch for branch in machine.watched if any(branch in ways for ways in first.values())}
    remark = f", but its path never differed over {SEEDS} seeds"
    return [replace(f, message=f.message + remark) if f.kind == "branch" and f.address in same else f for f in findings]
