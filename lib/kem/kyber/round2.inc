/* SPDX-License-Identifier: MIT */
/* Kyber as submitted to round 2. It has ML-KEM's ring, but hashes d without k, and samples the matrix from 16-bit
 * candidates. */
#define KEEP_CANDIDATES kf_kyber_reject_r2
#define KDF KF_SHAKE256
#define T_BYTES (K * POLY_BYTES)

#define RING(name) kf_mod3329_##name
#define RING_STACK(part) KF_ASM_MOD3329_##part##_STACK
#define Q_BITS 12

#include "../ml_kem/mod3329.h"
#include "workspace.inc"

static KF_NOINLINE void k_pke_keygen(uint8_t *ek, uint8_t *dk, const uint8_t d[32])
{
    workspace w;
    uint8_t *const rho = ek + T_BYTES;
    hash_g(&w, rho, d, NULL, 0);
    KF_DECLASSIFY(rho, 32); /* it is part of the public key */
    sample_vector(&w);
    KF_ROLLED
    for (unsigned i = 0; i < K; i++) {
        ntt(sample_poly_cbd(&w.sum.f, w.seed, K + i));
        times_matrix(&w, rho, i, MATRIX, ADD_TO_SUM);
        byte_encode(ek + i * POLY_BYTES, &w.sum.f_hat, KF_TIMES_R);
    }
    encode_vector(dk, &w);
}

/* sum = t_hat . vector */
static KF_INLINE void times_t(workspace *w, const uint8_t *ek)
{
    times_encoded(w, ek);
}

#include "kyber.inc"
