/* SPDX-License-Identifier: MIT */
#include "prepared.h"
#include "../../common/blank.h"
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "../../common/pack.h"
#include "../../common/random.h"
#include "../../common/unroll.h"
#include "polynomials.h"
#include "sampling.h"

#define TAG(format, k) (0x4b460000u + ((format) << 8) + (k)) /* "KF", the format and the rank: no byte looks erased */
#define PAGE_WORDS 16                                        /* 64 bytes, the smallest common page of flash */

#define BYTES_AT(prepared, word) ((const uint8_t *)((prepared) + (word)))
#define ROW(prepared, k, i) ((prepared) + KF_PREPARED_ROWS + KF_UNFOLDED((i) * (k)) * (KF_N / 2))

/* The sum of one word from each page of a key. It changes if a page is erased, or left from another key. */
static uint32_t probe(const kf_word *prepared, size_t words)
{
    uint32_t sum = 0;
    KF_UNROLLED
    for (size_t i = 1; i < words; i += PAGE_WORDS)
        sum += prepared[i];
    return sum;
}

static void seal(kf_word *prepared, unsigned k, size_t seal_at)
{
    prepared[seal_at] = probe(prepared, seal_at);
    prepared[0] = prepared[seal_at + 1] = TAG(2, k);
}

/* The mask of "these three words are blank". Those of a sound key are so with a probability below 2^-70. */
static KF_INLINE uint32_t blank_words(const kf_word at[3])
{
    const uint32_t fill = kf_mask_negative(at[0]);
    return ~kf_mask_nonzero((at[0] ^ fill) | (at[1] ^ fill) | (at[2] ^ fill));
}

/* Format 1 has no seal. All that can be asked is that no page is blank, nor its last eight bytes, which a whole key
 * fails with a probability below 2^-46. It has `words` words, and those from KF_PREPARED_Z(k) on are secret. */
static KF_NOINLINE uint32_t format_1_is_damaged(const kf_word *prepared, unsigned k, size_t words)
{
    const uint32_t a = prepared[words - 2], b = prepared[words - 1];
    uint32_t damaged = ~(kf_mask_nonzero(a | b) & kf_mask_nonzero(~(a & b)));
    const kf_word *at = prepared + 1;
    KF_UNROLLED
    for (; at < prepared + KF_PREPARED_H(k); at += PAGE_WORDS)
        if (at[0] + 1 <= 1) /* public, and rare */
            damaged |= blank_words(at);
    KF_ROLLED
    for (; at < prepared + words; at += PAGE_WORDS)
        damaged |= blank_words(at);
    return damaged;
}

/* Whether a key has a known tag and was stored whole. It reads nothing beyond a key of format 1. */
static KF_NOINLINE int is_whole(const kf_word *prepared, unsigned k, size_t rho_at, size_t seal_at)
{
    uint32_t damaged;
    if (prepared[0] == TAG(2, k))
        damaged = kf_mask_nonzero((prepared[seal_at] ^ probe(prepared, seal_at)) | (prepared[seal_at + 1] ^ TAG(2, k)));
    else if (prepared[0] == TAG(1, k))
        damaged = format_1_is_damaged(prepared, k, rho_at);
    else
        return 0;
    KF_DECLASSIFY_WORD(damaged); /* it is the return value, and the same for every whole key */
    return !damaged;
}

/* Earlier versions prepared blank keys too, so this also looks at the start and the end of t_hat. */
static int ek_is_usable(const kf_word *prepared, unsigned k)
{
    return !(blank_words(ROW(prepared, k, k)) | blank_words(prepared + KF_PREPARED_H(k) - 3));
}

static int is_whole_ek(const kf_word *prepared, unsigned k)
{
    return is_whole(prepared, k, KF_PREPARED_EK_RHO(k), KF_PREPARED_EK_SEAL(k)) && ek_is_usable(prepared, k);
}

static int is_whole_dk(const kf_word *prepared, unsigned k)
{
    return is_whole(prepared, k, KF_PREPARED_DK_RHO(k), KF_PREPARED_DK_SEAL(k)) && ek_is_usable(prepared, k) &&
           !kf_has_blank(BYTES_AT(prepared, KF_PREPARED_Z(k)), 32);
}

#define expand_row_contract \
    KF_REQUIRES(i < w->k)   \
    KF_SAMPLES_MATRIX(w, 1) \
    KF_GIVES(row, KF_N * w->k, 0, KF_Q - 1)
static KF_INLINE void expand_row(kf_ml_kem_workspace *w, kf_coefficient *row, unsigned i)
{
    const unsigned k = w->k;
    KF_ROLLED
    for (unsigned at = 0; at < k * KF_N; at += KF_PIECE(k))
        kf_copy(row + at, kf_ml_kem_sample_row(w, i, at), 2 * KF_PIECE(k));
}

/* Algorithm 14, lines 2 to 8, for a transposed matrix that is expected. */
static KF_NOINLINE void expand(kf_ml_kem_workspace *w, kf_word *prepared, const uint8_t *ek)
{
    const unsigned k = w->k;
    KF_ROLLED
    for (unsigned i = 0; i < k; i++)
        expand_row(w, (kf_coefficient *)ROW(prepared, k, i), i);
    kf_ml_kem_byte_decode((kf_coefficient *)ROW(prepared, k, k), ek, k);
}

static KF_NOINLINE void hash_secret_part(kf_ml_kem_workspace *w, uint8_t out[32], const kf_word *prepared)
{
    kf_hasher *const hasher = &w->sampler.hasher;
    kf_hasher_start(hasher, KF_SHA3_256);
    kf_hasher_absorb(hasher, BYTES_AT(prepared, KF_PREPARED_Z(w->k)), 32 + w->k * sizeof(kf_ntt_element));
    kf_hasher_result(hasher, out, 32);
}

KF_NOINLINE int kf_ml_kem_prepare_ek(kf_ml_kem_workspace *w, kf_word *prepared, const uint8_t *ek)
{
    const unsigned k = w->k;
    const uint8_t *const rho = ek + KF_VECTOR_BYTES(k);
    if (kf_ml_kem_check_ek(k, ek))
        return KF_ERROR_PUBLIC_KEY;
    kf_ml_kem_expect_matrix(w, rho, KF_TRANSPOSE);
    kf_ml_kem_h(w, (uint8_t *)(prepared + KF_PREPARED_H(k)), ek);
    expand(w, prepared, ek);
    kf_copy(prepared + KF_PREPARED_EK_RHO(k), rho, 32);
    seal(prepared, k, KF_PREPARED_EK_SEAL(k));
    return KF_OK;
}

KF_NOINLINE int kf_ml_kem_prepare_dk(kf_ml_kem_workspace *w, kf_word *prepared, const uint8_t *dk)
{
    const unsigned k = w->k;
    const uint8_t *const ek = dk + KF_DK_EK(k), *const rho = ek + KF_VECTOR_BYTES(k);
    if (kf_ml_kem_check_dk(w, dk))
        return KF_ERROR_SECRET_KEY;
    kf_ml_kem_expect_matrix(w, rho, KF_TRANSPOSE);
    expand(w, prepared, ek);
    kf_copy(prepared + KF_PREPARED_H(k), dk + KF_DK_H(k), 64); /* and z */
    kf_ml_kem_byte_decode((kf_coefficient *)(prepared + KF_PREPARED_S(k)), dk, k);
    kf_copy(prepared + KF_PREPARED_DK_RHO(k), rho, 32);
    hash_secret_part(w, (uint8_t *)(prepared + KF_PREPARED_DK_HASH(k)), prepared);
    seal(prepared, k, KF_PREPARED_DK_SEAL(k));
    return KF_OK;
}

#define row_differs_contract \
    KF_REQUIRES(i < w->k)    \
    KF_SAMPLES_MATRIX(w, 1)  \
    KF_READS(row, 2 * KF_N * w->k)
static KF_INLINE uint32_t row_differs(kf_ml_kem_workspace *w, const kf_word *row, unsigned i)
{
    const unsigned k = w->k;
    uint32_t differs = 0;
    KF_ROLLED
    for (unsigned at = 0; at < k * KF_N; at += KF_PIECE(k))
        differs |= kf_differ((const uint8_t *)kf_ml_kem_sample_row(w, i, at), BYTES_AT(row, at / 2), 2 * KF_PIECE(k));
    return differs;
}

/* Nonzero unless the matrix is that of rho, and h is the hash of t_hat and rho. All of these are public. */
#define public_part_differs_contract                 \
    KF_WRITES(&w->sampler, sizeof w->sampler)        \
    KF_WRITES(w->m, 32)                              \
    KF_WRITES_ROW(w)                                 \
    KF_WRITES_VECTOR(w)                              \
    KF_READS(prepared, 4 * KF_PREPARED_H(w->k) + 32) \
    KF_READS(rho, 32)
static KF_NOINLINE uint32_t public_part_differs(kf_ml_kem_workspace *w, const kf_word *prepared, const uint8_t rho[32])
{
    const unsigned k = w->k;
    uint32_t differs = 0;
    kf_ml_kem_expect_matrix(w, rho, KF_TRANSPOSE);
    KF_ROLLED
    for (unsigned i = 0; i < k; i++)
        differs |= row_differs(w, ROW(prepared, k, i), i);
    uint8_t *const t = (uint8_t *)w->vector;
    KF_ROLLED
    for (unsigned j = 0; j < k; j++) {
        const kf_coefficient *const t_hat = (const kf_coefficient *)ROW(prepared, k, k) + j * KF_N;
        KF_YIELD();
        KF_ROLLED
        for (unsigned n = 0; n < KF_N; n++)
            differs |= (uint16_t)t_hat[n] >> 12;
        kf_pack(t + KF_VECTOR_BYTES(j), (const uint16_t *)t_hat, KF_N, 12); /* unreduced, as the key was decoded */
    }
    kf_hasher *const hasher = &w->sampler.hasher;
    kf_hasher_start(hasher, KF_SHA3_256);
    kf_hasher_absorb(hasher, t, KF_VECTOR_BYTES(k));
    kf_hasher_absorb(hasher, rho, 32);
    kf_hasher_result(hasher, w->m, 32);
    return differs | kf_differ(w->m, BYTES_AT(prepared, KF_PREPARED_H(k)), 32);
}

KF_NOINLINE int kf_ml_kem_check_prepared_ek(kf_ml_kem_workspace *w, const kf_word *prepared)
{
    if (!is_whole_ek(prepared, w->k))
        return KF_ERROR_PUBLIC_KEY;
    if (prepared[0] == TAG(1, w->k))
        return KF_ERROR_OLD_FORMAT;
    return public_part_differs(w, prepared, BYTES_AT(prepared, KF_PREPARED_EK_RHO(w->k))) ? KF_ERROR_PUBLIC_KEY : KF_OK;
}

KF_NOINLINE int kf_ml_kem_check_prepared_dk(kf_ml_kem_workspace *w, const kf_word *prepared)
{
    if (!is_whole_dk(prepared, w->k))
        return KF_ERROR_SECRET_KEY;
    if (prepared[0] == TAG(1, w->k))
        return KF_ERROR_OLD_FORMAT;
    hash_secret_part(w, w->m, prepared);
    uint32_t damaged = kf_differ(w->m, BYTES_AT(prepared, KF_PREPARED_DK_HASH(w->k)), 32);
    KF_DECLASSIFY_WORD(damaged); /* it is the return value, and the same for every whole key */
    if (damaged || public_part_differs(w, prepared, BYTES_AT(prepared, KF_PREPARED_DK_RHO(w->k))))
        return KF_ERROR_SECRET_KEY;
    return KF_OK;
}

KF_NOINLINE int kf_ml_kem_encaps_prepared(kf_ml_kem_workspace *w, uint8_t *c, uint8_t key[32], const kf_word *prepared,
                                          const kf_rng *rng)
{
    const kf_k_pke_ek ek = {NULL, (const kf_coefficient *)(prepared + KF_PREPARED_ROWS)};
    if (!is_whole_ek(prepared, w->k))
        return KF_ERROR_PUBLIC_KEY;
    if (kf_random(rng, w->m, 32))
        return KF_ERROR_RNG;
    kf_ml_kem_encaps_internal(w, c, key, &ek, BYTES_AT(prepared, KF_PREPARED_H(w->k)));
    return KF_OK;
}

KF_NOINLINE int kf_ml_kem_decaps_prepared(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c,
                                          const kf_word *prepared)
{
    const unsigned k = w->k;
    const kf_ml_kem_dk parts = {{NULL, (const kf_coefficient *)(prepared + KF_PREPARED_S(k))},
                                {NULL, (const kf_coefficient *)(prepared + KF_PREPARED_ROWS)},
                                BYTES_AT(prepared, KF_PREPARED_H(k)),
                                BYTES_AT(prepared, KF_PREPARED_Z(k))};
    if (!is_whole_dk(prepared, k))
        return KF_ERROR_SECRET_KEY;
    kf_ml_kem_decaps_internal(w, key, c, &parts);
    return KF_OK;
}
