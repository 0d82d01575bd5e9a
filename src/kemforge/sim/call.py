"""The arguments and results of a simulated call."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from kemforge.errors import CheckError


class Fault(CheckError):
    """The code crashed, strayed from its memory, broke the calling convention or did not return."""


@dataclass(frozen=True)
class In:
    """A buffer that is read-only, as flash is. Plain `bytes` mean the same.

    `offset` puts it that many bytes past a word boundary, whatever the call asks for the other buffers.
    """

    data: bytes
    offset: int | None = None


@dataclass(frozen=True)
class InOut:
    data: bytes
    offset: int | None = None


@dataclass(frozen=True)
class Out:
    size: int
    offset: int | None = None

    @property
    def data(self) -> bytes:
        """What it holds at first: not zeros, so that a byte left unwritten shows."""
        return b"\x5a" * self.size


@dataclass(frozen=True)
class Rng:
    """A `kf_rng *`, served by the host. `fill` takes a length, and returns that many bytes or None to fail."""

    fill: Callable[[int], bytes | None]


Buffer = In | InOut | Out
Argument = int | bytes | Buffer | Rng


@dataclass(frozen=True)
class Run:
    status: int  # the result, as a signed word
    buffers: list[bytes] = field(repr=False)  # every buffer after the call, in the order of the arguments
    outputs: list[bytes] = field(repr=False)  # the Out and InOut ones among them
    cycles: int
    instructions: int
    stack: int  # bytes, at the deepest
    trace: int  # a hash of every jump and data address, in order
    straddler_runs: int  # of three or more 32-bit instructions that lie across word boundaries
    dead_stack: bytes = field(repr=False)  # what the call left below the stack pointer
    profile: dict[str, int] = field(repr=False)  # cycles in each function, callees apart, largest first
    fetch_stalls: dict[str, int] = field(repr=False)  # those among them spent waiting for instructions from flash
    read_stalls: dict[str, int] = field(repr=False)  # and for data from flash
