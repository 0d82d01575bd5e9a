"""FrodoKEM: the tile kernels, the sampler, every part of a ciphertext, and the small profile's stack."""

import random

import numpy as np
import pytest
from models import MODELS
from support import host, host_kem, kem, machine
from support.cases import case, is_heavy

from kemforge import kat
from kemforge.build import Source
from kemforge.catalogue import find_scheme
from kemforge.catalogue.answers import known_digests
from kemforge.sim import In, InOut

UNIT = "kem/frodo/frodo_tile.h"
SHAPES = {"speed": (8, 8), "small": (2, 1)}  # KF_TILE_ROWS and KF_TILE_GROUP
SETS = [name for name in MODELS if "frodokem" in name]
FPU = "-O2 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -DKF_USE_FPU"


@pytest.fixture(scope="module", params=["host", "cortex-m4", "cortex-m4 with FPU", "cortex-m3", "cortex-m0"])
def tiles(request):
    core, _, fpu = request.param.partition(" ")
    entries, cflags = ["kf_tile_times", "kf_times_tile"], FPU if fpu else None
    return {p: host([UNIT], p) if core == "host" else machine([UNIT], entries, core, p, cflags=cflags) for p in SHAPES}


def matrices(seed, *shapes):
    """Random entries, then the extremes of both the signed and the unsigned reading."""
    chance = np.random.default_rng(seed)
    yield [chance.integers(1 << 16, size=shape) for shape in shapes]
    yield [chance.choice([0, 0x7FFF, 0x8000, 0xFFFF], size=shape) for shape in shapes]


def words(matrix):
    return matrix.astype("<u2").tobytes()


def tile_of(entries, columns):
    return columns.to_bytes(4, "little") + words(entries)


@pytest.mark.parametrize("profile", SHAPES)
@pytest.mark.parametrize("columns", [4, 8, 52, 84])
def test_tile_times_secret_at_any_alignment(tiles, profile, columns):
    rows, _ = SHAPES[profile]
    for sums, a, s in matrices(columns, (rows, 8), (rows, 84), (8, 101)):
        exact = words(s)[: 2 * (7 * 101 + columns)]
        for offset in range(4):
            arguments = InOut(words(sums)), tile_of(a, columns), In(exact, offset), 2 * 101
            run = tiles[profile].call("kf_tile_times", *arguments)
            assert run.outputs == [words(sums + a[:, :columns] @ s[:, :columns].T)]


@pytest.mark.parametrize("profile", SHAPES)
@pytest.mark.parametrize("columns", [4, 8, 52, 84])
def test_secret_times_tile_touches_only_its_columns(tiles, profile, columns):
    rows, group = SHAPES[profile]
    for sums, a, s in matrices(columns, (group, 90), (rows, 84), (group, rows)):
        end = 2 * ((group - 1) * 90 + columns)
        run = tiles[profile].call("kf_times_tile", InOut(words(sums)[:end]), tile_of(a, columns), words(s), 2 * 90)
        sums[:, :columns] += s @ a[:, :columns]
        assert run.outputs == [words(sums)[:end]]


@pytest.mark.parametrize("n", [640, 976, 1344])
def test_every_word_gives_its_sample(n):
    text = f"""
    #include "hash/sponge.h"
    #define kf_sponge_squeeze(sponge, out, length) ((void)(sponge), (void)(out))
    #include "kem/frodo/frodokem_{n}_shake.c"
    void sample_in_place(uint8_t *words, size_t count) {{ sample(words, NULL, count); }}
    """
    units = ["hash/sponge.h", "common/ct.h", "common/random.h", "common/wipe.h", UNIT]
    every = np.concatenate([np.arange(1 << 16), np.random.default_rng(n).permutation(1 << 16)])
    run = host([*units, Source("sampler.c", text)]).call("sample_in_place", InOut(words(every)), len(every))
    magnitudes = np.searchsorted(MODELS[f"frodokem-{n}-shake"].thresholds, every // 2)
    assert run.outputs == [words(np.where(every % 2, -magnitudes, magnitudes))]


def flipped(data, byte, bit):
    return data[:byte] + bytes([data[byte] ^ bit]) + data[byte + 1 :]


def alterations(model, ct):
    """The lowest bits of entries, which leave the message as it was and so are caught by the comparison alone.

    They lie in the first and last panels of B' and at both ends of C. The top bit of C and the salt follow.
    """
    c = model.n * model.d
    low = [flipped(ct, end - 1, 1) for end in (model.d, c // 8, c - c // 8 + model.d, c, c + model.d, c + 8 * model.d)]
    return [*low, flipped(ct, c, 128), *([flipped(ct, len(ct) - 1, 1)] if model.salted else [])]


@pytest.mark.parametrize(
    ("name", "profile"),
    [case(name, "speed", long=name != "frodokem-640-shake") for name in SETS if name[0] != "e" or not is_heavy(name)]
    + [case("efrodokem-640-shake", "small", long=True)],
)
def test_every_part_of_the_ciphertext_is_checked(name, profile):
    model, built, draw = MODELS[name], host_kem(name, profile), random.Random(name).randbytes
    pk, sk = model.keypair(draw)
    ct, ss = model.encaps(pk, draw)
    for altered in alterations(model, ct):
        assert [ss] != built.decaps(sk, altered).outputs == [model.decaps(sk, altered)]


@pytest.mark.parametrize("offset", range(4))
@pytest.mark.parametrize("name", [case("frodokem-640-shake"), case("efrodokem-976-shake", long=True)])
def test_small_encapsulation_sums_in_the_ciphertext_at_any_alignment(name, offset):
    pk = random.Random(offset).randbytes(find_scheme(name).sizes.pk)
    run = host_kem(name, "small").encaps(pk, random.Random(1).randbytes, offset)
    assert tuple(run.outputs) == MODELS[name].encaps(pk, random.Random(1).randbytes)


@pytest.mark.long
def test_the_small_profile_fits_4_kb_of_stack():
    """The panels are alike in every set, and the largest set has the longest seeds."""
    scheme = find_scheme("frodokem-1344-shake")
    exchange = kem(scheme, "cortex-m4", "small").exchange(kat.seeds(1)[0])
    assert kat.digest([exchange.case]) == known_digests(scheme)[1]
    assert max(run.stack for run in exchange.runs.values()) <= 4096


@pytest.mark.parametrize("build", ["host", pytest.param("cortex-m55", marks=pytest.mark.long)])
@pytest.mark.parametrize("name", [case("frodokem-640-shake"), case("efrodokem-976-shake", long=True)])
def test_the_matrix_from_four_states_gives_the_known_answer(name, build):
    built = host_kem(name, flags=["-DKF_FOUR_WAYS=1"]) if build == "host" else kem(name, build)
    assert kat.digest([built.exchange(kat.seeds(1)[0]).case]) == known_digests(find_scheme(name))[1]
