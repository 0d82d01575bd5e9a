"""Repeats a call with its buffers at other addresses, since code has paths of its own for some alignments."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from kemforge.sim import Argument, In, InOut, Out, Rng
from kemforge.sim.taint import Secret

Arguments = Sequence[Argument | Secret]

LONG = 3_000_000  # instructions in a call that is repeated less often


class Tape:
    """A generator whose draws can be had again."""

    def __init__(self, fill: Callable[[int], bytes | None]) -> None:
        self._fill = fill
        self._draws: list[bytes | None] = []

    def __call__(self, length: int) -> bytes | None:
        self._draws.append(self._fill(length))
        return self._draws[-1]

    def again(self) -> Callable[[int], bytes | None]:
        draws = iter(self._draws)

        def fill(length: int) -> bytes | None:
            data = next(draws, b"")
            return None if data is None else data[:length].ljust(length)

        return fill


def taped(arguments: Arguments) -> Arguments:
    return [Rng(Tape(each.fill)) if isinstance(each, Rng) else each for each in arguments]


def _is_movable(argument: Argument | Secret) -> bool:
    """A buffer that has an offset of its own is a struct."""
    plain = argument.argument if isinstance(argument, Secret) else argument
    return isinstance(plain, bytes) or (isinstance(plain, In | InOut | Out) and plain.offset is None)


def moved(arguments: Arguments, offsets: Sequence[int]) -> Arguments:
    """The same call, with an offset for each byte buffer."""
    each = iter(offsets)

    def move(argument: Argument) -> Argument:
        if isinstance(argument, Rng) and isinstance(argument.fill, Tape):
            return Rng(argument.fill.again())
        buffer = In(argument) if isinstance(argument, bytes) else argument
        if isinstance(buffer, In | InOut | Out) and buffer.offset is None:
            return replace(buffer, offset=next(each))
        return argument

    return [replace(a, argument=move(a.argument)) if isinstance(a, Secret) else move(a) for a in arguments]


def placements(arguments: Arguments, apart: bool) -> Iterator[tuple[str, Arguments]]:
    """Every buffer lies at each address modulo 4. With `apart` it does so again, 4 bytes on and unlike the others."""
    count = sum(map(_is_movable, arguments))
    together = ([offset] * count for offset in (1, 2, 3))
    unlike = ([4 + (first + n) % 4 for n in range(count)] for first in range(4) if apart)
    for offsets in chain(together, unlike) if count else ():
        yield f"buffers at {' '.join(f'+{offset}' for offset in offsets)}", moved(arguments, offsets)
