"""The functions of lib/curve/curve25519.h. Within them, each field routine is known by its own contract."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from kemforge.machine.words import Value, bounds, field, variable
from kemforge.prove.contract import Array, Case, Outcome, Span, unsigned
from kemforge.prove.contracts.field25519 import LOOSE, ROUTINES, TIGHT, P, Routine
from kemforge.prove.forms import Forms
from kemforge.prove.memory import Pointer, Unproved, Word, number, require

_BYTES = 32
_Formula = Callable[..., dict[int, Value]]  # from the members of a struct to those that change, by their places


def _ladder_step(swap: bool, x2: Value, z2: Value, x3: Value, z3: Value, x1: Value, *_: Value) -> dict[int, Value]:
    """RFC 7748, section 5. The sum is the same whether or not the points are swapped."""
    if swap:
        x2, z2, x3, z3 = x3, z3, x2, z2
    a, b, c, d = x2 + z2, x2 - z2, x3 + z3, x3 - z3
    aa, bb, da, cb = a * a, b * b, d * a, c * b
    e = aa - bb
    return {0: aa * bb, 1: e * (aa + 121665 * e), 2: (da + cb) * (da + cb), 3: x1 * (da - cb) * (da - cb)}


def _extended(e: Value, f: Value, g: Value, h: Value) -> dict[int, Value]:
    return dict(enumerate((g * h, e * f, f * g, e * h)))


def _add(y: Value, x: Value, z: Value, t: Value, plus: Value, minus: Value, dxy: Value, *_: Value) -> dict[int, Value]:
    """The unified addition of Hisil, Wong, Carter and Dawson for a = -1, with every factor halved."""
    a, b, c = (y - x) * minus, (y + x) * plus, t * dxy
    return _extended(b - a, z - c, z + c, b + a)


def _double(y: Value, x: Value, z: Value, *_: Value) -> dict[int, Value]:
    """Their doubling for a = -1, with all four coordinates negated."""
    return _extended(2 * x * y, 2 * z * z - y * y + x * x, y * y - x * x, y * y + x * x)


def _to_montgomery(y: Value, _x: Value, z: Value, *_: Value) -> dict[int, Value]:
    return {7: z + y, 8: z - y}


def _meaning(outcome: Outcome, x: Value) -> Value:
    return outcome.meanings.get(x, x)


def _offset(struct: Array, outcome: Outcome, at: Word) -> int:
    if not isinstance(at, Pointer) or at.region is not outcome.regions[struct] or at.moved != 0 or at.offset % _BYTES:
        raise Unproved("it passes a routine something other than a member of its struct")
    return at.offset


def _enter(routine: Routine, struct: Array, outcome: Outcome) -> Callable[[], None]:
    processor, region = outcome.processor, outcome.regions[struct]
    registers = processor.isa.private_arguments[: 1 + len(routine.takes)]
    first, *places = (_offset(struct, outcome, processor.registers[n]) for n in registers)
    overwritten = [at for at in places if first <= at < first + _BYTES * len(routine.gives)]
    require(len(overwritten) <= routine.in_place, "a routine's result lies over an input that it may not overwrite")
    inputs = [number(region.read(at, _BYTES)) for at in places]
    for x, span in zip(inputs, routine.takes, strict=True):
        require(span.holds(*bounds(x)), "it passes a routine a loose element where that takes a tight one")

    def leave() -> None:
        for n, meaning in enumerate(routine.computes(*(_meaning(outcome, x) for x in inputs))):
            result = variable("element", *routine.gives[n])
            outcome.meanings[result] = meaning
            for at in range(0, _BYTES, 4):
                region.write(first + _BYTES * n + at, 4, field(result, 8 * at, 32))

    return leave


def _watch(struct: Array, outcome: Outcome) -> None:
    image = outcome.processor.code.image
    for name in ROUTINES.keys() & image.symbols.keys():
        outcome.processor.watched[image.entry(name)] = partial(_enter, ROUTINES[name], struct, outcome)


def _claim(struct: Array, kept: int, formula: _Formula, outcome: Outcome) -> None:
    """The first `kept` members keep their ranges, and those that the formula does not change keep their values."""
    before, after, forms = outcome.before[struct], outcome.after(struct), Forms(P)
    for n, wanted in (dict(enumerate(before[:kept])) | formula(*before)).items():
        extra = forms.residue(forms.of(_meaning(outcome, after[n]) - wanted))
        require(not extra, f"member {n} of its struct is not what the formula gives")
        require(struct.each[n].holds(*bounds(after[n])), f"member {n} of its struct is not shown to be tight")


def _case(members: Sequence[Span], formula: _Formula, *more: Span) -> Case:
    struct = Array("s", len(members) + 4, 8 * _BYTES, 4, LOOSE, LOOSE, each=(*members, *[LOOSE] * 4))
    return Case((struct, *more), partial(_claim, struct, len(members), formula), watch=partial(_watch, struct))


_LADDER, _EDWARDS = (*[TIGHT] * 4, LOOSE), (*[TIGHT] * 4, *[LOOSE] * 3)
_STEPS = [_case(_LADDER, partial(_ladder_step, bool(swap)), Span(swap, swap)) for swap in (0, -1)]
# With the mask a symbol, the run itself shows that no branch or address depends on it.
_SECRET_SWAP = Case((_STEPS[0].arguments[0], unsigned(32)), lambda _: None)
CONTRACTS = {
    "kf_curve25519_ladder_step": [*_STEPS, _SECRET_SWAP],
    "kf_curve25519_add": [_case(_EDWARDS, _add)],
    "kf_curve25519_double": [_case(_EDWARDS, _double)],
    "kf_curve25519_to_montgomery": [_case(_EDWARDS, _to_montgomery)],
}
