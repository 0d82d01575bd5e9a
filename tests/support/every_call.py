"""Every entry point of ML-KEM's sets and the hybrids, with honest arguments from the model."""

import random

from models import MODELS

from kemforge.catalogue.hybrid import X_WING_EXPANDED_BYTES
from kemforge.sim import In, InOut, Out, Rng

FIVE = ["ml-kem-512", "ml-kem-768", "ml-kem-1024", "x25519-ml-kem-768", "x-wing"]


def draws():
    return random.Random(7).randbytes


def every_call(scheme, profile, call):
    """Make each call as `call(operation, *arguments)`, which returns its run, and check the results."""
    model, sizes, drawn, draw = MODELS[scheme.name], scheme.sizes, [], draws()
    pk, sk = model.keypair(lambda length: drawn.append(draw(length)) or drawn[-1])
    (ct, ss), seed = model.encaps(pk, draws()), b"".join(drawn)
    out_pk, out_sk, out_ct, out_ss = map(Out, sizes)

    def gives(operation, *arguments):
        run = call(operation, *arguments)
        assert run.status == 0, operation
        return run.outputs

    assert gives("keypair", out_pk, out_sk, Rng(draws())) == [pk, sk]
    assert gives("encaps", out_ct, out_ss, pk, Rng(draws())) == [ct, ss]
    assert gives("decaps", out_ss, ct, sk) == [ss]
    out_state = Out(4 * scheme.exchange_words[profile == "small"], offset=0)
    started, state = gives("exchange_start", out_pk, out_state, Rng(draws()))
    assert (started, gives("exchange_finish", out_ss, ct, InOut(state, 0))[0]) == (pk, ss)
    assert gives("pk_from_sk", out_pk, sk) == [pk]
    if "decaps_from_seed" in scheme.extras:
        assert gives("keypair_from_seed", out_pk, out_sk, seed) == [pk, sk]
        assert gives("decaps_from_seed", out_ss, ct, seed) == [ss]
    if "expand_sk" in scheme.extras:
        assert gives("decaps_expanded", out_ss, ct, *gives("expand_sk", Out(X_WING_EXPANDED_BYTES), sk)) == [ss]
    if scheme.prepared_words:
        gives("check_pk", pk), gives("check_sk", sk)
        public, secret = (
            In(*gives(f"prepare_{kind}", Out(4 * words, offset=0), key), 0)
            for kind, words, key in zip(("pk", "sk"), scheme.prepared_words, (pk, sk), strict=True)
        )
        gives("check_prepared_pk", public), gives("check_prepared_sk", secret)
        assert gives("encaps_prepared", out_ct, out_ss, public, Rng(draws())) == [ct, ss]
        assert gives("decaps_prepared", out_ss, ct, secret) == [ss]
        assert gives("pk_from_der", out_pk, *gives("pk_to_der", Out(sizes.pk + 22), pk), sizes.pk + 22) == [pk]
        assert gives("sk_from_der", out_sk, *gives("seed_to_der", Out(86), seed), 86) == [sk]
