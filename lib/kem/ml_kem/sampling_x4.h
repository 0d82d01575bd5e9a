/* SPDX-License-Identifier: MIT */
/* What sampling_x4.c keeps between calls. It stands in for sampling.c under KF_FOUR_WAYS. */
#ifndef KF_ML_KEM_SAMPLING_X4_H
#define KF_ML_KEM_SAMPLING_X4_H

#include "../../hash/hasher.h"
#include "ml_kem_sample_x4.h"

#if KF_FOUR_WAYS

/* Jobs that are started and collected in order, but may finish in any. */
typedef struct {
    uint8_t count, started, collected;
    uint16_t done; /* a bit for each */
} kf_ml_kem_queue;

typedef struct {
    kf_keccak_x4 x4;
    kf_hasher hasher; /* H or J, while it holds no way */
    const uint8_t *input;
    size_t unread, ready; /* bytes of its input: all that are left, and those of them that are final */
    kf_seed noise_seed, rho;
    kf_ml_kem_queue noise, entries;
    uint16_t filled[KF_WAYS]; /* coefficients of an entry, or lanes of noise */
    uint8_t job[KF_WAYS], number[KF_WAYS];
    uint8_t hash_way; /* where H or J is, or KF_WAYS if it is in the hasher */
    uint8_t transposed, with_eta1, noise_first, expects_hash;
} kf_ml_kem_sampler;

/* Encaps can use no row until H(ek) has ended, so rows wait. With the vector they take 6 KB at most. After them lies
 * the PRF's output for four polynomials, whose eta is 3 only if k is 2. */
#define KF_HELD_ROWS(k) ((k) == 3 ? 3u : 2u)
#define KF_ROW_WORDS(k) (KF_HELD_ROWS(k) * (k)*KF_N / 2 + KF_WAYS * 16 * ((k) == 2 ? 3u : 2u))

/* The deepest kernel, with the frames of the steps that lead to it. */
#define KF_WAYS_STACK KF_MAX(KF_ASM_KECCAK_X4_STACK, KF_ASM_KECCAK_X4_ABSORB_STACK)
#define KF_SAMPLER_STACK (64 + KF_MAX(KF_HASHER_STACK, KF_MAX(KF_WAYS_STACK, 96 + KF_ASM_ML_KEM_SAMPLE_X4_STACK)))

#endif
#endif
