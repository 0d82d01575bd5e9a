"""The words that frame a request and its reply (docs/hardware.md)."""

from __future__ import annotations

import struct
from enum import IntEnum

VERSION = 1
NAME_BYTES = 24  # in the reply to IDENTIFY
SEED_BYTES = 64  # in a request for KEYPAIR


class Opcode(IntEnum):
    IDENTIFY = 0
    ZEROIZE = 1
    LOAD_PK = 2
    LOAD_SK = 3
    ENCAPS = 4
    DECAPS = 5
    KEYPAIR = 6  # ML-KEM only


class ReplyStatus(IntEnum):
    OK = 0
    VERSION = 1
    OPERATION = 2
    SET = 3
    LENGTH = 4
    NO_KEY = 5
    BAD_KEY = 6


def frame(code: int, set_id: int, *fields: bytes) -> bytes:
    """A request for an operation, or a reply with a status. Every field starts on a word."""
    body = b""
    for field in fields:
        body += bytes(-len(body) % 8) + field
    return struct.pack("<BBHI", VERSION, code, set_id, len(body)) + body + bytes(-len(body) % 8)
