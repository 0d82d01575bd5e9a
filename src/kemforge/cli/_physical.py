"""The audits against a probe: building masked ML-KEM, running `--power` and `--faults`, and printing the results."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from kemforge.audit.faults import OUTCOMES, campaign
from kemforge.audit.masked import BUDGET, Subject
from kemforge.audit.power import THRESHOLD, Assessment, Experiment, assess, function_experiment
from kemforge.build import Toolchain
from kemforge.catalogue import Core, Profile, Scheme, find_schemes
from kemforge.cli._output import note, print_json, print_table, say, say_place
from kemforge.errors import RequestError
from kemforge.files import write_file
from kemforge.measure.masked import build_masked
from kemforge.sim import Image
from kemforge.sim.lockstep import Lockstep

_SAMPLE = 200  # skips outside the comparison and the selection
_MOST_SHOWN = 20


class Masked(NamedTuple):
    scheme: Scheme
    core: Core
    image: Image
    build: str  # the compiler and its flags, or the image that was given


class PowerOptions(NamedTuple):
    traces: int
    plot: Path | None
    as_json: bool


def find_masked(
    names: Sequence[str], profile: Profile, core: Core, image: Image | None, toolchain: Callable[[], Toolchain]
) -> Masked:
    """The set that was named, in the user's image or else built now."""
    if len(found := find_schemes(names)) != 1 or profile is Profile.SMALL:
        raise RequestError("name one set of ML-KEM, in the speed profile, as in `kemforge audit ml-kem-768 --power`")
    found[0].require_masking(core)
    if image:
        return Masked(found[0], core, image, str(image.path))
    tools = toolchain()
    return Masked(found[0], core, build_masked(found[0], tools), " ".join([tools.name, *tools.flags]))


def _subject(masked: Masked) -> Subject:
    note(f"{masked.scheme.name} on {masked.core.name}: {masked.build}")
    return Subject(masked.scheme, Lockstep(masked.image, masked.core))


def _watching(name: str) -> Callable[[Sequence[int]], Iterator[int]]:
    def watch(items: Sequence[int]) -> Iterator[int]:
        for number, item in enumerate(items):
            if number == 0 or number * 10 // len(items) != (number - 1) * 10 // len(items):
                note(f"{name}: {number / len(items):.0%}")
            yield item

    return watch


def power(masked: Masked, options: PowerOptions) -> bool:
    """Returns whether nothing leaks."""
    subject = _subject(masked)
    return _power(subject.machine, [*subject.experiments()], options)


def power_of_function(image: Image, core: Core, function: str, arguments: list[str], options: PowerOptions) -> bool:
    return _power(Lockstep(image, core), [function_experiment(function, arguments)], options)


def _power(machine: Lockstep, experiments: Sequence[Experiment], options: PowerOptions) -> bool:
    traces, plot, as_json = options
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
            say_place(leak.address, leak.instruction, leak.function, leak.source)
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


def faults(masked: Masked, as_json: bool) -> bool:
    """Returns whether no skip in the comparison or the selection releases the key."""
    subject = _subject(masked)
    results = [campaign(subject, masked.core, kind, _SAMPLE, _watching(kind)) for kind in subject.ciphertexts]
    if as_json:
        print_json([asdict(result) for result in results])
    else:
        places = (("comparison and selection", "guarded"), ("a sample of the rest", "elsewhere"))
        rows = ((r.ciphertext, name, *getattr(r, key).values()) for r in results for name, key in places)
        print_table(("ciphertext", "skips in", *OUTCOMES), rows, left=2)
        for result, release in ((each, found) for each in results for found in each.releases):
            print()
            say(f"{'finding' if release.guarded else 'outside the promise'}: K' of a {result.ciphertext} ciphertext")
            say_place(release.address, release.instruction, release.function, release.source)
        print("\nThe faults are simulated: each run skips one instruction.")
    return not any(release.guarded for result in results for release in result.releases)
