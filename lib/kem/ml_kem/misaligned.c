/* SPDX-License-Identifier: MIT */
#include "misaligned.h"

#define PART 64   /* coefficients: every encoder and decoder has a contract for this count */
#define WIDEST 13 /* bits in a field */

KF_NOINLINE void kf_encode_misaligned(kf_encoder *encoder, unsigned d, uint8_t *out, const kf_coefficient *poly)
{
    kf_word part[PART * WIDEST / 32];
    KF_ROLLED
    for (size_t at = 0; at < KF_N; at += PART) {
        encoder((uint8_t *)part, poly + at, PART);
        kf_copy(out + at / 8 * d, part, PART / 8 * d);
    }
}

KF_NOINLINE void kf_decode_misaligned(kf_decoder *decoder, unsigned d, kf_coefficient *poly, const uint8_t *in,
                                      size_t count)
{
    kf_word part[PART * WIDEST / 32];
    KF_ROLLED
    for (size_t at = 0; at < count; at += PART) {
        kf_copy(part, in + at / 8 * d, PART / 8 * d);
        decoder(poly + at, (const uint8_t *)part, PART);
    }
}
