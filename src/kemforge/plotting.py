"""What every chart needs in order to be read: enough ticks, and labels that do not collide."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import ceil, floor, log2, log10

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

_TICKS = range(4, 11)
_DOT = 4  # points from the centre of a mark that no label may cover
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))


def count(value: float) -> str:
    """As in 950, 20k and 1.5M."""
    if value >= 1e6:
        return f"{value / 1e6:,.7g}M"
    return f"{value / 1e3:.7g}k" if value >= 1e3 else f"{value:.7g}"


def size(value: float) -> str:
    """Of bytes, as in 512, 1,000 and 2K."""
    return f"{value / 1024:g}K" if value >= 1024 and value % 512 == 0 else f"{value:,.7g}"


def log_ticks(low: float, high: float, binary: bool = False) -> list[float]:
    """The roundest values that give a logarithmic axis four to ten ticks, however wide or narrow it is."""
    base, exponent = (2, log2) if binary else (10, log10)
    powers = [float(base) ** e for e in range(floor(exponent(low)), ceil(exponent(high)) + 1)]
    for steps in ((1,), (1, 1.5), (1, 1.25, 1.5, 1.75)) if binary else ((1,), (1, 2, 5), (1, 1.5, 2, 3, 4, 5, 6, 8)):
        ticks = [power * step for power in powers for step in steps if low <= power * step <= high]
        if len(ticks) >= _TICKS.start:
            return ticks[:: ceil(len(ticks) / _TICKS[-1])]
    return [tick for tick in MaxNLocator(6, min_n_ticks=_TICKS.start).tick_values(low, high) if low <= tick <= high]


def tick(axis: Axis, binary: bool = False, whole: bool = True) -> None:
    """For a logarithmic axis whose limits are final. A `binary` one counts bytes or coefficients."""
    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(FixedLocator([t for t in log_ticks(low, high, binary) if not whole or t == round(t)]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: size(value) if binary else count(value)))
    axis.set_minor_locator(NullLocator())


def label_points(
    axes: Axes, labels: Sequence[tuple[str, tuple[float, float]]], points: Sequence[tuple[float, float]] = ()
) -> None:
    """Put each label where it covers least of the others and of all points, with a line if that is far. Call it last.

    The text is never read as mathematics.
    """
    figure = axes.get_figure(root=True)
    assert figure
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    scale, frame = figure.dpi / 72, axes.get_window_extent()
    centres = [axes.transData.transform(point) for point in (*(point for _, point in labels), *points)]
    taken = [Bbox([centre, centre]).padded(_DOT * scale) for centre in centres]
    if legend := axes.get_legend():
        taken.append(legend.get_window_extent())

    def covered(box: Bbox) -> float:
        shared = (Bbox.intersection(box, other) for other in taken)
        inside = Bbox.intersection(box, frame)
        outside = box.width * box.height - (inside.width * inside.height if inside else 0)
        return float(round(outside + sum(part.width * part.height for part in shared if part), 3))

    for (words, point), (x, y) in zip(labels, centres, strict=False):
        text = axes.annotate(words, point, (0, 0), textcoords="offset points", fontsize=8, parse_math=False)
        width, height = text.get_window_extent().size
        text.remove()
        places = []
        for gap, (right, up) in product((6, 14, 24, 36, 50), _SIDES):
            left, bottom = (
                x + right * gap * scale + (right - 1) * width / 2,
                y + up * gap * scale + (up - 1) * height / 2,
            )
            places.append((gap, right, up, Bbox.from_bounds(left, bottom, width, height)))
        gap, right, up, box = min(places, key=lambda place: covered(place[3]))
        taken.append(box.padded(scale))
        axes.annotate(
            words,
            point,
            (right * gap, up * gap),
            textcoords="offset points",
            ha=("right", "center", "left")[right + 1],
            va=("top", "center", "bottom")[up + 1],
            fontsize=8,
            parse_math=False,
            arrowprops={"arrowstyle": "-", "color": "0.6", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 3}
            if gap > 6
            else None,
        )
