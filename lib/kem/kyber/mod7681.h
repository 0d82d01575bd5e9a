/* SPDX-License-Identifier: MIT */
/* The kernels of round 1's ring, for q = 7681. Each does what its namesake in ml_kem/mod3329.h does. The NTT has eight
 * layers, so a product is pointwise and reads no gammas. A key's fields have 13 bits. */
#ifndef KF_KYBER_MOD7681_H
#define KF_KYBER_MOD7681_H

#include "../../arch/guards/mod7681_codec.h"
#include "../../arch/guards/mod7681_ntt.h"
#include "../../arch/guards/mod7681_product.h"
#include "../ml_kem/coefficients.h"
#include "mod7681_tables.h"

#define KF_Q 7681
#define KF_REDUCED (KF_Q / 2)
#define KF_FIELD_MAX 8191        /* 2^13 - 1 */
#define KF_PLANTARD_R 2112       /* -2^32 mod q, centred */
#define KF_TIMES_ONE 0x00088840u /* R / q mod 2^32 */
#define KF_TIMES_R 0x46640dbbu   /* (R^2 mod q, centred) / q mod 2^32 */

void kf_mod7681_forward(kf_coefficient poly[KF_N], const uint32_t *roots);
#define kf_mod7681_forward_contract                \
    KF_REQUIRES(roots == kf_mod7681_forward_roots) \
    KF_TAKES(poly, KF_N, -KF_Q, KF_Q)              \
    KF_GIVES(poly, KF_N, -KF_FIELD_MAX, KF_FIELD_MAX)
void kf_mod7681_inverse(kf_coefficient poly[KF_N], const uint32_t *roots);
#define kf_mod7681_inverse_contract                \
    KF_REQUIRES(roots == kf_mod7681_inverse_roots) \
    KF_TAKES(poly, KF_N, -KF_REDUCED, KF_REDUCED)  \
    KF_GIVES(poly, KF_N, -KF_REDUCED, KF_REDUCED)

#define KF_MOD7681_MULTIPLIES(terms, count)                     \
    KF_REQUIRES(-KF_REDUCED <= weight && weight <= KF_REDUCED)  \
    KF_READS(gammas, count)                                     \
    KF_TAKES(a, (terms) * (count), -KF_FIELD_MAX, KF_FIELD_MAX) \
    KF_TAKES(b, (terms) * (count), INT16_MIN, INT16_MAX)        \
    KF_GIVES(sum, count, -KF_REDUCED, KF_REDUCED)
void kf_mod7681_piece(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                      int32_t weight);
#define kf_mod7681_piece_contract KF_MOD7681_MULTIPLIES(1, 16)
void kf_mod7681_row2(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                     int32_t weight);
#define kf_mod7681_row2_contract KF_MOD7681_MULTIPLIES(2, KF_N)
void kf_mod7681_row3(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                     int32_t weight);
#define kf_mod7681_row3_contract KF_MOD7681_MULTIPLIES(3, KF_N)
void kf_mod7681_row4(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                     int32_t weight);
#define kf_mod7681_row4_contract KF_MOD7681_MULTIPLIES(4, KF_N)

void kf_mod7681_pack(uint8_t out[416], const kf_coefficient poly[KF_N], uint32_t times);
#define kf_mod7681_pack_contract                              \
    KF_REQUIRES(times == KF_TIMES_ONE || times == KF_TIMES_R) \
    KF_REQUIRES(!KF_MISALIGNED(out))                          \
    KF_TAKES(poly, KF_N, INT16_MIN, INT16_MAX)                \
    KF_WRITES(out, 416)
KF_HIDDEN void kf_mod7681_unpack(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod7681_unpack_contract                           \
    KF_REQUIRES(count == 32 || count == 64 || count == KF_N) \
    KF_REQUIRES(!KF_MISALIGNED(in))                          \
    KF_READS(in, count / 8 * 13)                             \
    KF_GIVES(poly, count, 0, KF_FIELD_MAX)

#define KF_MOD7681_COMPRESSES(d)                \
    KF_REQUIRES(count == 64 || count == KF_N)   \
    KF_REQUIRES(!KF_MISALIGNED(out))            \
    KF_TAKES(poly, count, INT16_MIN, INT16_MAX) \
    KF_WRITES(out, count / 8 * (d))
KF_HIDDEN void kf_mod7681_compress1(uint8_t *out, const kf_coefficient *poly, size_t count);
#define kf_mod7681_compress1_contract KF_MOD7681_COMPRESSES(1)
KF_HIDDEN void kf_mod7681_compress3(uint8_t *out, const kf_coefficient *poly, size_t count);
#define kf_mod7681_compress3_contract KF_MOD7681_COMPRESSES(3)
KF_HIDDEN void kf_mod7681_compress11(uint8_t *out, const kf_coefficient *poly, size_t count);
#define kf_mod7681_compress11_contract KF_MOD7681_COMPRESSES(11)

#define KF_MOD7681_DECODES(d)                 \
    KF_REQUIRES(count == 64 || count == KF_N) \
    KF_REQUIRES(!KF_MISALIGNED(in))           \
    KF_READS(in, count / 8 * (d))
KF_HIDDEN void kf_mod7681_decompress11(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod7681_decompress11_contract KF_MOD7681_DECODES(11) KF_GIVES(poly, count, 0, KF_Q)
KF_HIDDEN void kf_mod7681_subtract3(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod7681_subtract3_contract KF_MOD7681_DECODES(3) KF_ADDS(poly, count, -KF_Q, 0)
void kf_mod7681_add1(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod7681_add1_contract KF_MOD7681_DECODES(1) KF_ADDS(poly, count, 0, KF_Q)

#endif
