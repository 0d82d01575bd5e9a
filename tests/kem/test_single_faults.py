"""In `speed`, no one skipped instruction of the comparison or the selection lets a rejected ciphertext's key out."""

from contextlib import suppress

import numpy as np
import pytest
from models import MODELS
from support import kem
from support.cases import case
from support.every_call import draws

from kemforge.errors import RequestError
from kemforge.sim import Fault
from kemforge.sim.bridge import ffi
from kemforge.sim.lockstep import Lockstep

NAME, ENTRY, BUDGET = "ml-kem-512", "kf_ml_kem_512_decaps", 2_000_000
GUARDED = ("kf_ml_kem_compressed_differs", "kf_differ", "kf_k_pke_encrypt", "kf_ml_kem_decaps", "kf_select_bytes")


def releases(profile, cc, cflags):
    """The places at which a skip gives a word of the key or the message, for a ciphertext whose last bit is wrong."""
    model, built = MODELS[NAME], kem(NAME, profile=profile, cc=cc, cflags=cflags).machine
    pk, sk = model.keypair(draws())
    (ct, unverified), message = model.encaps(pk, draws()), draws()(32)
    machine, arguments = Lockstep(built.image, built.core), (bytes(32), ct[:-1] + bytes([ct[-1] ^ 16]), sk)

    path, out = np.zeros(BUDGET, np.uint32), machine.start(ENTRY, arguments)[0]
    machine.native.path = ffi.from_buffer("uint32_t[]", path)
    machine.finish(BUDGET)
    machine.native.path, end = ffi.NULL, machine.native.instructions
    assert machine.read(out, 32) == model.decaps(sk, arguments[1]) != unverified

    first = int(np.flatnonzero(path == built.image.entry(GUARDED[0]))[-1]) - 40
    places = {int(address): built.image.place(int(address)) for address in np.unique(path[first:end])}
    moments = [n for n in range(first, end) if places[int(path[n])].startswith(GUARDED)]
    assert len(moments) > 300
    found = set()
    machine.start(ENTRY, arguments)
    for moment in moments:
        machine.advance(moment)
        restore = machine.snapshot()
        with suppress(Fault, RequestError):  # after a crash, the output may still be read
            machine.advance(end + 10_000, skips=True)
        ss = machine.read(out, 32)
        if any(ss[at : at + 4] == secret[at : at + 4] for secret in (unverified, message) for at in range(0, 32, 4)):
            found.add(places[int(path[moment])])
        restore()
    return found


@pytest.mark.parametrize(
    ("cc", "cflags"), [case("gcc", None, long=True), case("gcc", "-Os", long=True), case("clang", "-O2", long=True)]
)
def test_no_single_skip_releases_the_unverified_key(cc, cflags):
    assert not releases("speed", cc, cflags)


@pytest.mark.long
def test_the_campaign_finds_releases_where_there_is_one_comparison():
    assert releases("small", "gcc", None)
