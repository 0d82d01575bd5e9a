/* libFuzzer harness: damaged public keys, ciphertexts and secret keys, for the scheme that KEMFORGE_FUZZ names.
 *
 * The first byte of an input picks the target. The rest is XORed over honest objects, so that even a short input gets
 * past a format check. Every buffer is a heap block of its exact size, so AddressSanitizer sees any stray access.
 * test_decoders.py writes schemes.h from the catalogue. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include "schemes.h"

typedef struct {
    const char *name;
    size_t pk, sk, ct, ss;
    int explicit_rejection;
    int (*keypair)(uint8_t *, uint8_t *, const kf_rng *);
    int (*encaps)(uint8_t *, uint8_t *, const uint8_t *, const kf_rng *);
    int (*decaps)(uint8_t *, const uint8_t *, const uint8_t *);
    int (*check_pk)(const uint8_t *), (*check_sk)(const uint8_t *); /* where the scheme has them */
} scheme;

enum { PUBLIC_KEY, CIPHERTEXT, SECRET_KEY, CIPHERTEXT_AND_SECRET_KEY, TARGETS };

static const scheme schemes[] = {SCHEMES};
static const scheme *kem;
static uint8_t *honest_pk, *honest_sk, *honest_ct, *honest_ss;

/* Not random, so that a crash repeats. */
static int fill(void *context, uint8_t *out, size_t length)
{
    uint64_t *state = context;
    while (length--)
        *out++ = (uint8_t)((*state = *state * 6364136223846793005u + 1442695040888963407u) >> 56);
    return 0;
}

static uint8_t *block(size_t length)
{
    return memset(malloc(length), 0xa5, length);
}

/* A copy of `honest`, with as much of the input XORed over it as fits. */
static uint8_t *damaged(const uint8_t *honest, size_t length, const uint8_t **data, size_t *size)
{
    uint8_t *copy = memcpy(malloc(length), honest, length);
    for (size_t i = 0; i < length && *size; i++, --*size)
        copy[i] ^= *(*data)++;
    return copy;
}

static int is_zero(const uint8_t *bytes, size_t length)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, length - 1) == 0;
}

static void try_encaps(const uint8_t *data, size_t size)
{
    uint64_t state = 2;
    const kf_rng rng = {fill, &state};
    uint8_t *pk = damaged(honest_pk, kem->pk, &data, &size), *ct = block(kem->ct), *ss = block(kem->ss);
    const int status = kem->encaps(ct, ss, pk, &rng);
    assert(status == KF_OK || (status == KF_ERROR_PUBLIC_KEY && is_zero(ct, kem->ct) && is_zero(ss, kem->ss)));
    assert(!kem->check_pk || kem->check_pk(pk) == status);
    free(pk), free(ct), free(ss);
}

static void try_decaps(int target, const uint8_t *data, size_t size)
{
    size_t none = 0;
    uint8_t *ct = damaged(honest_ct, kem->ct, &data, target == SECRET_KEY ? &none : &size);
    uint8_t *sk = damaged(honest_sk, kem->sk, &data, target == CIPHERTEXT ? &none : &size), *ss = block(kem->ss);
    const int same_ct = !memcmp(ct, honest_ct, kem->ct), same_sk = !memcmp(sk, honest_sk, kem->sk);
    const int status = kem->decaps(ss, ct, sk);
    assert(status == KF_OK || is_zero(ss, kem->ss));
    assert(status == KF_OK || (status == KF_ERROR_CIPHERTEXT && kem->explicit_rejection) ||
           (status == KF_ERROR_SECRET_KEY && !same_sk));
    assert(!same_ct || !same_sk || (status == KF_OK && !memcmp(ss, honest_ss, kem->ss)));
    assert(!kem->check_sk || kem->check_sk(sk) == KF_OK || !same_sk);
    free(ct), free(sk), free(ss);
}

int LLVMFuzzerInitialize(void)
{
    const char *name = getenv("KEMFORGE_FUZZ");
    for (size_t i = 0; name && i < sizeof schemes / sizeof *schemes; i++)
        if (!strcmp(name, schemes[i].name))
            kem = schemes + i;
    assert(kem && "set KEMFORGE_FUZZ to the name of a scheme");

    uint64_t state = 1;
    const kf_rng rng = {fill, &state};
    honest_pk = block(kem->pk), honest_sk = block(kem->sk), honest_ct = block(kem->ct), honest_ss = block(kem->ss);
    return kem->keypair(honest_pk, honest_sk, &rng) || kem->encaps(honest_ct, honest_ss, honest_pk, &rng);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    if (data[0] % TARGETS == PUBLIC_KEY)
        try_encaps(data + 1, size - 1);
    else
        try_decaps(data[0] % TARGETS, data + 1, size - 1);
    return 0;
}
