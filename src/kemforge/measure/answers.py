"""Holding anyone's implementation to known answers, and saying why it misses them.

NIST's generator moves on after every call, so code that draws 64 bytes at once gets other bytes than code that draws
32 twice. That is the commonest cause of a miss, and no fault of the arithmetic.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from kemforge import kat
from kemforge.build import Toolchain
from kemforge.catalogue import Scheme
from kemforge.catalogue.answers import known_digests
from kemforge.errors import CheckError, RequestError
from kemforge.measure.kem import Kem
from kemforge.measure.nist import Draws, Program, Signer
from kemforge.measure.scheme import check_known_answer

_SEED = 32  # bytes that a specification usually draws at a time


def _spelt(draws: Draws) -> str:
    def lengths(calls: list[int]) -> str:
        runs = [(length, len(list(same))) for length, same in groupby(calls)]
        words = [" + ".join([str(length)] * n) if n < 4 else f"{n} times {length}" for length, n in runs]
        return " + ".join(words if len(words) < 8 else [*words[:7], "..."]) or "no"

    return " and ".join(f"{lengths(list(calls))} bytes in {operation}" for operation, calls in draws.items())


def _specified_draws(scheme: Scheme, toolchain: Toolchain) -> Draws:
    """Those of case 0, which our own code makes as the specification does."""
    kem, source = Kem.build(scheme, Toolchain.find(toolchain.core)), kat.Drbg(kat.seeds(1)[0])
    lengths: list[int] = []

    def random(length: int) -> bytes:
        lengths.append(length)
        return source(length)

    pk = kem.keypair(random).outputs[0]
    first = len(lengths)
    kem.encaps(pk, random)
    return {"keypair": lengths[:first], "encaps": lengths[first:]}


def answering(program: Program, scheme: Scheme) -> Program:
    """The program as it must be run to give the scheme's known answer. CheckError says why it cannot."""
    name = program.api.name
    if program.api.signs:
        raise RequestError(f"{name} is a signature scheme, and {scheme.name} is a KEM: leave out the scheme's name")
    kem = program.running_on(program.machine())
    case, differs = (
        kem.exchange(kat.seeds(1)[0]).case,
        f"{name}: the output differs from the known answer of {scheme.name}",
    )
    if kat.digest([case]) == known_digests(scheme)[1]:
        return program
    if kem.sizes != scheme.sizes:
        theirs, ours = (", ".join(map(str, sizes)) for sizes in (kem.sizes, scheme.sizes))
        raise CheckError(f"{differs}: its pk, sk, ct and ss have {theirs} bytes, not {ours}. Is it another set?")
    specified, remedy = _specified_draws(scheme, program.toolchain), "Leave out the scheme's name to measure it anyway."
    if specified == kem.host.draws:
        raise CheckError(f"{differs}, though it draws the same random bytes. Is it another version? {remedy}")
    cause = f"it draws {_spelt(kem.host.draws)}, where the specification draws {_spelt(specified)}"
    note = f"The known answer needs the specification's random bytes, which it was given: {cause}."
    program = replace(program, regrouped=specified, notes=(*program.notes, note))
    try:
        check_known_answer(program.running_on(program.machine()), scheme)
    except CheckError:
        raise CheckError(
            f"{differs}: {cause}, and NIST's generator gives other bytes to other calls of randombytes. "
            f"The same bytes in the same order do not mend it, so see that it uses them in that order. {remedy}"
        ) from None
    return program


def runner(program: Program) -> tuple[Callable[[kat.Record], kat.Case | kat.Signed], Draws]:
    """What runs the case that a record asks for, and the draws of the last such run."""
    if program.api.signs:
        signer = Signer(program, program.machine())
        return lambda record: signer.signing(record["seed"], record["msg"]).case, signer.host.draws
    kem = program.running_on(program.machine())
    return lambda record: kem.exchange(record["seed"]).case, kem.host.draws


def explain_miss(program: Program, draws: Draws, record: kat.Record) -> str:
    """Why the program may not give a record, after a run that made these draws."""
    joined = {operation: [sum(calls)] if calls else [] for operation, calls in draws.items()}
    parted = {
        operation: [min(_SEED, length - at) for length in calls for at in range(0, length, _SEED)]
        for operation, calls in draws.items()
    }
    own = {operation: list(calls) for operation, calls in draws.items()}
    first, second = own
    ways = [
        {first: one[first], second: other[second]} for one in (own, joined, parted) for other in (own, joined, parted)
    ]
    for way in [way for number, way in enumerate(ways) if way not in ways[:number]][1:]:
        if not kat.difference(runner(replace(program, regrouped=way))[0](record), record):
            return (
                f"It draws {_spelt(own)}, but the file comes from code that draws {_spelt(way)}, and with those "
                "bytes the case matches. Make the same calls of randombytes, or write the file anew with -o."
            )
    return f"It draws {_spelt(own)}. If the file comes from code that calls randombytes otherwise, that is the cause."


def find_answers(folder: Path, program: Program) -> list[Path]:
    """The nearest .rsp files with keys of the right sizes: in the folder, or in a KAT folder beside it or above."""

    def places() -> Iterator[Path]:
        yield folder
        for parent in list(folder.resolve().parents)[:3]:
            yield from (place for place in parent.glob("[Kk][Aa][Tt]*") if place.is_dir())

    def suits(path: Path) -> bool:
        try:
            record = next(kat.read_rsp(path))
        except (RequestError, OSError):
            return False
        return (len(record.get("pk", b"")), len(record.get("sk", b""))) == program.api.sizes[:2]

    for place in places():
        for depth in range(4):
            if found := list(filter(suits, sorted(place.glob("*/" * depth + "*.[Rr][Ss][Pp]")))):
                return found
    return []
