"""The plans for q a power of two: schoolbook, Karatsuba and Toom, in plain or Toeplitz form.

The best plans for a shape are some level over one of the best plans for a smaller shape, so the search is a
recursion that remembers each shape's Pareto front.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import chain

from kemforge.asm import Routine, Target
from kemforge.catalogue.cores import Core
from kemforge.errors import RequestError
from kemforge.kernels.product import frugal, toom
from kemforge.kernels.product.levels import Level
from kemforge.kernels.product.prices import pace
from kemforge.kernels.product.program import Program
from kemforge.kernels.product.stages import stages
from kemforge.kernels.product.tile import Shape, tile
from kemforge.kernels.product.views import lanes
from kemforge.machine.isa import Feature
from kemforge.machine.usage import Unit
from kemforge.tune.designs import CALLER_STACK, PUBLIC_STACK, Design, build, cost_of, public, thin
from kemforge.tune.family import NO_BUDGET, Candidate, Cost, Sizes, contract
from kemforge.tune.grammar import AUTO, METHODS, check, spent
from kemforge.tune.plan import Option, Plan
from kemforge.tune.request import Request

__all__ = ["METHODS", "candidates"]

_K = "karatsuba"
_TILE = Plan("schoolbook")
_SWEEPS = (  # the methods that may share one sweep; longer chains run out of registers
    *((method,) for method in toom.METHODS),
    *((method, _K) for method in (_K, "toom3", "toom4")),
    *((method, _K, _K) for method in (_K, "toom3")),
    ("toom3", "toom3"),
)
_MOST_IN_LINE = 20_000  # products in the tiles of one routine: it bounds the size of the code and the time to write it
_TINY = 4096  # bytes of flash, above which no plan needs to loop over tiles to fit
_LARGE = 1200  # coefficients, above which a wide sweep has its blocks too far apart to share pointers
_SAMPLE = Shape(16, 16, toeplitz=True)  # whose tile gives the rough price of a product of two coefficients
_SMALLEST = 6  # block that is worth a split


def candidates(request: Request, plan: Plan | None, terms: int | None) -> Iterator[Candidate]:
    if not request.splits:
        if plan:
            raise RequestError(
                f"{plan.method} needs q to be a power of two in 16 bits; leave the plan out to get an NTT"
            )
        return
    bits = 17 - request.q.bit_length()
    plan = check(plan, request, bits) if plan else AUTO
    for searches in _searches(request, free=AUTO in plan.levels() and not terms):
        found = [offer for search in searches for offer in (_apart if terms else _whole)(search, request, plan, bits)]
        flash = searches[0].flash
        weighed = replace(request, max_stack=None, max_flash=request.max_flash if flash else None)
        fastest = min((candidate.cost for candidate in found if candidate.cost.fits(weighed)), default=None)
        if fastest and (fastest + Cost(0, 32, 0 if flash else fastest.flash // 20)).fits(request):
            break
    yield from {(candidate.plan, candidate.cost): candidate for candidate in found}.values()


def _searches(request: Request, free: bool) -> Iterator[list[Search]]:
    """Ever wider. A budget that the fastest plan meets anyway need not be searched along, which saves much time."""
    flash, tiny = request.max_flash is not None, request.max_flash == NO_BUDGET or (request.max_flash or _TINY) < _TINY
    widest = Search(request.core, request.max_stack is not None, flash, tiny)
    short = free and request.max_stack is not None and request.max_stack < 7 * request.n  # for any fastest plan
    if request.max_flash != NO_BUDGET and not short:
        yield [Search(request.core, False, False)]
        yield [replace(widest, stack=False)]
    if free and request.max_stack not in (None, NO_BUDGET):  # the static cost may be a few words out
        yield [replace(widest, room=(request.max_stack or 0) - PUBLIC_STACK - margin) for margin in (-40, 0, 40)]
    else:
        yield [widest]


def _whole(search: Search, request: Request, plan: Plan, bits: int) -> Iterator[Candidate]:
    for design in search.whole(request, plan, bits):

        def emit(name: str, target: Target, design: Design = design) -> list[Routine]:
            return [build(design.program, design.inner, target, name, contract(request, name))]

        yield Candidate(design.plan, design.cost + public(request.core), emit)


def _choices(plan: Plan, key: str, usual: Sequence[int]) -> Sequence[int]:
    named = dict(plan.options).get(key)
    return [named] if named else usual


def _inside(plan: Plan, method: str) -> Plan | None:
    """What `plan` asks of the level below, if it allows this method."""
    return AUTO if plan == AUTO else plan.inner if plan.method == method else None


def _nest(methods: Sequence[str], options: tuple[Option, ...], inner: Plan) -> Plan:
    plan = Plan(methods[-1], inner, options)
    for method in methods[-2::-1]:
        plan = Plan(method, plan, (("fused", None),))
    return plan


@dataclass(frozen=True)
class Search:
    core: Core
    stack: bool  # whether it counts
    flash: bool
    tiny: bool = False  # whether the least code is of interest
    room: int | None = None  # the stack that is left, if only the plans that fit in it are wanted

    @property
    def largest_tile(self) -> int:
        return 32 if lanes(self.core) == 2 else 20 if len(self.core.isa.registers) > 8 else 16

    def _thin(self, designs: Iterable[Design]) -> list[Design]:
        fitting = (design for design in designs if self.room is None or design.cost.stack <= self.room)
        return thin(fitting, self.stack and self.room is None, self.flash)

    def _below(self, program: Program, plan: Plan, bits: int) -> list[Design]:
        """The front for what a program calls."""
        assert program.callee
        if self.room is None:
            return self.front(program.callee, plan, bits)
        room = self.room - 2 * program.scratch - CALLER_STACK
        return replace(self, room=room).front(program.callee, plan, bits) if room > 0 else []

    def whole(self, request: Request, plan: Plan, bits: int) -> list[Design]:
        n, wrap = request.n, request.wrap
        if not wrap:
            return self.front(Shape(n, 2 * n - 1), plan, bits)
        found: list[Design] = []
        beaten = plan == AUTO and len(wrap) == 1 and n > 2 * self.largest_tile  # a split is better in Toeplitz form
        for columns in _choices(plan, "columns", (1, 8)):
            options = (("columns", columns),)
            if (inside := _inside(plan, "fold")) and (self.tiny or not beaten):
                inners = self._below(frugal.fold(n, wrap, columns, self.core, False), _TILE if beaten else inside, bits)
                found += self._reduce(Plan("fold", None, options), partial(frugal.fold, n, wrap, columns), inners)
            if len(wrap) == 1 and (inside := _inside(plan, "toeplitz")):
                inners = list(self._schoolbook(Shape(n, n, toeplitz=True), inside))
                found += self._reduce(
                    Plan("toeplitz", None, options), partial(frugal.toeplitz, n, wrap, columns), inners
                )
            if plan.method == "horner" or plan == AUTO:
                found.append(Design.of(Plan("horner", None, options), frugal.horner(n, wrap, columns, self.core)))
        if len(wrap) == 1 and (inside := _inside(plan, "toeplitz")) and not plan.options:
            splits = self._splits(Shape(n, n, toeplitz=True), inside, bits, wrap[0])
            found += (replace(design, plan=Plan("toeplitz", design.plan)) for design in splits)
        return self._thin(found) if n > self.largest_tile else found

    def _reduce(self, level: Plan, make: Callable[[Core, bool], Program], inners: list[Design]) -> Iterator[Design]:
        calling = make(self.core, False)
        for inner in inners:
            plan = replace(level, inner=inner.plan)
            in_line = inner.plan == _TILE and self.core.has(Feature.LONG_IMMEDIATES)
            yield Design.of(plan, make(self.core, True)) if in_line else Design.of(plan, calling, inner)

    @lru_cache(maxsize=4096)  # noqa: B019 - a search is a small value
    def front(self, shape: Shape, plan: Plan, bits: int) -> list[Design]:
        if plan == AUTO and bits > shape.n.bit_length():  # more are of no use
            return self.front(shape, plan, shape.n.bit_length())
        if self.room is not None and self.room > 8 * shape.n:
            lavish = replace(self, stack=False, room=None).front(shape, plan, bits)
            if lavish and lavish[0].cost.stack <= self.room:
                return self._thin(lavish)
        makers = (self._splits(shape, plan, bits), self._in_place(shape, plan, bits))
        return self._thin(chain(self._schoolbook(shape, plan), *makers))

    def _schoolbook(self, shape: Shape, plan: Plan) -> Iterator[Design]:
        if plan.method not in (AUTO.method, "schoolbook"):
            return
        if shape.n <= self.largest_tile * (1 if plan == AUTO else 1.5) and not plan.options:
            yield Design.of(_TILE, frugal.schoolbook(shape, self.core))
            if not self.flash:
                return
        if plan == AUTO and not (self.tiny or (self.stack and (self.room or 0) < 4 * shape.n)):
            return
        usual = [size for size in (1, 2, 4, 8, 12, 16, 24, 32) if size <= self.largest_tile]
        exact = [size for size in range(2, self.largest_tile + 1, 2) if shape.n % size == 0]
        for size in _choices(plan, "tile", sorted({*usual, *exact[-1:]})):
            edge = shape.n % size
            options = (("tile", size), *([("edge", edge)] if edge else []))
            worthwhile = plan.options or edge < (4 if lanes(self.core) == 1 else 8)
            if (
                shape.n >= (2 * size if plan == AUTO else size)
                and worthwhile
                and plan.allows(options)
                and not (edge and shape.toeplitz)
            ):
                program = frugal.tiles(self._peeled(shape, edge), size, self.core)
                yield self._peel(Design.of(Plan("schoolbook", None, options), program), shape, edge)

    def _peeled(self, shape: Shape, edge: int) -> Shape:
        return (edge and frugal.peel(shape, edge, self.core).callee) or shape

    def _peel(self, design: Design, shape: Shape, edge: int) -> Design:
        return Design.of(design.plan, frugal.peel(shape, edge, self.core), design) if edge else design

    def _in_place(self, shape: Shape, plan: Plan, bits: int) -> Iterator[Design]:
        inside = _inside(plan, _K)
        if not inside or shape.toeplitz or not (self.stack or plan.options):
            return
        step = 2 * lanes(self.core)
        # The outermost level may trim for those below it too.
        steps = (step, 2 * step, 4 * step) if shape.addend is None else (step,)
        for edge in _choices(plan, "edge", sorted({shape.n % multiple for multiple in steps})):
            size = (shape.n - edge) // 2
            if size < (_SMALLEST if plan == AUTO else 1) or (shape.n - edge) % step:
                continue
            for columns in _choices(plan, "columns", (4,)):
                options = (("inplace", None), ("columns", columns), *([("edge", edge)] if edge else []))
                program = frugal.in_place(self._peeled(shape, edge), columns, self.core)
                for inner in self._below(program, inside, bits) if plan.allows(options) else ():
                    yield self._peel(Design.of(Plan(_K, inner.plan, options), program, inner), shape, edge)

    def sweeps(self, shape: Shape, plan: Plan, bits: int) -> Iterator[tuple[tuple[str, ...], Plan, Plan]]:
        """The methods that may share the next sweep, with what the plan asks of the last of them and of the rest."""
        for methods in _SWEEPS:
            last: Plan | None = plan
            for method in methods[:-1]:
                last = _inside(last, method) if last and last.allows((("fused", None),)) else None
            inside = last and _inside(last, methods[-1])
            split = toom.split(methods, shape.toeplitz)
            if last and inside and split.bits + spent(inside) <= bits:
                yield methods, last, inside

    def _splits(self, shape: Shape, plan: Plan, bits: int, wrap: int = 0) -> Iterator[Design]:
        for methods, last, inside in self.sweeps(shape, plan, bits):
            split = toom.split(methods, shape.toeplitz)
            tiled = shape.toeplitz and dict(inside.options).get("tile")  # such a loop has no way to peel an edge
            level = Level(split, shape, self.core, 1, wrap, tiled or 1)
            if last == AUTO and not self._promising(level, bits):
                continue
            for mode, columns, in_line in self._ways(level, last, inside):
                options = ((mode, None), ("columns", columns))
                if not last.allows(options):
                    continue
                least = level.size * (4 if mode == "serial" else 2 * split.products - 3)  # coefficients of stack
                if self.room is not None and 2 * least > self.room:
                    continue
                program = _level(replace(level, unroll=columns), mode, in_line)
                if not program.callee:
                    yield Design.of(_nest(methods, options, _TILE), program)
                    continue
                for inner in self._below(program, inside, bits - split.bits):
                    if mode == "looped" and inner.plan == _TILE and self._fits_in_line(level):
                        continue  # that text names the loop with its tile in line
                    yield Design.of(_nest(methods, options, inner.plan), program, inner)

    def _promising(self, level: Level, bits: int) -> bool:
        """Most splits can be ruled out by a rough count, before any code is drafted."""
        lean = level.shape.addend is not None or level.shape.n > _LARGE
        if level.size < _SMALLEST or (lean and level.split.products > 9):
            return False
        rough = _rough_level(level.split, level.size, bits, self.core)
        return level.split.parts == 2 or rough <= (1.2 if self.stack else 1.1) * _rough(level.shape.n, bits, self.core)

    def _fits_in_line(self, level: Level) -> bool:
        return level.size <= self.largest_tile and self.core.has(Feature.LONG_IMMEDIATES)

    def _ways(self, level: Level, plan: Plan, inside: Plan) -> Iterator[tuple[str, int, bool]]:
        whole = level.size // lanes(self.core)
        unrolls = [1, 4, whole] if whole <= 64 and whole * level.split.products <= 400 else [1, 4]
        unrolls = sorted({min(unroll, whole) for unroll in unrolls})
        thrifty = self.flash or bool(plan.options)
        tiled = inside in (AUTO, _TILE) and self._fits_in_line(level)
        for columns in _choices(plan, "columns", unrolls if thrifty else unrolls[-1:]):
            yield "shared", columns, False
            if tiled and level.split.products * level.size**2 <= _MOST_IN_LINE:
                yield "unrolled", columns, True
            if thrifty:
                yield from (("looped", columns, in_line) for in_line in ((False, True) if tiled else (False,)))
            if (
                level.shape.toeplitz
                and (self.stack or plan.options)
                and (plan.options or (columns <= 4 and level.split.products <= 9))
            ):
                yield "serial", columns, False
            elif level.shape.toeplitz and self.stack and not thrifty and level.split.products <= 9:
                yield "serial", 4, False  # the one unrolling that was tried is too long for it


@lru_cache(maxsize=4096)
def _level(level: Level, mode: str, in_line: bool) -> Program:
    return level.serial() if mode == "serial" else level.looped(in_line) if mode == "looped" else level.packed(in_line)


@cache
def _rough(n: int, bits: int, core: Core) -> float:
    """About the fewest cycles for n coefficients."""
    best = n * n * tile(_SAMPLE, core, len(core.isa.registers) - 1, False).cycles / _SAMPLE.n**2 + 10
    for split in (toom.split(methods, True) for methods in _SWEEPS):
        size = -(-n // (split.parts * lanes(core))) * lanes(core)
        if split.bits <= bits and size >= _SMALLEST:
            best = min(best, _rough_level(split, size, bits, core))
    return best


def _rough_level(split: toom.Split, size: int, bits: int, core: Core) -> float:
    column = split.instructions * 1.15 * pace(core, Unit.LOAD) / lanes(core)  # a sweep goes at the pace of its loads
    return size * column + split.products * _rough(size, bits - split.bits, core)


def _apart(search: Search, request: Request, plan: Plan, bits: int) -> Iterator[Candidate]:
    n, wrap = request.n, request.wrap
    form = "" if not wrap else "toeplitz" if len(wrap) == 1 and plan.method != "fold" else "fold"
    shape = Shape(n, n, toeplitz=True) if form == "toeplitz" else Shape(n, 2 * n if wrap else 2 * n - 1)
    outer = _inside(plan, form) if form else plan
    for methods, last, inside in search.sweeps(shape, outer, bits) if outer else ():
        split = toom.split(methods, shape.toeplitz)
        for columns in _choices(last, "columns", (1, 4)):
            options = (("looped", None), ("columns", columns))
            level = Level(split, shape, request.core, columns, wrap[0] if shape.toeplitz else 0)
            programs = stages(level, wrap if form == "fold" else ())
            sizes = [2 * span * level.size * split.products for span in level.spans]
            for inner in search.front(level.inner, inside, bits - split.bits) if last.allows(options) else ():
                costs = {
                    key: cost_of(p, inner if p.callee else None) + public(request.core) for key, p in programs.items()
                }
                cost = Cost(
                    sum(cost.cycles for key, cost in costs.items() if key != "accumulate"),
                    max(cost.stack for cost in costs.values()),
                    sum(cost.flash for cost in costs.values()) - inner.cost.flash,
                )

                def emit(
                    name: str, target: Target, programs: dict[str, Program] = programs, inner: Design = inner
                ) -> list[Routine]:
                    return [
                        build(
                            program,
                            inner if program.callee else None,
                            target,
                            name,
                            contract(request, name, key),
                            f"_{key}",
                        )
                        for key, program in programs.items()
                    ]

                nested = _nest(methods, options, inner.plan)
                yield Candidate(Plan(form, nested) if form else nested, cost, emit, Sizes(sizes[1], sizes[2], sizes[0]))
