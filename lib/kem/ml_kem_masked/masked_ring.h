/* SPDX-License-Identifier: MIT */
/* Polynomials in two shares modulo q, and the workspace of masked ML-KEM. A linear step is the plain kernel, once for
 * each share. The steps that are not linear go through their blocks of coefficients in a random order. */
#ifndef KF_MASKED_RING_H
#define KF_MASKED_RING_H

#include "../ml_kem/workspace.h"
#include "masked_hash.h"

/* The two shares of a polynomial or a vector. No place ever holds first one share and then the other. */
typedef struct {
    kf_coefficient *side[2];
} kf_shares;

/* A ciphertext is sound if every bit of `equal` is still set, and no block is left to compare. */
typedef struct {
    kf_shared equal;
    volatile uint32_t blocks_left;
} kf_verdict;

typedef struct {
    kf_ml_kem_workspace *plain; /* for the matrix and all else that is public; its vector is share 0 of ours */
    kf_masked_conversion *noise_eta1;
    kf_shares vector, sum;
    kf_masks masks;
    kf_masked_sponge sponge;
    kf_shared m[KF_SEED_WORDS];
    kf_shared seed[KF_SEED_WORDS], key[KF_SEED_WORDS], rejection[KF_SEED_WORDS]; /* r, K and K_bar, interleaved */
    kf_verdict verdicts[2]; /* each is reached on its own, so that no one skipped instruction can turn both */
    kf_shared planes[KF_PLANES], compressed[KF_PLANES - KF_EXTRA_PLANES];
    kf_ring_element sums[2];
} kf_masked_workspace;

/* Adds a fresh mask to one share of `count` polynomials and takes it from the other. Both come out centred. */
void kf_masked_refresh(kf_masked_workspace *w, kf_shares f, unsigned count);

/* f += SamplePolyCBD_eta(PRF_eta(w->seed, n)). Each share gains at most q. */
void kf_masked_add_noise(kf_masked_workspace *w, kf_shares f, unsigned eta, unsigned n);

/* f = NTT(SamplePolyCBD_eta1(PRF_eta1(w->seed, n))). */
void kf_masked_sample_ntt(kf_masked_workspace *w, kf_shares f, unsigned n);

/* w->sum += Decompress_1(ByteDecode_1(w->m)). */
void kf_masked_add_message(kf_masked_workspace *w);

/* w->sum = (a public row . w->vector + weight w->sum) / R. */
void kf_masked_multiply_row(kf_masked_workspace *w, const kf_coefficient *row, int32_t weight);

/* w->sum = (s_hat . the plain workspace's vector) / R. */
void kf_masked_multiply_key(kf_masked_workspace *w, kf_shares s_hat);

void kf_masked_ntt_inverse(kf_masked_workspace *w);

/* Three uses of Compress_d(w->sum). The first makes w->m, with d = 1. The second writes the public encoding. The third
 * tells both verdicts whether the encoding would be these bytes. */
void kf_masked_decode_message(kf_masked_workspace *w);
void kf_masked_encode(kf_masked_workspace *w, uint8_t *out, unsigned d);
void kf_masked_compare(kf_masked_workspace *w, const uint8_t *bytes, unsigned d);

#endif
