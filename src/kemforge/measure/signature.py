"""The figures of anyone's signature scheme."""

from __future__ import annotations

from dataclasses import dataclass

from kemforge import kat
from kemforge.machine.part import Part
from kemforge.measure.nist import Program, Signer
from kemforge.measure.scheme import OperationFigures, operation_figures
from kemforge.sim import Run

SEEDS = 10
_STEADY = 3  # seeds that must agree for the time to count as fixed
_PATIENCE = 1_000_000_000  # instructions, after which no further seed is begun beyond the second


@dataclass(frozen=True)
class SignatureMeasurement:
    """Its fields are those of `bench --json`."""

    scheme: str
    core: str
    compiler: str
    flags: str
    seed: str
    message_bytes: int
    flash: int
    static_ram: int
    keypair: OperationFigures
    sign: OperationFigures
    open: OperationFigures
    part: str | None
    megahertz: float | None
    wait_states: int
    notes: tuple[str, ...]

    @property
    def operations(self) -> dict[str, OperationFigures]:
        return {"keypair": self.keypair, "sign": self.sign, "open": self.open}

    @property
    def stack(self) -> int:
        return max(operation.stack for operation in self.operations.values())


def sample(signer: Signer, seed: bytes | None = None, count: int | None = None) -> list[dict[str, Run]]:
    """The runs of several seeds, all with the message of case 0. With no `count`, as many as show the spread."""
    message, samples = kat.requests(1, signs=True)[0]["msg"], list[dict[str, Run]]()
    for each in kat.seeds_from(seed, count or SEEDS):
        samples.append(signer.signing(each, message).runs)
        steady = len({tuple(run.cycles for run in runs.values()) for runs in samples}) == 1
        spent = sum(run.instructions for runs in samples for run in runs.values())
        if not count and ((steady and len(samples) == _STEADY) or (len(samples) > 1 and spent > _PATIENCE)):
            break
    return samples


def measure_signer(
    program: Program, seed: bytes | None = None, part: Part | None = None, seeds: int | None = None
) -> SignatureMeasurement:
    signer, toolchain = Signer(program, program.machine()), program.toolchain
    signer.machine.flash, image = part.flash if part else None, signer.machine.image
    return SignatureMeasurement(
        scheme=signer.name,
        core=toolchain.core.name,
        compiler=toolchain.name,
        flags=" ".join(toolchain.flags),
        seed=kat.seeds_from(seed, 1)[0].hex(),
        message_bytes=kat.MESSAGE_STEP,
        flash=image.flash_bytes,
        static_ram=image.static_ram_bytes,
        part=part.name if part else None,
        megahertz=part.megahertz if part else None,
        wait_states=part.flash.wait_states if part else 0,
        notes=program.notes,
        **operation_figures(image, sample(signer, seed, seeds or (1 if seed else None)), part),
    )
