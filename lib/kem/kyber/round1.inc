/* SPDX-License-Identifier: MIT */
/* Kyber as submitted to round 1. It has q = 7681 and an NTT of eight layers, and its public key holds t compressed to
 * DU bits, outside the NTT domain. */
#define KEEP_CANDIDATES kf_kyber_reject_r1
#define KDF KF_SHA3_256
#define T_BYTES (K * 32 * DU)
#ifdef KF_SMALL
#define ROW_STACK (sizeof(element) + 64) /* of times_t() */
#endif

#define RING(name) kf_mod7681_##name
#define RING_STACK(part) KF_ASM_MOD7681_##part##_STACK
#define Q_BITS 13

#include "mod7681.h"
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
        times_matrix(&w, rho, i, MATRIX, REPLACE_SUM);
        ring_element *const t = ntt_inverse(&w.sum.f_hat);
        add_poly_cbd(t, w.seed, K + i);
        compress_encode(DU, ek + i * 32 * DU, t);
    }
    encode_vector(dk, &w);
}

/* sum = NTT(t) . vector */
static KF_NOINLINE void times_t(workspace *w, const uint8_t *ek)
{
#ifdef KF_SMALL
    element t;
    KF_ROLLED
    for (unsigned at = 0; at < K * KF_N; at += STEP) {
        if (at % KF_N == 0)
            ntt(decode_decompress(&t.f, ek + at / 8 * DU));
        multiply_step(w, t.f_hat.at + at % KF_N, at, REPLACE_SUM);
    }
#else
    KF_ROLLED
    for (unsigned j = 0; j < K; j++)
        ntt(decode_decompress(&w->row[j].f, ek + j * 32 * DU));
    times_elements(w, (ntt_element *)w->row);
#endif
}

#include "kyber.inc"
