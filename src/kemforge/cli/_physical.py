"""`audit --power` and `audit --faults`: running them, and printing what they find."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from kemforge.audit.faults import OUTCOMES, Campaign, campaign
from kemforge.audit.masked import BUDGET, Subject
from kemforge.audit.power import THRESHOLD, Assessment, Experiment, assess
from kemforge.catalogue import Core
from kemforge.cli._output import note, print_json, print_table
from kemforge.files import write_file
from kemforge.sim.lockstep import Lockstep

_SAMPLE = 200  # skips outside the comparison and the selection
_MOST_SHOWN = 20
Say = Callable[[str], None]


def _watching(name: str) -> Callable[[Sequence[int]], Iterator[int]]:
    def watch(items: Sequence[int]) -> Iterator[int]:
        for number, item in enumerate(items):
            if number == 0 or number * 10 // len(items) != (number - 1) * 10 // len(items):
                note(f"{name}: {number / len(items):.0%}")
            yield item

    return watch


def power(
    machine: Lockstep, experiments: Sequence[Experiment], traces: int, plot: Path | None, as_json: bool, say: Say
) -> bool:
    """Returns whether nothing leaks."""
    results = [assess(machine, each, traces, BUDGET, watch=_watching(each.name)) for each in experiments]
    if plot:
        write_file(plot, _curves(results))
    if as_json:
        print_json([asdict(result) for result in results])
        return not any(result.leaks for result in results)
    rows = ((r.experiment, r.function, r.traces, r.points, f"{r.largest_t:,.1f}", len(r.leaks)) for r in results)
    print_table(("varied", "function", "traces a class", "points", "largest |t|", "leaks"), rows, left=2)
    for result in results:
        for leak in result.leaks[:_MOST_SHOWN]:
            print()
            say(f"leak of the {result.experiment}: |t| = {leak.t:,} in {leak.element}")
            say(f"    {leak.address:#x}  {leak.instruction}")
            say(f"    in {leak.function}" + f", {leak.source}" * bool(leak.source))
        if len(result.leaks) > _MOST_SHOWN:
            print(f"\nand {len(result.leaks) - _MOST_SHOWN:,} more instructions, which --json lists")
    print(f"\nA leak is |t| > {THRESHOLD}. The leakage is simulated, with no noise, and only its means are compared.")
    return not any(result.leaks for result in results)


def _curves(results: Sequence[Assessment]) -> bytes:
    from matplotlib.figure import Figure

    figure, stream = Figure(figsize=(9, 0.6 + 1.7 * len(results)), layout="constrained"), io.BytesIO()
    for axes, result in zip(figure.subplots(len(results), squeeze=False)[:, 0], results, strict=True):
        axes.plot([100 * n / len(result.curve) for n in range(len(result.curve))], result.curve, linewidth=0.7)
        axes.axhline(THRESHOLD, color="#a3120a", linestyle="--", linewidth=1)
        axes.set_title(f"{result.experiment}: {result.traces:,} traces a class".replace("$", r"\$"), fontsize=10)
        axes.set(ylabel="largest |t|", xlim=(0, 100), ylim=(0, min(max(10, 1.1 * result.largest_t), 200)))
    axes.set_xlabel("percent of the simulated points, in order of time")
    figure.savefig(stream, format="png", dpi=100, metadata={"Software": None})
    return stream.getvalue()


def faults(subject: Subject, core: Core, as_json: bool, say: Say) -> bool:
    """Returns whether no skip in the comparison or the selection releases the key."""
    results: list[Campaign] = [campaign(subject, core, kind, _SAMPLE, _watching(kind)) for kind in subject.ciphertexts]
    if as_json:
        print_json([asdict(result) for result in results])
    else:
        places = (("comparison and selection", "guarded"), ("a sample of the rest", "elsewhere"))
        rows = ((r.ciphertext, name, *getattr(r, key).values()) for r in results for name, key in places)
        print_table(("ciphertext", "skips in", *OUTCOMES), rows, left=2)
        for result, release in ((each, found) for each in results for found in each.releases):
            print()
            say(f"{'finding' if release.guarded else 'outside the promise'}: K' of a {result.ciphertext} ciphertext")
            say(f"    {release.address:#x}  {release.instruction}")
            say(f"    in {release.function}" + f", {release.source}" * bool(release.source))
        print("\nThe faults are simulated: each run skips one instruction.")
    return not any(release.guarded for result in results for release in result.releases)
