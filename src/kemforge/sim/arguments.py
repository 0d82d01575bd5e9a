"""The arguments that a user gives a function: how they are written, and where the calling convention puts them."""

from __future__ import annotations

import random
import re
import struct
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kemforge.errors import RequestError
from kemforge.sim import Argument, InOut, Machine, Out
from kemforge.sim.attributes import Attributes
from kemforge.sim.debug import Kind
from kemforge.sim.memory import MAX_BUFFER
from kemforge.sim.taint import Secret

# Public data picks the path, so buffers whose contents are not given are tried in several ways.
FILLINGS: dict[str, Callable[[int, int], bytes]] = {
    "zeros": lambda _, size: bytes(size),
    "random bytes": lambda position, size: random.Random(position).randbytes(size),
    "all ones": lambda _, size: b"\xff" * size,
}
_FORMS = "secret:BYTES, public:BYTES, out:BYTES, secret:@FILE, public:@FILE, a number or secret=NUMBER"
_BUFFER = re.compile(r"\s*(secret|public|out)\s*:(.*?)((?:,\s*public\s*=[^,/]*)*)", re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(r"\s*(secret\s*=)?(.*?)(?::\s*(int64|float|double)\s*)?", re.IGNORECASE | re.DOTALL)


class Parameter(NamedTuple):
    role: str  # secret, public or out
    number: int | float | None = None  # or else it is a buffer
    kind: Kind | None = None  # of a number, if the user said
    size: int = 0
    data: bytes | None = None
    public: tuple[range, ...] = ()  # the bytes of a secret buffer that are not


class Placed(NamedTuple):
    words: list[Argument | Secret]  # for the ordinary registers, and then the stack
    floats: dict[int, int | Secret]  # by register


def _integer(text: str, whole: str) -> int:
    if not re.fullmatch(r"[-+]?(0x[0-9a-f]{1,16}|\d{1,20})", text := text.strip().lower()):
        raise RequestError(f"cannot read the argument {whole!r}: give {_FORMS}")
    return int(text, 16 if "x" in text else 10)


def parse_argument(text: str) -> Parameter:
    if buffer := _BUFFER.fullmatch(text):
        return _buffer(text, buffer[1].lower(), buffer[2], buffer[3].split(",")[1:])
    form = _NUMBER.fullmatch(text)
    assert form
    decimal = re.fullmatch(r"\s*[-+]?\d{1,30}\.\d*\s*", form[2])
    number = float(form[2]) if decimal else _integer(form[2], text)
    return Parameter("secret" if form[1] else "public", number, Kind(form[3].lower()) if form[3] else None)


def _buffer(text: str, role: str, contents: str, parts: list[str]) -> Parameter:
    path = Path(contents[1:]) if contents.startswith("@") and role != "out" else None
    if path and not path.is_file():
        raise RequestError(f"{path} is not a file")
    size = path.stat().st_size if path else _integer(contents, text)
    if not 0 < size <= MAX_BUFFER:
        raise RequestError(f"the argument {text!r} must have from 1 to {MAX_BUFFER:,} bytes")
    public = []
    for part in parts:
        start, dots, end = part.partition("=")[2].partition("..")
        if role != "secret" or not dots or not 0 <= _integer(start, text) < _integer(end, text) <= size:
            raise RequestError(f"in {text!r}, public=START..END must lie within a secret buffer of {size} bytes")
        public.append(range(_integer(start, text), _integer(end, text)))
    return Parameter(role, size=size, data=path.read_bytes() if path else None, public=tuple(public))


def mask(size: int, public: Iterable[range]) -> bytes:
    """The secret bits of a buffer."""
    bits = bytearray(b"\xff" * size)
    for part in public:
        bits[part.start : part.stop] = bytes(len(part))
    return bytes(bits)


def _words(parameter: Parameter, kind: Kind) -> list[int]:
    """For a float of a prototype, a bare integer gives the bits."""
    number, bits = parameter.number, 32 * kind.words
    assert number is not None
    if kind.floating and (parameter.kind or isinstance(number, float)):
        data = struct.pack("<d" if kind is Kind.DOUBLE else "<f", number)
    elif isinstance(number, int) and -(1 << bits - 1) <= number < 1 << bits:
        data = (number % (1 << bits)).to_bytes(bits // 8, "little")
    else:
        raise RequestError(f"{number} is not an integer of {bits} bits: add :int64, :float or :double if it is one")
    return list(struct.unpack(f"<{kind.words}I", data))


def place(
    parameters: Sequence[Parameter], kinds: Sequence[Kind], abi: Attributes, registers: int, filling: str
) -> Placed:
    """`registers` is how many words go before those on the stack."""
    placed = Placed([], {})
    for position, (parameter, kind) in enumerate(zip(parameters, kinds, strict=True)):
        secret = parameter.role == "secret"
        if parameter.role == "out":
            placed.words.append(Out(parameter.size))
            continue
        if parameter.number is None:
            buffer = InOut(parameter.data or FILLINGS[filling](position, parameter.size))
            placed.words.append(Secret(buffer, mask(parameter.size, parameter.public)) if secret else buffer)
            continue
        words: list[int | Secret] = [Secret(word) if secret else word for word in _words(parameter, kind)]
        if kind.floating and abi.float_arguments:
            free = [
                n for n in abi.float_arguments[:: kind.words] if not placed.floats.keys() & range(n, n + kind.words)
            ]
            if not free:
                raise RequestError("the audit passes no more floating-point arguments than there are registers for")
            placed.floats.update(enumerate(words, free[0]))
        else:
            if kind.words == 2 and len(placed.words) % 2 and (abi.even_pairs or len(placed.words) > registers):
                placed.words.append(0)
            placed.words.extend(words)
    return placed


def missing_argument(machine: Machine) -> str:
    """What to say of a call that has read an unset register."""
    assert machine.read_unset
    address, register = machine.read_unset
    where = f"`{machine.disassemble(address)}` at {machine.image.place(address)}"
    return f"{where} reads {machine.architecture.file.names[register]}, which no argument fills"


def plain_arguments(texts: Sequence[str]) -> list[Argument]:
    """For a machine that knows no secrets. Buffers whose contents are not given hold random bytes."""
    parameters = [parse_argument(text) for text in texts]
    if any(parameter.kind for parameter in parameters):
        raise RequestError("only `audit` takes typed numbers: give each 32-bit word as an integer")
    words = place(parameters, [Kind.WORD] * len(parameters), Attributes(None, []), 0, "random bytes").words
    return [word.argument if isinstance(word, Secret) else word for word in words]
