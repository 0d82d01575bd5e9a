"""The audit of anyone's implementation of NIST's interface, which need have no marks."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from kemforge import kat
from kemforge.audit.exercises import altered
from kemforge.audit.findings import Audit, Finding, Log
from kemforge.build import Toolchain
from kemforge.catalogue import Scheme
from kemforge.errors import CheckError
from kemforge.measure.foreign import HEAP, link_sources
from kemforge.measure.scheme import check_known_answer
from kemforge.sim import Machine, Out
from kemforge.sim.arguments import mask
from kemforge.sim.taint import Secret, TaintMachine

_BLOCK = 16  # bytes: too many to match by chance


def audit_sources(
    sources: Sequence[Path],
    include: Sequence[Path],
    toolchains: Sequence[Toolchain],
    scheme: Scheme | None = None,
    accept: Sequence[str] = (),
) -> Audit:
    """Audit one build for each toolchain. With a `scheme`, the code must give that scheme's known answer."""
    audits = [_audit_build(sources, include, toolchain, scheme, accept) for toolchain in toolchains]

    def merged(of: Callable[[Audit], list[Finding]]) -> list[Finding]:
        """A later build adds only the lines that are new."""
        found: list[Finding] = []
        for audit in audits:
            known = {(finding.kind, finding.site.source) for finding in found if finding.site.source}
            found += [finding for finding in of(audit) if (finding.kind, finding.site.source) not in known]
        return found

    return replace(
        audits[0],
        runs=[run for audit in audits for run in audit.runs],
        instructions=sum(audit.instructions for audit in audits),
        findings=merged(lambda audit: audit.findings),
        accepted=merged(lambda audit: audit.accepted),
        compiler=toolchains[0].name,
        flags="; ".join(" ".join(toolchain.flags) for toolchain in toolchains),
    )


def _audit_build(
    sources: Sequence[Path], include: Sequence[Path], toolchain: Toolchain, scheme: Scheme | None, accept: Sequence[str]
) -> Audit:
    """A plain exchange comes first, to learn the public key and so what is public on the way to it."""
    program = link_sources(sources, include, replace(toolchain, options=(*toolchain.options, "-g")), scheme)
    plain = program.running_on(Machine(program.image, toolchain.core, heap=HEAP))
    case = (check_known_answer(plain, scheme) if scheme else plain.exchange(kat.seeds(1)[0])).case
    machine = TaintMachine(program.image, toolchain.core, heap=HEAP)
    kem, log, (keypair, encaps, decaps) = program.running_on(machine), Log(machine), program.entries
    level = "".join([f", at {flag}" for flag in toolchain.options if flag.startswith("-O")][-1:])
    random, public = kat.Drbg(case.seed), _public_in_sk(case, scheme)
    key, ss = Secret(case.sk, mask(len(case.sk), public)), Out(kem.sizes.ss)

    machine.published = _seeds(case.pk)
    kem.keypair(random)
    log.add(keypair, f"keypair{level}")
    machine.published = []
    kem.encaps(case.pk, random)
    log.add(encaps, f"encaps{level}")
    if machine.call(decaps, ss, case.ct, key).outputs != [case.ss]:
        raise CheckError(f"{kem.name}: decaps gives another shared secret each time")
    log.add(decaps, f"decaps, valid ciphertext{level}")
    machine.call(decaps, ss, altered(case.ct), key, watch=0)
    log.add(decaps, f"decaps, invalid ciphertext{level}")
    notes = [f"bytes {part.start}..{part.stop} of the secret key are taken as public" for part in public]
    return log.audit(kem.name, accept, [*notes, "secrets left in memory and registers are not looked for"])


def _seeds(pk: bytes) -> list[bytes]:
    """The blocks at the ends of a public key, where the seed of a matrix lies. Padding is no evidence of anything."""
    blocks = [pk[start:][:_BLOCK] for start in (0, _BLOCK, -2 * _BLOCK, -_BLOCK)]
    return [block for block in blocks if len(block) == _BLOCK and len(set(block)) > _BLOCK // 2]


def _public_in_sk(case: kat.Case, scheme: Scheme | None) -> Sequence[range]:
    """What the catalogue says, or else the copies of the public key and of its hash."""
    if scheme:
        return scheme.public_in_sk
    copies = (case.pk, hashlib.sha3_256(case.pk).digest())
    return [range(at, at + len(copy)) for copy in copies if (at := case.sk.find(copy)) >= 0]
