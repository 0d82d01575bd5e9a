"""How the native meter tells the time: a pipeline's transitions by number, a branch predictor and a part's flash."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, Generic, TypeVar

from kemforge.machine.part import Cache, Flash
from kemforge.machine.pipeline import Pipeline, State
from kemforge.machine.usage import Facts, Usage
from kemforge.sim.bridge import ffi, library

_T = TypeVar("_T", bound=Hashable)


class _Numbering(Generic[_T]):
    """From 1, since the meter's tables start as zeros."""

    def __init__(self) -> None:
        self._numbers: dict[_T, int] = {}
        self._values: list[_T] = []

    def number(self, value: _T) -> int:
        number = self._numbers.setdefault(value, len(self._values) + 1)
        if number > len(self._values):
            self._values.append(value)
        return number

    def value(self, number: int) -> _T:
        return self._values[number - 1]


class Clock:
    """An observer of a run."""

    def __init__(self, run: Any, pipeline: Pipeline, functions: Sequence[str]) -> None:
        self._run, self._pipeline, self._functions = run, pipeline, functions
        self.meter = ffi.new("struct meter *")
        self.meter.observer.see = library().kfsim_see_time
        self._states: _Numbering[State] = _Numbering()
        self._usages: _Numbering[tuple[Usage, bool]] = _Numbering()  # each with whether it starts within a word
        self._flash: list[Any] = []  # kept alive for the meter
        self._started = 0
        self._tallies = ffi.new("struct tally[]", len(functions))

    @property
    def cycles(self) -> int:
        return int(self.meter.clock) - self._started

    def start(self, flash: Flash | None, warm: bool) -> None:
        """Begin a call. The meter's clock runs on, since a warm flash remembers times."""
        meter = self.meter
        meter.tallies = self._tallies = ffi.new("struct tally[]", len(self._functions))
        meter.jumper, meter.straddler_runs = self._run.last, 0
        meter.state = self._states.number(self._pipeline.start)
        if not (warm and meter.clock):
            kind = getattr(library(), f"PREDICT_{self._pipeline.predictor.name}")
            meter.predictor = ffi.new("struct predictor *", {"kind": kind})[0]
            self._flash = []
            meter.flash = self._new_flash(flash) if flash and flash.wait else ffi.NULL
        self._started = meter.clock = meter.clock + 1000  # time for any read of flash to end

    def stall(self, cycles: int) -> None:
        self.meter.clock += cycles
        self._tallies[self._run.last.function].cycles += cycles

    def profile(self, field: str) -> dict[str, int]:
        """One field of each function's `struct tally`, largest first."""
        totals: Counter[str] = Counter()
        for name, tally in zip(self._functions, self._tallies, strict=True):
            if cycles := getattr(tally, field):
                totals[name] += cycles
        return dict(totals.most_common())

    def enrol(self, site: Any, usage: Usage) -> None:
        site.usage = self._usages.number((usage, site.address % 4 != 0))
        site.data_bits = site.width and (site.width - 1) | self._pipeline.bank_bits

    def advance(self, transition: Any) -> bool:
        native, bits = library(), transition.input
        usage, halfword = self._usages.value(bits >> 8)
        skipped, taken, wrong = (bool(bits & fact) for fact in (native.SKIPPED, native.TAKEN, native.MISPREDICTED))
        facts = Facts(skipped, taken, wrong, bits & native.DATA_BITS, halfword)
        transition.cycles, after = self._pipeline.step(self._states.value(transition.state), usage, facts)
        transition.after = self._states.number(after)
        return True

    def _new(self, kind: str, value: object) -> Any:
        self._flash.append(ffi.new(kind, value))
        return self._flash[-1]

    def _new_flash(self, flash: Flash) -> Any:
        def new_cache(cache: Cache | None) -> Any:
            if not cache:
                return ffi.NULL
            lines = cache.bytes // flash.line_bytes
            fields = self._new("uint32_t[]", lines), lines // cache.ways, cache.ways, cache.random
            return self._new("struct cache *", fields)

        both, fetch = new_cache(flash.cache), self._pipeline.fetch
        controller = {
            "line_bits": flash.line_bytes.bit_length() - 1,
            "wait": flash.wait,
            "sequential_wait": flash.sequential_wait,
            "prefetches": flash.prefetch,
            "lazy": flash.lazy,
            "code": both or new_cache(flash.instruction_cache),
            "data": both or new_cache(flash.data_cache),
        }
        fetcher = {"word_bits": fetch.width.bit_length() - 1, "queue": fetch.queue, "depth": fetch.depth}
        return self._new("struct flash *", {"controller": controller, "fetcher": fetcher})
