"""The ranking as pictures, in SVG."""

from __future__ import annotations

import io
from collections.abc import Sequence

import matplotlib as mpl
from matplotlib.figure import Figure

from kemforge import plotting
from kemforge.hardware.ranking import GROUPS, OPERATIONS, Standing

_SERIES = {
    "software_cycles": "software on Cortex-M4",
    "codesign_cycles": "codesign, sending the key",
    "stream_cycles": "accelerator alone, key loaded",
}


def _svg(figure: Figure) -> bytes:
    drawing = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "ranking"}):
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    return drawing.getvalue()


def cycles(standings: Sequence[Standing]) -> bytes:
    """One panel for each group and operation, with the sets in their order in codesign."""
    groups = sorted({s.group for s in standings})
    figure = Figure(figsize=(12, 0.8 + 2.6 * len(groups)), layout="constrained")
    for row, group in zip(figure.subplots(len(groups), 2, sharex=True, squeeze=False), groups, strict=True):
        for axes, operation in zip(row, OPERATIONS, strict=True):
            members = [s for s in reversed(standings) if (s.group, s.operation) == (group, operation)]
            for field, label in _SERIES.items():
                axes.plot([getattr(s, field) for s in members], [s.scheme for s in members], "o", label=label)
            axes.set(xscale="log", title=f"{operation}, {GROUPS[group]}")
            axes.grid(color="0.9")
    plotting.tick(figure.axes[0].xaxis)
    figure.supxlabel("simulated cycles")
    figure.legend(handles=figure.axes[0].lines, loc="outside upper center", ncols=3, frameon=False)
    return _svg(figure)


def area(standings: Sequence[Standing]) -> bytes:
    """What each accelerator's speed costs."""
    figure = Figure(figsize=(11, 7), layout="constrained")
    axes = figure.subplots()
    points: dict[str, tuple[int, int]] = {}
    for s in sorted(standings, key=lambda s: s.group):
        if s.lut:
            points[s.scheme] = s.lut, points.get(s.scheme, (0, 0))[1] + s.stream_cycles
    for number, group in enumerate(GROUPS):
        names = dict.fromkeys(s.scheme for s in standings if s.group == group and s.lut)
        axes.plot([points[n][0] for n in names], [points[n][1] for n in names], "os^"[number], label=GROUPS[group])
    axes.set(yscale="log", xlabel="LUTs, as Yosys counts them", ylabel="stream cycles of encaps + decaps")
    axes.margins(x=0.1)
    axes.grid(color="0.9")
    plotting.tick(axes.yaxis)
    figure.legend(loc="outside upper center", ncols=len(GROUPS), frameon=False)
    plotting.label_points(axes, list(points.items()))
    return _svg(figure)
