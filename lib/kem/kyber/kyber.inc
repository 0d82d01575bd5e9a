/* SPDX-License-Identifier: MIT */
/* The transform around K-PKE in both rounds of Kyber. Unlike ML-KEM's, it hashes the message first and the ciphertext
 * last. round1.inc or round2.inc defines KDF and includes it. */
#include "pke.inc"

/* ss = KDF(key | H(ct)), where the key is the first half of `both`. */
static KF_INLINE void derive(uint8_t *ss, uint8_t both[64], const uint8_t *ct)
{
    hash_h(both + 32, ct, BYTES(CT));
    kf_hash(KDF, ss, 32, both, 64);
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    if (kf_random(rng, SK_Z(sk), 32)) /* d waits where z will go */
        return KF_ERROR_RNG;
    k_pke_keygen(pk, sk, SK_Z(sk));
    kf_copy(SK_PK(sk), pk, BYTES(PK));
    hash_h(SK_HASH(sk), pk, BYTES(PK));
    return kf_random(rng, SK_Z(sk), 32);
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    workspace w;
    uint8_t key[32], *const spent = (uint8_t *)&w.sum;
    if (kf_random(rng, w.m, 32))
        return KF_ERROR_RNG;
    hash_h(w.m, w.m, 32);
    hash_h(key, pk, BYTES(PK));
    hash_g(&w, key, w.m, key, 32);
    k_pke_encrypt(&w, ct, pk);
    kf_copy(spent, key, 32);
    derive(ss, spent, ct);
    return KF_OK;
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    workspace w;
    uint8_t candidate[32], *const spent = (uint8_t *)&w.sum;
    k_pke_decrypt(&w, ct, sk);
    hash_g(&w, candidate, w.m, SK_HASH(sk), 32);
    const uint32_t differs = k_pke_encrypt_differs(&w, ct, SK_PK(sk));
    kf_select_bytes(spent, differs, SK_Z(sk), candidate, 32);
    derive(ss, spent, ct);
    return KF_OK;
}

#define BLANK_SK(sk) (kf_has_blank(sk, BYTES(SK) - 32) || kf_has_blank(SK_Z(sk), 32))
#include "../entry.inc"
