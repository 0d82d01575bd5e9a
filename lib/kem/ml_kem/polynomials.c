/* SPDX-License-Identifier: MIT */
#include "polynomials.h"
#include "../../common/ct.h"

#define PART 64 /* coefficients that are checked, compared, or in `small` decoded at once */

static KF_NOINLINE void pack_misaligned(uint8_t *out, const kf_coefficient *f_hat, uint32_t times)
{
    kf_word whole[KF_POLY_BYTES / 4];
    kf_mod3329_pack((uint8_t *)whole, f_hat, times);
    kf_copy(out, whole, sizeof whole);
}

void kf_ml_kem_byte_encode(uint8_t out[KF_POLY_BYTES], const kf_ntt_element *f_hat, uint32_t times)
{
    KF_CHECK(kf_ml_kem_byte_encode);
    if (KF_MISALIGNED(out))
        pack_misaligned(out, f_hat->at, times);
    else
        kf_mod3329_pack(out, f_hat->at, times);
}

void kf_ml_kem_byte_decode(kf_coefficient *v_hat, const uint8_t *in, unsigned count)
{
    KF_CHECK(kf_ml_kem_byte_decode);
    KF_ROLLED
    for (unsigned j = 0; j < count; j++)
        kf_decode_anywhere(kf_mod3329_unpack, 12, v_hat + j * KF_N, in + KF_VECTOR_BYTES(j), KF_N);
}

/* Adding 2^12 - q to a field sets bit 12 just if the field is q or more. Each word holds two. */
int kf_ml_kem_exceeds_q(const uint8_t *in, unsigned count)
{
    KF_CHECK(kf_ml_kem_exceeds_q);
    const uint32_t both = 0x00010001, excess = (4096 - KF_Q) * both;
    KF_COEFFICIENTS(PART) fields;
    uint32_t seen = 0;
    KF_ROLLED
    for (unsigned at = 0; at < count * KF_N; at += PART) {
        kf_decode_anywhere(kf_mod3329_unpack, 12, fields.at, in + at / 8 * 12, PART);
        KF_ROLLED
        for (const kf_word *p = kf_pairs(fields.at); p < kf_pairs(fields.at + PART); p += 4)
            seen |= (p[0] + excess) | (p[1] + excess) | (p[2] + excess) | (p[3] + excess);
    }
    return (seen & 4096 * both) != 0;
}

KF_NOINLINE uint32_t kf_ml_kem_compressed_differs(kf_encoder *compress, unsigned d, const kf_ring_element *f,
                                                  const uint8_t *bytes)
{
    kf_word part[PART * 11 / 32]; /* d <= 11 */
    uint32_t differs = 0;
    KF_ROLLED
    for (unsigned at = 0; at < KF_N; at += PART) {
        compress((uint8_t *)part, f->at + at, PART);
        differs |= kf_differ((const uint8_t *)part, bytes + at / 8 * d, PART / 8 * d);
    }
    return differs;
}

#ifdef KF_SMALL

void kf_ml_kem_encode_vector(const kf_ml_kem_workspace *w, uint8_t *out)
{
    kf_copy(out, w->vector, KF_VECTOR_BYTES(w->k));
}

void kf_ml_kem_decode_vector(kf_ml_kem_workspace *w, const uint8_t *in)
{
    kf_copy(w->vector, in, KF_VECTOR_BYTES(w->k));
}

/* The weight is for the row's first entry. The others add to a sum that already has the factor 1 / R. */
KF_ONE_COPY void kf_ml_kem_multiply_piece(kf_ml_kem_workspace *w, const kf_coefficient *piece, unsigned at,
                                          int32_t weight)
{
    KF_CHECK(kf_ml_kem_multiply_piece);
    KF_COEFFICIENTS(16) decoded;
    kf_mod3329_unpack(decoded.at, (const uint8_t *)w->vector + at / 8 * 12, 16);
    kf_mod3329_piece(w->sum.f_hat.at + at % KF_N, piece, decoded.at, kf_mod3329_gammas + at % KF_N / 4,
                     at < KF_N ? weight : KF_PLANTARD_R);
}

void kf_ml_kem_multiply_row(kf_ml_kem_workspace *w, const kf_coefficient *row)
{
    KF_CHECK(kf_ml_kem_multiply_row);
    KF_ROLLED
    for (unsigned at = 0; at < w->k * KF_N; at += KF_PIECE(w->k)) {
        KF_YIELD_IF(at % KF_N == 0);
        kf_ml_kem_multiply_piece(w, row + at, at, KF_REPLACE_SUM);
    }
}

KF_NOINLINE void kf_ml_kem_multiply_encoded(kf_ml_kem_workspace *w, const uint8_t *row)
{
    KF_CHECK(kf_ml_kem_multiply_encoded);
    KF_COEFFICIENTS(PART) decoded;
    KF_ROLLED
    for (unsigned at = 0; at < w->k * KF_N; at += KF_PIECE(w->k)) {
        KF_YIELD_IF(at % KF_N == 0);
        if (at % PART == 0)
            kf_decode_anywhere(kf_mod3329_unpack, 12, decoded.at, row + at / 8 * 12, PART);
        kf_ml_kem_multiply_piece(w, decoded.at + at % PART, at, KF_REPLACE_SUM);
    }
}

#else

void kf_ml_kem_encode_vector(const kf_ml_kem_workspace *w, uint8_t *out)
{
    KF_ROLLED
    for (unsigned j = 0; j < w->k; j++)
        kf_ml_kem_byte_encode(out + KF_VECTOR_BYTES(j), (const kf_ntt_element *)w->vector + j, KF_TIMES_ONE);
}

void kf_ml_kem_decode_vector(kf_ml_kem_workspace *w, const uint8_t *in)
{
    kf_ml_kem_byte_decode((kf_coefficient *)w->vector, in, w->k);
}

/* The one piece is the whole row, so that each sum stays in registers and is reduced once. */
KF_NOINLINE void kf_ml_kem_multiply_piece(kf_ml_kem_workspace *w, const kf_coefficient *piece, unsigned at,
                                          int32_t weight)
{
    KF_CHECK(kf_ml_kem_multiply_piece);
    (void)at;
    KF_YIELD();
    w->multiply_k(w->sum.f_hat.at, piece, (const kf_coefficient *)w->vector, kf_mod3329_gammas, weight);
}

void kf_ml_kem_multiply_row(kf_ml_kem_workspace *w, const kf_coefficient *row)
{
    KF_CHECK(kf_ml_kem_multiply_row);
    kf_ml_kem_multiply_piece(w, row, 0, KF_REPLACE_SUM);
}

void kf_ml_kem_multiply_encoded(kf_ml_kem_workspace *w, const uint8_t *row)
{
    KF_CHECK(kf_ml_kem_multiply_encoded);
    kf_ml_kem_byte_decode(w->row, row, w->k);
    kf_ml_kem_multiply_row(w, w->row);
}

#endif
