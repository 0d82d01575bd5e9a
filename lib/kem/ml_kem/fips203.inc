/* ML-KEM (FIPS 203, 6 and 7): the transform around K-PKE, and the input checks. */
#define VERSION 3
#include "mod3329.h"
#include "../../common/unroll.h"
#include "pke.inc"

/* The modulus check (7.2). Adding 2^12 - Q to a field clears its top bit only if it is Q or more. The carry may
 * then spoil the next field, but the key has failed by then. */
KF_NOINLINE int ENTRY(check_pk)(const uint8_t *pk)
{
    const uint64_t each = 0x001001001001001; /* bit 0 of five fields; a word and its neighbours hold the rest */
    uint64_t wrapped = 0;
    KF_UNROLLED
    for (const uint8_t *end = pk + T_BYTES; pk < end; pk += 12) {
        const uint32_t middle = kf_load32(pk + 4);
        const uint64_t low = kf_load32(pk) | (uint64_t)middle << 32, high = middle >> 28 | (uint64_t)kf_load32(pk + 8)
                                                                                               << 4;
        wrapped |= (low & ~(low + (4096 - Q) * each)) | (high & ~(high + (4096 - Q) * (each & 0xfffffff)));
    }
    return wrapped & each << 11 ? KF_ERROR_PUBLIC_KEY : KF_OK;
}

/* The hash check (7.3). It reads only the public parts of the key. */
int ENTRY(check_sk)(const uint8_t *sk)
{
    uint8_t hash[32];
    kf_hash(KF_SHA3_256, hash, sizeof hash, SK_PK(sk), BYTES(PK));
    return kf_differ(hash, SK_HASH(sk), sizeof hash) ? KF_ERROR_SECRET_KEY : KF_OK;
}

/* Replaces the shared secret by J(z | ct) if the mask is set. */
static KF_NOINLINE void reject_if(uint32_t mask, workspace *w, uint8_t *ss, const uint8_t *z, const uint8_t *ct)
{
    kf_sponge sponge;
    kf_sponge_start(&sponge, KF_SHAKE256);
    kf_sponge_absorb(&sponge, z, 32);
    kf_sponge_absorb(&sponge, ct, BYTES(CT));
    kf_sponge_finish(&sponge);
    kf_sponge_squeeze(&sponge, w->message, 32);
    kf_copy_if(mask, ss, w->message, 32);
}

/* Algorithm 17, given H(pk), which may be in `ss`. */
static KF_INLINE int encapsulate(uint8_t *ct, uint8_t *ss, key pk, const uint8_t *hash, int prepared, const kf_rng *rng)
{
    workspace w;
    if (kf_random(rng, w.message, 32))
        return KF_ERROR_RNG;
    hash_to_seed(&w, ss, w.message, hash, 32);
    encrypt(&w, ct, NULL, pk, prepared);
    return KF_OK;
}

/* Algorithm 18. z follows H(pk). */
static KF_INLINE int decapsulate(uint8_t *ss, const uint8_t *ct, key s, key pk, const uint8_t *hash, int prepared)
{
    workspace w;
    decrypt(&w, ct, s, prepared);
    hash_to_seed(&w, ss, w.message, hash, 32);
    reject_if(encrypt(&w, NULL, ct, pk, prepared), &w, ss, hash + 32, ct);
    return KF_OK;
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    if (kf_random(rng, SK_HASH(sk), 64)) /* d | z, with d where H(pk) will go */
        return KF_ERROR_RNG;
    generate(pk, sk, SK_HASH(sk));
    return KF_OK;
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    if (ENTRY(check_pk)(pk))
        return KF_ERROR_PUBLIC_KEY;
    kf_hash(KF_SHA3_256, ss, 32, pk, BYTES(PK));
    return encapsulate(ct, ss, (key){.bytes = pk}, ss, 0, rng);
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    return decapsulate(ss, ct, (key){.bytes = sk}, (key){.bytes = SK_PK(sk)}, SK_HASH(sk), 0);
}

#include "../entry.inc"

int ENTRY(keypair_from_seed)(uint8_t *pk, uint8_t *sk, const uint8_t seed[64])
{
    generate(pk, sk, seed);
    kf_copy(SK_Z(sk), seed + 32, 32);
    scrub_keypair();
    return KF_OK;
}

#include "prepared.inc"
