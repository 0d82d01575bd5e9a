"""What an audit reports."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kemforge.audit.lines import source_lines
from kemforge.audit.loops import fixed_trips
from kemforge.audit.variables import variables_at
from kemforge.prose import counted
from kemforge.sim.flows import Leak
from kemforge.sim.image import Image
from kemforge.sim.taint import Residue, Sighting, TaintMachine

_MEANINGS = {
    Leak.BRANCH: "a branch depends on a secret",
    Leak.ADDRESS: "an address depends on a secret",
    Leak.CONDITIONAL_ACCESS: "a secret decides whether memory is accessed",
    Leak.DIVISION: "a division depends on a secret",
    Leak.LONG_MULTIPLY: "a long multiply, which ends early on this core, takes a secret",
    Leak.CONDITIONAL_TIME: "a secret decides whether an instruction runs, which changes the time on this core",
    Leak.PREDICATE: "a secret decides which lanes of a vector are on",
    Leak.VARIABLE_TIME: "an instruction takes a secret, and this core does not promise that its time is constant",
    Leak.OUTPUT: "while a ciphertext is being rejected, the caller's buffer holds a secret that the result hides",
}
_COMPILED = re.compile(r"\.(c|h|inc|cc|cpp|rs):\d+$")  # so that no other function jumps into it
_DIVISION_HELPER = re.compile(r"__(aeabi_u?[il]?div|u?(div|mod|divmod)[sd]i\d|aeabi_[fd]div|div[sd]f3)")


@dataclass(frozen=True)
class Call:
    function: str
    address: int
    source: str | None  # file:line


@dataclass(frozen=True)
class Finding:
    """Its fields are those of `audit --json`. Residue in registers has no instruction, and the entry's address."""

    kind: str
    message: str
    function: str
    address: int
    source: str | None
    instruction: str | None
    call_chain: list[Call]  # innermost first
    run: str  # the first that showed it

    @property
    def site(self) -> Call:
        """Where the user's own code leaks: the instruction, or the call of a compiler's routine that holds it."""
        calls = [Call(self.function, self.address, self.source), *self.call_chain]
        return next((call for call in calls if not call.function.startswith("__")), calls[0])

    def is_at(self, site: str) -> bool:
        """A function's name covers its own instructions. FILE:LINE or an address also covers a call made there."""
        site = site.strip().replace("\\", "/").removeprefix("./")
        calls = [Call(self.function, self.address, self.source), *self.call_chain]
        return site in (self.site.function, self.site.function.partition(".")[0]) or any(
            site.lower() == hex(call.address) or (call.source and f"/{call.source}".endswith(f"/{site.lstrip('/')}"))
            for call in calls
        )


@dataclass(frozen=True)
class Audit:
    """Its fields are those of `audit --json`."""

    subject: str  # a scheme, or a function
    core: str
    entry_points: list[str]  # that ran
    runs: list[str]
    instructions: int
    findings: list[Finding]
    accepted: list[Finding]  # those at sites that the user says are public
    notes: list[str]  # what else a reader must know to judge the result
    unfinished: list[str] = field(default_factory=list)  # why a run does not show what was asked
    profile: str | None = None
    compiler: str | None = None
    flags: str | None = None
    builds: list[str] = field(default_factory=list)  # each compiler and its flags, or the image that was given


class Log:
    """Gathers what the runs of one image show."""

    def __init__(self, machine: TaintMachine) -> None:
        self.machine = machine
        self.entry_points: list[str] = []
        self.runs: list[str] = []
        self.instructions = 0
        self._sightings: dict[Sighting, str] = {}
        self._stack: dict[str, tuple[str, Residue]] = {}
        self._registers: dict[str, tuple[str, list[str]]] = {}
        self._globals: dict[str, tuple[str, str, int, int]] = {}  # by variable: the entry, run, bytes and writer
        self._wrong: dict[str, str] = {}  # by entry: the run

    def add(self, entry: str, run: str) -> None:
        """Note the run that has just ended, well or badly."""
        if entry not in self.entry_points:
            self.entry_points.append(entry)
        self.runs.append(run)
        self.instructions += self.machine.instructions
        self._sightings |= {sighting: run for sighting in self.machine.sightings if sighting not in self._sightings}

    def add_wrong_result(self, entry: str) -> None:
        """Note that this run's result changed with the addresses of its buffers."""
        self._wrong.setdefault(entry, self.runs[-1])

    def add_globals(self, entry: str) -> None:
        """Note the secrets that this run left in variables."""
        writers = self.machine.residue.globals
        for name, addresses in variables_at(self.machine.image, writers).items():
            self._globals.setdefault(name, (entry, self.runs[-1], len(addresses), writers[addresses[0]]))

    def add_residue(self, entry: str) -> None:
        """Note what that run, of this entry point, left behind."""
        residue = self.machine.residue
        self.add_globals(entry)
        if residue.depths:
            self._stack.setdefault(entry, (self.runs[-1], residue))
        if residue.registers:
            names = self._registers.setdefault(entry, (self.runs[-1], []))[1]
            names += [name for name in residue.registers if name not in names]

    def audit(self, subject: str, accept: Sequence[str], notes: Iterable[str] = ()) -> Audit:
        """Sites are accepted first, so that one accepted caller of a function does not hide another."""
        found, notes = self._findings(), list(notes)
        compiled = {f.address: f for f in found if f.kind == "branch" and _COMPILED.search(f.source or "")}
        for address, loop in compiled.items():
            if trips := fixed_trips(self.machine.image, self.machine.architecture.family, address):
                found = [finding for finding in found if (finding.kind, finding.address) != ("branch", address)]
                place = f"{loop.function}, {loop.source}"
                notes.append(f"a loop in {place} counts from a secret, but is proved to run its test {trips} times")
        public = [finding for finding in found if any(map(finding.is_at, accept))]
        leaks, core = once(finding for finding in found if finding not in public), self.machine.core.name
        return Audit(subject, core, self.entry_points, self.runs, self.instructions, leaks, once(public), notes)

    def _findings(self) -> list[Finding]:
        image = self.machine.image
        wanted = {address for sighting in self._sightings for address in (sighting.address, *sighting.callers)}
        wanted |= {residue.writer for _, residue in self._stack.values() if residue.writer}
        wanted |= {writer for *_, writer in self._globals.values() if writer}
        lines = source_lines(image, wanted)

        def finding(leak: Leak, message: str, address: int, run: str, callers: Iterable[int] = ()) -> Finding:
            here, *chain = (Call(_function(image, at), at, lines.get(at)) for at in (address, *callers))
            text = self.machine.disassemble(address) if image.is_code(address) else None
            return Finding(
                leak.name.lower().replace("_", "-"), message, here.function, address, here.source, text, chain, run
            )

        found = []
        for sighting, run in self._sightings.items():
            in_helper = any(
                _DIVISION_HELPER.match(_function(image, at)) for at in (sighting.address, *sighting.callers)
            )
            leak = Leak.DIVISION if in_helper else sighting.leak
            message = _MEANINGS[leak]
            if leak != sighting.leak:
                message += f": in its helper routine, {_MEANINGS[sighting.leak]}"
            found.append(finding(leak, message, sighting.address, run, sighting.callers))
        for entry, (run, residue) in self._stack.items():
            depths = residue.depths
            message = f"{entry} leaves {len(depths)} secret bytes in the dead stack, {depths[-1]} to {depths[0]} bytes"
            message += " down; the deepest was stored here"
            found.append(finding(Leak.RESIDUE, message, residue.writer or image.entry(entry), run))
        for entry, (run, names) in self._registers.items():
            message = f"{entry} returns with secrets in {', '.join(names)}"
            found.append(Finding("residue", message, entry, image.entry(entry), None, None, [], run))
        for name, (entry, run, count, writer) in self._globals.items():
            message = f"{entry} leaves {counted(count, 'secret byte')} in the global {name}, stored here"
            found.append(finding(Leak.RESIDUE, message, writer or image.entry(entry), run))
        for entry, run in self._wrong.items():
            message = f"{entry} gives another result than it does with aligned buffers"
            found.append(Finding("alignment", message, entry, image.entry(entry), None, None, [], run))
        return found


def once(findings: Iterable[Finding]) -> list[Finding]:
    """The first of each kind at each site."""
    places: dict[tuple[str, int, str], Finding] = {}
    for finding in findings:
        what = finding.message if finding.kind == "residue" else ""
        places.setdefault((finding.kind, finding.site.address, what), finding)
    return list(places.values())


def _function(image: Image, address: int) -> str:
    return image.place(address).rsplit("+", 1)[0]
