"""The audit of a catalogued scheme, built here or linked into a user's image."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kemforge.audit.exercises import Exercises
from kemforge.audit.findings import Audit
from kemforge.build import Toolchain, profile_flags, scheme_sources
from kemforge.catalogue import OPERATIONS, Profile, Scheme
from kemforge.catalogue.scheme import PEM
from kemforge.errors import CheckError, RequestError
from kemforge.sim import Fault, Image
from kemforge.sim.debug import inlined
from kemforge.sim.taint import TaintMachine


def _handles_a_secret(operation: str) -> bool:
    words = operation.split("_")
    return operation not in PEM and ("pk" not in words or "sk" in words)


def audit_scheme(
    scheme: Scheme,
    toolchain: Toolchain,
    profile: Profile = Profile.SPEED,
    elf: Image | Path | None = None,
    accept: Sequence[str] = (),
    hooks: Sequence[Path] = (),
) -> Audit:
    """Audit the entry points that `elf` holds, or else build them all, with debug data for the source lines."""
    entries = [scheme.symbol(operation) for operation in (*OPERATIONS, *scheme.extras)]

    def build(wanted: Sequence[str] = entries) -> TaintMachine:
        sources = [*scheme_sources([scheme], toolchain.core), *hooks]
        return TaintMachine(toolchain.link(sources, wanted, [*profile_flags(profile), "-g"]), toolchain.core)

    machine = TaintMachine(elf, toolchain.core) if elf else build()
    image, exercises = machine.image, Exercises(scheme, machine, build)
    present = [entry for entry in entries if entry in image.symbols]
    _require_entry_points(scheme, image, present)
    try:
        exercises.run()
    except Fault as fault:  # a user's image may need its start-up code or its peripherals
        raise (RequestError if elf else CheckError)(f"{scheme.name}: {fault}") from None
    if idle := [entry for entry in present if entry not in exercises.log.entry_points]:
        raise RequestError(f"the audit has no run for {', '.join(idle)}")
    absent = [entry for entry in entries if entry not in present]
    audit = exercises.log.audit(scheme.name, accept, [f"not in the image: {', '.join(absent)}"] if absent else [])
    if not elf:
        flags, builds = (
            " ".join(toolchain.flags),
            [" ".join([toolchain.name, *toolchain.flags, *profile_flags(profile)])],
        )
        return replace(audit, profile=profile.value, compiler=toolchain.name, flags=flags, builds=builds)
    if audit.findings and not machine.marks and build(present).marks:
        raise RequestError(
            f"the declassification marks are missing from {image.path}, so public values would seem to leak. "
            "They are local symbols, which `strip -x` removes: audit the image as it was linked"
        )
    return replace(audit, builds=[str(image.path)])


def _require_entry_points(scheme: Scheme, image: Image, present: Sequence[str]) -> None:
    secret = [scheme.symbol(name) for name in (*OPERATIONS, *scheme.extras) if _handles_a_secret(name)]
    advice = "Link with -Wl,-u,NAME for each entry point that the firmware calls, to keep it out of line"
    if hidden := inlined(image, [entry for entry in secret if entry not in present]):
        raise RequestError(
            f"{image.path} has {', '.join(sorted(hidden))} only inlined, where no run can reach. {advice}"
        )
    if not set(secret) & set(present):
        only = f", only {', '.join(present)}" if present else ""
        raise RequestError(f"{image.path} has no entry point of {scheme.name} that handles a secret{only}. {advice}")
