"""A toy KEM with NIST's interface, for the commands that take anyone's sources."""

import hashlib

from kemforge.kat import Drbg, seeds
from kemforge.measure.foreign import link_sources
from support import toolchain

API = """#include "params.h"
#define @CRYPTO_PUBLICKEYBYTES SEED
#define @CRYPTO_SECRETKEYBYTES (SEED + 8)
#define @CRYPTO_CIPHERTEXTBYTES 16
#define @CRYPTO_BYTES sizeof(char[32])
#define @CRYPTO_ALGNAME "Toy [b]1"
"""
KEM = """#include <stdlib.h>
#include <string.h>
#include "api.h"
#include "fips202.h"
#include "randombytes.h"
int calls;
int @crypto_kem_keypair(unsigned char *pk, unsigned char *sk)
{
    randombytes(sk, SEED + 8);
    memcpy(pk, sk, SEED);
    return !++calls;
}
int @crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *key)
{
    volatile char large[300000];
    unsigned char *both = malloc(SEED + 16);
    if (!both)
        exit(111);
    large[0] = 0;
    memcpy(both, key, SEED);
    memcpy(both + SEED, ct, 16);
    shake256(ss, 32, both, SEED + 16);
    free(both);
    return large[0];
}
int @crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk)
{
    randombytes(ct, 16);
    return @crypto_kem_dec(ss, ct, pk);
}
"""
PREFIX = "PQCLEAN_TOY_CLEAN_"
SEED = seeds(1)[0]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def toy(folder, prefix="", kem=KEM, api=API, **more):
    files = {"api.h": api.replace("@", prefix), "params.h": "#define SEED 24\n", "kem.c": kem.replace("@", prefix)}
    return write(folder / "toy kem", files | {name.replace("_", "."): text for name, text in more.items()})


def build_sources(sources, include, tools):
    program = link_sources(sources, include, tools)
    return program.running_on(program.machine())


def require_toy(folder, *include, tools=None):
    case, random = build_sources([folder], include, tools or toolchain()).exchange(SEED).case, Drbg(SEED)
    assert (case.sk, case.ct) == (random(32), random(16))
    assert case.ss == hashlib.shake_256(case.pk + case.ct).digest(32)
