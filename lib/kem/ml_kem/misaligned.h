/* SPDX-License-Identifier: MIT */
/* Calls an encoder or a decoder of d-bit fields on a caller's bytes, at any address. `count` is 64 or KF_N.
 * Only under -mno-unaligned-access can bytes be KF_MISALIGNED, and those then pass through a buffer. */
#ifndef KF_ML_KEM_MISALIGNED_H
#define KF_ML_KEM_MISALIGNED_H

#include "coefficients.h"

void kf_encode_misaligned(kf_encoder *encoder, unsigned d, uint8_t *out, const kf_coefficient *poly);
void kf_decode_misaligned(kf_decoder *decoder, unsigned d, kf_coefficient *poly, const uint8_t *in, size_t count);

static KF_INLINE void kf_encode_anywhere(kf_encoder *encoder, unsigned d, uint8_t *out, const kf_coefficient poly[KF_N])
{
    if (KF_MISALIGNED(out))
        kf_encode_misaligned(encoder, d, out, poly);
    else
        encoder(out, poly, KF_N);
}

static KF_INLINE void kf_decode_anywhere(kf_decoder *decoder, unsigned d, kf_coefficient *poly, const uint8_t *in,
                                         size_t count)
{
    if (KF_MISALIGNED(in))
        kf_decode_misaligned(decoder, d, poly, in, count);
    else
        decoder(poly, in, count);
}

#endif
