/* SPDX-License-Identifier: MIT */
/* K-PKE (FIPS 203, section 5). The message is w->m, and the randomness is the seed that kf_ml_kem_g() last kept. */
#ifndef KF_ML_KEM_K_PKE_H
#define KF_ML_KEM_K_PKE_H

#include "workspace.h"

/* An encryption key, as its bytes, as the polynomials that they stand for, or as some of each. */
typedef struct {
    const uint8_t *bytes;       /* KF_EK_BYTES(k); or null, and then t_hat follows the rows as one more */
    const kf_coefficient *rows; /* of A_hat's transpose; or null, and then they are sampled from the key's rho */
} kf_k_pke_ek;

/* A decryption key s_hat. Just one of these is not null. */
typedef struct {
    const uint8_t *bytes; /* KF_VECTOR_BYTES(k) */
    const kf_coefficient *row;
} kf_k_pke_dk;

/* K-PKE.KeyGen (algorithm 13). It writes KF_EK_BYTES(k) and KF_VECTOR_BYTES(k) bytes, and expects H(ek).
 * In `speed`, it also writes the k rows of A_hat's transpose to `rows`, unless that is null. */
void kf_k_pke_keygen(kf_ml_kem_workspace *w, uint8_t *ek, uint8_t *dk, const uint8_t d[32], kf_coefficient *rows);

/* Says that a key will be used to encrypt. It comes as early as it can. */
void kf_k_pke_expect(kf_ml_kem_workspace *w, const kf_k_pke_ek *ek);

/* K-PKE.Encrypt (algorithm 14). It writes KF_C_BYTES(w) bytes to c. If c is null it writes nothing, and returns the
 * mask of "the ciphertext is not `compared`". */
uint32_t kf_k_pke_encrypt(kf_ml_kem_workspace *w, uint8_t *c, const uint8_t *compared, const kf_k_pke_ek *ek);

/* K-PKE.Decrypt (algorithm 15). */
void kf_k_pke_decrypt(kf_ml_kem_workspace *w, const uint8_t *c, const kf_k_pke_dk *dk);

/* The mask of "kf_k_pke_keygen() could not have written this pair": s, or e = t - A s, is not noise.
 * A_hat must be expected. */
uint32_t kf_k_pke_keys_differ(kf_ml_kem_workspace *w, const uint8_t *ek, const uint8_t *dk);

#endif
