/* SPDX-License-Identifier: MIT */
/* The public face of the sponge: it checks the order of the calls, and scrubs after each. */
#include "../common/wipe.h"
#include "sponge.h"

enum { ERASED, ABSORBING, SQUEEZING };
#define ENDLESS 0xff

typedef struct KF_MAY_ALIAS {
    kf_sponge sponge;
    uint8_t phase;
    uint8_t left; /* bytes of the digest not yet squeezed, or ENDLESS */
} hash;

typedef char fits_the_public_type[sizeof(hash) <= sizeof(kf_sha3) ? 1 : -1];

KF_DEFINE_SCRUBBER(scrub, KF_KECCAK_STACK)
KF_DEFINE_SCRUBBER(scrub_whole, KF_HASH_STACK)

/* A digest is half the capacity. An unknown function gives 0. */
static unsigned digest_bytes(unsigned function)
{
    if (function == KF_SHAKE128 || function == KF_SHAKE256)
        return ENDLESS;
    if (function == KF_SHA3_224 || function == KF_SHA3_256 || function == KF_SHA3_384 || function == KF_SHA3_512)
        return (200 - (function & 0xff)) / 2;
    return 0;
}

static int refuse(void *output, size_t length)
{
    kf_wipe(output, length);
    return KF_ERROR_ARGUMENT;
}

KF_ENTRY int kf_sha3_start(kf_sha3 *state, unsigned function)
{
    hash *const h = (hash *)state;
    if (!(h->left = (uint8_t)digest_bytes(function)))
        return refuse(state, sizeof *state);
    kf_sponge_start(&h->sponge, function);
    h->phase = ABSORBING;
    return KF_OK;
}

KF_ENTRY int kf_sha3_absorb(kf_sha3 *state, const uint8_t *in, size_t length)
{
    hash *const h = (hash *)state;
    if (h->phase != ABSORBING)
        return refuse(state, sizeof *state);
    kf_sponge_absorb(&h->sponge, in, length);
    scrub();
    return KF_OK;
}

KF_ENTRY int kf_sha3_squeeze(kf_sha3 *state, uint8_t *out, size_t length)
{
    hash *const h = (hash *)state;
    if ((h->phase != ABSORBING && h->phase != SQUEEZING) || (h->left != ENDLESS && length > h->left)) {
        kf_wipe(state, sizeof *state);
        return refuse(out, length);
    }
    if (h->phase == ABSORBING)
        kf_sponge_finish(&h->sponge);
    h->phase = SQUEEZING;
    if (h->left != ENDLESS)
        h->left = (uint8_t)(h->left - length);
    kf_sponge_squeeze(&h->sponge, out, length);
    scrub();
    return KF_OK;
}

KF_ENTRY int kf_sha3_hash(unsigned function, uint8_t *out, size_t out_length, const uint8_t *in, size_t in_length)
{
    const unsigned most = digest_bytes(function);
    if (!most || (most != ENDLESS && out_length > most))
        return refuse(out, out_length);
    kf_hash(function, out, out_length, in, in_length);
    scrub_whole();
    return KF_OK;
}
