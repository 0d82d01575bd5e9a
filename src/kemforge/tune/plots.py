"""The pictures of a sweep and of a front, as PNG."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from statistics import fmean

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from kemforge import plotting
from kemforge.tune.explore import Row, crossovers

_MOST_EXCESS = 40  # per cent
_WINDOW = 1.3  # of the running mean at most, as a ratio of sizes: padding makes the points jump


def _png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=100, metadata={"Software": None})
    return stream.getvalue()


def _style(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.set_xscale("log", base=2)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    plotting.tick(axes.xaxis, binary=True)
    if axes.get_yscale() == "log":
        plotting.tick(axes.yaxis)


def sweep_plot(table: Sequence[Row], title: str) -> bytes:
    """Cycles against n; and below, where the lines can be told apart, each one's distance from the fastest."""
    figure = Figure(figsize=(9, 8), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True)
    fastest = {row.n: row.cycles for row in sorted(table, key=lambda row: -row.cycles)}
    overtakes, window = crossovers(table), min(_WINDOW, (max(fastest) / min(fastest)) ** (1 / 8))
    for method in dict.fromkeys(row.method for row in table):
        line = [row for row in table if row.method == method]
        label = method + (f", overtakes at n = {overtakes[method]}" if method in overtakes else "")
        sizes, marker = [row.n for row in line], "o" if len(line) < 24 else ""
        (drawn,) = top.plot(sizes, [row.cycles for row in line], label=label, linewidth=1.2, marker=marker, ms=3)
        excess = [100 * (row.cycles / fastest[row.n] - 1) for row in line]
        near = ([e for m, e in zip(sizes, excess, strict=True) if n / window <= m <= n * window] for n in sizes)
        bottom.plot(sizes, excess, ".", color=drawn.get_color(), markersize=2.5, alpha=0.4)
        bottom.plot(sizes, list(map(fmean, near)), color=drawn.get_color(), linewidth=1.8)
        if method in overtakes:
            bottom.axvline(overtakes[method], color=drawn.get_color(), linestyle=":")
    top.set(yscale="log", title=title)
    if min(fastest) < 8 and max(fastest) >= 32:  # the first few sizes would take half the width
        top.set_xlim(left=8 / 1.1)
    top.legend(frameon=False)
    shown = [row.cycles for row in table if row.n >= top.get_xlim()[0]]
    top.set_ylim(min(shown) / 1.2, max(shown) * 1.2)
    bottom.set_ylim(-1, _MOST_EXCESS)
    _style(top, "", "cycles (estimated)")
    _style(bottom, "coefficients, n", "per cent above the fastest (line: running mean)")
    bottom.xaxis.set_major_formatter("{x:,g}")
    return _png(figure)


def front_plot(front: Sequence[Row], title: str) -> bytes:
    """Cycles against each size, coloured by the other. The line is the least that a budget allows."""
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    figure.suptitle(title)
    shown = [row for row in front if row.cycles <= 4 * front[0].cycles]
    for axes, (size, other) in zip(figure.subplots(1, 2), (("flash", "stack"), ("stack", "flash")), strict=True):
        x, shade = ([max(getattr(row, key), 1) for row in shown] for key in (size, other))
        norm = LogNorm(min(shade) / 1.05, max(shade) * 1.05)
        dots = axes.scatter(x, [row.cycles for row in shown], c=shade, norm=norm, s=14)
        steps = sorted(set(x))
        least = [min(row.cycles for row, used in zip(shown, x, strict=True) if used <= step) for step in steps]
        axes.step(steps, least, where="post", color="grey", linewidth=1)
        plotting.tick(figure.colorbar(dots, ax=axes, label=f"bytes of {other}").ax.yaxis, binary=True)
        _style(axes, f"bytes of {size}", "cycles (estimated)")
        axes.yaxis.set_major_formatter("{x:,.0f}")
    return _png(figure)


def memory_plot(fronts: Mapping[str, Sequence[Row]], title: str) -> bytes:
    """A panel for each front: the plans that no other beats in both cycles and stack, marked by their method."""
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    figure.suptitle(title)
    marks: dict[str, Artist] = {}
    for axes, (name, front) in zip(figure.subplots(1, len(fronts), squeeze=False)[0], fronts.items(), strict=True):
        steps: list[Row] = []
        for row in sorted(front, key=lambda row: (row.stack, row.cycles)):
            if not steps or row.cycles < steps[-1].cycles:
                steps.append(row)
        axes.step([row.stack for row in steps], [row.cycles for row in steps], where="post", color="0.6", linewidth=1)
        for row in steps:
            number = list(marks).index(row.method) if row.method in marks else len(marks)
            (mark,) = axes.plot(row.stack, row.cycles, "osD^vP*X"[number % 8], color=f"C{number}", markersize=5)
            marks.setdefault(row.method, mark)
        axes.set(yscale="log", title=name)
        _style(axes, "bytes of stack", "cycles (estimated)")
    figure.legend(
        list(marks.values()), list(marks), title="outermost method", loc="outside right center", frameon=False
    )
    return _png(figure)
