/* SPDX-License-Identifier: MIT */
/* A number in a comment is a line of the standard's algorithm. */
#include "masked_kem.h"
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "../../common/random.h"
#include "../../common/wipe.h"
#include "../ml_kem/fips203.h"
#include "../ml_kem/polynomials.h"
#include "../ml_kem/sampling.h"

#define LANES (KF_SEED_WORDS / 2)

kf_masked_workspace *kf_masked_open(kf_masked_workspace *w, kf_ml_kem_workspace *plain, kf_ntt_element *vector,
                                    kf_masked_conversion *noise_eta1)
{
    kf_wipe(w, sizeof *w);
    w->plain = plain, w->noise_eta1 = noise_eta1;
    w->vector.side[0] = (kf_coefficient *)plain->vector, w->vector.side[1] = vector->at;
    w->sum.side[0] = w->sums[0].at, w->sum.side[1] = w->sums[1].at;
    return w;
}

static KF_INLINE kf_shares element(kf_shares vector, unsigned j)
{
    const kf_shares f = {{vector.side[0] + j * KF_N, vector.side[1] + j * KF_N}};
    return f;
}

static KF_INLINE kf_shares s_hat_of(uint32_t *dk, unsigned k)
{
    const kf_shares s_hat = {{(kf_coefficient *)(dk + KF_MASKED_S(k, 0)), (kf_coefficient *)(dk + KF_MASKED_S(k, 1))}};
    return s_hat;
}

/* Draws one share of `count` words and then the other, into shared words that are zero. */
static KF_NOINLINE int draw(kf_masked_workspace *w, kf_shared *x, size_t count, const kf_rng *rng)
{
    for (unsigned side = 0; side < 2; side++) {
        uint32_t *const drawn = (uint32_t *)&w->sums[side];
        const int status = kf_random(rng, (uint8_t *)drawn, 4 * count);
        kf_forget_share();
        if (status)
            return status;
        kf_masked_xor_words(&x->side[side], drawn, count);
    }
    kf_shared_refresh(&w->masks, x, count);
    return KF_OK;
}

/* (w->key, w->seed) = G(first | rest), where `first` is interleaved and is neither. */
static KF_NOINLINE void hash_g(kf_masked_workspace *w, const kf_shared *first, const uint8_t *rest, size_t length)
{
    kf_masked_hash(&w->sponge, &w->masks, KF_SHA3_512, first, rest, length);
    kf_shared_copy(w->key, w->sponge.keccak.state, KF_SEED_WORDS);
    kf_shared_copy(w->seed, w->sponge.keccak.state + KF_SEED_WORDS, KF_SEED_WORDS);
}

/* (K, r) = G(m | h) (algorithm 17, line 1, and algorithm 18, line 6). */
static KF_NOINLINE void hash_message(kf_masked_workspace *w, const uint8_t h[32])
{
    kf_shared_copy(w->planes, w->m, KF_SEED_WORDS);
    kf_masked_interleave(w->planes, LANES);
    hash_g(w, w->planes, h, 32);
    kf_wipe(w->planes, sizeof w->planes);
}

static KF_NOINLINE void give_key(kf_masked_workspace *w, uint8_t key[64])
{
    kf_masked_deinterleave(w->key, LANES);
    kf_shared_refresh(&w->masks, w->key, KF_SEED_WORDS);
    kf_wipe(key, 64);
    for (unsigned side = 0; side < 2; side++)
        kf_masked_side_to_bytes(key + 32 * side, &w->key->side[side], KF_SEED_WORDS);
}

/* K-PKE.Encrypt (algorithm 14) up to its compression. It leaves u[i], or v for i = k, in w->sum. */
static KF_NOINLINE void ciphertext_element(kf_masked_workspace *w, const uint8_t *ek, unsigned i)
{
    kf_ml_kem_workspace *const plain = w->plain;
    const unsigned k = plain->k;
    if (i == 0) {
        kf_ml_kem_expect_matrix(plain, ek + KF_VECTOR_BYTES(k), KF_TRANSPOSE); /* 3 */
        for (unsigned j = 0; j < k; j++)
            kf_masked_sample_ntt(w, element(w->vector, j), j); /* 9-12, 18: y_hat */
    }
    if (i == k)
        kf_ml_kem_byte_decode(plain->row, ek, k);                                                       /* 2 */
    kf_masked_multiply_row(w, i == k ? plain->row : kf_ml_kem_sample_row(plain, i, 0), KF_REPLACE_SUM); /* 19, 21 */
    kf_masked_ntt_inverse(w);
    kf_masked_add_noise(w, w->sum, 2, k + i); /* 13-17: e1[i], or e2 */
    if (i == k)
        kf_masked_add_message(w); /* 20, 21 */
}

/* The two shares of a public value are a mask and the value under it, so both may be seen. */
static KF_NOINLINE void reveal_rho(kf_masked_workspace *w, uint8_t rho[32])
{
    kf_masked_deinterleave(w->key, LANES);
    kf_shared_refresh(&w->masks, w->key, KF_SEED_WORDS);
    KF_DECLASSIFY(w->key, sizeof w->key); /* rho is part of the public key */
    for (unsigned n = 0; n < KF_SEED_WORDS; n++)
        kf_store32(rho + 4 * n, w->key[n].side[0] ^ w->key[n].side[1]);
    kf_forget_share();
}

static KF_NOINLINE void reveal_sum(kf_masked_workspace *w, uint8_t out[KF_POLY_BYTES])
{
    kf_ntt_element *const t_hat = &w->plain->sum.f_hat;
    kf_masked_refresh(w, w->sum, 1);
    KF_DECLASSIFY(w->sums, sizeof w->sums); /* t_hat is part of the public key */
    KF_ROLLED
    for (unsigned n = 0; n < KF_N; n++)
        t_hat->at[n] = (int16_t)(w->sum.side[0][n] + w->sum.side[1][n]);
    kf_ml_kem_byte_encode(out, t_hat, KF_TIMES_R);
    kf_forget_share();
}

/* Algorithms 19, 16 and 13. The vector is made where the key keeps it. */
KF_NOINLINE int kf_masked_keygen(kf_masked_workspace *w, uint8_t *ek, uint32_t *dk, const kf_rng *rng)
{
    kf_ml_kem_workspace *const plain = w->plain;
    const unsigned k = plain->k;
    kf_shared *const d_and_z = w->planes;
    if (kf_masks_start(&w->masks, rng) || draw(w, d_and_z, 2 * KF_SEED_WORDS, rng))
        return KF_ERROR_RNG;
    kf_masked_interleave(d_and_z, 2 * LANES);
    kf_shared_copy((kf_shared *)(dk + KF_MASKED_Z(k)), d_and_z + KF_SEED_WORDS, KF_SEED_WORDS);
    hash_g(w, d_and_z, &plain->k, 1); /* 1: (rho, sigma) = G(d | k) */
    reveal_rho(w, ek + KF_VECTOR_BYTES(k));
    kf_ml_kem_expect_matrix(plain, ek + KF_VECTOR_BYTES(k), KF_MATRIX);
    w->vector = s_hat_of(dk, k);
    for (unsigned j = 0; j < k; j++)
        kf_masked_sample_ntt(w, element(w->vector, j), j); /* 8-11, 16: s_hat */
    for (unsigned i = 0; i < k; i++) {
        kf_masked_sample_ntt(w, w->sum, k + i);                                      /* 12-15, 17: e_hat[i] */
        kf_masked_multiply_row(w, kf_ml_kem_sample_row(plain, i, 0), KF_ADD_TO_SUM); /* 3-7, 18 */
        reveal_sum(w, ek + KF_VECTOR_BYTES(i));                                      /* 19 */
    }
    kf_masked_refresh(w, w->vector, k);
    kf_copy(dk + KF_MASKED_EK, ek, KF_EK_BYTES(k));
    kf_ml_kem_h(plain, (uint8_t *)(dk + KF_MASKED_H(k)), ek);
    dk[0] = KF_MASKED_FORMAT(k);
    return KF_OK;
}

/* Algorithms 20 and 17. */
KF_NOINLINE int kf_masked_encaps(kf_masked_workspace *w, uint8_t *c, uint8_t key[64], const uint8_t *ek,
                                 const kf_rng *rng)
{
    kf_ml_kem_workspace *const plain = w->plain;
    if (kf_ml_kem_check_ek(plain->k, ek))
        return KF_ERROR_PUBLIC_KEY;
    if (kf_masks_start(&w->masks, rng) || draw(w, w->m, KF_SEED_WORDS, rng))
        return KF_ERROR_RNG;
    kf_ml_kem_h(plain, plain->m, ek);
    hash_message(w, plain->m);
    for (unsigned i = 0; i <= plain->k; i++) {
        ciphertext_element(w, ek, i);
        kf_masked_encode(w, c + i * 32 * plain->du, i < plain->k ? plain->du : plain->dv);
    }
    give_key(w, key);
    return KF_OK;
}

/* K-PKE.Decrypt (algorithm 15). It finds -w in place of the standard's w, since Compress_1 is the same for both. */
static KF_NOINLINE void decrypt(kf_masked_workspace *w, const uint8_t *c, kf_shares s_hat)
{
    kf_ml_kem_workspace *const plain = w->plain;
    for (unsigned j = 0; j < plain->k; j++, c += 32 * plain->du) {
        kf_decode_anywhere(plain->decompress_du, plain->du, kf_ml_kem_vector_slot(plain, j)->at, c, KF_N); /* 1, 3 */
        kf_ml_kem_transform_slot(plain, j);
    }
    kf_masked_multiply_key(w, s_hat); /* 6 */
    kf_masked_ntt_inverse(w);
    kf_copy(plain->row, c, 32u * plain->dv); /* aligned, so that no C need come near the share */
    plain->subtract_dv(w->sum.side[0], (const uint8_t *)plain->row, KF_N); /* 2, 4, 6: less v' */
    kf_forget_share();
    kf_masked_decode_message(w); /* 7 */
}

/* Tells both verdicts whether the ciphertext is the encryption of w->m. */
static KF_NOINLINE void verify(kf_masked_workspace *w, const uint8_t *c, const uint8_t *ek)
{
    const unsigned k = w->plain->k;
    for (unsigned n = 0; n < 2; n++) {
        w->verdicts[n].blocks_left = (k + 1) * (KF_N / KF_BLOCK);
        w->verdicts[n].equal.side[0] = UINT32_MAX;
        kf_shared_refresh(&w->masks, &w->verdicts[n].equal, 1);
    }
    for (unsigned i = 0; i <= k; i++) {
        ciphertext_element(w, ek, i);
        kf_masked_compare(w, c + i * 32 * w->plain->du, i < k ? w->plain->du : w->plain->dv);
    }
}

static KF_NOINLINE void reject_unless(kf_masked_workspace *w, kf_verdict *verdict)
{
    kf_shared missed = {{verdict->blocks_left, 0}};
    kf_shared_refresh(&w->masks, &missed, 1);
    kf_masked_and_not(&verdict->equal, &missed, kf_masks_take(&w->masks, 1), 1);
    kf_masked_spread(&verdict->equal, kf_masks_take(&w->masks, 10));
    kf_masked_select(w->key, w->rejection, &verdict->equal, kf_masks_take(&w->masks, KF_SEED_WORDS));
    kf_wipe(&missed, sizeof missed);
}

/* Whether the key is of another kind, was erased, or was not stored to its end. The test for blank bytes reads them, so
 * it takes each side of s_hat alone, and not z, whose sides are neighbours. */
static KF_NOINLINE int is_damaged(const uint32_t *dk, unsigned k)
{
    int damaged =
        dk[0] != KF_MASKED_FORMAT(k) || kf_has_blank((const uint8_t *)(dk + KF_MASKED_EK), KF_EK_BYTES(k) + 32);
    for (unsigned side = 0; side < 2; side++) {
        damaged |= kf_has_blank((const uint8_t *)(dk + KF_MASKED_S(k, side)), k * sizeof(kf_ntt_element));
        kf_forget_share();
    }
    return damaged;
}

/* Algorithm 18. K' is replaced by K_bar twice over, once for each verdict. */
KF_NOINLINE int kf_masked_decaps(kf_masked_workspace *w, uint8_t key[64], const uint8_t *c, uint32_t *dk,
                                 const kf_rng *rng)
{
    const unsigned k = w->plain->k;
    const uint8_t *const ek = (const uint8_t *)(dk + KF_MASKED_EK);
    kf_shared *const z = (kf_shared *)(dk + KF_MASKED_Z(k));
    if (is_damaged(dk, k))
        return KF_ERROR_SECRET_KEY;
    if (kf_masks_start(&w->masks, rng))
        return KF_ERROR_RNG;
    kf_masked_refresh(w, s_hat_of(dk, k), k);
    kf_shared_refresh(&w->masks, z, KF_SEED_WORDS);
    decrypt(w, c, s_hat_of(dk, k));                                                 /* 5: m' */
    hash_message(w, (const uint8_t *)(dk + KF_MASKED_H(k)));                        /* 6: (K', r') */
    kf_masked_hash(&w->sponge, &w->masks, KF_SHAKE256, z, c, KF_C_BYTES(w->plain)); /* 7 */
    kf_shared_copy(w->rejection, w->sponge.keccak.state, KF_SEED_WORDS);
    verify(w, c, ek);                  /* 8, 9 */
    reject_unless(w, &w->verdicts[0]); /* 10 */
    reject_unless(w, &w->verdicts[1]);
    give_key(w, key);
    return KF_OK;
}

KF_NOINLINE int kf_masked_import(kf_masked_workspace *w, uint32_t *dk, const uint8_t *plain, const kf_rng *rng)
{
    const unsigned k = w->plain->k;
    const uint8_t *const ek = plain + KF_DK_EK(k);
    const kf_shares s_hat = s_hat_of(dk, k);
    kf_shared *const z = (kf_shared *)(dk + KF_MASKED_Z(k));
    if (kf_has_blank(plain, KF_DK_Z(k)) || kf_has_blank(plain + KF_DK_Z(k), 32) || kf_ml_kem_check_ek(k, ek))
        return KF_ERROR_SECRET_KEY;
    kf_ml_kem_h(w->plain, w->plain->m, ek);
    if (kf_differ(w->plain->m, plain + KF_DK_H(k), 32))
        return KF_ERROR_SECRET_KEY;
    if (kf_masks_start(&w->masks, rng))
        return KF_ERROR_RNG;
    kf_wipe(dk, 4 * KF_MASKED_WORDS(k));
    kf_copy(dk + KF_MASKED_EK, ek, KF_EK_BYTES(k) + 32);
    kf_ml_kem_byte_decode(s_hat.side[0], plain, k);
    kf_masked_refresh(w, s_hat, k);
    kf_copy(w->plain->m, plain + KF_DK_Z(k), 32);
    kf_masked_xor_words(&z->side[0], (const void *)w->plain->m, KF_SEED_WORDS); /* the workspace aligns it */
    kf_shared_refresh(&w->masks, z, KF_SEED_WORDS);
    kf_masked_interleave(z, LANES);
    dk[0] = KF_MASKED_FORMAT(k);
    return KF_OK;
}
