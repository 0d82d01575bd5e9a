"""The leakage assessment: Welch's t-test between a fixed secret and random ones, at every point of simulated traces."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kemforge.audit.lines import source_lines
from kemforge.errors import RequestError
from kemforge.sim.arguments import FILLINGS, Parameter, parse_argument
from kemforge.sim.bridge import library
from kemforge.sim.lockstep import MAX_BUFFER, Data, Draws, Lockstep, Rows

# Ten million points pass the usual 4.5 about seventy times by chance, and this less than once in 30,000 runs.
THRESHOLD = 7
MAX_TRACES = 1 << 20
_ELEMENTS = (  # in the order of `enum element`
    *("the first operand's latch", "the second operand's latch", "the third operand's latch", "the shifter's output"),
    *("the result bus", "the load bus", "the store bus", "the memory bus"),
    *("the weight of a value", "the distance between operands", "an overwritten register", "overwritten memory"),
)
_MASKING = ("shared", "random")
_CURVE = 2000  # points that are kept for a plot


class Batch:
    """The inputs of one batch of traces: first the fixed class, then the random one, and last the pilot.

    The pilot is a trace of the fixed class that is the same in every batch, so that all batches take one path.
    """

    def __init__(self, seed: int, number: int) -> None:
        self._rng, self._pilot = np.random.default_rng((seed, number + 1)), np.random.default_rng((seed, 0))

    def integers(self, low: int, high: int, count: int) -> NDArray[np.int64]:
        """Fresh ones for every trace."""
        rows = self._rng.integers(low, high, (library().TRACES, count))
        rows[library().PILOT :] = self._pilot.integers(low, high, count)
        return rows

    def random(self, size: int) -> Rows:
        return self.integers(0, 256, size).astype(np.uint8)

    def classes(self, fixed: NDArray[np.integer], varied: NDArray[np.integer]) -> NDArray[np.integer]:
        rows = np.tile(fixed, (library().TRACES, 1))
        rows[library().HALF : library().PILOT] = varied[library().HALF : library().PILOT]
        return rows

    def secret(self, fixed: bytes) -> Rows:
        return self.classes(np.frombuffer(fixed, np.uint8), self.random(len(fixed))).astype(np.uint8)

    def shares(self, secret: Rows) -> tuple[Rows, Rows]:
        mask = self.random(secret.shape[1])
        return mask, secret ^ mask


@dataclass(frozen=True)
class Experiment:
    name: str
    function: str
    arguments: Callable[[Batch], Sequence[int | Data | Draws]]
    check: Callable[[Lockstep, list[int]], None] | None = None  # of a finished call, given its arguments' values


@dataclass(frozen=True)
class PowerLeak:
    t: float
    element: str
    address: int
    instruction: str
    function: str
    source: str | None


@dataclass(frozen=True)
class Assessment:
    """Its fields are those of `audit --power --json`. Of each instruction's leaks, the largest is kept."""

    experiment: str
    function: str
    traces: int  # in each class
    instructions: int
    points: int
    largest_t: float
    leaks: list[PowerLeak]
    curve: list[float] = field(repr=False)  # the largest |t| in each of up to 2,000 equal stretches


def function_experiment(function: str, texts: Sequence[str]) -> Experiment:
    """Beside the audit's arguments, `shared:BYTES` is a secret as two shares, one after the other, whose XOR it is,
    and `random:BYTES` is fresh in every trace."""
    kinds = [text.partition(":")[0].strip().lower() for text in texts]
    spelt = (f"secret:{t.partition(':')[2]}" if kind in _MASKING else t for kind, t in zip(kinds, texts, strict=True))
    parameters = [*map(parse_argument, spelt)]
    if any(each.size > MAX_BUFFER or each.kind or (each.role == "secret" and not each.size) for each in parameters):
        raise RequestError(f"--power takes whole numbers that are public, and buffers of at most {MAX_BUFFER:,} bytes")
    if not {"secret", "shared"} & {*kinds}:
        raise RequestError("no argument is secret, so there is nothing to assess: give secret:BYTES or shared:BYTES")

    def argument(batch: Batch, position: int, kind: str, each: Parameter) -> int | Data:
        if each.number is not None:
            return int(each.number)
        # Words of weight 16 look random to a test of means, so a secret is zeros unless a file gives it.
        fixed = each.data or (FILLINGS["random bytes"](position, each.size) if kind == "public" else bytes(each.size))
        if each.role != "secret" or kind == "random":
            return batch.random(each.size) if kind == "random" else fixed
        rows = batch.secret(fixed)
        for part in each.public:
            rows[:, part] = rows[0, part]
        return np.hstack(batch.shares(rows)) if kind == "shared" else rows

    described = [*enumerate(zip(kinds, parameters, strict=True))]
    return Experiment(function, function, lambda batch: [argument(batch, n, *each) for n, each in described])


def t_values(sums: NDArray[np.uint32], squares: NDArray[np.uint32], traces: int) -> NDArray[np.float32]:
    """Each row has a column for each class. Classes that never vary, and yet differ, give a very large value."""
    means = sums / traces
    spread = (squares / traces - means**2).sum(axis=1) / (traces - 1)
    return np.asarray(np.abs(means[:, 0] - means[:, 1]) / np.sqrt(np.maximum(spread, 1e-12)), np.float32)


def assess(
    machine: Lockstep,
    experiment: Experiment,
    traces: int,
    budget: int,
    seed: int = 0,
    watch: Callable[[Sequence[int]], Iterable[int]] = iter,
) -> Assessment:
    """`traces` is rounded up to whole batches, whose numbers pass through `watch`."""
    batches, native = range(-(-traces // library().HALF)), machine.native
    native.sampling, native.sums.known = True, 0
    for number in watch(batches):
        values = machine.start(experiment.function, experiment.arguments(Batch(seed, number)))
        machine.finish(budget)
        if experiment.check:
            experiment.check(machine, values)
    if native.sums.taken != native.sums.known:
        raise RequestError(f"{experiment.function} does not take the same path in every batch of traces")
    samples, traces = machine.samples, len(batches) * library().HALF
    if not len(samples):
        raise RequestError(f"{experiment.function} never read a secret, so there is nothing to assess")
    pieces = np.array_split(samples, min(len(samples), _CURVE))
    t = np.concatenate([t_values(piece["sums"], piece["squares"], traces) for piece in pieces])
    worst: dict[int, int] = {}
    for n in sorted(np.flatnonzero(t > THRESHOLD), key=lambda n: -t[n]):
        worst.setdefault(int(samples["address"][n]), int(n))
    lines, image = source_lines(machine.image, worst), machine.image
    leaks = [
        PowerLeak(
            round(float(t[n]), 1),
            _ELEMENTS[samples["element"][n]],
            at,
            machine.disassemble(at),
            image.place(at),
            lines.get(at),
        )
        for at, n in worst.items()
    ]
    curve = [round(float(piece.max()), 2) for piece in np.array_split(t, len(pieces))]
    counts = traces, int(native.instructions), len(t)
    return Assessment(experiment.name, experiment.function, *counts, max(curve), leaks, curve)
