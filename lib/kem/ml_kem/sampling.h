/* SPDX-License-Identifier: MIT */
/* Everything that ML-KEM gets from Keccak: the hashes of FIPS 203, 4.1, and the samples of 4.2.2.
 *
 * The scheme says what it will need as soon as the inputs are known, and collects each result later. sampling.c
 * ignores that notice, and works with one state as it is asked. sampling_x4.c implements this header instead where
 * there are vectors, and uses the notice to keep four states busy. It relies on these rules:
 *   - Noise is collected in the order of n, and the matrix in the order of its rows, each once and to the end.
 *   - At most one of H and J is expected at a time, and it is then collected with the same inputs. H may also be
 *     collected with no notice.
 *   - The scheme uses w->row only before its first call that collects something, and after the matrix's last row. */
#ifndef KF_ML_KEM_SAMPLING_H
#define KF_ML_KEM_SAMPLING_H

#include "workspace.h"

#if KF_FOUR_WAYS
#define KF_NOTICE
#else
#define KF_NOTICE static KF_INLINE
#endif

/* Comes before any other function on a workspace, whose memory holds anything. */
KF_NOTICE void kf_ml_kem_start_sampling(kf_ml_kem_workspace *w);

/* H(ek) will be wanted, and the first `ready` bytes of ek are final. It may be said again, with more bytes. */
KF_NOTICE void kf_ml_kem_expect_h(kf_ml_kem_workspace *w, const uint8_t *ek, size_t ready);

/* J(z | c) will be wanted. */
KF_NOTICE void kf_ml_kem_expect_j(kf_ml_kem_workspace *w, const uint8_t z[32], const uint8_t *c);

/* Noise for n < count will be wanted from the last G: with eta1 for n < with_eta1, and then with eta2. */
KF_NOTICE void kf_ml_kem_expect_noise(kf_ml_kem_workspace *w, unsigned with_eta1, unsigned count);

#if !KF_FOUR_WAYS
KF_NOTICE void kf_ml_kem_start_sampling(kf_ml_kem_workspace *w)
{
    (void)w;
}

KF_NOTICE void kf_ml_kem_expect_h(kf_ml_kem_workspace *w, const uint8_t *ek, size_t ready)
{
    (void)w, (void)ek, (void)ready;
}

KF_NOTICE void kf_ml_kem_expect_j(kf_ml_kem_workspace *w, const uint8_t z[32], const uint8_t *c)
{
    (void)w, (void)z, (void)c;
}

KF_NOTICE void kf_ml_kem_expect_noise(kf_ml_kem_workspace *w, unsigned with_eta1, unsigned count)
{
    (void)w, (void)with_eta1, (void)count;
}
#endif

/* The rows of A_hat will be wanted, or those of its transpose. rho is public, and stays where it is. */
enum { KF_MATRIX, KF_TRANSPOSE };
void kf_ml_kem_expect_matrix(kf_ml_kem_workspace *w, const uint8_t rho[32], int which);

/* out = H(ek). */
void kf_ml_kem_h(kf_ml_kem_workspace *w, uint8_t out[32], const uint8_t *ek);
#define kf_ml_kem_h_contract \
    KF_HASHES(w)             \
    KF_WRITES(out, 32)       \
    KF_READS(ek, KF_EK_BYTES(w->k))

/* out = J(z | c). */
void kf_ml_kem_j(kf_ml_kem_workspace *w, uint8_t out[32], const uint8_t z[32], const uint8_t *c);
#define kf_ml_kem_j_contract \
    KF_HASHES(w)             \
    KF_WRITES(out, 32)       \
    KF_READS(z, 32)          \
    KF_READS(c, KF_C_BYTES(w))

/* (out, seed) = G(first | second). The seed is kept for the noise. `out` may be either input. */
void kf_ml_kem_g(kf_ml_kem_workspace *w, uint8_t out[32], const uint8_t first[32], const uint8_t *second,
                 size_t second_bytes);
#define kf_ml_kem_g_contract                                        \
    KF_HASHES(w)                                                    \
    KF_WRITES(&w->sampler.noise_seed, sizeof w->sampler.noise_seed) \
    KF_WRITES(out, 32)                                              \
    KF_READS(first, 32)                                             \
    KF_READS(second, second_bytes)                                  \
    KF_MAY_OVERLAP(out, first)                                      \
    KF_MAY_OVERLAP(out, second)

/* SamplePolyCBD_eta(PRF_eta(seed, n)) (algorithm 8), which these store or add. */
KF_HIDDEN void kf_ml_kem_sample_cbd2(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n);
#define kf_ml_kem_sample_cbd2_contract \
    KF_HASHES(w)                       \
    KF_GIVES(f->at, KF_N, -2, 2)
KF_HIDDEN void kf_ml_kem_sample_cbd3(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n);
#define kf_ml_kem_sample_cbd3_contract \
    KF_HASHES(w)                       \
    KF_GIVES(f->at, KF_N, -3, 3)
void kf_ml_kem_add_cbd2(kf_ml_kem_workspace *w, kf_ring_element *f, unsigned n);
#define kf_ml_kem_add_cbd2_contract \
    KF_HASHES(w)                    \
    KF_ADDS(f->at, KF_N, -2, 2)

/* SampleNTT (algorithm 7) of row i, whose entries lie end to end: KF_PIECE(k) coefficients in [0, q), from `at` on.
 * They last until the next call. Nothing else may be collected in the middle of a row. */
const kf_coefficient *kf_ml_kem_sample_row(kf_ml_kem_workspace *w, unsigned i, unsigned at);
#define kf_ml_kem_sample_row_contract                                     \
    KF_REQUIRES(i < w->k && at < w->k * KF_N && at % KF_PIECE(w->k) == 0) \
    KF_REQUIRES(at % KF_N == 0 || KF_CAN_GO_ON(w))                        \
    KF_SAMPLES_MATRIX(w, 1)                                               \
    KF_GIVES(w->row, KF_PIECE(w->k), 0, KF_Q - 1)                         \
    KF_ENSURES(kf_result == w->row)                                       \
    KF_ENSURES(KF_CAN_GO_ON(w))

/* In `small`, an entry's next piece starts with what was kept beyond the last, and goes on in the same block. */
#ifdef KF_SMALL
#define KF_CAN_GO_ON(w)                                                                                           \
    (KF_HASHER_HAS_RATE(&w->sampler.hasher, KF_SHAKE128_RATE) && w->sampler.lanes_used <= KF_SHAKE128_RATE / 8 && \
     w->sampler.lanes_used % KF_GROUP_LANES == 0 && w->sampler.kept <= KF_OVERRUN &&                              \
     KF_WITHIN(w->row + KF_PIECE(w->k), w->sampler.kept, 0, KF_Q - 1))
#else
#define KF_CAN_GO_ON(w) 1
#endif

#endif
