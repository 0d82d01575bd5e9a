"""The hashes and the cipher that `bench --sources` lends, against hashlib and `cryptography`."""

import hashlib
import random
from functools import cache

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from support import machine

from kemforge.build import Source
from kemforge.files import ROOT
from kemforge.sim import InOut, Out

SHIMS = ROOT / "src/kemforge/measure/shims"
DATA = random.Random(1).randbytes(400)
LENGTHS = (0, 1, 55, 56, 64, 111, 112, 136, 168, 400)
STEPS = """
#include "aes.h"
#include "fips202.h"
#include "sha2.h"
#define SHA2(name, block) void in_steps_##name(uint8_t *out, const uint8_t *in, size_t n) { \\
    name##ctx a, b; name##_inc_init(&a); name##_inc_blocks(&a, in, n / block); name##_inc_ctx_clone(&b, &a); \\
    name##_inc_ctx_release(&a); name##_inc_finalize(out, &b, in + n / block * block, n % block); }
#define HALVES(name) name##incctx a, b; name##_inc_init(&a); name##_inc_absorb(&a, in, n / 2); \\
    name##_inc_ctx_clone(&b, &a); name##_inc_ctx_release(&a); name##_inc_absorb(&b, in + n / 2, n - n / 2);
#define SHA3(name) void in_steps_##name(uint8_t *out, const uint8_t *in, size_t n) { \\
    HALVES(name) name##_inc_finalize(out, &b); }
#define SHAKE(name) void in_steps_##name(uint8_t *out, size_t size, const uint8_t *in, size_t n) { HALVES(name) \\
    name##_inc_finalize(&b); name##_inc_squeeze(out, 3, &b); name##_inc_squeeze(out + 3, size - 3, &b); } \\
    void in_blocks_##name(uint8_t *out, size_t size, const uint8_t *in, size_t n) { name##ctx a, b; \\
    name##_absorb(&a, in, n); name##_squeezeblocks(out, 1, &a); name##_ctx_clone(&b, &a); name##_ctx_release(&a); \\
    name##_squeezeblocks(out + size / 3, 2, &b); }
#define AES(name) void in_steps_##name(uint8_t *ecb, uint8_t *ctr, const uint8_t *key) { name##ctx a; \\
    name##_ecb_keyexp(&a, key); name##_ecb(ecb, ecb, 2, &a); name##_ctx_release(&a); \\
    name##_ctr_keyexp(&a, key); name##_ctr(ctr, 37, key, &a); }
SHA2(sha224, 64) SHA2(sha256, 64) SHA2(sha384, 128) SHA2(sha512, 128) SHA3(sha3_256) SHA3(sha3_384) SHA3(sha3_512)
SHAKE(shake128) SHAKE(shake256) AES(aes128) AES(aes192) AES(aes256)
"""
HASHES = ("sha224", "sha256", "sha384", "sha512", "sha3_256", "sha3_384", "sha3_512")
SHAKES = {"shake128": 168, "shake256": 136}


@cache
def shims():
    entries = [*HASHES, *SHAKES, "cshake128_simple", "cshake256_simple", *(f"in_blocks_{name}" for name in SHAKES)]
    entries += [f"in_steps_{name}" for name in (*HASHES, *SHAKES, "aes128", "aes192", "aes256")]
    parts = ["hash/sponge.h", "hash/sha512.h", "common/bytes.h", *SHIMS.glob("*.c"), Source("steps.c", STEPS)]
    return machine(parts, entries, flags=[f"-I{SHIMS}", "-fno-strict-aliasing"])


@pytest.mark.parametrize("name", HASHES)
def test_hashes(name):
    for length in LENGTHS:
        wanted = hashlib.new(name, DATA[:length]).digest()
        for function in (name, f"in_steps_{name}"):
            assert shims().call(function, Out(len(wanted)), DATA[:length], length, offset=1).outputs == [wanted]


@pytest.mark.parametrize("name", SHAKES)
def test_shake(name):
    size = 3 * SHAKES[name]
    for length in LENGTHS:
        wanted = hashlib.new(name.replace("shake", "shake_"), DATA[:length]).digest(size)
        for function in (name, f"in_steps_{name}", f"in_blocks_{name}"):
            assert shims().call(function, Out(size), size, DATA[:length], length).outputs == [wanted]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("cshake128_simple", "68e3c7876a2aea2b6fe91b63fc366507"),
        ("cshake256_simple", "05530e9a8cba4b0296a02cdda1bb65dc"),
    ],
)
def test_simple_cshake(name, wanted):
    """The digests are PyCryptodome's, with the customisation string 34 12."""
    assert shims().call(name, Out(16), 16, 0x1234, b"abc", 3).outputs[0].hex() == wanted


@pytest.mark.parametrize("size", [16, 24, 32])
def test_aes(size):
    key = DATA[:size]
    ecb, ctr = (Cipher(algorithms.AES(key), mode).encryptor() for mode in (modes.ECB(), modes.CTR(key[:12] + bytes(4))))
    run = shims().call(f"in_steps_aes{8 * size}", InOut(DATA[-32:]), Out(37), key)
    assert run.outputs == [ecb.update(DATA[-32:]), ctr.update(bytes(37))]
