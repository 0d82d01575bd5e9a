"""Turns flows into moves. It keeps count of every stream, so a program that would hang or overrun is refused."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from kemforge.hardware.flow import BitString, Flow, RamBuffer, constant, request, squeezed, words, zeros
from kemforge.hardware.move import Common, Move, Origin

Parts: TypeAlias = "BitString | Flow | Sequence[Parts]"


class Sink(Enum):
    HASH = auto()
    REPLY = auto()
    CHECK = auto()


class Hash(NamedTuple):
    rate: int  # in words
    domain: int  # the byte that opens the padding


SHAKE128, SHAKE256, SHA3_256, SHA3_512 = Hash(21, 0x1F), Hash(17, 0x1F), Hash(17, 0x06), Hash(9, 0x06)
SHA512 = Hash(16, 0x80)


@dataclass(frozen=True)
class UnplacedMove:
    """A move whose addresses still count from the start of their buffers."""

    move: Move
    flow: Flow
    target: RamBuffer | None

    def placed(self, addresses: Mapping[RamBuffer, int]) -> Move:
        def base(buffer: RamBuffer | None) -> int:
            return addresses[buffer] if buffer else 0

        return replace(
            self.move,
            read=self.move.read + base(self.flow.source.buffer),
            aux=self.move.aux + base(self.flow.aux.buffer if self.flow.aux else None),
            write=self.move.write + base(self.target),
        )

    def __str__(self) -> str:
        flow, move = self.flow, self.move
        source = flow.source.buffer.name if flow.source.buffer else flow.source.origin.name.lower()
        sinks = [self.target.name] if self.target else []
        sinks += [name for name in ("hash", "reply", "check") if getattr(move, f"to_{name}")]
        text = f"{flow.op.name.lower()} {flow.beats} x {flow.take} of {source}"
        return text + (f" -> {', '.join(sinks)}" if sinks else "")


def _flows(parts: Parts) -> Iterator[Flow]:
    if isinstance(parts, Flow):
        if parts.beats:
            yield parts
    else:
        for part in parts.whole() if isinstance(parts, BitString) else parts:
            yield from _flows(part)


def _joined(flows: Iterable[Flow]) -> list[Flow]:
    """Make one move of neighbouring constants that fit one argument."""
    joined: list[Flow] = []
    for flow in flows:
        pair = [*joined[-1:], flow]
        if joined and all(each == constant(each.arg, each.give) for each in pair) and pair[0].give + flow.give <= 32:
            flow = constant(pair[0].arg | flow.arg << pair[0].give, joined.pop().give + flow.give)
        joined.append(flow)
    return joined


def _word(bits: BitString) -> int:
    if not bits.buffer or bits.start % 64:
        raise ValueError("a sink or an aux operand must start on a word of memory")
    return bits.start // 64


class Microprogram:
    """The moves of one operation."""

    def __init__(self) -> None:
        self.steps: list[UnplacedMove] = []
        self.request_bits = self.reply_bits = 0
        self._hash = SHAKE128
        self._absorbed = self._rate = self._close = self._forget = 0
        self._ragged: set[Origin] = set()  # streams whose last word was only partly used

    def run(self, parts: Parts, *sinks: BitString | Sink) -> None:
        """Join what the parts give, fill the last word with zeros, and send it all to every sink."""
        flows = _joined(_flows(parts))
        length = sum(flow.length for flow in flows)
        target = next((sink for sink in sinks if isinstance(sink, BitString)), None)
        if bool(length) != bool(sinks) or (target and words(length) > words(target.length)):
            raise ValueError(f"{length} bits do not fit their sinks")
        written = 0
        for flow in flows:
            self._account(flow, sinks)
            kept = flow.length > 0
            move = Move(
                forget=self._forget,
                rate=self._rate,
                close=self._close,
                source=flow.source.origin,
                read=flow.source.start // 64 if flow.source.buffer else 0,
                words=words(flow.source.start % 64 + flow.source.length),
                skip=flow.source.start % 64,
                take=flow.take,
                beats=flow.beats,
                op=flow.op,
                arg=flow.arg,
                aux=_word(flow.aux) if flow.aux else 0,
                results=flow.results,
                give=flow.give,
                flush=kept and written + flow.length == length,
                write=_word(target) + written // 64 if target and kept else 0,
                to_ram=kept and target is not None,
                to_hash=kept and Sink.HASH in sinks,
                to_reply=kept and Sink.REPLY in sinks,
                to_check=kept and Sink.CHECK in sinks,
            )
            self.steps.append(UnplacedMove(move, flow, target.buffer if target and kept else None))
            self._forget = self._rate = self._close = 0
            written += flow.length
        if Sink.REPLY in sinks:
            self.reply_bits = 64 * words(self.reply_bits) + length
        if Sink.HASH in sinks:
            if self._absorbed % 64:
                raise ValueError("the hash has already taken a word that was filled with zeros")
            self._absorbed += length

    def _account(self, flow: Flow, sinks: Sequence[BitString | Sink]) -> None:
        origin = flow.source.origin
        if origin in self._ragged:
            raise ValueError(f"the rest of a word of the {origin.name.lower()} was dropped")
        if origin in (Origin.REQUEST, Origin.HASH) and flow.source.length % 64:
            self._ragged.add(origin)
        if origin == Origin.REQUEST:
            if self.reply_bits or Sink.REPLY in sinks:
                raise ValueError("a program must read all of its request before it replies")
            self.request_bits += flow.source.length
        if origin == Origin.HASH and Sink.HASH in sinks:
            raise ValueError("a move cannot both squeeze and absorb")
        if flow.aux and words(flow.aux.length) < flow.beats:
            raise ValueError("an aux operand needs a word for every beat")

    def receive(self, target: BitString, *sinks: Sink) -> None:
        self.run(request(target.length), target, *sinks)

    def begin(self, function: Hash) -> None:
        """Start a hash with the next move. Whole words may then go to Sink.HASH until `finish`."""
        self._hash, self._rate, self._absorbed = function, function.rate, 0
        self._ragged.discard(Origin.HASH)

    def finish(self, *parts: Parts) -> None:
        """Absorb the last parts and the padding. The hash works on during other moves, until it is `squeezed`."""
        padding = [constant(self._hash.domain, 8)]
        if self._hash == SHA512:  # FIPS 180-4, 5.1.2
            length = self._absorbed + sum(flow.length for flow in _flows(parts))
            count = constant(int.from_bytes(length.to_bytes(4, "big"), "little"), 32)
            padding += [*zeros(-(length + 8 + 128) % 1024 + 96), count]
        self.run([parts, padding], Sink.HASH)
        self._close = 1

    def absorb(self, function: Hash, *parts: Parts) -> None:
        self.begin(function)
        self.finish(*parts)

    def digest(self, target: BitString, function: Hash, *parts: Parts) -> None:
        self.absorb(function, *parts)
        self.run(squeezed(target.length), target)

    def compare(self, one: BitString, other: BitString) -> None:
        """Make the verdict to reject if the two differ. It stays so until `forget` or the end of the program."""
        self.run(one.whole(Common.DIFFER, other), Sink.CHECK)

    def forget(self) -> None:
        self._forget = 1

    def written(self, addresses: Mapping[RamBuffer, int]) -> set[int]:
        """The words of memory that the program writes."""
        found: set[int] = set()
        held = 0  # bits that the packer has kept from the move before
        for step in self.steps:
            held += step.flow.length
            count, held = (words(held), 0) if step.move.flush else divmod(held, 64)
            if step.target:
                first = step.placed(addresses).write
                found.update(range(first, first + count))
        return found


def select(accepted: BitString, rejected: BitString) -> list[Flow]:
    """One of two strings, by the verdict. Both are read."""
    return accepted.whole(Common.SELECT, rejected)


class MemoryMap(NamedTuple):
    addresses: dict[RamBuffer, int]
    words: int
    aux_words: int


def allocate(programs: Iterable[Microprogram]) -> MemoryMap:
    """Give every buffer its own words. Those that are read as aux operands come first, where there is a second port."""
    steps = [step for program in programs for step in program.steps]
    aux = dict.fromkeys(step.flow.aux.buffer for step in steps if step.flow.aux and step.flow.aux.buffer)
    written = dict.fromkeys(step.target for step in steps if step.target)
    for used in (*aux, *(step.flow.source.buffer for step in steps)):
        if used and used not in written:
            raise ValueError(f"{used.name} is read but never written")
    addresses, end = {}, 0
    for placed in aux | written:
        addresses[placed] = end
        end += placed.words
    return MemoryMap(addresses, end, sum(placed.words for placed in aux))
