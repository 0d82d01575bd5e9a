"""Assembles a multiplier, and checks it in the simulator against NumPy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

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
    """By long division."""
    full, n = np.convolve(a, b) % request.q, request.n
    wrap = [(power, sign) for power, sign in enumerate(request.wrap) if sign]
    for degree in reversed(range(n, 2 * n - 1)):
        for power, sign in wrap:
            full[degree - n + power] += sign * full[degree]
    return full[: request.results] % request.q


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


def _multiply(
    machine: Machine, name: str, a: Polynomial, b: Polynomial, request: Request, sizes: Sizes | None, terms: int
) -> list[Run]:
    """The calls that sum `terms` equal products. The last gives the result."""
    call, r = partial(machine.call, warm=True), Out(request.width * request.results)
    if request.split is not None:
        a = b = a + (b << request.split)
    x, y = (operand.astype(f"<u{request.width}").tobytes() for operand in (a, b))
    if not sizes:
        return [call(name, r, x, y)]
    runs = [call(f"{name}_evaluate_a", Out(sizes.a), x), call(f"{name}_evaluate_b", Out(sizes.b), y)]
    operands = [run.outputs[0] for run in runs]
    runs.append(call(f"{name}_pointwise", Out(sizes.product), *operands))
    for _ in range(terms - 1):
        runs.append(call(f"{name}_accumulate", InOut(runs[-1].outputs[0]), *operands))
    return [*runs, call(f"{name}_interpolate", r, InOut(runs[-1].outputs[0]))]


def _machine(text: str, name: str, request: Request, sizes: Sizes | None, fpu: bool) -> Machine:
    entries = [f"{name}_{stage}" for stage in STAGES] if sizes else [name]
    flags = ["-DKF_USE_FPU"] if fpu else []
    return Machine(Toolchain.find(request.core).link([Source("product.S", text)], entries, flags), request.core)


def _cycles(runs: list[Run]) -> int:
    """Of one product."""
    return sum(run.cycles for run in (*runs[:-1][:3], runs[-1]))


def simulated_cycles(text: str, name: str, request: Request, sizes: Sizes | None, terms: int, fpu: bool) -> int:
    """Once the branch predictor has seen the code."""
    machine, (a, b) = _machine(text, name, request, sizes, fpu), next(_operands(request))
    return [_cycles(_multiply(machine, name, a, b, request, sizes, terms)) for _ in range(3)][-1]


def verify(
    text: str,
    name: str,
    request: Request,
    cost: Cost,
    sizes: Sizes | None = None,
    terms: int = 1,
    fpu_cycles: int | None = None,
) -> None:
    """Raise CheckError unless the products are right, the trace is one, and `cost` is true.

    The simulator itself refuses any access beyond the end of a buffer, and any write to an operand.
    """
    for fpu, quoted in ((False, cost.cycles), (True, fpu_cycles)):
        if quoted is None:
            continue
        machine, traces = _machine(text, name, request, sizes, fpu), set()
        for count, (a, b) in enumerate(_operands(request)):
            if count >= 3 and count * terms * cost.cycles > _PATIENCE:
                break
            runs = _multiply(machine, name, a, b, request, sizes, terms)
            got = np.frombuffer(runs[-1].outputs[0], f"<u{request.width}").astype(np.int64)
            if not np.array_equal(
                got % request.q if request.binary else got, product(a, b, request) * terms % request.q
            ):
                raise CheckError("the generated multiplier gave a wrong product; please report this request")
            traces.add(tuple(run.trace for run in runs))
        if len(traces) > 1:
            raise CheckError("the generated multiplier's timing depends on its operands; please report this request")
        cycles = _cycles(runs)
        found = Cost(cycles, max(run.stack for run in runs), machine.image.flash_bytes)
        if found.stack > cost.stack or found.flash > cost.flash or abs(cycles - quoted) > cycles / 100:
            raise CheckError(f"the generated multiplier takes {found}, not {cost}; please report this request")
