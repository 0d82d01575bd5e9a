"""The routines of arithmetic modulo 2^255 - 19 that the functions of lib/curve/curve25519.h call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from kemforge.machine.words import Term, Value, bounds, cone, substitute, word
from kemforge.prove.contract import Array, Case, Outcome, Span, unsigned
from kemforge.prove.forms import Forms
from kemforge.prove.memory import require

P = 2**255 - 19
LOOSE, TIGHT = unsigned(256), Span(0, 2**255 + 2**242 - 1)
MAX_MASKS = 3
_WORD = unsigned(32)


class Routine(NamedTuple):
    """Its arguments are the address of its results, which are neighbours, and that of each input."""

    takes: Sequence[Span]
    gives: Sequence[Span]
    computes: Callable[..., Sequence[Value]]  # modulo P
    in_place: bool = False  # whether the result may lie over one input


ROUTINES = {
    "kf_field25519_multiply": Routine((LOOSE, LOOSE), [TIGHT], lambda a, b: [a * b], in_place=True),
    "kf_field25519_square": Routine([LOOSE], [TIGHT], lambda a: [a * a], in_place=True),
    "kf_field25519_add_a24": Routine((LOOSE, LOOSE), [TIGHT], lambda a, b: [a + 121666 * b]),
    "kf_field25519_subtract": Routine((TIGHT, LOOSE), [LOOSE], lambda a, b: [a - b]),
    "kf_field25519_add_subtract": Routine((TIGHT, LOOSE), (TIGHT, LOOSE), lambda a, b: [a + b, a - b]),
}


def _whole(words: Sequence[Value]) -> Value:
    return sum(x << 32 * n for n, x in enumerate(words))


def _masks(root: Value) -> list[Term]:
    """The words that are zero or all ones, and that decide whether others are complemented."""
    operands = {x for term in cone([root]) if term.op == "xor" for x in term.args if isinstance(x, Term)}
    found = (x for x in operands if x.op == "field" and x.args[1:] == (0, 32) and bounds(x.args[0]) == (-1, 0))
    return sorted(found, key=lambda x: x.serial)


def _congruent(found: Value, wanted: Value, span: Span) -> None:
    """Each value of the masks is a case of its own, in which all is linear."""
    masks = _masks(found)
    require(len(masks) <= MAX_MASKS, f"it has more than {MAX_MASKS} masks")
    for signs in product((0, -1), repeat=len(masks)):
        forms = Forms(P)
        for mask, sign in zip(masks, signs, strict=True):
            forms.assume(mask.args[0], sign)
        result = substitute(found, dict(zip(masks, map(word, signs), strict=True)))
        extra = forms.residue(forms.of(result - wanted))
        require(not any(atom.expansion for atom in extra), "its result is wrong, or rests on a carry that may be lost")
        require(not extra, "its result is wrong modulo 2^255 - 19")
        require(span.holds(*forms.range(result)), "its result is not shown to be below its bound")


def _claim(routine: Routine, out: Array, inputs: Sequence[Array], outcome: Outcome) -> None:
    wanted = routine.computes(*(_whole(outcome.before[array]) for array in inputs))
    words = outcome.after(out)
    for n, span in enumerate(routine.gives):
        _congruent(_whole(words[8 * n : 8 * n + 8]), wanted[n], span)


def _input(name: str, span: Span, written: bool, is_squared: bool) -> Array:
    """Some cores multiply halfwords, and a square treats each word's top bit apart, so these are the unknowns."""
    pieces = (16, 15, 1) if is_squared else (16, 16)
    each = (*[_WORD] * 7, Span(0, span.high >> 224))
    return Array(name, 8, 32, 4, _WORD, _WORD if written else None, each=each, pieces=pieces)


def _case(routine: Routine, overwritten: int | None) -> Case:
    inputs = [_input("ab"[n], span, n == overwritten, len(routine.takes) == 1) for n, span in enumerate(routine.takes)]
    out = Array("r", 8 * len(routine.gives), 32, 4, gives=_WORD) if overwritten is None else inputs[overwritten]
    return Case((out, *inputs), partial(_claim, routine, out, inputs), private=True)


CONTRACTS = {
    name: [_case(routine, n) for n in (None, *range(len(routine.takes) if routine.in_place else 0))]
    for name, routine in ROUTINES.items()
}
