"""What every catalogued set must do, on the host under sanitizers and in the simulator."""

import random
from itertools import product

import pytest
from models import MODELS
from support import host_kem, kem
from support.cases import case, is_heavy, one_of_each_family

from kemforge import kat
from kemforge.catalogue import COMMON_CORES, SCHEMES, Profile, find_scheme
from kemforge.catalogue.answers import known_digests
from kemforge.catalogue.cores import M0, M0PLUS, M3, M4
from kemforge.sim import Out

KF_ERROR_RNG, KF_ERROR_CIPHERTEXT = -1, -4


def _seed(*labels):
    return random.Random(repr(labels)).randbytes(kat.SEED_BYTES)


def _model_case(scheme, seed):
    model, draw = MODELS[scheme.name], kat.Drbg(seed)
    pk, sk = model.keypair(draw)
    return kat.Case(seed, pk, sk, *model.encaps(pk, draw))


def _flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def _invalid_ciphertexts(ct, seed):
    """The first and last bit, where padding may be, then whole strings that no sender makes, then other bits."""
    bits, chance = 8 * len(ct), random.Random(seed)
    ends = [_flipped(ct, 0), _flipped(ct, bits - 1)]
    whole = [b"\xff" * len(ct), chance.randbytes(len(ct)), bytes(len(ct))]
    return ends + whole + [_flipped(ct, chance.randrange(bits)) for _ in range(3)]


def _check_decaps(built, scheme, sk, ct):
    expected, run = MODELS[scheme.name].decaps(sk, ct), built.decaps(sk, ct, offset=3)
    assert expected is not None or scheme.explicit_rejection or scheme.rejects_small_order
    wanted = (KF_ERROR_CIPHERTEXT, bytes(scheme.sizes.ss)) if expected is None else (0, expected)
    assert (run.status, *run.outputs) == wanted


def _check_generator_failures(operation):
    """Fail the first draw, the second and the last of a call that would otherwise succeed."""

    def attempt(failing):
        draw, lengths = kat.Drbg(_seed("failure")), []
        run = operation(lambda length: lengths.append(length) or (None if len(lengths) == failing else draw(length)))
        return run, len(lengths)

    run, draws = attempt(None)
    assert run.status == 0
    for failing in {1, min(2, draws), draws}:
        run, _ = attempt(failing)
        assert run.status == KF_ERROR_RNG
        assert not any(b"".join(run.outputs))


HOST = [case(s, profile, long=profile == Profile.SMALL and is_heavy(s.name)) for s in SCHEMES for profile in Profile]


@pytest.mark.parametrize(("scheme", "profile"), HOST)
def test_known_answers_on_the_host(scheme, profile):
    built, count = host_kem(scheme, profile), 1 if scheme.family == "frodo" else 10
    cases = [built.exchange(seed, offset=number % 4).case for number, seed in enumerate(kat.seeds(count))]
    assert kat.digest(cases) == known_digests(scheme)[count]


@pytest.mark.parametrize("scheme", [case(s, long=is_heavy(s.name)) for s in SCHEMES])
def test_invalid_ciphertexts_on_the_host(scheme):
    built = host_kem(scheme)
    honest = built.exchange(_seed(scheme.name), offset=1).case
    assert honest == _model_case(scheme, honest.seed)
    for ct in _invalid_ciphertexts(honest.ct, honest.seed):
        _check_decaps(built, scheme, honest.sk, ct)


@pytest.mark.parametrize("scheme", [case(s, long=is_heavy(s.name)) for s in SCHEMES])
def test_failing_or_missing_generator_gives_an_error_and_zeros(scheme):
    built, sizes = host_kem(scheme), scheme.sizes
    pk, _ = built.keypair(kat.Drbg(_seed("key"))).outputs
    _check_generator_failures(built.keypair)
    _check_generator_failures(lambda draw: built.encaps(pk, draw))
    for rng in (0, bytes(16)):  # no generator, and one with no function
        keypair = built.machine.call(scheme.symbol("keypair"), Out(sizes.pk), Out(sizes.sk), rng)
        encaps = built.machine.call(scheme.symbol("encaps"), Out(sizes.ct), Out(sizes.ss), pk, rng)
        assert keypair.status == encaps.status == KF_ERROR_RNG
        assert not any(b"".join(keypair.outputs + encaps.outputs))


@pytest.mark.parametrize("scheme", [case(s, long=is_heavy(s.name)) for s in SCHEMES])
def test_keys_of_arbitrary_bytes_stay_within_their_buffers(scheme):
    """What they give is not specified. The sanitizers watch, and an error must still leave zeros."""
    built, chance = host_kem(scheme), random.Random(scheme.name)
    for fill in (chance.randbytes, bytes, lambda length: b"\xff" * length):
        pk, sk, ct, _ = map(fill, scheme.sizes)
        for run in (built.encaps(pk, kat.Drbg(_seed("key"))), built.decaps(sk, ct)):
            assert run.status == 0 or not any(b"".join(run.outputs))


def _simulated():
    """Every set, core and profile. `make test` takes one set of each family on each architecture."""
    quick = {(s, *build) for s in one_of_each_family() for build in ((M4, "small"), (M3, "speed"), (M0, "small"))}
    for build in product(SCHEMES, COMMON_CORES, Profile):
        if build[0].family != "frodo":
            yield case(*build, long=build not in quick)
    # One FrodoKEM exchange costs as much as a hundred others, so its smallest sets share the builds.
    for name, builds in {
        "frodokem-640-shake": ((M4, "small"), (M3, "speed"), (M0PLUS, "small")),
        "efrodokem-640-shake": ((M3, "small"), (M0, "speed")),
    }.items():
        yield from (case(find_scheme(name), *build, long=True) for build in builds)


@pytest.mark.parametrize(("scheme", "core", "profile"), list(_simulated()))
def test_known_answer_in_the_simulator_at_odd_addresses(scheme, core, profile):
    built = kem(scheme, core, profile)
    exchange = built.exchange(kat.seeds(1)[0], offset=1 + (COMMON_CORES.index(core) + (profile == "small")) % 3)
    assert kat.digest([exchange.case]) == known_digests(scheme)[1]
    assert built.machine.image.static_ram_bytes == 0


@pytest.mark.parametrize(
    ("scheme", "cc", "cflags"),
    [
        case(scheme, cc, f"{level} -mfloat-abi=hard", long=(scheme.name, cc, level) != ("x-wing", "clang", "-O3"))
        for scheme in SCHEMES
        for cc, level in (
            ("gcc", "-O3"),
            ("clang", "-O3"),
            ("clang", "-Os"),
            ("clang", "-O2 -DKF_SMALL"),
            ("zig", "-O2"),
        )
        if scheme.family != "frodo" or (scheme.name, cc) == ("efrodokem-640-shake", "clang")
        if cc == "clang" or scheme in one_of_each_family() or scheme.name == "x-wing"  # Clang 14 errs in single sets
    ],
)
def test_known_answer_when_the_compiler_vectorises(scheme, cc, cflags):
    exchange = kem(scheme, "cortex-m55", cc=cc, cflags=cflags).exchange(kat.seeds(1)[0], offset=1)
    assert kat.digest([exchange.case]) == known_digests(scheme)[1]


@pytest.mark.parametrize(
    "scheme",
    [case(s, long=s not in one_of_each_family() or s.family == "frodo") for s in SCHEMES if not is_heavy(s.name)],
)
def test_the_fastest_build_follows_the_model_beyond_the_known_answers(scheme):
    built = kem(scheme, flags=["-DKF_USE_FPU"])
    exchange = built.exchange(_seed(scheme.name, "simulated"), offset=2)
    honest = exchange.case
    assert honest == _model_case(scheme, honest.seed)
    for ct in _invalid_ciphertexts(honest.ct, honest.seed)[: 2 if scheme.family == "frodo" else None]:
        _check_decaps(built, scheme, honest.sk, ct)
    for run in (built.keypair(lambda _: None), built.encaps(honest.pk, lambda _: None)):
        assert run.status == KF_ERROR_RNG
        assert not any(b"".join(run.outputs))
    for run in (exchange.encaps, exchange.decaps):
        assert honest.ss[:8] not in run.dead_stack
