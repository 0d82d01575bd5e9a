/* SPDX-License-Identifier: MIT */
/* Hashing and sampling with one state, which is live for one hash or one entry of the matrix at a time. */
#include "sampling.h"

#if !KF_FOUR_WAYS

#define BLOCK_LANES (KF_SHAKE128_RATE / 8)

static KF_NOINLINE void hash(kf_hasher *hasher, unsigned function, const uint8_t *first, size_t first_bytes)
{
    kf_hasher_start(hasher, function);
    kf_hasher_absorb(hasher, first, first_bytes);
}

void kf_ml_kem_h(kf_ml_kem_workspace *w, uint8_t out[32], const uint8_t *ek)
{
    KF_CHECK(kf_ml_kem_h);
    hash(&w->sampler.hasher, KF_SHA3_256, ek, KF_EK_BYTES(w->k));
    kf_hasher_result(&w->sampler.hasher, out, 32);
}

void kf_ml_kem_j(kf_ml_kem_workspace *w, uint8_t out[32], const uint8_t z[32], const uint8_t *c)
{
    KF_CHECK(kf_ml_kem_j);
    hash(&w->sampler.hasher, KF_SHAKE256, z, 32);
    kf_hasher_absorb(&w->sampler.hasher, c, KF_C_BYTES(w));
    kf_hasher_result(&w->sampler.hasher, out, 32);
}

void kf_ml_kem_g(kf_ml_kem_workspace *w, uint8_t out[32], const uint8_t first[32], const uint8_t *second,
                 size_t second_bytes)
{
    KF_CHECK(kf_ml_kem_g);
    hash(&w->sampler.hasher, KF_SHA3_512, first, 32);
    kf_hasher_absorb(&w->sampler.hasher, second, second_bytes);
    kf_hasher_result_and_seed(&w->sampler.hasher, out, &w->sampler.noise_seed);
}

/* The first block of PRF(seed, n) = SHAKE256(seed | n). */
static KF_INLINE const kf_lane *prf(kf_ml_kem_sampler *s, unsigned n)
{
    return kf_hasher_first_block(&s->hasher, KF_SHAKE256, &s->noise_seed, n, 1);
}

void kf_ml_kem_sample_cbd2(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n)
{
    KF_CHECK(kf_ml_kem_sample_cbd2);
    kf_ml_kem_noise2(f->at, prf(&w->sampler, n));
    kf_hasher_end(&w->sampler.hasher);
}

void kf_ml_kem_add_cbd2(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n)
{
    KF_CHECK(kf_ml_kem_add_cbd2);
    kf_ml_kem_add_noise2(f->at, prf(&w->sampler, n));
    kf_hasher_end(&w->sampler.hasher);
}

void kf_ml_kem_sample_cbd3(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n)
{
    KF_CHECK(kf_ml_kem_sample_cbd3);
    uint8_t *const bytes = KF_NOISE3_INPUT(f->at);
    kf_keccak_extract(bytes, prf(&w->sampler, n), KF_SHAKE256_RATE / 8);
    kf_keccak_extract(bytes + KF_SHAKE256_RATE, kf_hasher_next_block(&w->sampler.hasher), (192 - KF_SHAKE256_RATE) / 8);
    kf_hasher_end(&w->sampler.hasher);
    kf_ml_kem_noise3(f->at);
}

/* The first block of the XOF for entry j of row i. That of A_hat[i, j] is SHAKE128(rho | j | i). */
static KF_INLINE const kf_lane *xof(kf_ml_kem_sampler *s, const kf_seed *rho, unsigned i, unsigned j)
{
    return kf_hasher_first_block(&s->hasher, KF_SHAKE128, rho, s->transposed ? i | j << 8 : j | i << 8, 2);
}

void kf_ml_kem_expect_matrix(kf_ml_kem_workspace *w, const uint8_t rho[32], int which)
{
    w->sampler.transposed = which == KF_TRANSPOSE;
#ifdef KF_SMALL
    w->sampler.rho = rho;
#else
    kf_hasher_seed(&w->sampler.rho, rho);
#endif
}

#ifdef KF_SMALL

/* Moves eight coefficients down by a piece. `volatile` keeps the loads together, since one after a store is slow. */
#define move_down_contract \
    KF_READS(to, 48)       \
    KF_COPIES(to, to + 16, 16)
static KF_INLINE void move_down(kf_coefficient *to)
{
    volatile kf_word *const p = kf_pairs(to);
    const uint32_t a = p[8], b = p[9], c = p[10], d = p[11];
    p[0] = a, p[1] = b, p[2] = c, p[3] = d;
}

const kf_coefficient *kf_ml_kem_sample_row(kf_ml_kem_workspace *w, unsigned i, unsigned at)
{
    KF_CHECK(kf_ml_kem_sample_row);
    kf_ml_kem_sampler *const s = &w->sampler;
    kf_coefficient *const row = w->row, *const full = row + KF_PIECE(w->k), *end = row;
    const kf_lane *const block = kf_hasher_block(&s->hasher), *lanes = block;
    if (at % KF_N) { /* what was kept beyond the last piece starts this one */
        move_down(row);
        if (s->kept > 8)
            move_down(row + 8);
        end += s->kept, lanes += s->lanes_used;
    } else {
        kf_seed *const rho = kf_hasher_spare_seed(&s->hasher);
        kf_hasher_seed(rho, s->rho);
        xof(s, rho, i, at / KF_N);
    }
    KF_INVARIANT(KF_IS_IN(end, row, KF_PIECE(w->k) - 1) && KF_WITHIN(row, end - row, 0, KF_Q - 1) &&
                     KF_IS_IN(lanes, block, BLOCK_LANES) && (lanes - block) % KF_GROUP_LANES == 0 &&
                     KF_HASHER_HAS_RATE(&s->hasher, KF_SHAKE128_RATE),
                 end, lanes, s->hasher, KF_COEFFICIENTS_BY_CALLEES);
    for (;;) {
        if (lanes == block + BLOCK_LANES)
            lanes = kf_hasher_next_block(&s->hasher);
        end = kf_ml_kem_reject(end, full, lanes, lanes + KF_GROUP_LANES);
        lanes += KF_GROUP_LANES;
        if (end >= full)
            break;
    }
    s->kept = (uint8_t)(end - full), s->lanes_used = (uint8_t)(lanes - block);
    if ((at + KF_PIECE(w->k)) % KF_N == 0)
        kf_hasher_end(&s->hasher);
    return row;
}

#else

#define sample_ntt_contract                   \
    KF_WRITES(&s->hasher, sizeof s->hasher)   \
    KF_WRITES(a_hat, 2 * (KF_N + KF_OVERRUN)) \
    KF_GIVES(a_hat, KF_N, 0, KF_Q - 1)
static KF_INLINE void sample_ntt(kf_ml_kem_sampler *s, kf_coefficient *a_hat, unsigned i, unsigned j)
{
    const kf_coefficient *const full = a_hat + KF_N;
    const kf_lane *const block = xof(s, &s->rho, i, j);
    KF_INVARIANT(KF_IS_IN(a_hat, full - KF_N, KF_N - 1) && KF_HASHER_HAS_RATE(&s->hasher, KF_SHAKE128_RATE) &&
                     KF_WITHIN(full - KF_N, KF_N - (full - a_hat), 0, KF_Q - 1),
                 a_hat, s->hasher, KF_COEFFICIENTS_BY_CALLEES);
    for (;;) {
        a_hat = kf_ml_kem_reject(a_hat, full, block, block + BLOCK_LANES);
        if (a_hat >= full)
            break;
        kf_hasher_next_block(&s->hasher);
    }
    kf_hasher_end(&s->hasher);
}

const kf_coefficient *kf_ml_kem_sample_row(kf_ml_kem_workspace *w, unsigned i, unsigned at)
{
    KF_CHECK(kf_ml_kem_sample_row);
    (void)at;
    KF_ROLLED
    for (unsigned j = 0; j < w->k; j++)
        sample_ntt(&w->sampler, w->row + j * KF_N, i, j);
    return w->row;
}

#endif
#endif
