"""The caller's buffer for a shared secret never holds anything but its final value."""

import random

import pytest
from models import MODELS
from support import kem
from support.cases import case, is_heavy

from kemforge.catalogue import SCHEMES, find_scheme
from kemforge.sim import In, Out

WATCHED = 0x4000_0000
ONE_OF_EACH_TRANSFORM = (
    *("ml-kem-512", "kyber512-r2", "kyber512-r1", "lightsaber", "kindi-256-3-4-2", "rlizard-1024", "ntru-kem-743"),
    *("ntruhrss701-r1", "ntruhps2048509", "sntrup653", "ntrulpr653", "r5nd-1cca-0d"),
)


def _assert_written_once(machine, entry, key, ct):
    """The buffer is a device that cannot be read, for a valid ciphertext and then for an invalid one."""
    written = []
    machine.attach(WATCHED, 64, lambda _: pytest.fail("ss was read"), lambda offset, _: written.append(offset))
    for received in (ct, bytes([ct[0], ct[1] ^ 1]) + ct[2:]):
        written.clear()
        machine.call(entry, WATCHED, received, key)
        assert len(set(written)) == len(written) > 0


@pytest.mark.parametrize(
    "scheme", [case(s, long=s.name not in ONE_OF_EACH_TRANSFORM) for s in SCHEMES if not is_heavy(s.name)]
)
def test_decaps_writes_each_byte_once(scheme):
    chance = random.Random(0).randbytes
    pk, sk = MODELS[scheme.name].keypair(chance)
    _assert_written_once(kem(scheme).machine, scheme.symbol("decaps"), sk, MODELS[scheme.name].encaps(pk, chance)[0])


def test_so_does_decaps_prepared():
    scheme = find_scheme("ml-kem-512")
    machine, (pk, sk) = kem(scheme, also=scheme.extras).machine, MODELS[scheme.name].keypair(random.Random(0).randbytes)
    (key,) = machine.call(scheme.symbol("prepare_sk"), Out(4 * scheme.prepared_words[1]), sk).outputs
    _assert_written_once(machine, scheme.symbol("decaps_prepared"), In(key), MODELS[scheme.name].encaps(pk, bytes)[0])
