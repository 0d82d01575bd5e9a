"""What `bench` prints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kemforge.catalogue.rivals import rivals
from kemforge.cli._output import print_table
from kemforge.measure.function import FunctionMeasurement
from kemforge.measure.scheme import Measurement
from kemforge.measure.signature import SignatureMeasurement

Result = Measurement | SignatureMeasurement

_SHOWN_SHARE = 0.005  # of an operation, below which a function is not listed


def _rows(result: Result, target: str) -> Iterator[list[object]]:
    operations = result.operations.values()
    yield [result.scheme, *(operation.cycles for operation in operations), result.stack, result.flash]
    yield ["  share spent hashing", *(f"{operation.hashing / operation.cycles:.0%}" for operation in operations)]
    spreads = [operation.spread for operation in operations if operation.spread]
    if any(spread.min != spread.max for spread in spreads):
        for word, field in (("least", "min"), ("median", "median"), ("mean", "mean"), ("most", "max")):
            yield [f"  {word} of {spreads[0].seeds} seeds", *(getattr(spread, field) for spread in spreads)]
    elif spreads:
        yield [f"  the same for {spreads[0].seeds} seeds"]
    if result.part:
        yield ["  microseconds", *(f"{operation.microseconds:,.1f}" for operation in operations)]
        yield ["  cycles lost to fetch", *(sum(operation.fetch_stalls.values()) for operation in operations)]
        yield ["  and to constants", *(sum(operation.read_stalls.values()) for operation in operations)]
    if isinstance(result, SignatureMeasurement):
        return
    if once := result.exchange:
        yield ["  as one exchange: start, finish", once.start, "", once.finish, once.stack]
    for rival in rivals(result.scheme, target, result.profile or "")[:1]:
        theirs = [*rival.cycles.values(), rival.stack, rival.flash]
        ours = [*(operation.cycles for operation in operations), result.stack, result.flash]
        yield [f"  {rival.name} ({rival.method})", *theirs]
        yield ["  ours / theirs", *(b and f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True))]


def _print_functions(result: Result) -> None:
    operations = result.operations.values()
    names = {name for o in operations for name, cycles in o.functions.items() if cycles >= _SHOWN_SHARE * o.cycles}
    order = sorted(names, key=lambda name: (-sum(o.functions.get(name, 0) for o in operations), name))
    cycles = {name: [o.functions.get(name, 0) for o in operations] for name in order}
    cycles["all others"] = [sum(n for name, n in o.functions.items() if name not in names) for o in operations]
    print()
    print_table(
        [result.scheme, *result.operations],
        (
            [name, *(f"{n:,} {n / o.cycles:6.1%}" if n else "" for n, o in zip(row, operations, strict=True))]
            for name, row in cycles.items()
        ),
    )


def _target(result: Result | FunctionMeasurement) -> str:
    return f"{result.part} ({result.core} at {result.megahertz:g} MHz)" if result.part else result.core


def _memory(waits: int) -> str:
    return "1 wait state" if waits == 1 else f"{waits or 'no'} wait states"


def print_function(result: FunctionMeasurement) -> None:
    print(f"{result.function} on {_target(result)}\n")
    time = f", {result.microseconds:,.3f} microseconds" if result.part else ""
    print(f"{result.cycles:,} cycles{time}, {result.instructions:,} instructions, {result.stack:,} bytes of stack")
    print(f"{result.cold_cycles:,} cycles in the first call, with caches and the branch predictor empty\n")
    columns = result.functions, result.fetch_stalls, result.read_stalls
    rows = [
        ["".join(filter(str.isprintable, name)), *(c.get(name, 0) for c in columns), f"{n / result.cycles:.1%}"]
        for name, n in result.functions.items()
    ]
    rows.append(["in all", *(sum(column.values()) for column in columns), ""])
    print_table(["function", "cycles", "lost to fetch", "lost to constants", "share"], rows)
    print(f"\nIt returned {result.status}. Cycles are simulated, with {_memory(result.wait_states)}.")


def print_schemes(results: Sequence[Result], target: str, functions: bool, prepared: bool) -> None:
    first = results[0]
    if isinstance(first, SignatureMeasurement):
        kind, checked = (
            f"messages of {first.message_bytes} bytes",
            "Each signature opens; no known answer was compared.",
        )
    else:
        kind = f"{first.profile} profile" if first.profile else ""
        checked = "Known answers match." if first.known_answer else "Both sides agree; no known answer was compared."
    setting = _target(first), kind, prepared and "prepared keys", first.compiler
    print(", ".join(part for part in setting if part), first.flags, end="\n\n")
    print_table(["", *first.operations, "stack", "flash"], (row for result in results for row in _rows(result, target)))
    print(f"\n{checked} Cycles are simulated, with {_memory(first.wait_states)}. Stack and flash are in bytes.")
    if first.wait_states:
        print("Each operation starts with its caches empty.")
    if first.static_ram:
        print(f"Writable globals take {first.static_ram:,} bytes more.")
    for note in first.notes:
        print(note)
    for result in results if functions else ():
        _print_functions(result)
