/* SPDX-License-Identifier: MIT */
/* A number in a comment is a line of the standard's algorithm. */
#include "k_pke.h"
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "polynomials.h"
#include "sampling.h"

/* Makes the vector s_hat (algorithm 13, lines 8 to 11 and 16) or y_hat (algorithm 14, lines 9 to 12 and 18). */
static KF_NOINLINE void sample_vector(kf_ml_kem_workspace *w)
{
    KF_ROLLED
    for (unsigned j = 0; j < w->k; j++) {
        w->sample_cbd_eta1(w, kf_ml_kem_vector_slot(w, j), j);
        kf_ml_kem_transform_slot(w, j);
    }
}

/* w->sum = (row i of the expected matrix) . vector + weight w->sum. Returns the row's last piece. */
#define multiply_matrix_contract                         \
    KF_REQUIRES(i < w->k && -1 <= weight && weight <= 1) \
    KF_SAMPLES_MATRIX(w, 1)                              \
    KF_MULTIPLIES(w)                                     \
    KF_GIVES(w->row, KF_PIECE(w->k), 0, KF_Q - 1)        \
    KF_ENSURES(kf_result == w->row)
static KF_INLINE const kf_coefficient *multiply_matrix(kf_ml_kem_workspace *w, unsigned i, int32_t weight)
{
    const kf_coefficient *piece;
    const unsigned k = w->k;
    unsigned at = 0;
    KF_ROLLED
    do {
        piece = kf_ml_kem_sample_row(w, i, at);
        kf_ml_kem_multiply_piece(w, piece, at, weight);
    } while ((at += KF_PIECE(k)) < k * KF_N);
    return piece;
}

/* Copies row i of a matrix to column i of another. `small` never has a whole row, and keeps none. */
static KF_INLINE void keep_column(kf_coefficient *rows, const kf_coefficient *row, unsigned i, unsigned k)
{
    if (!rows || KF_PIECE(1) < KF_N)
        return;
    KF_ROLLED
    for (unsigned j = 0; j < k; j++)
        kf_copy(rows + (j * k + i) * KF_N, row + j * KF_N, sizeof(kf_ntt_element));
}

void kf_k_pke_keygen(kf_ml_kem_workspace *w, uint8_t *ek, uint8_t *dk, const uint8_t d[32], kf_coefficient *rows)
{
    KF_CHECK(kf_k_pke_keygen);
    const unsigned k = w->k;
    uint8_t *const rho = ek + KF_VECTOR_BYTES(k);
    kf_ml_kem_g(w, rho, d, &w->k, 1); /* 1: (rho, sigma) = G(d | k) */
    KF_DECLASSIFY(rho, 32);           /* it is part of the public key */
    kf_ml_kem_expect_noise(w, 2 * k, 2 * k);
    kf_ml_kem_expect_matrix(w, rho, KF_MATRIX);
    sample_vector(w); /* 8-11, 16: s_hat */
    KF_ROLLED
    for (unsigned i = 0; i < k; i++) {
        w->sample_cbd_eta1(w, &w->sum.f, k + i); /* 12-15 */
        kf_ml_kem_ntt(&w->sum.f);                /* 17: e_hat[i] */
        const kf_coefficient *const row =
            multiply_matrix(w, i, KF_ADD_TO_SUM); /* 3-7, 18: t_hat = A_hat s_hat + e_hat */
        keep_column(rows, row, i, k);
        kf_ml_kem_byte_encode(ek + KF_VECTOR_BYTES(i), &w->sum.f_hat, KF_TIMES_R); /* 19 */
        kf_ml_kem_expect_h(w, ek, KF_VECTOR_BYTES(i + 1));
    }
    kf_ml_kem_encode_vector(w, dk); /* 20 */
}

void kf_k_pke_expect(kf_ml_kem_workspace *w, const kf_k_pke_ek *ek)
{
    if (!ek->rows)
        kf_ml_kem_expect_matrix(w, ek->bytes + KF_VECTOR_BYTES(w->k), KF_TRANSPOSE); /* algorithm 14, line 3 */
}

/* Algorithm 14 from line 13 up to its compression. It returns u[i], or v for i = k. */
static KF_INLINE const kf_ring_element *ciphertext_element(kf_ml_kem_workspace *w, const kf_k_pke_ek *ek, unsigned i)
{
    if (i == w->k && ek->bytes)
        kf_ml_kem_multiply_encoded(w, ek->bytes); /* 2, 21: t_hat . y_hat */
    else if (ek->rows)
        kf_ml_kem_multiply_row(w, ek->rows + KF_UNFOLDED(i * w->k) * KF_N);
    else
        multiply_matrix(w, i, KF_REPLACE_SUM);                       /* 4-8, 19: a row of A_hat's transpose . y_hat */
    kf_ring_element *const f = kf_ml_kem_ntt_inverse(&w->sum.f_hat); /* 19, 21 */
    kf_ml_kem_add_cbd2(w, f, w->k + i);                              /* 13-17: e1[i], or e2 */
    if (i == w->k)
        kf_mod3329_add1(f->at, w->m, KF_N); /* 20, 21: Decompress_1(ByteDecode_1(m)) */
    return f;
}

uint32_t kf_k_pke_encrypt(kf_ml_kem_workspace *w, uint8_t *c, const uint8_t *compared, const kf_k_pke_ek *ek)
{
    KF_CHECK(kf_k_pke_encrypt);
    uint32_t differs = 0;
    kf_ml_kem_expect_noise(w, w->k, 2 * w->k + 1u);
    sample_vector(w); /* 9-12, 18: y_hat */
    KF_ROLLED
    for (unsigned i = 0; i <= w->k; i++) {
        const kf_ring_element *const f = ciphertext_element(w, ek, i);
        kf_encoder *const compress = i < w->k ? w->compress_du : w->compress_dv; /* 22, 23 */
        const unsigned d = i < w->k ? w->du : w->dv, at = 32 * i * w->du;
        if (c)
            kf_encode_anywhere(compress, d, c + at, f->at);
        else
            differs |= kf_ml_kem_compressed_differs(w, compress, d, compared + at);
    }
    return differs;
}

/* It finds -w in place of the standard's w, since Compress_1 is the same for both. */
void kf_k_pke_decrypt(kf_ml_kem_workspace *w, const uint8_t *c, const kf_k_pke_dk *dk)
{
    KF_CHECK(kf_k_pke_decrypt);
    KF_ROLLED
    for (unsigned j = 0; j < w->k; j++, c += 32 * w->du) {
        kf_decode_anywhere(w->decompress_du, w->du, kf_ml_kem_vector_slot(w, j)->at, c, KF_N); /* 1, 3: u' */
        kf_ml_kem_transform_slot(w, j);
    }
    if (dk->bytes)
        kf_ml_kem_multiply_encoded(w, dk->bytes); /* 5, 6: s_hat . NTT(u') */
    else
        kf_ml_kem_multiply_row(w, dk->row);
    kf_ring_element *const f = kf_ml_kem_ntt_inverse(&w->sum.f_hat);
    kf_decode_anywhere(w->subtract_dv, w->dv, f->at, c, KF_N); /* 2, 4, 6: less v' */
    kf_mod3329_compress1(w->m, f->at, KF_N);                   /* 7 */
}

/* The mask of "the inverse NTT of the sum has a coefficient beyond eta1". */
#define sum_is_not_noise_contract                            \
    KF_TAKES(w->sum.f_hat.at, KF_N, -KF_REDUCED, KF_REDUCED) \
    KF_WRITES_SUM(w)
static KF_NOINLINE uint32_t sum_is_not_noise(kf_ml_kem_workspace *w)
{
    const kf_ring_element *const f = kf_ml_kem_ntt_inverse(&w->sum.f_hat);
    uint32_t beyond = 0;
    KF_INVARIANT(n <= KF_N, n, beyond);
    KF_ROLLED
    for (unsigned n = 0; n < KF_N; n++)
        beyond = kf_opaque(beyond | (uint32_t)(w->eta1 - f->at[n]) | (uint32_t)(w->eta1 + f->at[n]));
    return kf_mask_negative(beyond);
}

static const KF_COEFFICIENTS(16) zero = {{0}};

/* w->sum = ByteDecode_12(in) / R, as centred residues: a product with zero, which adds the old sum. */
#define decode_as_product_contract \
    KF_READS(in, KF_POLY_BYTES)    \
    KF_GIVES(w->sum.f_hat.at, KF_N, -KF_REDUCED, KF_REDUCED)
static KF_NOINLINE void decode_as_product(kf_ml_kem_workspace *w, const uint8_t in[KF_POLY_BYTES])
{
    kf_ml_kem_byte_decode(w->sum.f_hat.at, in, 1);
    KF_ROLLED
    for (unsigned at = 0; at < KF_N; at += 16)
        kf_mod3329_piece(w->sum.f_hat.at + at, zero.at, zero.at, kf_mod3329_gammas + at / 4, KF_ADD_TO_SUM);
}

uint32_t kf_k_pke_keys_differ(kf_ml_kem_workspace *w, const uint8_t *ek, const uint8_t *dk)
{
    KF_CHECK(kf_k_pke_keys_differ);
    uint32_t differs = 0;
    kf_ml_kem_decode_vector(w, dk);
    KF_ROLLED
    for (unsigned i = 0; i < w->k; i++) {
        decode_as_product(w, dk + KF_VECTOR_BYTES(i));
        differs |= sum_is_not_noise(w); /* s[i] */
        kf_ml_kem_byte_decode(w->sum.f_hat.at, ek + KF_VECTOR_BYTES(i), 1);
        multiply_matrix(w, i, KF_SUBTRACT_SUM);
        differs |= sum_is_not_noise(w); /* -e[i] */
    }
    return differs;
}
