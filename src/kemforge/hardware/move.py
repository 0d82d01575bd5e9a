"""The engine's one instruction. rtl/engine/kf_pkg.sv is generated from this layout."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import Any

COUNT_BITS = 14
OP_BITS = 5
PC_BITS = 10
QUEUE_WORDS = 64  # behind the stages
STAGE_LATENCY = 48  # the most cycles that a stage may take over a result
FIRST_OP = 3  # of a family's own


class Origin(IntEnum):
    CONSTANT = 0
    REQUEST = 1
    HASH = 2
    RAM = 3


class HashUnit(IntEnum):
    SPONGE = 0
    BUFFERED_SPONGE = 1  # permutes while it is squeezed, for 1,344 more flip-flops
    SHA512 = 2


class Common(IntEnum):
    """The stages that the engine has itself."""

    COPY = 0
    DIFFER = 1  # data XOR aux
    SELECT = 2  # aux if the verdict is to reject, else data


def _field(width: int, meaning: str) -> Any:
    return field(default=0, metadata={"width": width, "meaning": meaning})


@dataclass(frozen=True)
class Move:
    """The fields, most significant first."""

    last: int = _field(1, "ends the program")
    forget: int = _field(1, "first clears the verdict")
    rate: int = _field(5, "if not 0, first starts a hash with blocks of so many words")
    close: int = _field(1, "first ends the padding of a sponge, which then permutes by itself")
    source: int = _field(2, "where the words come from")
    read: int = _field(COUNT_BITS, "the first word, for the memory")
    words: int = _field(COUNT_BITS, "to fetch")
    skip: int = _field(6, "bits to drop from the first word")
    take: int = _field(7, "bits in a beat")
    beats: int = _field(COUNT_BITS, "to cut")
    op: int = _field(OP_BITS, "the stage")
    arg: int = _field(32, "the stage's argument, or the constant")
    aux: int = _field(COUNT_BITS, "the word of memory that goes with the first beat")
    results: int = _field(COUNT_BITS, "to wait for")
    give: int = _field(7, "bits to keep of each result")
    flush: int = _field(1, "fills the last word with zeros")
    write: int = _field(COUNT_BITS, "the first word, for the memory")
    to_ram: int = _field(1, "a sink")
    to_hash: int = _field(1, "a sink")
    to_reply: int = _field(1, "a sink")
    to_check: int = _field(1, "a sink: any bit that is set makes the verdict to reject")

    def encode(self) -> int:
        word = 0
        for name, width, _ in LAYOUT:
            value = getattr(self, name)
            if not 0 <= value < 1 << width:
                raise ValueError(f"a move's {name} has {width} bits, and cannot be {value}")
            word = word << width | value
        return word


LAYOUT: tuple[tuple[str, int, str], ...] = tuple(
    (entry.name, entry.metadata["width"], entry.metadata["meaning"]) for entry in fields(Move)
)
MOVE_BITS = sum(width for _, width, _ in LAYOUT)
