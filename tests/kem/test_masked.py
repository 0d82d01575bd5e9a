"""Masked ML-KEM against the model, and its kernels against their definitions."""

import hashlib
import random
import struct
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from models import MODELS
from support import kemforge, machine, toolchain
from support.masked import Masked
from support.ml_kem import ERROR_OVERLAP, ERROR_PUBLIC_KEY, ERROR_RNG, ERROR_SECRET_KEY, every_set, long
from support.vectors import ml_kem_records

from kemforge.kernels.masked.chacha import ROUNDS
from kemforge.measure.masked import joined
from kemforge.sim import Image, InOut, Out, Rng

Q = 3329
built = cache(Masked.named)


def case(name, seed=0):
    model, rng = MODELS[name], random.Random(seed)
    seed, m = rng.randbytes(64), rng.randbytes(32)
    pk, sk = model.from_seed(seed)
    return seed, m, pk, sk, *model.encaps(pk, lambda _: m)


def check_exchange(masked, name):
    seed, m, pk, sk, ct, ss = case(name)
    made_pk, key = masked.keypair(lambda _: seed).outputs
    assert (made_pk, *masked.encaps(pk, lambda _: m).outputs) == (pk, ct, ss)
    for key in (key, masked.mask(sk).outputs[0]):  # noqa: B020
        for position in (None, 0, len(ct) - 1):
            sent = ct if position is None else ct[:position] + bytes([ct[position] ^ 16]) + ct[position + 1 :]
            shares, _, refreshed = masked.decaps(key, sent).buffers
            assert joined(shares) == MODELS[name].decaps(sk, sent)
            changed = np.frombuffer(key, "u4") != np.frombuffer(refreshed, "u4")
            assert not changed[: len(pk) // 4 + 9].any() and changed[len(pk) // 4 + 9 :].mean() > 0.99
            key = refreshed


@every_set
def test_every_operation_gives_the_standards_bytes(name):
    check_exchange(built(name), name)


@pytest.mark.parametrize(
    ("core", "cc", "cflags"),
    [
        ("cortex-m33", "clang", "-Os"),
        long("cortex-m4", "gcc", "-O0"),
        long("cortex-m4", "zig", "-O2"),
        long("cortex-m33", "gcc", "-O2 -flto -mfloat-abi=hard -mfpu=fpv5-sp-d16 -DKF_USE_FPU -DKF_NO_SHUFFLING"),
        long("cortex-m4", "gcc", "-Os -mno-unaligned-access"),
    ],
)
def test_so_does_every_build(core, cc, cflags):
    check_exchange(Masked.named("ml-kem-768", core, cc, cflags), "ml-kem-768")


@pytest.mark.parametrize("name", [long("ml-kem-512"), "ml-kem-768", long("ml-kem-1024")])
def test_acvp(name):
    records, masked = ml_kem_records("acvp-keygen", name), built(name)
    for r in records:
        assert masked.keypair(lambda _, r=r: r["d"] + r["z"]).outputs[0] == r["ek"]
    for r in ml_kem_records("acvp-encapdecap", name):
        if r["function"] == "encapsulation":
            assert masked.encaps(r["ek"], lambda _, r=r: r["m"]).outputs == [r["c"], r["k"]]
        elif r["function"] == "decapsulation":
            assert masked.decaps(masked.mask(r["dk"]).outputs[0], r["c"]).outputs == [r["k"]]


def test_a_stored_key_has_the_documented_format_and_still_decapsulates():
    """Version 0.3.0 wrote it, from the seed of `case`."""
    seed, _, pk, sk, ct, ss = case("ml-kem-512")
    key = (Path(__file__).with_name("released") / "ml-kem-512.masked_sk").read_bytes()
    assert key.startswith(struct.pack("<I", 0x6B6D0102) + pk + sk[-64:-32])
    rejected = ct[::-1]
    for sent, secret in [(ct, ss), (rejected, hashlib.shake_256(seed[32:] + rejected).digest(32))]:
        assert built("ml-kem-512").decaps(key, sent).outputs == [secret]


def test_decapsulation_keeps_its_budget():
    _, _, _, sk, ct, _ = case("ml-kem-768")
    masked = built("ml-kem-768")
    run = masked.decaps(masked.mask(sk).outputs[0], ct)
    assert run.cycles <= 1_650_000 and run.stack <= 10_240


def test_errors_leave_zeros_and_keep_the_key():
    _, _, pk, sk, ct, _ = case("ml-kem-512")
    masked = built("ml-kem-512")
    key, size = masked.mask(sk).outputs[0], masked.scheme.masked_bytes
    for rng in (Rng(lambda _: None), Rng(bytes)):
        assert (run := masked.call("decaps_masked", Out(64), ct, InOut(key), rng)).status == ERROR_RNG
        assert run.outputs == [bytes(64), key]
        assert (run := masked.call("keypair_masked", Out(len(pk)), Out(size), rng)).status == ERROR_RNG
        assert not any(b"".join(run.outputs))
    half = size // 2
    for damaged in (bytes(size), b"\xff" * size, key[:half] + b"\xff" * (size - half), key[:-64] + bytes(64)):
        run = masked.decaps(damaged, ct)
        assert (run.status, run.buffers[0]) == (ERROR_SECRET_KEY, bytes(64))
    assert masked.encaps(bytes(len(pk)), bytes).status == ERROR_PUBLIC_KEY
    for bad in (sk[:-32] + bytes(32), sk[:-40] + bytes(1) + sk[-39:]):
        assert (run := masked.mask(bad)).status == ERROR_SECRET_KEY
        assert run.outputs == [bytes(size)]
    assert masked.call("encaps_masked", 0x3000_0100, 0x3000_0100, pk, Rng(masked.masks())).status == ERROR_OVERLAP


def chacha(words, rounds):
    x = list(words)
    for n in range(rounds):
        for a in range(4):
            b, c, d = (4 * row + (a + row * (n % 2)) % 4 for row in (1, 2, 3))
            for p, q, r, left in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
                x[p] = (x[p] + x[q]) % 2**32
                x[r] = ((x[r] ^ x[p]) * 0x1_0000_0001 >> 32 - left) % 2**32
    return struct.pack("<16I", *((a + b) % 2**32 for a, b in zip(x, words, strict=True)))


@cache
def kernels():
    names = ["kf_masked_chacha", "kf_masked_slice", "kf_masked_add", "kf_masked_noise2", "kf_masked_noise3"]
    return machine(["kem/ml_kem_masked/masked_gadgets.h"], names)


def test_the_masks_are_chachas():
    """The definition here is checked against OpenSSL's with twenty rounds."""
    state = b"expand 32-byte k" + random.Random(1).randbytes(48)
    words = struct.unpack("<16I", state)
    assert chacha(words, 20) == Cipher(algorithms.ChaCha20(state[16:48], state[48:]), None).encryptor().update(
        bytes(64)
    )
    block, after = kernels().call("kf_masked_chacha", Out(64), InOut(state)).outputs
    assert (block, struct.unpack("<16I", after)) == (chacha(words, ROUNDS), (*words[:12], words[12] + 1, *words[13:]))


@pytest.mark.parametrize("d", [1, 4, 5, 10, 11])
def test_every_residue_is_compressed_exactly_from_extreme_shares(d):
    rng = np.random.default_rng(d)
    for block in np.resize(np.arange(Q), (105, 32)):
        first = rng.choice([-32768, 32767, *rng.integers(-32768, 32768, 6)], 32)
        second = (block - first) % Q + Q * rng.integers(-9, 8, 32)
        planes = np.zeros((24, 2), "<u4")
        for side, (x, offset) in enumerate(((first, 2 ** (31 - d) + 2 ** (19 - d)), (second, 0))):
            inputs = x.astype("<i2").tobytes(), np.full(32, offset, "<u4").tobytes()
            planes[:, side] = np.frombuffer(kernels().call("kf_masked_slice", Out(192), *inputs).outputs[0], "<u4")[::2]
        shares = kernels().call("kf_masked_add", Out(8 * d), planes[11 - d :].tobytes(), rng.bytes(100), d).outputs[0]
        top = np.bitwise_xor.reduce(np.frombuffer(shares, "<u4").reshape(d, 2), axis=1)
        found = [sum((int(top[i]) >> j & 1) << i for i in range(d)) for j in range(32)]
        assert found == [(((2 * x << d) + Q) // (2 * Q)) % 2**d for x in block.tolist()]


@pytest.mark.parametrize("eta", [2, 3])
@pytest.mark.parametrize("masks", [bytes(136), b"\xff" * 136, b"\0\0\0\x80" * 34, random.Random(2).randbytes(136)])
def test_noise_is_right_under_extreme_masks(eta, masks):
    words = np.frombuffer(random.Random(eta).randbytes(16 * eta + 8), "<u4").reshape(-1, 2)
    bits = int.from_bytes((words[:, 0] ^ words[:, 1]).tobytes(), "little")
    run = kernels().call(f"kf_masked_noise{eta}", InOut(bytes(64)), InOut(bytes(64)), words.tobytes(), masks)
    sides = np.frombuffer(b"".join(run.outputs), "<i2").reshape(2, 32)
    ones = [(bits >> eta * n & 2**eta - 1).bit_count() for n in range(64)]
    assert abs(sides).max() <= Q
    assert (sides.sum(axis=0) % Q).tolist() == [(a - b) % Q for a, b in zip(ones[::2], ones[1::2], strict=True)]


def test_an_export_keeps_masking_and_refuses_it_where_it_does_not_hold(tmp_path):
    def export(*options, status=0):
        return kemforge("export", "-o", tmp_path / "kf", *options, status=status).stderr

    assert "first order" in export("ml-kem-512", "--masked") and "first order" in export("--core", "cortex-m33")
    sources = [path for path in (tmp_path / "kf").rglob("*") if path.suffix in (".c", ".S")]
    entry = "kf_ml_kem_512_decaps_masked"
    assert Image(toolchain("cortex-m33").link(sources, [entry], ["-I", str(tmp_path / "kf")])).entry(entry)
    assert "not for cortex-m7" in export("--core", "cortex-m7", status=2)
    assert "speed profile" in export("--profile", "small", status=2) and "set of ML-KEM" in export("saber", status=2)
    export("--no-masked")
    assert not [*(tmp_path / "kf").rglob("*masked*.[chS]")]
