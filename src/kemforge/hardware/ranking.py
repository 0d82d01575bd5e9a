"""Whether hardware changes which scheme wins: every set's place in software and in codesign."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kemforge.hardware import recorded
from kemforge.hardware.cosim import Timing
from kemforge.hardware.design import AcceleratorDesign
from kemforge.hardware.synthesis import Area

OPERATIONS = ("encaps", "decaps")
GROUPS = {1: "categories 1 and 2", 3: "category 3", 5: "categories 4 and 5"}
DMA_MHZ = 200.0
_DMA_LATENCY = 44 + 39  # its cycles to the first word in, and to the first word out
_DMA_WRITE_SHARE = 0.75  # of its cycles that move a word of the reply


@dataclass(frozen=True)
class Standing:
    """One operation of one set. Its fields are those of `rank --json`. Places count within the group."""

    scheme: str
    operation: str
    group: int
    category: int
    software_cycles: int
    codesign_cycles: int  # the firmware's, sending the key too, as the software is given it
    stream_cycles: int
    mhz: float | None  # routed for an ECP5, where it has been
    microseconds: float | None  # at that clock, on the streams, loading the key too
    random_bytes: int
    random_cycles: int  # the processor's, to make them with SHAKE256
    software_place: int
    codesign_place: int
    stream_place: int
    time_place: int | None  # among the sets that have a clock
    random_place: int  # in codesign, with random_cycles added
    share_moved: float  # 1 - the cycles that the processor still works / the software's
    speed_up: float
    lut: int | None  # None if today's RTL has not been synthesised
    dsp: int | None
    paper_software_place: int | None
    paper_codesign_place: int | None
    paper_us: int | None
    # The clocks at which we would take the paper's time. None where it has no figure, or no clock would do.
    even_stream_mhz: float | None  # the accelerator alone, with the key loaded
    even_dma_mhz: float | None  # with a DMA engine's time added
    even_firmware_mhz: float | None  # the processor's, with the accelerator at its ratio and the key loaded


def _dma_microseconds(design: AcceleratorDesign, operation: str, mhz: float) -> float:
    sizes = design.scheme.sizes
    request, reply = (design.draws[0] * design.draws[1], sizes.ct + sizes.ss) if operation == "encaps" else sizes[2:]
    return (_DMA_LATENCY + 1 + request / 8 + (1 + reply / 8) / _DMA_WRITE_SHARE) / mhz


def _even(cycles: int, microseconds: float) -> float | None:
    return round(cycles / microseconds, 1) if microseconds > 0 else None


def rank(
    designs: Sequence[AcceleratorDesign],
    timings: Mapping[str, Mapping[str, Timing]],
    areas: Mapping[str, Area],
    dma_mhz: float = DMA_MHZ,
) -> list[Standing]:
    """Sets are grouped as in the paper, so that places compare. They come by operation, group and codesign place."""
    papers, clocks, drawing = recorded.published(), recorded.clocks_of_sets(), recorded.random_cycles()
    groups = {d.name: papers[d.name].group if d.name in papers else d.scheme.category for d in designs}

    def standing(design: AcceleratorDesign, operation: str) -> Standing:
        name, paper = design.name, papers.get(design.name)
        timing, limit = timings[name][operation], paper.microseconds.get(operation, 0) if paper else 0
        peers = {other: timings[other][operation] for other, group in groups.items() if group == groups[name]}
        draws, area = operation == "encaps", areas.get(name)
        times = {n: (t.load_stream_cycles + t.stream_cycles) / clocks[n] for n, t in peers.items() if n in clocks}
        with_random = {n: t.firmware_cycles + (drawing[n] if draws else 0) for n, t in peers.items()}

        def among(figures: Mapping[str, float]) -> int:
            return 1 + sum(figure < figures[name] for figure in figures.values())

        def place(field: str) -> int:
            return among({other: getattr(peer, field) for other, peer in peers.items()})

        return Standing(
            scheme=name,
            operation=operation,
            group=groups[name],
            category=design.scheme.category,
            software_cycles=timing.software_cycles,
            codesign_cycles=timing.firmware_cycles,
            stream_cycles=timing.stream_cycles,
            mhz=clocks.get(name),
            microseconds=round(times[name], 1) if name in times else None,
            random_bytes=design.draws[0] * design.draws[1] if draws else 0,
            random_cycles=drawing[name] if draws else 0,
            software_place=place("software_cycles"),
            codesign_place=place("firmware_cycles"),
            stream_place=place("stream_cycles"),
            time_place=among(times) if name in times else None,
            random_place=among(with_random),
            share_moved=round(1 - timing.transfer_cycles / timing.software_cycles, 4),
            speed_up=timing.speed_up,
            lut=area.lut if area else None,
            dsp=area.dsp if area else None,
            paper_software_place=paper.places[operation][0] if paper else None,
            paper_codesign_place=paper.places[operation][1] if paper else None,
            paper_us=limit or None,
            even_stream_mhz=_even(timing.stream_cycles, limit),
            even_dma_mhz=_even(timing.stream_cycles, limit - _dma_microseconds(design, operation, dma_mhz)),
            even_firmware_mhz=_even(timing.loaded_firmware_cycles, limit),
        )

    found = [standing(design, operation) for operation in OPERATIONS for design in designs]
    return sorted(found, key=lambda s: (OPERATIONS.index(s.operation), s.group, s.codesign_place))


class RankingTable(NamedTuple):
    title: str
    standings: list[Standing]

    @property
    def rows(self) -> list[list[str]]:
        return [
            [
                s.scheme,
                f"{s.software_cycles:,} ({s.software_place})",
                f"{s.codesign_cycles:,} ({s.codesign_place})",
                f"{s.stream_cycles:,} ({s.stream_place})",
                f"{s.microseconds:,.1f} ({s.time_place})" if s.microseconds else "no clock",
                f"{s.codesign_cycles + s.random_cycles:,} ({s.random_place})" if s.random_bytes else "",
                f"{s.paper_software_place}, then {s.paper_codesign_place}" if s.paper_software_place else "",
                f"{s.share_moved:.1%}",
                f"{s.speed_up:.0f}",
                f"{s.lut:,} / {s.dsp}" if s.lut else "not recorded",
                f"{s.paper_us:,}" if s.paper_us else "",
                " / ".join(
                    f"{mhz:.0f}" if mhz else "none" for mhz in (s.even_stream_mhz, s.even_dma_mhz, s.even_firmware_mhz)
                )
                if s.paper_us
                else "",
            ]
            for s in self.standings
        ]


COLUMNS = {
    "Software": "gives the cycles of the library's own function, and in brackets the set's place by that count.",
    "Codesign": "gives the cycles and the place when the driver hands the work to the accelerator. Like the library, "
    "the driver is given the key, so the count includes sending and loading it.",
    "Stream": "gives the cycles and the place of the accelerator alone, with the key already loaded and no stalls.",
    "Routed us": "gives the microseconds of the accelerator alone at its own routed clock on an ECP5, with the loading "
    "of the key, and the place among the sets that have such a clock.",
    "With randomness": "is the codesign's count and place when the processor also makes the random bytes of an "
    "encapsulation with SHAKE256.",
    "Paper's places": "are the set's place in the paper's software, and then in its codesign.",
    "Offloaded": "is the share of the software's cycles that the processor is spared. It spends the rest on transfers.",
    "Speed-up": "is the software's cycles divided by the codesign's.",
    "LUT / DSP": "is the accelerator's size, in look-up tables and multipliers.",
    "Paper's us": "is the total time of the paper's codesign, in microseconds.",
    "Break-even MHz": "gives three clocks at which we would equal that time, with the key loaded. The first is for the "
    "accelerator alone, the second adds a DMA engine at {dma_mhz:g} MHz, and the third is the processor's clock when "
    "the driver moves the bytes. They are calculated, and we do not claim that any can be reached.",
}
HEADINGS = ["Set", *COLUMNS]
_HOSTS = "Our processor is a simulated Cortex-M4, and the paper's was a Cortex-A53 at 1.2 GHz. The paper has no ML-KEM."
LEGEND = "\n".join([*(f"{heading} {meaning}" for heading, meaning in COLUMNS.items()), _HOSTS])


def tables(standings: Sequence[Standing]) -> Iterator[RankingTable]:
    for operation, group in dict.fromkeys((s.operation, s.group) for s in standings):
        members = [s for s in standings if (s.operation, s.group) == (operation, group)]
        yield RankingTable(f"{operation.title()}, {GROUPS[group]}", members)


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---", *["--:"] * (len(headings) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def as_markdown(standings: Sequence[Standing]) -> str:
    return "\n\n".join(f"### {table.title}\n\n{markdown_table(HEADINGS, table.rows)}" for table in tables(standings))
