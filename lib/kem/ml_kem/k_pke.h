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

/* Clauses for those two, and for the arrays of the workspace, which every algorithm overwrites. */
#define KF_TAKES_ROWS(rows, count) \
    KF_MAY_BE_NULL(rows)           \
    KF_TAKES(rows, KF_N * w->k * (count), -KF_FIELD_MAX, KF_FIELD_MAX)
#define KF_READS_EK(ek)                        \
    KF_MAY_BE_NULL(ek->bytes)                  \
    KF_READS(ek->bytes, KF_EK_BYTES(w->k))     \
    KF_TAKES_ROWS(ek->rows, w->k + !ek->bytes) \
    KF_REQUIRES(ek->bytes || ek->rows)         \
    KF_SAMPLES_MATRIX(w, !ek->rows)
#define KF_READS_DK(dk)                        \
    KF_MAY_BE_NULL(dk->bytes)                  \
    KF_READS(dk->bytes, KF_VECTOR_BYTES(w->k)) \
    KF_TAKES_ROWS(dk->row, 1)                  \
    KF_REQUIRES(!dk->bytes != !dk->row)
#define KF_WRITES_ARRAYS(w) \
    KF_WRITES_VECTOR(w)     \
    KF_WRITES_ROW(w)        \
    KF_WRITES_SUM(w)

/* K-PKE.KeyGen (algorithm 13). It writes KF_EK_BYTES(k) and KF_VECTOR_BYTES(k) bytes, and expects H(ek).
 * In `speed`, it also writes the k rows of A_hat's transpose to `rows`, unless that is null. */
void kf_k_pke_keygen(kf_ml_kem_workspace *w, uint8_t *ek, uint8_t *dk, const uint8_t d[32], kf_coefficient *rows);
#define kf_k_pke_keygen_contract              \
    KF_WRITES_ARRAYS(w)                       \
    KF_WRITES(&w->sampler, sizeof w->sampler) \
    KF_WRITES(ek, KF_EK_BYTES(w->k))          \
    KF_WRITES(dk, KF_VECTOR_BYTES(w->k))      \
    KF_READS(d, 32)                           \
    KF_MAY_BE_NULL(rows)                      \
    KF_GIVES(rows, KF_PIECE(1) == KF_N ? w->k * w->k * KF_N : 0, 0, KF_Q - 1)

/* Says that a key will be used to encrypt. It comes as early as it can. */
void kf_k_pke_expect(kf_ml_kem_workspace *w, const kf_k_pke_ek *ek);

/* K-PKE.Encrypt (algorithm 14). It writes KF_C_BYTES(w) bytes to c. If c is null it writes nothing, and returns the
 * mask of "the ciphertext is not `compared`". */
uint32_t kf_k_pke_encrypt(kf_ml_kem_workspace *w, uint8_t *c, const uint8_t *compared, const kf_k_pke_ek *ek);
#define kf_k_pke_encrypt_contract \
    KF_WRITES_ARRAYS(w)           \
    KF_READS_EK(ek)               \
    KF_RECHECKS(w)                \
    KF_MAY_BE_NULL(c)             \
    KF_WRITES(c, KF_C_BYTES(w))   \
    KF_READS(compared, c ? 0 : KF_C_BYTES(w))

/* K-PKE.Decrypt (algorithm 15). */
void kf_k_pke_decrypt(kf_ml_kem_workspace *w, const uint8_t *c, const kf_k_pke_dk *dk);
#define kf_k_pke_decrypt_contract \
    KF_WRITES_ARRAYS(w)           \
    KF_WRITES(w->m, 32)           \
    KF_READS_DK(dk)               \
    KF_READS(c, KF_C_BYTES(w))

/* The mask of "kf_k_pke_keygen() could not have written this pair": s, or e = t - A s, is not noise.
 * A_hat must be expected. */
uint32_t kf_k_pke_keys_differ(kf_ml_kem_workspace *w, const uint8_t *ek, const uint8_t *dk);
#define kf_k_pke_keys_differ_contract \
    KF_WRITES_ARRAYS(w)               \
    KF_SAMPLES_MATRIX(w, 1)           \
    KF_READS(ek, KF_EK_BYTES(w->k))   \
    KF_READS(dk, KF_VECTOR_BYTES(w->k))

#endif
