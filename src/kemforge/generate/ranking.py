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

This page compares the 21 parameter sets that have an [accelerator](hardware.md), first in software and then in
*codesign*, where a processor hands the work to an FPGA. `make generate` writes it from recorded figures, and
`kemforge rank` prints the same ranking. Every cycle is simulated, on known-answer case 0, and the software's are those
of [figures.md](figures.md).

## Does hardware change the winner?

Farahmand, Dang, Andrzejczak and Gaj asked this in *Implementing and Benchmarking Seven Round 2 Lattice-Based Key
Encapsulation Mechanisms Using a Software/Hardware Codesign Approach* (2019), which this page calls "the paper". They
moved the heaviest arithmetic into an FPGA, and we move the whole operation. **Their processor was a real Cortex-A53 at
1.2 GHz with 64-bit DMA, and ours is a simulated Cortex-M4 that copies 32-bit words.** So compare the order of the sets,
and not their times.

Sets are compared within three groups of NIST security categories, once for encapsulation and once for decapsulation.
A set's *place* is its position in such a comparison, and the set with the fewest cycles is first.

{answer}

{winners}

In codesign the processor only copies bytes and waits, so a set with large keys or ciphertexts loses places. The column
"Accelerator alone" leaves out that copying and the loading of the key. It also reflects how much area we gave to each
accelerator.

## By time, each at its own clock

The paper ranks by time, and its designs' clocks differ by a factor of two (its table 6). These are our designs that
have been placed and routed, whole and with the bridge, for an {part}. Each clock is nextpnr's timing analysis
of one run with seed 1, for paths between registers, and another seed or version of the tools will move it. Cells are
LUT4s and halves of carry cells, and block RAMs hold 18 kbit.

{routed}

The microseconds are stream cycles over that clock. They include loading the key, and leave out the processor's
transfers. The place in brackets is among the sets of the same group that have a clock. ML-KEM's sets run on `ml-kem`,
the one design for all three.

{times}

{unrouted}

## What randomness costs

The paper's table 5 shows that drawing random bytes takes over half of Streamlined NTRU Prime's encapsulation in
codesign. We count the cycles in which the Cortex-M4 makes a set's bytes with one call of the library's SHAKE256, from a
32-byte key. Another generator will cost more or less, and Streamlined NTRU Prime calls it once for every four bytes.

{randomness}

{random_answer}

## How to read the ranking

{example}

{legend}

The processor and the accelerator share one clock, and memory has no wait states. We assume that a DMA engine moves 64
bits a cycle, and that it needs 44 cycles to start a request and 39 to start a reply. We also assume that it writes the
reply at 75% of its full rate, and that none of its time overlaps with the accelerator's.

The groups are the paper's. It used the security claims of round 2, so some NTRU and NTRU Prime sets are in other groups
than `kemforge list` would suggest. Its times here leave out drawing random bytes. It calls NTRU-HPS and NTRU-HRSS a
tie for encapsulation in software. It has no ML-KEM, and one of its times is missing from our copy, so those cells are
empty.

## Ranking

{tables}

## Cycles of the accelerators alone

These are *stream cycles*: they run from the first word of a request to the last word of its reply, with no stalls.
Encapsulation and decapsulation find their key already loaded. Published designs for ML-KEM and Saber commonly expand
the public matrix in each operation, while ours do it when the key is loaded, so add the load to compare with those.

After its reply an accelerator clears its secrets, and a request that follows at once waits for the cycles in brackets.
Add the two numbers to find what each operation costs when they follow each other with no pause.

{cycles}

## Area

These are the counts of {yosys} for UltraScale+, without the bridge. They are not Vivado's. FF counts flip-flops, and
BRAM counts block memories of 36 kbit. "Levels" is the number of LUTs and multipliers on the longest path between two
registers, and the last column also counts each cell of a carry chain.

{areas}
"""

_EXAMPLE = (
    "Take encapsulation with `{s.scheme}`. The library needs {s.software_cycles:,} cycles, which gives it place "
    "{s.software_place} in its group. With the accelerator the call needs {s.codesign_cycles:,} cycles, so it is "
    "{s.speed_up:.0f} times as fast and takes place {s.codesign_place}. The accelerator alone needs "
    "{s.stream_cycles:,} cycles. The paper's codesign took {s.paper_us} microseconds, so our accelerator would "
    "equal it at {s.even_stream_mhz:.0f} MHz, before any time for transfers. The columns hold these figures:"
)
_TIMES = {
    "keypair": "Key generation",
    "encaps": "Encaps",
    "decaps": "Decaps",
    "load_pk": "Load pk",
    "load_sk": "Load sk",
}


def _first(standings: Sequence[Standing], field: str) -> str:
    return min((s for s in standings if getattr(s, field)), key=lambda s: getattr(s, field)).scheme


def _cycles() -> str:
    keypairs, rows = recorded.keypairs(), []
    for name, timings in recorded.timings().items():
        uses = [
            f"{t.stream_cycles:,} ({t.clear_cycles:,})" if t else "" for t in (keypairs.get(name), *timings.values())
        ]
        rows.append([name, *uses, *(f"{timing.load_stream_cycles:,}" for timing in timings.values())])
    return markdown_table(["Set", *_TIMES.values()], rows)


def _routed() -> str:
    rows = [
        [c.block, f"{c.mhz:.1f}", *(f"{count:,}" for count in (c.cells, c.ff, c.dsp, c.bram)), c.tools]
        for c in recorded.clocks().values()
    ]
    return markdown_table(["Design", "MHz", "Cells", "Flip-flops", "Multipliers", "Block RAMs", "Tools"], rows)


def _times(standings: Sequence[Standing]) -> str:
    rows: dict[str, list[str]] = {}
    for s in sorted((s for s in standings if s.mhz), key=lambda s: (s.operation != "encaps", s.group, s.time_place)):
        rows.setdefault(s.scheme, [s.scheme, ranking.GROUPS[s.group], f"{s.mhz:.1f}"])
        rows[s.scheme].append(f"{s.microseconds:,.1f} ({s.time_place})")
    return markdown_table(["Set", "Group", "MHz", "Encaps, us", "Decaps, us"], list(rows.values()))


def _unrouted() -> str:
    clocks, areas = recorded.clocks_of_sets(), recorded.areas()
    missing = [name for name in DESIGNS if name not in clocks]
    too_big = [name for name in missing if name in areas and areas[name].dsp > routing.MULTIPLIERS]
    reasons = {
        f"These need more than the part's {routing.MULTIPLIERS} multipliers": too_big,
        "These have not been routed": [name for name in missing if name not in too_big],
    }
    sentences = (f"{reason}: {', '.join(names)}." for reason, names in reasons.items() if names)
    return " ".join(["The other sets have no clock, and are ranked by cycles alone.", *sentences])


def _randomness(standings: Sequence[Standing]) -> str:
    sealing = [s for s in standings if s.operation == "encaps"]
    shown = [s for s in sealing if s.random_bytes > 32 or s.scheme in ("ml-kem-768", "saber")]
    rows = [
        [s.scheme, f"{s.random_bytes:,}", f"{s.random_cycles:,}", f"{share:.0%}"]
        for s in sorted(shown, key=lambda s: s.random_bytes)
        for share in [s.random_cycles / (s.random_cycles + s.codesign_cycles)]
    ]
    return markdown_table(["Set", "Random bytes", "Cycles to make them", "Share of encaps in codesign"], rows)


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
    return (
        f"{table}\n\n{textwrap.fill(f'No area is on record for the present RTL of {absent}.', 120)}"
        if absent
        else table
    )


def _headline() -> str:
    """The figures of the combined design, for docs/hardware.md."""
    area, clock = recorded.areas().get(ML_KEM.name), recorded.clocks().get(ML_KEM.name)
    size = f"takes {area.lut:,} LUTs and {area.dsp} DSPs, as Yosys counts them" if area else "has no recorded area"
    speed = f"routes at {clock.mhz:.1f} MHz on an ECP5 with its bridge" if clock else "has no recorded clock"
    text = f"The ML-KEM design {size}, and {speed}. These are its simulated stream cycles, with the loading of the key:"
    keypairs, timings = recorded.keypairs(), recorded.timings()
    rows = [
        [d.name, f"{keypairs[d.name].stream_cycles:,}"]
        + [f"{timing.load_stream_cycles + timing.stream_cycles:,}" for timing in timings[d.name].values()]
        for d in ML_KEM.sets
    ]
    return f"{textwrap.fill(text, 120)}\n\n{markdown_table(['Set', 'Key generation', 'Encaps', 'Decaps'], rows)}"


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
        f"{len(standings)} places. It is from {min(speed_ups):.0f} to {max(speed_ups):.0f} times as fast as our own "
        "software. This table names the winners."
    )
    example = next(s for s in standings if (s.scheme, s.operation) == ("saber", "encaps"))
    legend = (
        f"- **{heading}** {meaning.format(dma_mhz=ranking.DMA_MHZ)}" for heading, meaning in ranking.COLUMNS.items()
    )
    page = _PAGE.format(
        answer=textwrap.fill(answer, 120),
        winners=markdown_table(
            ["Comparison", "Software", "Codesign", "Accelerator alone", "Paper's software", "Paper's codesign"],
            winners,
        ),
        example=textwrap.fill(_EXAMPLE.format(s=example), 120),
        legend="\n".join(textwrap.fill(line, 120, subsequent_indent="  ") for line in legend),
        cycles=_cycles(),
        part=routing.PART,
        routed=_routed(),
        times=_times(standings),
        unrouted=textwrap.fill(_unrouted(), 120),
        randomness=_randomness(standings),
        random_answer=_random_answer(standings),
        tables=ranking.as_markdown(standings),
        yosys=", ".join(sorted({area.tool for area in areas.values()})) or "Yosys",
        areas=_areas(),
    )
    manual = (ROOT / "docs/hardware.md").read_text()
    manual = re.sub(r"(?s)(?<=<!-- headline -->\n).*(?=<!-- /headline -->)", f"\n{_headline()}\n\n", manual)
    return {"docs/ranking.md": page, "docs/hardware.md": manual}
