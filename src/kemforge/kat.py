"""NIST's known-answer procedure: its generator, its seeds and its .rsp text."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from kemforge.errors import RequestError

SEED_BYTES = 48
MESSAGE_STEP = 33  # case n of a signature scheme signs n + 1 times as many bytes
MAX_LINE = 1 << 24  # characters

Record = dict[str, bytes]  # the fields of one case in a file, but for its counts and lengths


class Drbg:
    """AES-256 CTR_DRBG with no derivation function (SP 800-90A, 10.2.1). A call is one `randombytes`."""

    def __init__(self, seed: bytes) -> None:
        self._state = bytes(SEED_BYTES)  # Key, then V
        self._generate(0, int.from_bytes(seed))

    def __call__(self, length: int) -> bytes:
        return self._generate(length, 0)

    def _generate(self, length: int, provided: int) -> bytes:
        """The output and the next state are consecutive blocks of one key stream, whose first block is unused."""
        cipher = Cipher(algorithms.AES(self._state[:32]), modes.CTR(self._state[32:]))
        stream = cipher.encryptor().update(bytes(16 + (length + 15) // 16 * 16 + SEED_BYTES))
        self._state = (int.from_bytes(stream[-SEED_BYTES:]) ^ provided).to_bytes(SEED_BYTES)
        return stream[16 : 16 + length]


class Case(NamedTuple):
    """A key pair and then an encapsulation, both drawn from Drbg(seed)."""

    seed: bytes
    pk: bytes
    sk: bytes
    ct: bytes
    ss: bytes


class Signed(NamedTuple):
    """A key pair and then a signed message, both drawn from Drbg(seed)."""

    seed: bytes
    msg: bytes
    pk: bytes
    sk: bytes
    sm: bytes


def seeds(count: int) -> list[bytes]:
    """The seeds of the first `count` cases."""
    source = Drbg(bytes(range(SEED_BYTES)))
    return [source(SEED_BYTES) for _ in range(count)]


def seeds_from(first: bytes | None, count: int) -> list[bytes]:
    """The same, with another seed in place of the first if one is given."""
    return [first, *[seed for seed in seeds(count) if seed != first][: count - 1]] if first else seeds(count)


def requests(count: int, signs: bool = False) -> list[Record]:
    """What the first `count` cases start from."""
    if not signs:
        return [{"seed": seed} for seed in seeds(count)]
    source = Drbg(bytes(range(SEED_BYTES)))
    return [{"seed": source(SEED_BYTES), "msg": source(MESSAGE_STEP * (n + 1))} for n in range(count)]


def rsp_record(count: int, case: Case | Signed) -> str:
    lines = [f"count = {count}"]
    for name, data in case._asdict().items():
        if name in ("msg", "sm"):
            lines.append(f"{'mlen' if name == 'msg' else 'smlen'} = {len(data)}")
        lines.append(f"{name} = {data.hex().upper()}")
    return "".join(f"{line}\n" for line in lines)


def read_rsp(path: Path) -> Iterator[Record]:
    """The cases of a file, one at a time, since it may be very large. There is at least one."""
    record: Record | None = None
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE), ""), 1):
            place = f"{path}, line {number}"
            if len(line) == MAX_LINE or "\0" in line:
                raise RequestError(f"{place}: a .rsp file is UTF-8 text, in lines of under {MAX_LINE:,} characters")
            if line.strip()[:1] in ("", "#", "["):
                continue
            field = re.fullmatch(r"\s*(\w+)\s*=(.*)", line, re.DOTALL)
            if not field or (record is None and field[1].lower() != "count"):
                raise RequestError(f"{place}: expected `{'count' if record is None else 'name'} = ...`")
            name = field[1].lower()
            if name == "count" or record is None:
                if record is not None:
                    yield record
                record = {}
            elif not name.endswith("len"):
                try:
                    value = bytes.fromhex(field[2])
                except ValueError:
                    raise RequestError(f"{place}: {name[:40]} is not whole bytes in hexadecimal") from None
                if record.setdefault(name, value) != value:
                    raise RequestError(f"{place}: the case has two values of {name[:40]}")
    if record is None:
        raise RequestError(f"{path} holds no case")
    yield record


def difference(case: Case | Signed, record: Record) -> str | None:
    """Where a case first departs from a record that has all its fields."""
    for name, got in case._asdict().items():
        wanted = record[name]
        if len(got) != len(wanted):
            return f"{name} has {len(got):,} bytes, not {len(wanted):,}"
        if got != wanted:
            return f"{name} differs from byte {next(n for n, byte in enumerate(got) if byte != wanted[n]):,} on"
    return None


def digest(cases: Iterable[Case | Signed]) -> str:
    """The SHA-256 of the records, as `catalogue.answers` and PQClean's `nistkat-sha256` give it."""
    return hashlib.sha256("\n".join(rsp_record(*numbered) for numbered in enumerate(cases)).encode()).hexdigest()
