"""Assembles a multiplier, and checks it in the simulator against NumPy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from kemforge.build import Source, Toolchain
from kemforge.errors import CheckError
from kemforge.sim import InOut, Machine, Out, Run
from kemforge.tune.family import STAGES, Cost, Sizes
from kemforge.tune.request import Request

Polynomial = NDArray[np.int64]
_PATIENCE = 60_000_000  # cycles to spend on operands beyond the first three pairs


def product(a: Polynomial, b: Polynomial, request: Request) -> Polynomial:
    full, n = np.convolve(a, b), request.n
    result = full[: request.results].copy()
    for power, sign in enumerate(request.ring.wrap):
        result[power : power + n - 1] += sign * full[n:]
    return result % request.q


def _operands(request: Request) -> Iterator[tuple[Polynomial, Polynomial]]:
    """Random pairs, and the constant and alternating extremes that drive a sum furthest."""
    n, q = request.n, request.q
    low, high = (0, q - 1) if request.small is None else (-request.small, request.small)
    chance, odd = np.random.default_rng(n), np.arange(n) % 2 == 1
    yield chance.integers(0, q, n), chance.integers(low, high + 1, n)
    for a in (np.full(n, q - 1), np.full(n, q // 2), np.where(odd, q - 1, 0), np.where(odd, q // 2 + 1, q // 2) % q):
        for b in (np.full(n, high), np.where(odd, low, high), np.full(n, low or q // 2)):
            yield a, b
        yield chance.integers(0, q, n), chance.choice([low, high], n)


def _bytes(polynomial: Polynomial) -> bytes:
    return (polynomial % 65536).astype("<u2").tobytes()


def _multiply(machine: Machine, name: str, a: bytes, b: bytes, size: int, sizes: Sizes | None, terms: int) -> list[Run]:
    """The calls that sum `terms` equal products. The last gives the result."""
    if not sizes:
        return [machine.call(name, Out(size), a, b)]
    runs = [machine.call(f"{name}_evaluate_a", Out(sizes.a), a), machine.call(f"{name}_evaluate_b", Out(sizes.b), b)]
    operands = [run.outputs[0] for run in runs]
    runs.append(machine.call(f"{name}_pointwise", Out(sizes.product), *operands))
    for _ in range(terms - 1):
        runs.append(machine.call(f"{name}_accumulate", InOut(runs[-1].outputs[0]), *operands))
    return [*runs, machine.call(f"{name}_interpolate", Out(size), InOut(runs[-1].outputs[0]))]


def verify(text: str, name: str, request: Request, cost: Cost, sizes: Sizes | None = None, terms: int = 1) -> None:
    """Raise CheckError unless the products are right, the trace is one, and `cost` is true.

    The simulator itself refuses any access beyond the end of a buffer, and any write to an operand.
    """
    entries = [f"{name}_{stage}" for stage in STAGES] if sizes else [name]
    builds: Sequence[str | None] = (None, "-mfloat-abi=soft") if "__ARM_FP" in text else (None,)
    for flags in builds:
        image = Toolchain.find(request.core, cflags=flags).link([Source("product.S", text)], entries)
        machine, traces = Machine(image, request.core), set()
        for count, (a, b) in enumerate(_operands(request)):
            if count >= 3 and count * terms * cost.cycles > _PATIENCE:
                break
            runs = _multiply(machine, name, _bytes(a), _bytes(b), 2 * request.results, sizes, terms)
            got = np.frombuffer(runs[-1].outputs[0], "<u2").astype(np.int64)
            if not np.array_equal(
                got % request.q if request.binary else got, product(a, b, request) * terms % request.q
            ):
                raise CheckError("the generated multiplier gave a wrong product; please report this request")
            traces.add(tuple(run.trace for run in runs))
        if len(traces) > 1:
            raise CheckError("the generated multiplier's timing depends on its operands; please report this request")
        cycles = sum(run.cycles for run in (*runs[:-1][:3], runs[-1]))
        found = Cost(cycles, max(run.stack for run in runs), machine.image.flash_bytes)
        if (
            found.stack > cost.stack
            or found.flash > cost.flash
            or (not flags and abs(cycles - cost.cycles) > cycles / 100)
        ):
            raise CheckError(f"the generated multiplier takes {found}, not {cost}; please report this request")
