"""Memory that was wiped, erased or never written is refused: as a key, as a part of one, and as randomness."""

import random

import pytest
from support import host, host_kem
from support.cases import case, is_heavy, one_of_each_family

from kemforge import kat
from kemforge.catalogue import SCHEMES

KF_ERROR_RNG, KF_ERROR_PUBLIC_KEY, KF_ERROR_SECRET_KEY = -1, -2, -3
FILLS = (b"\x00", b"\xff")
EVERY_SET = [case(s, long=is_heavy(s.name) or s not in one_of_each_family()) for s in SCHEMES]


def _blanked(data, start, length, fill):
    return data[:start] + fill * length + data[start + length :]


def _refused(run, status):
    return run.status == status and not any(b"".join(run.outputs))


def _draw():
    return kat.Drbg(kat.seeds(1)[0])


@pytest.mark.parametrize("fill", FILLS)
def test_every_blank_page_is_found_and_one_written_bit_is_enough(fill):
    built, field = host(["common/blank.h"]), random.Random(0).randbytes(500)
    assert not built.call("kf_has_blank", field, len(field)).status
    for start, length in [(0, 16), (484, 16), *((start, 128) for start in range(373))]:
        assert built.call("kf_has_blank", _blanked(field, start, length, fill), len(field), offset=start % 4).status
    for name, length in (("kf_has_blank", 16), ("kf_is_blank", 19)):
        assert built.call(name, fill * length, length).status
        for bit in range(8 * length):
            written = (int.from_bytes(fill * length) ^ 1 << bit).to_bytes(length)
            assert not built.call(name, written, length).status


@pytest.mark.parametrize("scheme", EVERY_SET)
def test_blank_keys_and_keys_cut_short_are_refused(scheme):
    built = host_kem(scheme)
    honest = built.exchange(kat.seeds(1)[0]).case
    for fill in FILLS:
        for key, status, use in (
            (honest.pk, KF_ERROR_PUBLIC_KEY, lambda pk: built.encaps(pk, _draw())),
            (honest.sk, KF_ERROR_SECRET_KEY, lambda sk: built.decaps(sk, honest.ct)),
        ):
            size = len(key)
            end = 64 if scheme.family == "hybrid" and key is honest.pk else 32  # RFC 7748 takes any bytes as a point
            for start, length in ((0, size), (0, size // 2), (size // 2, size - size // 2), (size - end, end)):
                assert _refused(use(_blanked(key, start, length, fill)), status), (start, length)


@pytest.mark.parametrize("scheme", EVERY_SET)
def test_a_key_without_one_of_its_seeds_is_refused(scheme):
    """The seeds are the generator's bytes that a key holds as they were drawn, such as the secret for rejection."""
    built, draw, drawn = host_kem(scheme), _draw(), []
    pk, sk = built.keypair(lambda length: drawn.append(draw(length)) or drawn[-1]).outputs
    ct, _ = built.encaps(pk, draw).outputs
    stream = b"".join(drawn)
    runs = {stream[at : at + 16] for at in range(len(stream) - 15)}
    kept = {at + i for at in range(len(sk) - 15) if sk[at : at + 16] in runs for i in range(16)}
    for start in sorted(at for at in kept if at - 1 not in kept):
        length = next(n for n in range(len(sk) + 1) if start + n not in kept)
        for fill in FILLS:
            assert _refused(built.decaps(_blanked(sk, start, length, fill), ct), KF_ERROR_SECRET_KEY), (start, length)
    assert built.decaps(sk, ct).status == 0


@pytest.mark.parametrize("scheme", EVERY_SET)
def test_a_stuck_generator_is_refused(scheme):
    built = host_kem(scheme)
    pk, _ = built.keypair(_draw()).outputs

    def stuck_after(draws, fill):
        draw, made = _draw(), iter(range(draws))
        return lambda length: fill * length if next(made, None) is None else draw(length)

    for operation in (built.keypair, lambda generator: built.encaps(pk, generator)):
        draw, lengths = _draw(), []
        operation(lambda length, draw=draw, lengths=lengths: lengths.append(length) or draw(length))
        for draws in {0, len(lengths) // 2}:
            for fill in FILLS:
                assert _refused(operation(stuck_after(draws, fill)), KF_ERROR_RNG)
