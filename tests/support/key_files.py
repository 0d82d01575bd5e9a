"""Key files, written from RFC 9935 and RFC 7468 with none of the library's code."""

import base64
from enum import IntEnum
from functools import cache

from models import MODELS

from support.ml_kem import SETS

SEED = bytes(range(64))
_ERRORS = "NOT_PEM NOT_DER TRUNCATED MALFORMED ENCRYPTED CERTIFICATE WRONG_KIND WRONG_ALGORITHM WRONG_SET NO_ROOM"
_ERRORS += " NOT_UTF8"
Error = IntEnum("Error", {name: -32 - n for n, name in enumerate(_ERRORS.split())})


def tagged(tag, body):
    length = len(body).to_bytes((len(body).bit_length() + 7) // 8 or 1)
    return bytes([tag, 0x80 + len(length)] if len(body) > 127 else [tag]) + length + body


def _algorithm(name):
    return tagged(0x30, tagged(6, bytes([2 * 40 + 16, 0x86, 0x48, 1, 101, 3, 4, 4, 1 + SETS.index(name)])))


def spki(name, pk):
    return tagged(0x30, _algorithm(name) + tagged(3, b"\0" + pk))


def pkcs8(name, choice, attributes=b"", pk=b""):
    options = tagged(0xA0, attributes) * bool(attributes) + tagged(0x81, b"\0" + pk) * bool(pk)
    return tagged(0x30, tagged(2, bytes([bool(pk)])) + _algorithm(name) + tagged(4, choice) + options)


@cache
def files(name):
    """The DER of each form of the key pair of SEED."""
    pk, sk = MODELS[name].from_seed(SEED)
    choices = {
        "seed": tagged(0x80, SEED),
        "expanded": tagged(4, sk),
        "both": tagged(0x30, tagged(4, SEED) + tagged(4, sk)),
    }
    return {"public": spki(name, pk)} | {form: pkcs8(name, choice) for form, choice in choices.items()}


def other_files(name):
    """The same secret key with RFC 5958's options, and as software wrote it before RFC 9935."""
    pk, sk = MODELS[name].from_seed(SEED)
    usage = tagged(0x30, tagged(6, b"\x55\x1d\x0f") + tagged(0x31, tagged(3, b"\x05\x20")))
    both = tagged(0x30, tagged(4, SEED) + tagged(4, sk))
    choices = [tagged(0x80, SEED), both, *(form for bare in (SEED, sk, sk + pk) for form in (bare, tagged(4, bare)))]
    options = (b"", b""), (usage, b""), (b"", pk), (usage, pk)
    return [pkcs8(name, choice, *option) for choice in choices for option in options]


def armoured(der, label=b"PRIVATE KEY"):
    lines = b"".join(base64.b64encode(der[at : at + 48]) + b"\n" for at in range(0, len(der), 48))
    return b"-----BEGIN %b-----\n%b-----END %b-----\n" % (label, lines, label)
