"""The outermost level of a plan with its stages apart, so that evaluations can be kept and products summed."""

from __future__ import annotations

from kemforge.kernels.folds import Wrap
from kemforge.kernels.product.frugal import copy, reduction
from kemforge.kernels.product.levels import A, B, Level, R
from kemforge.kernels.product.program import Call, Program, Repeat, Step
from kemforge.kernels.product.views import SCRATCH, Place, View


def stages(level: Level, fold: Wrap) -> dict[str, Program]:
    """The five functions by their suffixes. `fold` is x^n, if a plain product has to be reduced."""
    core, count, spare = level.core, level.split.products, Place(SCRATCH)
    lengths = [span * level.size for span in level.spans]

    def points(place: Place, side: int) -> list[Place]:
        return [place.plus(point * lengths[side]) for point in range(count)]

    def each_point(*steps: Step) -> list[Step]:
        cursors = dict(zip(("sum", "left", "right"), zip((R, A, B), lengths, strict=True), strict=True))
        return [Repeat(count, cursors, steps, core)]

    operands, total = (Place("left"), Place("right")), View.of(Place("sum"), lengths[0])
    add = copy(total + View.of(spare, lengths[0]), total, lengths[0], level.unroll, core)
    join: list[Step] = [level.join(points(A, 0), spare if fold else R)]
    if fold:
        join.append(reduction(spare, level.shape.n, fold, level.unroll, core))
    return {
        "evaluate_a": Program([level.evaluate(1, points(R, 1))], parameters=("r", "a")),
        "evaluate_b": Program([level.evaluate(2, points(R, 2))], parameters=("r", "b")),
        "pointwise": Program(each_point(Call((Place("sum"), *operands), core)), 0, level.inner),
        "accumulate": Program(each_point(Call((spare, *operands), core), add), lengths[0], level.inner),
        "interpolate": Program(join, level.shape.results if fold else 0, parameters=("r", "a")),
    }
