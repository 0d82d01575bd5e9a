"""The sections of the report."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from kemforge.catalogue import OPERATIONS, SCHEMES, Profile, headline
from kemforge.catalogue.figures import recorded_on_parts
from kemforge.hardware import ranking, recorded
from kemforge.hardware.families import DESIGNS
from kemforge.report.markup import Cell, Number, table, tag
from kemforge.report.plots import cycles_against_size, time_on_parts
from kemforge.report.results import Result, rival_results

_STATUS = {scheme.name: scheme.status.value for scheme in SCHEMES}
_LISTED_SHARE = 0.005  # of an operation, below which a function is not listed


def _parts() -> Iterator[Element]:
    rows = recorded_on_parts()
    yield tag("figure", time_on_parts([row for row in rows if row.profile == Profile.SPEED]))
    yield tag("p", f"These are the recorded figures of ML-KEM-768. {headline.LEGEND}")
    yield table(headline.HEADINGS, ([*row.row[:-1], _by_first_number(str(row.row[-1]))] for row in rows))


def _figures(results: Sequence[Result]) -> Iterator[Element]:
    yield tag(
        "p",
        "Stack is the deepest of the three operations, and flash is all that they link in, hashing included. Both "
        "are in bytes. Only a standard scheme is meant for new designs. Click a heading to sort.",
    )
    yield table(
        ["Scheme", "Status", "Target", "Profile", "Implementation", *OPERATIONS, "Stack", "Flash", "Build"],
        (
            [r.scheme, _STATUS.get(r.scheme), r.target, r.profile, r.author, *r.cycles, r.stack, r.flash, r.method]
            for r in results
        ),
    )


def _plots(results: Sequence[Result]) -> Iterator[Element]:
    yield tag("p", "Lower and further left is better. Both axes are logarithmic. Point at a mark for its name.")
    for target in dict.fromkeys(result.target for result in results):
        ours = [result for result in results if result.target == target]
        yield tag("figure", tag("figcaption", target), cycles_against_size(target, ours, rival_results(ours)))


def _ratio(ours: int | None, theirs: int | None) -> Cell:
    if not ours or not theirs:
        return None
    return Number(ours / theirs, f"{ours / theirs:.2f}", "ahead" if ours < theirs else "behind")


def _rivals(results: Sequence[Result]) -> Iterator[Element]:
    rows: list[list[Cell]] = []
    for ours in (result for result in results if result.author == "kemforge" and not result.from_file):
        for rival in rival_results([ours]):
            theirs = [*rival.cycles, rival.stack, rival.flash]
            ratios = map(_ratio, [*ours.cycles, ours.stack, ours.flash], theirs)
            rows.append([ours.scheme, ours.target, ours.profile, rival.author, rival.method, *ratios, *theirs])
    if rows:
        yield tag(
            "p",
            "The first five figures are ours divided by theirs, so below 1 is a gain. A simulated rival was built "
            "with GCC 12.2, as docs/figures.md explains. Silicon means the figure that its authors measured "
            "on a board, and mixed means the lesser of the two. Summed adds an ML-KEM to an X25519.",
        )
        measures = [*OPERATIONS, "stack", "flash"]
        yield table(
            ["Scheme", "Target", "Profile", "Rival", "Method", *measures, *(f"Their {m}" for m in measures)], rows
        )


def _share(cycles: int, whole: int) -> Cell:
    return Number(cycles, f"{cycles:,} ({cycles / whole:.1%})") if cycles else None


def _profiles(results: Sequence[Result]) -> Iterator[Element]:
    profiled = [result for result in results if any(result.functions)]
    if profiled:
        yield tag("p", "The cycles spent in each function, without those of the functions that it calls.")
    for result in profiled:
        operations = list(zip(result.functions, result.cycles, strict=True))
        names = {name for spent, whole in operations for name in spent if spent[name] >= _LISTED_SHARE * whole}
        rows = [(name, [spent.get(name, 0) for spent, _ in operations]) for name in sorted(names)]
        rows.sort(key=lambda row: -sum(row[1]))
        rows.append(("all others", [sum(spent[n] for n in spent if n not in names) for spent, _ in operations]))
        cells = (
            [
                name,
                Number(sum(row) / result.total, f"{sum(row) / result.total:.1%}", "bar"),
                *map(_share, row, result.cycles),
            ]
            for name, row in rows
        )
        yield tag(
            "details",
            tag("summary", ", ".join(filter(None, (result.scheme, result.target, result.profile, result.author)))),
            tag("p", result.method),
            table(["Function", "Share of all", *OPERATIONS], cells),
            open="open" if result is profiled[0] else "",
        )


def _by_first_number(text: str) -> Cell:
    number = re.match(r"\d[\d,.]*", text)
    return Number(float(number[0].replace(",", "")) if number else 0, text) if text else None


def _hardware() -> Iterator[Element]:
    timings, areas = recorded.timings(), recorded.areas()
    standings = ranking.rank(list(DESIGNS.values()), timings, areas)
    yield tag("p", "These figures are recorded ones. ", ranking.LEGEND.format(dma_mhz=ranking.DMA_MHZ))
    for group in ranking.tables(standings):
        yield tag("h3", group.title)
        yield table(ranking.HEADINGS, ([name, *map(_by_first_number, figures)] for name, *figures in group.rows))


def render(results: Sequence[Result]) -> str:
    sections = {
        "Real parts": list(_parts()),
        "Figures": list(_figures(results)),
        "Cycles against size": list(_plots(results)),
        "Rivals": list(_rivals(results)),
        "Profiles": list(_profiles(results)),
        "Hardware ranking": list(_hardware()),
    }
    anchors = {title: title.lower().replace(" ", "-") for title in sections if sections[title]}
    style, script = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".css", ".js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "kemforge report"),
        tag("style", style),
    )
    header = tag(
        "header",
        tag("h1", "kemforge report"),
        tag(
            "p",
            "Our figures are simulated, and none was measured on a board. A core alone has no wait states.",
        ),
        tag("nav", *(tag("a", title, href=f"#{anchor}") for title, anchor in anchors.items())),
    )
    main = tag("main", *(tag("section", tag("h2", title), *sections[title], id=anchors[title]) for title in anchors))
    page = tag("html", head, tag("body", header, main, tag("script", script)), lang="en")
    return f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"
