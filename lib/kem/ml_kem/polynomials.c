/* SPDX-License-Identifier: MIT */
#include "polynomials.h"
#include "../../common/ct.h"

#define PART 64 /* coefficients that are compared, or in `small` decoded at once */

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

/* Adding 2^12 - q to a field clears its top bit just if it is q or more. The carry may spoil the next field, but the
 * answer is known by then. Three words hold eight fields, which are taken as five and three. */
static KF_INLINE int words_exceed_q(const uint8_t *in, size_t length)
{
    const uint64_t each = 0x001001001001001, excess = (4096 - KF_Q) * each; /* bit 0 of five fields */
    uint64_t wrapped = 0;
    KF_ROLLED
    for (const uint8_t *end = in + length; in < end; in += 12) {
        const uint32_t middle = kf_load_word(in + 4);
        const uint64_t low = kf_load_word(in) | (uint64_t)middle << 32;
        const uint64_t high = middle >> 28 | (uint64_t)kf_load_word(in + 8) << 4;
        wrapped |= (low & ~(low + excess)) | (high & ~(high + (excess & 0xfffffffff)));
    }
    return (wrapped & each << 11) != 0;
}

int kf_ml_kem_exceeds_q(const uint8_t *in, unsigned count)
{
    KF_CHECK(kf_ml_kem_exceeds_q);
    if (kf_has_words(in))
        return words_exceed_q(in, KF_VECTOR_BYTES(count));
    int found = 0;
    KF_ROLLED
    for (const uint8_t *end = in + KF_VECTOR_BYTES(count); in < end; in += 3)
        found |= ((in[0] | (in[1] & 15) << 8) >= KF_Q) | ((in[1] >> 4 | in[2] << 4) >= KF_Q);
    return found;
}

KF_NOINLINE uint32_t kf_ml_kem_compressed_differs(kf_ml_kem_workspace *w, kf_encoder *compress, unsigned d,
                                                  const uint8_t *bytes)
{
    kf_word part[PART * 11 / 32]; /* d <= 11 */
    uint32_t differs = 0;
    KF_ROLLED
    for (unsigned at = 0; at < KF_N; at += PART) {
        compress((uint8_t *)part, w->sum.f.at + at, PART);
        differs |= kf_differ((const uint8_t *)part, bytes + at / 8 * d, PART / 8 * d);
#ifndef KF_SMALL
        w->recheck.differs |= kf_differ(bytes + at / 8 * d, (const uint8_t *)part, PART / 8 * d);
        w->recheck.bytes += PART / 8 * d;
#endif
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
    kf_mod3329_unpack(decoded.at, (const uint8_t *)w->vector + at + at / 2, 16);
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
