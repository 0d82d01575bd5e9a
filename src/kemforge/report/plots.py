"""The charts of the report, as inline SVG."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence
from xml.etree import ElementTree

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from kemforge import plotting
from kemforge.catalogue import SCHEMES
from kemforge.catalogue.headline import OnPart
from kemforge.report.markup import tag
from kemforge.report.results import Result

_FAMILY = {scheme.name: scheme.family.replace("_", "-") for scheme in SCHEMES}
_COLOURS = {family: f"C{i}" for i, family in enumerate(dict.fromkeys(_FAMILY.values()))}
_SHAPES = "sD^v<>PX*ph"
_GUEST_COLOURS = ("black", "#0b4f9e", "#a3120a", "#0a6b2d", "#7a1fa2", "#b35c00", "#00747a")
_MOST_NAMED = 30  # of the results from files, in one chart
_LONGEST_NAME = 40


def _marker(colour: str, filled: bool = True, shape: str = "o", label: str = "") -> Line2D:
    face = colour if filled else "white"
    return Line2D(
        [], [], linestyle="", marker=shape, color=colour, markerfacecolor=face, label=label, zorder=2 + filled
    )


def _guests(results: Sequence[Result]) -> list[str]:
    return list(dict.fromkeys(_name(result) for result in results if result.from_file))


def _guest_marker(number: int, label: str = "") -> Line2D:
    return _marker(_GUEST_COLOURS[number % len(_GUEST_COLOURS)], shape=_SHAPES[number % len(_SHAPES)], label=label)


def _name(result: Result) -> str:
    def short(text: str) -> str:
        return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 3]}..."

    return f"{short(result.scheme)} ({short(result.author)})"


def _scatter(axes: Axes, size: str, results: Sequence[Result], rivals: Sequence[Result]) -> dict[str, str]:
    """Return the words for each point, by its id."""
    titles, guests = {}, _guests(results)
    for number, result in enumerate([*rivals, *results]):
        if value := getattr(result, size):
            if result.from_file:
                point = _guest_marker(guests.index(_name(result)))
            else:
                point = _marker(_COLOURS[_FAMILY[result.scheme]], filled=number >= len(rivals))
            point.set(data=([value], [result.total]), gid=f"{size}-{number}")
            axes.add_line(point)
            words = ", ".join(filter(None, (result.scheme, result.profile, result.author)))
            titles[f"{size}-{number}"] = f"{words}: {result.total:,} cycles, {value:,} bytes of {size}"
    axes.set(xscale="log", yscale="log", xlabel=f"{size}, in bytes")
    axes.margins(0.08)
    axes.autoscale()
    plotting.tick(axes.xaxis)
    plotting.tick(axes.yaxis)
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    return titles


def _svg(figure: Figure, label: str, titles: dict[str, str]) -> ElementTree.Element:
    drawing = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": label}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, in its own fonts
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = ElementTree.fromstring(drawing.getvalue())
    for element in list(svg.iter()):  # HTML knows SVG without its namespaces
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        if element.tag == "g" and (title := titles.get(element.attrib.pop("id", ""))):
            element.insert(0, tag("title", title))
    svg.attrib = {"viewBox": svg.attrib["viewBox"], "role": "img", "aria-label": label}
    return svg


@mpl.rc_context({"font.size": 9, "text.parse_math": False})
def cycles_against_size(target: str, results: Sequence[Result], rivals: Sequence[Result]) -> ElementTree.Element:
    """Our builds and their rivals have the colour of their family. Each result from a file has a mark of its own."""
    families = {_FAMILY[result.scheme] for result in (*rivals, *results) if not result.from_file}
    guests = _guests(results)
    keys = [_marker(colour, label=family) for family, colour in _COLOURS.items() if family in families]
    if any(rival.stack or rival.flash for rival in rivals):
        keys.append(_marker("0.4", filled=False, label="a rival"))
    keys += [_guest_marker(number, name) for number, name in enumerate(guests[:_MOST_NAMED])]
    figure = Figure(figsize=(11, max(4.6, 0.2 * len(keys) + 0.4)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    titles = _scatter(left, "stack", results, rivals) | _scatter(right, "flash", results, rivals)
    left.set_ylabel("cycles of keypair + encaps + decaps")
    figure.legend(keys, [str(key.get_label()) for key in keys], loc="outside right upper", frameon=False)
    return _svg(figure, f"Cycles against size on {target}", titles)


@mpl.rc_context({"font.size": 9})
def time_on_parts(rows: Sequence[OnPart]) -> ElementTree.Element:
    """A pair of bars for each part, the quickest part first."""
    rows = sorted(rows, key=lambda row: row.part.microseconds(sum(row.cycles)))
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    axes = figure.subplots()
    ours = [("kemforge", sum(row.cycles)) for row in rows]
    theirs = [(row.rival.name, sum(row.rival.cycles.values())) for row in rows if row.rival]
    for side, shift, colour in ((ours, -0.2, "C0"), (theirs, 0.2, "0.75")):
        times = [row.part.microseconds(cycles) / 1000 for row, (_, cycles) in zip(rows, side, strict=True)]
        bars = axes.barh([n + shift for n in range(len(rows))], times, 0.38, color=colour)
        axes.bar_label(bars, [f"{time:.1f} ms, {name}" for time, (name, _) in zip(times, side, strict=True)], padding=4)
    axes.set_yticks(range(len(rows)), [f"{row.part.name}, {row.part.megahertz:g} MHz" for row in rows])
    axes.set_xlabel("milliseconds for keypair + encaps + decaps")
    axes.margins(x=0.24, y=0.02)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    return _svg(figure, "Time on real parts, beside the best rival's", {})
