"""The audit of anyone's implementation of NIST's interface, which need have no marks."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from kemforge import kat
from kemforge.audit.exercises import altered
from kemforge.audit.findings import Audit, Finding, Log
from kemforge.audit.paths import with_paths
from kemforge.build import Toolchain
from kemforge.catalogue import Scheme
from kemforge.errors import CheckError
from kemforge.measure.foreign import link_sources
from kemforge.measure.nist import HEAP, Program, Signer
from kemforge.measure.scheme import Spread
from kemforge.measure.signature import sample
from kemforge.sim import Fault, Out, Run
from kemforge.sim.arguments import mask
from kemforge.sim.taint import Secret, TaintMachine

_BLOCK = 16  # bytes: too many to match by chance


def builds_to_audit(toolchain: Toolchain, cflags: str | None, defines: Sequence[str]) -> list[Toolchain]:
    """Compilers emit a division by a constant only when they optimise for size, so that build is added.

    Only flags that choose a level, and do not also configure the code, ask for one build alone.
    """
    levels = [flag for flag in toolchain.options if flag.startswith("-O")]
    configures = any(flag.startswith(("-D", "-U", "-I", "-include")) for flag in toolchain.options)
    given = replace(toolchain, options=(*toolchain.options, *defines))
    if levels[-1:] in (["-Os"], ["-Oz"]) or (cflags and levels and not configures):
        return [given]
    return [given, replace(given, options=("-Os", *(flag for flag in given.options if flag not in levels)))]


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
        notes=list(dict.fromkeys(note for audit in audits for note in audit.notes)),
        builds=[build for audit in audits for build in audit.builds],
        compiler=toolchains[0].name,
        flags="; ".join(" ".join(toolchain.flags) for toolchain in toolchains),
    )


def _audit_build(
    sources: Sequence[Path], include: Sequence[Path], toolchain: Toolchain, scheme: Scheme | None, accept: Sequence[str]
) -> Audit:
    program = link_sources(sources, include, replace(toolchain, options=(*toolchain.options, "-g")), scheme)
    machine = TaintMachine(program.image, toolchain.core, heap=HEAP)
    log, level = Log(machine), "".join([f", at {flag}" for flag in toolchain.options if flag.startswith("-O")][-1:])
    notes = _run_signer(program, machine, log, level) if program.api.signs else _run_kem(program, log, level, scheme)
    notes += [*program.notes, "secrets left in the stack, the heap and registers are not looked for"]
    build = " ".join([toolchain.name, *(flag for flag in program.toolchain.flags if flag != "-g")])
    audit = log.audit(program.api.name, accept, notes)
    return replace(audit, findings=with_paths(program, audit.findings), builds=[build])


def _run_kem(program: Program, log: Log, level: str, scheme: Scheme | None) -> list[str]:
    """A plain exchange comes first, to learn the public key and so what is public on the way to it."""
    case = program.running_on(program.machine()).exchange(kat.seeds(1)[0]).case
    (keypair, encaps, decaps), public = program.entries, _public_in_sk(case, scheme)
    key, ss, notes = Secret(case.sk, mask(len(case.sk), public)), Out(len(case.ss)), _taken_as_public(public)

    def exchange(offset: int) -> None:
        """The buffers lie that far past a word boundary. Only a new machine looks for what is published."""
        machine = log.machine = TaintMachine(log.machine.image, log.machine.core, heap=HEAP) if offset else log.machine
        kem = program.running_on(machine)
        random, where = kat.Drbg(case.seed), f", buffers at +{offset}" if offset else ""

        def step(entry: str, name: str, call: Callable[[], Run], wanted: list[bytes] | None) -> None:
            try:
                outputs = call().outputs
            finally:
                log.add(entry, f"{name}{where}{level}")
            log.add_globals(entry)
            if wanted and outputs != wanted:
                if not offset:
                    raise CheckError(f"{kem.name}: {name} gives another result each time")
                log.add_wrong_result(entry)

        machine.published = _seeds(case.pk)
        step(keypair, "keypair", partial(kem.keypair, random, offset), [case.pk, case.sk])
        machine.published = []
        step(encaps, "encaps", partial(kem.encaps, case.pk, random, offset), [case.ct, case.ss])
        call = partial(machine.call, decaps, ss, offset=offset)
        step(decaps, "decaps, valid ciphertext", partial(call, case.ct, key), [case.ss])
        step(decaps, "decaps, invalid ciphertext", partial(call, altered(case.ct), key, watch=0), None)

    exchange(0)
    for offset in (1, 2, 3):
        try:
            exchange(offset)
        except Fault as fault:  # others' assembly often needs aligned buffers
            notes.append(f"audited only until it faults with buffers at +{offset}{level}: {fault}")
    return notes


def _run_signer(program: Program, machine: TaintMachine, log: Log, level: str) -> list[str]:
    """Opening has no secret, so it runs only to check the signature."""
    plain, request = Signer(program, program.machine()), kat.requests(1, signs=True)[0]
    case, signer = plain.signing(request["seed"], request["msg"]).case, Signer(program, machine)
    random, public = kat.Drbg(case.seed), _public_in_signing_key(case)

    machine.published = _seeds(case.pk)
    signer.keypair(random)
    log.add(program.entries[0], f"keypair{level}")
    machine.published = _seeds(case.sm.replace(case.msg, b""))
    signer.host.begin("sign", random)
    machine.call(program.entries[1], *signer.sign_arguments(case.msg), Secret(case.sk, mask(len(case.sk), public)))
    log.add(program.api.entries[1], f"sign{level}")
    samples, notes = sample(plain), _taken_as_public(public)
    for operation in ("keypair", "sign"):
        spread = Spread.of([runs[operation] for runs in samples])
        cycles = f"{spread.min:,}" if spread.min == spread.max else f"from {spread.min:,} to {spread.max:,}"
        notes.append(f"{operation} takes {cycles} cycles over {spread.seeds} seeds{level}")
    return [*notes, "a rejection or a part of the signature that the scheme makes public is a finding: --accept it"]


def _taken_as_public(parts: Sequence[range]) -> list[str]:
    return [f"bytes {part.start}..{part.stop} of the secret key are taken as public" for part in parts]


def _seeds(pk: bytes) -> list[bytes]:
    """The blocks at the ends of a public key, where the seed of a matrix lies. Padding is no evidence of anything."""
    blocks = [pk[start:][:_BLOCK] for start in (0, _BLOCK, -2 * _BLOCK, -_BLOCK)]
    return [block for block in blocks if len(block) == _BLOCK and len(set(block)) > _BLOCK // 2]


def _public_in_sk(case: kat.Case, scheme: Scheme | None) -> Sequence[range]:
    """What the catalogue says, or else the copies of the public key and of its hash."""
    if scheme:
        return scheme.public_in_sk
    return _copies(case.sk, [case.pk, hashlib.sha3_256(case.pk).digest()])


def _public_in_signing_key(case: kat.Signed) -> Sequence[range]:
    """The copy of the public key, or else of the seeds at its ends, and that of its hash."""
    ends = [block for block in (case.pk[: 2 * _BLOCK], case.pk[-2 * _BLOCK :]) if len(set(block)) > _BLOCK]
    hashes = (_copies(case.sk, [hashlib.shake_256(case.pk).digest(size)]) for size in (64, 48, 32))
    return [*(_copies(case.sk, [case.pk]) or _copies(case.sk, ends)), *next(filter(None, hashes), [])]


def _copies(sk: bytes, strings: Sequence[bytes]) -> list[range]:
    return [range(at, at + len(string)) for string in strings if (at := sk.find(string)) >= 0]
