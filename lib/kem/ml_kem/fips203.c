/* SPDX-License-Identifier: MIT */
/* A number in a comment is a line of the standard's algorithm. */
#include "fips203.h"
#include "../../common/blank.h"
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "../../common/random.h"
#include "polynomials.h"
#include "sampling.h"

/* The seed may be the last 64 bytes of dk. */
KF_NOINLINE int kf_ml_kem_keygen_internal(kf_ml_kem_workspace *w, uint8_t *ek, uint8_t *dk, const uint8_t seed[64],
                                          kf_coefficient *rows)
{
    const unsigned k = w->k;
    if (kf_has_blank(seed, 32) || kf_has_blank(seed + 32, 32))
        return KF_ERROR_SECRET_KEY;
    kf_k_pke_keygen(w, ek, dk, seed, rows); /* 1 */
    if (ek != dk + KF_DK_EK(k))             /* 3: dk = dk_PKE | ek | H(ek) | z */
        kf_copy(dk + KF_DK_EK(k), ek, KF_EK_BYTES(k));
    kf_ml_kem_h(w, dk + KF_DK_H(k), ek);
    if (seed != dk + KF_DK_H(k))
        kf_copy(dk + KF_DK_Z(k), seed + 32, 32);
    return KF_OK;
}

KF_NOINLINE int kf_ml_kem_keygen(kf_ml_kem_workspace *w, uint8_t *ek, uint8_t *dk, const kf_rng *rng,
                                 kf_coefficient *rows)
{
    uint8_t *const seed = dk + KF_DK_H(w->k); /* d waits where H(ek) will go, and z is in its place */
    return kf_random(rng, seed, 64) || kf_ml_kem_keygen_internal(w, ek, dk, seed, rows) ? KF_ERROR_RNG : KF_OK;
}

void kf_ml_kem_encaps_internal(kf_ml_kem_workspace *w, uint8_t *c, uint8_t key[32], const kf_k_pke_ek *ek,
                               const uint8_t h[32])
{
    kf_ml_kem_g(w, key, w->m, h, 32); /* 1: (K, r) = G(m | H(ek)) */
    kf_k_pke_encrypt(w, c, NULL, ek); /* 2 */
}

KF_NOINLINE int kf_ml_kem_encaps(kf_ml_kem_workspace *w, uint8_t *c, uint8_t key[32], const uint8_t *ek,
                                 const kf_rng *rng)
{
    const kf_k_pke_ek encoded = {ek, NULL};
    if (kf_ml_kem_check_ek(w->k, ek))
        return KF_ERROR_PUBLIC_KEY;
    if (kf_random(rng, w->m, 32))
        return KF_ERROR_RNG;
    kf_k_pke_expect(w, &encoded);
    kf_ml_kem_h(w, key, ek);
    kf_ml_kem_encaps_internal(w, c, key, &encoded, key);
    return KF_OK;
}

/* In `speed` the ciphertexts are compared twice, and each verdict has a selection of its own. So no one instruction
 * that a glitch skips in either step lets K' out. `small` has no room for that. */
static KF_INLINE void start_recheck(kf_ml_kem_workspace *w)
{
#ifdef KF_SMALL
    (void)w;
#else
    w->recheck.differs = w->recheck.bytes = 0;
#endif
}

/* Were J then skipped, a rejection would otherwise give m'. */
static KF_INLINE void forget_message(kf_ml_kem_workspace *w)
{
    if (!KF_WITH_SMALL)
        kf_wipe(w->m, sizeof w->m);
}

static KF_INLINE void reject_by_recheck(kf_ml_kem_workspace *w, uint8_t candidate[32], const uint8_t rejection[32])
{
#ifdef KF_SMALL
    (void)w, (void)candidate, (void)rejection;
#else
    const uint32_t differs = kf_mask_nonzero(w->recheck.differs | (w->recheck.bytes ^ (uint32_t)KF_C_BYTES(w)));
    kf_select_bytes(candidate, differs, rejection, candidate, 32);
#endif
}

/* The caller's buffer gets only the final key: whoever could read K' of a rejected ciphertext there would have a
 * plaintext-checking oracle. */
static KF_INLINE void decaps_internal(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c, const kf_ml_kem_dk *dk)
{
    uint8_t candidate[32];
    start_recheck(w);
    kf_k_pke_expect(w, &dk->ek);
    kf_ml_kem_expect_j(w, dk->z, c);
    kf_k_pke_decrypt(w, c, &dk->dk);                                /* 5: m' */
    kf_ml_kem_g(w, candidate, w->m, dk->h, 32);                     /* 6: (K', r') = G(m' | h) */
    const uint32_t differs = kf_k_pke_encrypt(w, NULL, c, &dk->ek); /* 8, 9: c != c' */
    forget_message(w);
    kf_ml_kem_j(w, w->m, dk->z, c); /* 7: K_bar, over the spent message */
    reject_by_recheck(w, candidate, w->m);
    kf_select_bytes(key, differs, w->m, candidate, 32); /* 10, 12 */
}

void kf_ml_kem_decaps_internal(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c, const kf_ml_kem_dk *dk)
{
    decaps_internal(w, key, c, dk);
}

static int dk_is_blank(unsigned k, const uint8_t *dk)
{
    return kf_has_blank(dk, KF_DK_Z(k)) || kf_has_blank(dk + KF_DK_Z(k), 32);
}

KF_NOINLINE int kf_ml_kem_decaps(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c, const uint8_t *dk,
                                 const kf_coefficient *rows)
{
    const unsigned k = w->k;
    const kf_ml_kem_dk parts = {{dk, NULL}, {dk + KF_DK_EK(k), rows}, dk + KF_DK_H(k), dk + KF_DK_Z(k)}; /* 1-4 */
    if (dk_is_blank(k, dk))
        return KF_ERROR_SECRET_KEY;
    decaps_internal(w, key, c, &parts);
    return KF_OK;
}

KF_NOINLINE int kf_ml_kem_decaps_from_seed(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c,
                                           const uint8_t seed[64], uint8_t *dk)
{
    const int status = kf_ml_kem_keygen_internal(w, dk + KF_DK_EK(w->k), dk, seed, NULL);
    return status ? status : kf_ml_kem_decaps(w, key, c, dk, NULL);
}

KF_NOINLINE int kf_ml_kem_check_ek(unsigned k, const uint8_t *ek)
{
    KF_CHECK(kf_ml_kem_check_ek);
    return kf_ml_kem_exceeds_q(ek, k) || kf_has_blank(ek, KF_EK_BYTES(k)) ? KF_ERROR_PUBLIC_KEY : KF_OK;
}

KF_NOINLINE int kf_ml_kem_check_dk(kf_ml_kem_workspace *w, const uint8_t *dk)
{
    const unsigned k = w->k;
    const uint8_t *const ek = dk + KF_DK_EK(k);
    if (dk_is_blank(k, dk) || kf_ml_kem_check_ek(k, ek))
        return KF_ERROR_SECRET_KEY;
    kf_ml_kem_expect_matrix(w, ek + KF_VECTOR_BYTES(k), KF_MATRIX);
    kf_ml_kem_h(w, w->m, ek);
    uint32_t damaged = kf_differ(w->m, dk + KF_DK_H(k), 32) | kf_k_pke_keys_differ(w, ek, dk);
    KF_DECLASSIFY_WORD(damaged); /* it is the return value, and the same for every sound key */
    return damaged ? KF_ERROR_SECRET_KEY : KF_OK;
}

KF_NOINLINE int kf_ml_kem_ek_from_dk(kf_ml_kem_workspace *w, uint8_t *ek, const uint8_t *dk)
{
    const int status = kf_ml_kem_check_dk(w, dk);
    if (!status)
        kf_copy(ek, dk + KF_DK_EK(w->k), KF_EK_BYTES(w->k));
    return status;
}
