"""What the hybrids have beyond other schemes: two halves that may each refuse, an expanded key, and a peer."""

import hashlib
import json
import random
from functools import cache

import pytest
from cryptography.hazmat.primitives.asymmetric import mlkem, x25519
from models import MODELS
from support import host_kem, kem
from support.hybrid import SMALL_ORDER
from support.ml_kem import ERROR_PUBLIC_KEY, counting, long, refused
from support.vectors import find, read

from kemforge.catalogue import find_scheme
from kemforge.catalogue.hybrid import X_WING_EXPANDED_BYTES
from kemforge.sim import Out

TLS, X_WING, ERROR_CIPHERTEXT = "x25519-ml-kem-768", "x-wing", -4
both = pytest.mark.parametrize("name", [TLS, X_WING])
every_place = pytest.mark.parametrize("place", ["host speed", "cortex-m4 speed", long("cortex-m0plus small")])


@cache
def built(name, place="host speed"):
    core, profile = place.split()
    return host_kem(name, profile) if core == "host" else kem(name, core, profile, also=find_scheme(name).extras)


def joined(name, first, second, ct, pk):
    label = rb"\.//^" + b"\\"
    return first + second if name == TLS else hashlib.sha3_256(first + second + ct[-32:] + pk[-32:] + label).digest()


@both
@every_place
def test_exchanges_with_cryptography_in_both_directions(name, place):
    ours, chance = built(name, place), random.Random(place).randbytes
    lattice, curve = mlkem.MLKEM768PrivateKey.generate(), x25519.X25519PrivateKey.generate()
    point = curve.public_key().public_bytes_raw()

    pk = lattice.public_key().public_bytes_raw() + point
    ct, ss = ours.encaps(pk, chance, offset=1).outputs
    second = curve.exchange(x25519.X25519PublicKey.from_public_bytes(ct[-32:]))
    assert ss == joined(name, lattice.decapsulate(ct[:-32]), second, ct, pk)

    pk, sk = ours.keypair(chance, offset=2).outputs
    first, ct = mlkem.MLKEM768PublicKey.from_public_bytes(pk[:-32]).encapsulate()
    second = curve.exchange(x25519.X25519PublicKey.from_public_bytes(pk[-32:]))
    assert ours.decaps(sk, ct + point, offset=3).outputs == [joined(name, first, second, ct + point, pk)]


@both
def test_an_unreduced_lattice_key_is_refused(name):
    pk, _ = MODELS[name].keypair(counting)
    assert refused(built(name).encaps(b"\xff\xff" + pk[2:], counting), ERROR_PUBLIC_KEY)


@both
@pytest.mark.parametrize("point", SMALL_ORDER, ids=range(len(SMALL_ORDER)))
def test_tls_refuses_a_point_of_small_order_and_x_wing_takes_it(name, point):
    model = MODELS[name]
    pk, sk = model.keypair(counting)
    ct, _ = model.encaps(pk, counting)
    pk, ct = pk[:-32] + point, ct[:-32] + point
    encaps, decaps = built(name).encaps(pk, counting), built(name).decaps(sk, ct)
    if name == TLS:
        assert refused(encaps, ERROR_PUBLIC_KEY)
        assert refused(decaps, ERROR_CIPHERTEXT)
    else:
        assert (encaps.status, *encaps.outputs) == (0, *model.encaps(pk, counting))
        assert (decaps.status, *decaps.outputs) == (0, model.decaps(sk, ct))


@every_place
def test_an_expanded_key_gives_the_same_bytes(place):
    call, model, chance = built(X_WING, place).machine.call, MODELS[X_WING], random.Random(2).randbytes
    pk, sk = model.keypair(chance)
    ct, _ = model.encaps(pk, chance)
    assert call("kf_x_wing_pk_from_sk", Out(len(pk)), sk, offset=1).outputs == [pk]
    (expanded,) = call("kf_x_wing_expand_sk", Out(X_WING_EXPANDED_BYTES), sk, offset=1).outputs
    for received in (ct, chance(len(ct))):
        run = call("kf_x_wing_decaps_expanded", Out(32), received, expanded, offset=3)
        assert (run.status, *run.outputs) == (0, model.decaps(sk, received))


@every_place
def test_the_vectors_of_the_x_wing_draft(place):
    ours, cases = built(X_WING, place), json.loads(read(find("spec/test-vectors.json", "x-wing-draft.json")))
    assert cases
    for case in cases:
        seed, coins, pk, sk, ct, ss = (bytes.fromhex(case[key]) for key in ("seed", "eseed", "pk", "sk", "ct", "ss"))
        assert ours.keypair(lambda _, seed=seed: seed).outputs == [pk, sk]
        assert ours.encaps(pk, lambda _, coins=coins: coins).outputs == [ct, ss]
        assert ours.decaps(sk, ct).outputs == [ss]
