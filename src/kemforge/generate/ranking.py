"""The manual's figures for the accelerators, from the recorded ones."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from kemforge.files import ROOT
from kemforge.hardware import ranking, recorded, routing
from kemforge.hardware.families import ACCELERATORS, DESIGNS, ML_KEM
from kemforge.hardware.ranking import Standing, markdown_table

_PAGE = """\
# Accelerators: figures and ranking

This page compares the 21 parameter sets that have an [accelerator](hardware.md), in software and in *codesign*, where a
processor hands the work to an FPGA. `make generate` writes it from recorded figures. Cycles are simulated on
known-answer case 0, with no wait states and one clock for the processor and the accelerator.

## Does hardware change the winner?

Farahmand, Dang, Andrzejczak and Gaj asked this in *Implementing and Benchmarking Seven Round 2 Lattice-Based Key
Encapsulation Mechanisms Using a Software/Hardware Codesign Approach* (2019), which this page calls "the paper". They
moved the heaviest arithmetic into an FPGA, and we move the whole operation. **Their processor was a real Cortex-A53 at
1.2 GHz with 64-bit DMA, and ours is a simulated Cortex-M4 that copies 32-bit words.** So compare the order of the sets,
and not their times.

Sets are compared within the paper's three groups of NIST security categories. Those follow the claims of round 2, so
some NTRU and NTRU Prime sets have another category in `kemforge list`. A set's *place* is its rank in its group.

{answer}

{winners}

In codesign the processor only copies bytes and waits, so a set with large keys or ciphertexts loses places. The column
"Accelerator alone" leaves out that copying and the loading of the key. It also reflects how much area we gave to each
accelerator.

## Ranking by cycles

The cycles are those of codesign, and include sending and loading the key. The speed-up is over the software of
[figures.md](figures.md). The places "4 → 1" mean fourth in software and first in codesign. The paper has no ML-KEM, and
calls NTRU-HPS and NTRU-HRSS a tie for encapsulation in software.

{tables}

`kemforge rank` also prints the paper's times, which leave out randomness, and the clocks at which we would equal them.
Those clocks are calculated, and may be out of reach. One assumes a DMA engine that moves 64 bits a cycle, needs 44
cycles to start a request and 39 to start a reply, writes at 75% of its full rate, and never overlaps the accelerator.

## Ranking by time

The paper ranks by time, and its designs' clocks differ by a factor of two (its table 6). The designs below have been
placed and routed with the bridge, for an {part}, by {tools}. Each clock is from one
run with seed 1, for paths between registers, and another seed or version will move it. Cells are LUT4s and halves of
carry cells, and block RAMs hold 18 kbit.

{routed}

The times below are [stream cycles](#stream-cycles) at that clock, with the loading of the key. The place in brackets is
among the sets of the group that have a clock. ML-KEM's three sets all run on the design `ml-kem`.

{times}

{unrouted}

## What randomness costs

The paper's table 5 shows that drawing random bytes takes over half of Streamlined NTRU Prime's encapsulation in
codesign. We count the cycles in which the Cortex-M4 makes a set's bytes with one call of the library's SHAKE256, from a
32-byte key. Another generator will cost more or less, and Streamlined NTRU Prime calls it once for every four bytes.

{randomness}

{random_answer}

## Stream cycles

*Stream cycles* are those of the accelerator alone, from the first word of a request to the last word of its reply, with
no stalls and with the key already loaded. Published designs for ML-KEM and Saber commonly expand the public matrix in
each operation, while ours do it when the key is loaded, so add the load to compare with those.

After its reply an accelerator clears its secrets. A request that follows at once waits for the cycles in brackets.

{cycles}

## Area

These are the counts of {yosys} for UltraScale+, without the bridge. They are not Vivado's. FF counts flip-flops, and
BRAM counts block memories of 36 kbit. "Levels" is the number of LUTs and multipliers on the longest path between two
registers, and the last column also counts each cell of a carry chain.

{areas}
"""


def _fill(text: str) -> str:
    return textwrap.fill(text, 120, break_on_hyphens=False)


def _first(standings: Sequence[Standing], field: str) -> str:
    return min((s for s in standings if getattr(s, field)), key=lambda s: getattr(s, field)).scheme


def _places(s: Standing) -> list[str]:
    paper = f"{s.paper_software_place} → {s.paper_codesign_place}" if s.paper_software_place else ""
    return [f"{s.codesign_cycles:,}", f"{s.speed_up:.0f}", f"{s.software_place} → {s.codesign_place}", paper]


def _ranking(standings: Sequence[Standing]) -> str:
    """A table for each group, in the order of encapsulation in codesign."""
    groups: dict[int, dict[str, list[str]]] = {}
    for s in standings:
        groups.setdefault(s.group, {}).setdefault(s.scheme, [s.scheme]).extend(_places(s))
    headings = [
        word for operation in ranking.OPERATIONS for word in (operation.title(), "Speed-up", "Places", "Paper's")
    ]
    return "\n\n".join(
        markdown_table([ranking.GROUPS[group].capitalize(), *headings], list(rows.values()))
        for group, rows in groups.items()
    )


def _cycles() -> str:
    rows = [
        [
            name,
            *(f"{t.stream_cycles:,} ({t.clear_cycles:,})" for t in timings.values()),
            *(f"{t.load_stream_cycles:,}" for t in timings.values()),
        ]
        for name, timings in recorded.timings().items()
    ]
    keys = (f"{t.stream_cycles:,} ({t.clear_cycles:,}) for {name}" for name, t in recorded.keypairs().items())
    table = markdown_table(["Set", "Encaps", "Decaps", "Load pk", "Load sk"], rows)
    return f"{table}\n\n{_fill('Key generation takes ' + ', '.join(keys) + '.')}"


def _routed() -> str:
    rows = [
        [c.block, f"{c.mhz:.1f}", *(f"{count:,}" for count in (c.cells, c.ff, c.dsp, c.bram))]
        for c in recorded.clocks().values()
    ]
    return markdown_table(["Design", "MHz", "Cells", "Flip-flops", "Multipliers", "Block RAMs"], rows)


def _times(standings: Sequence[Standing]) -> str:
    rows: dict[str, list[str]] = {}
    for s in sorted((s for s in standings if s.mhz), key=lambda s: (s.operation != "encaps", s.group, s.time_place)):
        rows.setdefault(s.scheme, [s.scheme])
        rows[s.scheme].append(f"{s.microseconds:,.1f} ({s.time_place})")
    return markdown_table(["Set", "Encaps, µs", "Decaps, µs"], list(rows.values()))


def _unrouted() -> str:
    clocks, areas = recorded.clocks_of_sets(), recorded.areas()
    missing = [name for name in DESIGNS if name not in clocks]
    too_big = [name for name in missing if name in areas and areas[name].dsp > routing.MULTIPLIERS]
    congested = [name for name in missing if name in ("efrodokem-640-shake", "sntrup653")]
    reasons = {
        f"These need more than the part's {routing.MULTIPLIERS} multipliers": too_big,
        "These fit, but their wires are so congested that the router was far from done after 15 minutes": congested,
        "These larger designs have not been tried": [name for name in missing if name not in (*too_big, *congested)],
    }
    sentences = (f"{reason}: {', '.join(names)}." for reason, names in reasons.items() if names)
    return " ".join(["The other sets have no clock, and are ranked by cycles alone.", *sentences])


def _randomness(standings: Sequence[Standing]) -> str:
    sealing = [s for s in standings if s.operation == "encaps"]
    shown = [s for s in sealing if s.random_bytes > 32 or s.scheme in ("ml-kem-768", "saber")]
    rows = [
        [
            s.scheme,
            f"{s.random_bytes:,}",
            f"{s.random_cycles:,}",
            f"{share:.0%}",
            f"{s.codesign_place} → {s.random_place}",
        ]
        for s in sorted(shown, key=lambda s: s.random_bytes)
        for share in [s.random_cycles / (s.random_cycles + s.codesign_cycles)]
    ]
    return markdown_table(
        ["Set", "Random bytes", "Cycles to make them", "Share of encaps in codesign", "Place without → with"], rows
    )


def _random_answer(standings: Sequence[Standing]) -> str:
    sealing = [s for s in standings if s.operation == "encaps"]
    moved = sum(s.random_place != s.codesign_place for s in sealing)
    return f"Every other set draws 32 bytes or fewer. Counting this cost changes {moved} of the {len(sealing)} places."


def _areas() -> str:
    areas = recorded.areas()
    rows = [
        [name, *(f"{n:,g}" for n in (a.lut, a.ff, a.dsp, a.bram, a.logic_levels, a.levels_with_carries))]
        for name, a in areas.items()
    ]
    table = markdown_table(["Set", "LUT", "FF", "DSP", "BRAM", "Levels", "Levels with carries"], rows)
    absent = ", ".join(name for name in ACCELERATORS if name not in areas)
    return f"{table}\n\n{_fill(f'No area is on record for the present RTL of {absent}.')}" if absent else table


def _headline() -> str:
    """The figures of the combined design, for docs/hardware.md."""
    area, clock = recorded.areas().get(ML_KEM.name), recorded.clocks().get(ML_KEM.name)
    size = f"takes {area.lut:,} LUTs and {area.dsp} DSPs, as Yosys counts them" if area else "has no recorded area"
    speed = f"routes at {clock.mhz:.1f} MHz on an ECP5 with its bridge" if clock else "has no recorded clock"
    encaps, decaps = (t.load_stream_cycles + t.stream_cycles for t in recorded.timings()["ml-kem-768"].values())
    return _fill(
        f"The ML-KEM design {size}, and {speed}. With the loading of the key, ML-KEM-768 takes {encaps:,} simulated "
        f"cycles to encapsulate and {decaps:,} to decapsulate."
    )


def files() -> dict[str, str]:
    timings, areas = recorded.timings(), recorded.areas()
    standings = ranking.rank(list(DESIGNS.values()), timings, areas)
    places = "software_place", "codesign_place", "stream_place", "paper_software_place", "paper_codesign_place"
    winners = [[t.title, *(_first(t.standings, place) for place in places)] for t in ranking.tables(standings)]
    changed, moved = (
        sum(row[1] != row[2] for row in winners),
        sum(s.software_place != s.codesign_place for s in standings),
    )
    speed_ups = [s.speed_up for s in standings]
    answer = (
        f"Hardware changes the winner in {changed} of our {len(winners)} comparisons, and it changes {moved} of the "
        f"{len(standings)} places. Codesign is from {min(speed_ups):.0f} to {max(speed_ups):.0f} times as fast as our "
        "software. This table names the winners."
    )
    page = _PAGE.format(
        answer=_fill(answer),
        winners=markdown_table(
            ["Comparison", "Software", "Codesign", "Accelerator alone", "Paper's software", "Paper's codesign"],
            winners,
        ),
        cycles=_cycles(),
        part=routing.PART,
        tools=", ".join(sorted({clock.tools for clock in recorded.clocks().values()})) or "nextpnr",
        routed=_routed(),
        times=_times(standings),
        unrouted=_fill(_unrouted()),
        randomness=_randomness(standings),
        random_answer=_random_answer(standings),
        tables=_ranking(standings),
        yosys=", ".join(sorted({area.tool for area in areas.values()})) or "Yosys",
        areas=_areas(),
    )
    manual = (ROOT / "docs/hardware.md").read_text()
    manual = re.sub(r"(?s)(?<=<!-- headline -->\n).*(?=<!-- /headline -->)", f"\n{_headline()}\n\n", manual)
    return {"docs/ranking.md": page, "docs/hardware.md": manual}
