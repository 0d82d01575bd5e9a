"""What a program is written in: bit strings, and flows of them through a stage. Every length is in bits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum

from kemforge.hardware.move import Common, Origin


def words(bits: int) -> int:
    return -(-bits // 64)


@dataclass(frozen=True, eq=False)
class RamBuffer:
    """Whole words of the engine's memory. They get their address when the programs are assembled."""

    name: str
    words: int


@dataclass(frozen=True)
class BitString:
    """Part of a buffer, the next bits of a stream, or a constant."""

    origin: Origin
    length: int
    buffer: RamBuffer | None = None
    start: int = 0

    def __getitem__(self, part: slice) -> BitString:
        start, stop = (
            default if end is None else end + self.length if end < 0 else end
            for end, default in ((part.start, 0), (part.stop, self.length))
        )
        if not 0 <= start <= stop <= self.length:
            raise ValueError(f"bits {start} to {stop} are not within {self.length}")
        return replace(self, start=self.start + start, length=stop - start)

    def cut(self, *lengths: int) -> list[BitString]:
        """Consecutive parts of these lengths, and then the rest if there is any."""
        parts, rest = [], self
        for length in lengths:
            parts.append(rest[:length])
            rest = rest[length:]
        return [*parts, rest] if rest.length else parts

    def split(self, count: int) -> list[BitString]:
        return self.cut(*[self.length // count] * count)

    def through(
        self,
        op: IntEnum,
        take: int,
        give: int = 0,
        *,
        arg: int = 0,
        aux: BitString | None = None,
        results: int | None = None,
    ) -> Flow:
        """Send beats of `take` bits to a stage, and keep `give` bits of each result.

        Beat i comes with word i of `aux`. There is one result a beat if `give` is not 0, and none if it is, unless
        `results` says otherwise.
        """
        beats, extra = divmod(self.length, take)
        if extra:
            raise ValueError(f"{self.length} bits are not a whole number of beats of {take}")
        if results is None:
            results = beats if give else 0
        return Flow(self, op, take, beats, give, results, arg, aux)

    def resized(self, take: int, give: int) -> Flow:
        """Cut each field of `take` bits down to `give` bits, or widen it with zeros."""
        return self.through(Common.COPY, take, give)

    def whole(self, op: IntEnum = Common.COPY, aux: BitString | None = None) -> list[Flow]:
        """Pass every bit through a stage that keeps lengths: in whole words, and then what is left."""
        body = self.length // 64 * 64
        parts = (self[:body], 64, aux and aux[:body]), (self[body:], self.length - body, aux and aux[body:])
        return [part.through(op, take, take, aux=beside) for part, take, beside in parts if part.length]


@dataclass(frozen=True)
class Flow:
    """A move, but for its sinks."""

    source: BitString
    op: IntEnum
    take: int
    beats: int
    give: int
    results: int
    arg: int = 0
    aux: BitString | None = None

    @property
    def length(self) -> int:
        return self.results * self.give


def buffer(name: str, length: int) -> BitString:
    return BitString(Origin.RAM, length, RamBuffer(name, words(length)))


def request(length: int) -> BitString:
    return BitString(Origin.REQUEST, length)


def squeezed(length: int) -> BitString:
    return BitString(Origin.HASH, length)


def repeated(value: int, op: IntEnum, beats: int, give: int = 0, *, results: int | None = None) -> Flow:
    """Send a stage a constant of up to 32 bits, which is also its argument."""
    return BitString(Origin.CONSTANT, 64 * beats).through(op, 64, give, arg=value, results=results)


def constant(value: int, width: int, count: int = 1) -> Flow:
    return repeated(value, Common.COPY, count, width)


def zeros(length: int) -> list[Flow]:
    return [constant(0, width, count) for width, count in ((64, length // 64), (length % 64, 1)) if width * count]
