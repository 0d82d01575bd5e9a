/* SPDX-License-Identifier: MIT */
/* Polynomials and vectors under the names of FIPS 203, 4.2.1 and 4.3. Each operation is a kernel of mod3329.h.
 * Bytes may lie at any address. */
#ifndef KF_ML_KEM_POLYNOMIALS_H
#define KF_ML_KEM_POLYNOMIALS_H

#include "../../common/yield.h"
#include "misaligned.h"
#include "workspace.h"

/* NTT (algorithm 9), in place. */
static KF_INLINE kf_ntt_element *kf_ml_kem_ntt(kf_ring_element *f)
{
    kf_coefficient *const poly = f->at;
    const uint32_t *const roots = kf_mod3329_forward_roots;
    KF_CHECK(kf_mod3329_forward);
    KF_YIELD();
    kf_mod3329_forward(poly, roots);
    return (kf_ntt_element *)f;
}

/* NTT^-1 (algorithm 10) of a sum of products, in place. It removes the factor 1 / R that products carry. */
static KF_INLINE kf_ring_element *kf_ml_kem_ntt_inverse(kf_ntt_element *product)
{
    kf_coefficient *const poly = product->at;
    const uint32_t *const roots = kf_mod3329_inverse_roots;
    KF_CHECK(kf_mod3329_inverse);
    KF_YIELD();
    kf_mod3329_inverse(poly, roots);
    return (kf_ring_element *)product;
}

/* ByteEncode_12 (algorithm 5) of f_hat times a factor: KF_TIMES_ONE, or for a sum of products KF_TIMES_R. */
void kf_ml_kem_byte_encode(uint8_t out[KF_POLY_BYTES], const kf_ntt_element *f_hat, uint32_t times);
#define kf_ml_kem_byte_encode_contract                        \
    KF_REQUIRES(times == KF_TIMES_ONE || times == KF_TIMES_R) \
    KF_TAKES(f_hat->at, KF_N, INT16_MIN, INT16_MAX)           \
    KF_WRITES(out, KF_POLY_BYTES)

/* ByteDecode_12 (algorithm 6) of `count` polynomials. */
void kf_ml_kem_byte_decode(kf_coefficient *v_hat, const uint8_t *in, unsigned count);
#define kf_ml_kem_byte_decode_contract                                \
    KF_REQUIRES(count == 1 || count == 2 || count == 3 || count == 4) \
    KF_READS(in, KF_VECTOR_BYTES(count))                              \
    KF_GIVES(v_hat, KF_N *count, 0, KF_FIELD_MAX)

/* Whether ByteDecode_12 of `count` polynomials would find a field of q or more. The bytes are public. */
int kf_ml_kem_exceeds_q(const uint8_t *in, unsigned count);
#define kf_ml_kem_exceeds_q_contract                    \
    KF_REQUIRES(count == 2 || count == 3 || count == 4) \
    KF_READS(in, KF_VECTOR_BYTES(count))

/* The mask of "ByteEncode_d(Compress_d(w->sum)) is not these bytes". The encoding is secret, and never whole in
 * memory. In `speed` it is compared a second time, into w->recheck. */
uint32_t kf_ml_kem_compressed_differs(kf_ml_kem_workspace *w, kf_encoder *compress, unsigned d, const uint8_t *bytes);

/* The workspace's vector is made one entry at a time: write entry j to its slot, and then have it transformed.
 * In `small` the slot is w->sum. */
static KF_INLINE kf_ring_element *kf_ml_kem_vector_slot(kf_ml_kem_workspace *w, unsigned j)
{
#ifdef KF_SMALL
    (void)j;
    return &w->sum.f;
#else
    return (kf_ring_element *)w->vector + j;
#endif
}

static KF_INLINE void kf_ml_kem_transform_slot(kf_ml_kem_workspace *w, unsigned j)
{
    const kf_ntt_element *const f_hat = kf_ml_kem_ntt(kf_ml_kem_vector_slot(w, j));
#ifdef KF_SMALL
    kf_mod3329_pack((uint8_t *)w->vector + KF_VECTOR_BYTES(j), f_hat->at, KF_TIMES_ONE);
#else
    (void)f_hat;
#endif
}

/* ByteEncode_12 of the vector, and the reverse. Each touches KF_VECTOR_BYTES(k) bytes. */
void kf_ml_kem_encode_vector(const kf_ml_kem_workspace *w, uint8_t *out);
void kf_ml_kem_decode_vector(kf_ml_kem_workspace *w, const uint8_t *in);

/* A row times the vector (algorithm 11, summed): w->sum = (row . vector + weight w->sum) / R, as centred residues.
 * This takes one piece of the row, from coefficient `at` on. The pieces come in order. */
enum { KF_SUBTRACT_SUM = -1, KF_REPLACE_SUM = 0, KF_ADD_TO_SUM = 1 };
void kf_ml_kem_multiply_piece(kf_ml_kem_workspace *w, const kf_coefficient *piece, unsigned at, int32_t weight);
#define kf_ml_kem_multiply_piece_contract                                                    \
    KF_REQUIRES(at < w->k * KF_N && at % KF_PIECE(w->k) == 0 && -1 <= weight && weight <= 1) \
    KF_TAKES(piece, KF_PIECE(w->k), -KF_FIELD_MAX, KF_FIELD_MAX)                             \
    KF_READS_VECTOR(w)                                                                       \
    KF_GIVES(w->sum.f_hat.at + at % KF_N, KF_PIECE(1), -KF_REDUCED, KF_REDUCED)

/* The same for a whole row, as coefficients or as KF_VECTOR_BYTES(k) bytes. They replace the sum. */
#define KF_MULTIPLIES(w) \
    KF_READS_VECTOR(w)   \
    KF_GIVES(w->sum.f_hat.at, KF_N, -KF_REDUCED, KF_REDUCED)
void kf_ml_kem_multiply_row(kf_ml_kem_workspace *w, const kf_coefficient *row);
#define kf_ml_kem_multiply_row_contract                    \
    KF_TAKES(row, w->k *KF_N, -KF_FIELD_MAX, KF_FIELD_MAX) \
    KF_MULTIPLIES(w)
void kf_ml_kem_multiply_encoded(kf_ml_kem_workspace *w, const uint8_t *row);
#define kf_ml_kem_multiply_encoded_contract \
    KF_READS(row, KF_VECTOR_BYTES(w->k))    \
    KF_WRITES_ROW(w)                        \
    KF_MULTIPLIES(w)

#endif
