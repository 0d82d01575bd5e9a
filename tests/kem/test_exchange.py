"""The one-shot exchange of ML-KEM and the hybrids, and what all their entry points do with damaged input."""

import json
from functools import cache
from hashlib import sha3_256
from itertools import combinations

import pytest
from models import MODELS
from models.kyber import pack, unpack
from support import host, kemforge
from support.every_call import FIVE, draws, every_call
from support.ml_kem import ERROR_OVERLAP, ERROR_RNG, ERROR_SECRET_KEY, device, every_place, every_set, long, refused

from kemforge.build import Source
from kemforge.catalogue import find_scheme
from kemforge.generate.entries import prototype
from kemforge.sim import In, InOut, Out, Rng

all_five = pytest.mark.parametrize("name", FIVE)


def start(d, place, random):
    state = Out(4 * d.scheme.exchange_words[place.endswith("small")], offset=0)
    return d.call("exchange_start", Out(d.sizes.pk), state, Rng(random))


@all_five
@pytest.mark.parametrize("place", ["host speed", "host small", long("cortex-m0plus small"), long("hazard3 speed")])
def test_an_exchange_gives_the_plain_bytes_once(name, place):
    d, model = device(name, place), MODELS[name]
    pk, sk = model.keypair(draws())
    ct, _ = model.encaps(pk, draws())
    started, state = start(d, place, draws()).outputs
    assert started == pk
    assert len(state) <= (16384 if place.endswith("speed") else len(sk) + (2436 if name == "x-wing" else 4))
    for received in (ct, bytes([ct[0] ^ 1]) + ct[1:]):
        run = d.call("exchange_finish", Out(d.sizes.ss), received, InOut(state, 0))
        assert (run.status, run.outputs) == (0, [model.decaps(sk, received), bytes(len(state))])
    for spent in (bytes(len(state)), b"\xff" * len(state), draws()(len(state)), state[:-32] + bytes(32)):
        assert refused(d.call("exchange_finish", Out(d.sizes.ss), ct, InOut(spent, 0)), ERROR_SECRET_KEY)
    assert refused(start(d, place, lambda _: None), ERROR_RNG)
    assert refused(start(d, place, bytes), ERROR_RNG)


@pytest.mark.parametrize(("name", "limit"), [("ml-kem-768", 725_000), long("x25519-ml-kem-768", 1_410_000)])
def test_bench_shows_an_exchange_within_its_limit(name, limit):
    (result,) = json.loads(kemforge("bench", name, "-D", "KF_USE_FPU", "--json").stdout)
    assert result["exchange"]["start"] + result["exchange"]["finish"] <= limit
    assert f"{result['exchange']['finish']:,}" in kemforge("bench", name, "-D", "KF_USE_FPU").stdout


@all_five
def test_a_seed_with_a_blank_part_is_refused(name):
    d, seed = device(name, "host speed"), draws()(32 if name == "x-wing" else 96 if name[0] == "x" else 64)
    pk, sk, ct, ss = d.sizes
    for at in range(0, len(seed), 16):
        for blank in (seed[:at] + fill * 16 + seed[at + 16 :] for fill in (b"\0", b"\xff")):
            if name == "x-wing":
                runs = d.call("pk_from_sk", Out(pk), blank), d.call("expand_sk", Out(2464), blank)
            else:
                runs = (
                    d.call("keypair_from_seed", Out(pk), Out(sk), blank),
                    d.call("decaps_from_seed", Out(ss), bytes(range(32)) * (ct // 32), blank),
                )
            assert all(refused(run, ERROR_SECRET_KEY) for run in runs), at


def refusals(d, sk):
    """What each function that checks a secret key says of it."""
    oid = d.call("seed_to_der", Out(86), draws()(64)).outputs[0][2:18]
    inner = b"\x04\x82" + len(sk).to_bytes(2) + sk
    body = oid + b"\x04\x82" + len(inner).to_bytes(2) + inner
    der = b"\x30\x82" + len(body).to_bytes(2) + body
    runs = d.call("check_sk", sk), d.prepare("sk", sk), d.call("sk_from_der", Out(len(sk)), der, len(der))
    return {refused(run, ERROR_SECRET_KEY) for run in (*runs, d.call("pk_from_sk", Out(d.sizes.pk), sk))}


@every_set
@every_place
def test_the_secret_vector_must_belong_to_the_public_key(name, place):
    d, model = device(name, place), MODELS[name]
    (_, sk), (_, other), end = model.keypair(draws()), model.from_seed(bytes(range(64))), 384 * model.k
    assert refusals(d, sk) == {False}
    assert refusals(d, other[:end] + sk[end:]) == {True}
    for at in (10, end - 1, *range(0, end, 97 if "host" in place else 997)):
        assert refusals(d, sk[:at] + bytes([sk[at] ^ 1 << at % 8]) + sk[at + 1 :]) == {True}, at


@every_set
def test_the_check_allows_just_the_noise_of_the_set(name):
    """Adding c to each even coefficient in the NTT domain adds c to the constant term."""
    d, model = device(name, "host speed"), MODELS[name]
    (pk, sk), end = model.keypair(draws()), 384 * model.k
    accepted = []
    for change in range(-7, 8):
        t = unpack(pk[:end], 12)
        t[-256::2] = (t[-256::2] + change) % 3329
        moved = pack(t, 12) + pk[end:]
        accepted += [change] * (d.call("check_sk", sk[:end] + moved + sha3_256(moved).digest() + sk[-32:]).status == 0)
    assert len(accepted) == (7 if name == "ml-kem-512" else 5)


@cache
def in_one_arena(name):
    """Each entry point, with its first three parameters at offsets in one buffer."""
    scheme, text = find_scheme(name), ""
    for operation in ("keypair", "encaps", "decaps", *(e for e in scheme.extras if "pem" not in e)):
        parameters = prototype(operation).partition("(")[2].split(", ")
        passed = [
            "rng" if "rng" in each else f"at[{n}]" if "size_t" in each else f"(void *)(arena + at[{n}])"
            for n, each in enumerate(parameters)
        ]
        head = f"int {operation}(uint8_t *arena, const uint32_t *at, const kf_rng *rng)"
        text += f"{head};\n{head} {{ return (void)rng, {scheme.symbol(operation)}({', '.join(passed)}); }}\n"
    return host([scheme.source, Source("arena.c", f"#include <{scheme.header}>\n{text}")])


@all_five
def test_overlapping_buffers_give_the_right_result_or_change_nothing(name):
    scheme, arena, seen = find_scheme(name), in_one_arena(name), set()

    def call(operation, *arguments):
        right = arena.call(scheme.symbol(operation), *arguments)
        buffers = [In(a) if isinstance(a, bytes) else a for a in arguments if not isinstance(a, int | Rng)]
        sizes, numbers = [len(b.data) for b in buffers], [a for a in arguments if isinstance(a, int)]
        for first, second in combinations(range(len(buffers)), 2):
            if not isinstance(buffers[first], Out):
                continue
            for shift in (0, sizes[first] - 1 & ~3, -(sizes[second] - 1 & ~3)):
                at = [16384 * (n + 1) for n in range(len(buffers))]
                at[second] = at[first] + shift
                memory = bytearray(b"\x5a" * 16384 * 5)
                for start, buffer in zip(at, buffers, strict=True):
                    if not isinstance(buffer, Out):
                        memory[start : start + len(buffer.data)] = buffer.data
                words = b"".join(word.to_bytes(4, "little") for word in (*at, *numbers))
                run = arena.call(operation, InOut(bytes(memory), 0), In(words, 0), Rng(draws()))
                seen.add(run.status)
                if run.status == ERROR_OVERLAP and operation == "exchange_finish":
                    memory[at[2] : at[2] + sizes[2]] = bytes(sizes[2])
                if run.status == ERROR_OVERLAP:
                    assert run.outputs[0] == memory, operation
                else:
                    written = [run.outputs[0][at[n] :][: sizes[n]] for n, b in enumerate(buffers) if isinstance(b, Out)]
                    assert (run.status, written) == (0, right.outputs[: len(written)]), operation
        return right

    every_call(scheme, "speed", call)
    assert seen == {0, ERROR_OVERLAP}
