/* SPDX-License-Identifier: MIT */
/* The kernels of Z_q[X] / (X^256 + 1), for q = 3329. Each is assembly in arch/, or else its twin in mod3329.c.
 * Every value may be secret. Both the proofs of the assembly and those of its callers read the contracts here. */
#ifndef KF_ML_KEM_MOD3329_H
#define KF_ML_KEM_MOD3329_H

#include "../../arch/guards/mod3329_codec.h"
#include "../../arch/guards/mod3329_ntt.h"
#include "../../arch/guards/mod3329_product.h"
#include "coefficients.h"
#include "mod3329_tables.h"

#define KF_Q 3329
#define KF_REDUCED (KF_Q / 2) /* the bound of a centred residue */
#define KF_FIELD_MAX 4095     /* 2^12 - 1: a key's field of q or more is kept, and stands for its residue */

/* Plantard's reduction divides by R. So a product comes out divided by R, and the inverse NTT multiplies by R. */
#define KF_PLANTARD_R (-1353)    /* -2^32 mod q, centred */
#define KF_TIMES_ONE 0x0013afb7u /* R / q mod 2^32, which stands for the factor 1 */
#define KF_TIMES_R 0x97f44fabu   /* (R^2 mod q, centred) / q mod 2^32, which stands for the factor R */

/* NTT (FIPS 203, algorithm 9), given kf_mod3329_forward_roots. */
void kf_mod3329_forward(kf_coefficient poly[KF_N], const uint32_t *roots);
#define kf_mod3329_forward_contract                \
    KF_REQUIRES(roots == kf_mod3329_forward_roots) \
    KF_TAKES(poly, KF_N, -KF_Q, KF_Q)              \
    KF_GIVES(poly, KF_N, INT16_MIN, INT16_MAX)

/* NTT^-1 (algorithm 10) times R, given kf_mod3329_inverse_roots. Its results are so nearly reduced that a residue
 * of at most q - 2048 in size is given as itself. */
void kf_mod3329_inverse(kf_coefficient poly[KF_N], const uint32_t *roots);
#define kf_mod3329_inverse_contract                \
    KF_REQUIRES(roots == kf_mod3329_inverse_roots) \
    KF_TAKES(poly, KF_N, -KF_REDUCED, KF_REDUCED)  \
    KF_GIVES(poly, KF_N, -2047, 2047)

/* MultiplyNTTs (algorithm 11): sum = (a b + weight sum) / R. `sum` is not read if the weight is 0. A row sums the
 * products of 2, 3 or 4 consecutive polynomials. A piece is 16 coefficients, with a word of gammas for each four. */
#define KF_MOD3329_MULTIPLIES(terms, count)                     \
    KF_REQUIRES(-KF_REDUCED <= weight && weight <= KF_REDUCED)  \
    KF_READS(gammas, count)                                     \
    KF_TAKES(a, (terms) * (count), -KF_FIELD_MAX, KF_FIELD_MAX) \
    KF_TAKES(b, (terms) * (count), INT16_MIN, INT16_MAX)        \
    KF_GIVES(sum, count, -KF_REDUCED, KF_REDUCED)
void kf_mod3329_piece(kf_coefficient sum[16], const kf_coefficient a[16], const kf_coefficient b[16],
                      const uint32_t *gammas, int32_t weight);
#define kf_mod3329_piece_contract KF_MOD3329_MULTIPLIES(1, 16)
KF_HIDDEN void kf_mod3329_row2(kf_coefficient sum[KF_N], const kf_coefficient *a, const kf_coefficient *b,
                               const uint32_t *gammas, int32_t weight);
#define kf_mod3329_row2_contract KF_MOD3329_MULTIPLIES(2, KF_N)
KF_HIDDEN void kf_mod3329_row3(kf_coefficient sum[KF_N], const kf_coefficient *a, const kf_coefficient *b,
                               const uint32_t *gammas, int32_t weight);
#define kf_mod3329_row3_contract KF_MOD3329_MULTIPLIES(3, KF_N)
KF_HIDDEN void kf_mod3329_row4(kf_coefficient sum[KF_N], const kf_coefficient *a, const kf_coefficient *b,
                               const uint32_t *gammas, int32_t weight);
#define kf_mod3329_row4_contract KF_MOD3329_MULTIPLIES(4, KF_N)

/* ByteEncode_12 (algorithm 5) of the residues in [0, q) of a polynomial times 1 or R. */
void kf_mod3329_pack(uint8_t out[384], const kf_coefficient poly[KF_N], uint32_t times);
#define kf_mod3329_pack_contract                              \
    KF_REQUIRES(times == KF_TIMES_ONE || times == KF_TIMES_R) \
    KF_REQUIRES(!KF_MISALIGNED(out))                          \
    KF_TAKES(poly, KF_N, INT16_MIN, INT16_MAX)                \
    KF_WRITES(out, 384)

/* ByteDecode_12 (algorithm 6), with no reduction. */
KF_HIDDEN void kf_mod3329_unpack(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod3329_unpack_contract                           \
    KF_REQUIRES(count == 16 || count == 64 || count == KF_N) \
    KF_REQUIRES(!KF_MISALIGNED(in))                          \
    KF_READS(in, count / 8 * 12)                             \
    KF_GIVES(poly, count, 0, KF_FIELD_MAX)

/* ByteEncode_d(Compress_d(poly)) (4.2.1). */
#define KF_MOD3329_COMPRESSES(d)                \
    KF_REQUIRES(count == 64 || count == KF_N)   \
    KF_REQUIRES(!KF_MISALIGNED(out))            \
    KF_TAKES(poly, count, INT16_MIN, INT16_MAX) \
    KF_WRITES(out, count / 8 * (d))
KF_HIDDEN void kf_mod3329_compress1(uint8_t *out, const kf_coefficient *poly, size_t count);
#define kf_mod3329_compress1_contract KF_MOD3329_COMPRESSES(1)
KF_HIDDEN void kf_mod3329_compress3(uint8_t *out, const kf_coefficient *poly, size_t count);
#define kf_mod3329_compress3_contract KF_MOD3329_COMPRESSES(3)
KF_HIDDEN void kf_mod3329_compress4(uint8_t *out, const kf_coefficient *poly, size_t count);
#define kf_mod3329_compress4_contract KF_MOD3329_COMPRESSES(4)
KF_HIDDEN void kf_mod3329_compress5(uint8_t *out, const kf_coefficient *poly, size_t count);
#define kf_mod3329_compress5_contract KF_MOD3329_COMPRESSES(5)
KF_HIDDEN void kf_mod3329_compress10(uint8_t *out, const kf_coefficient *poly, size_t count);
#define kf_mod3329_compress10_contract KF_MOD3329_COMPRESSES(10)
KF_HIDDEN void kf_mod3329_compress11(uint8_t *out, const kf_coefficient *poly, size_t count);
#define kf_mod3329_compress11_contract KF_MOD3329_COMPRESSES(11)

/* Decompress_d(ByteDecode_d(in)) (4.2.1), which these store, subtract or add. */
#define KF_MOD3329_DECODES(d)                 \
    KF_REQUIRES(count == 64 || count == KF_N) \
    KF_REQUIRES(!KF_MISALIGNED(in))           \
    KF_READS(in, count / 8 * (d))
KF_HIDDEN void kf_mod3329_decompress10(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod3329_decompress10_contract KF_MOD3329_DECODES(10) KF_GIVES(poly, count, 0, KF_Q)
KF_HIDDEN void kf_mod3329_decompress11(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod3329_decompress11_contract KF_MOD3329_DECODES(11) KF_GIVES(poly, count, 0, KF_Q)
KF_HIDDEN void kf_mod3329_subtract3(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod3329_subtract3_contract KF_MOD3329_DECODES(3) KF_ADDS(poly, count, -KF_Q, 0)
KF_HIDDEN void kf_mod3329_subtract4(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod3329_subtract4_contract KF_MOD3329_DECODES(4) KF_ADDS(poly, count, -KF_Q, 0)
KF_HIDDEN void kf_mod3329_subtract5(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod3329_subtract5_contract KF_MOD3329_DECODES(5) KF_ADDS(poly, count, -KF_Q, 0)
void kf_mod3329_add1(kf_coefficient *poly, const uint8_t *in, size_t count);
#define kf_mod3329_add1_contract KF_MOD3329_DECODES(1) KF_ADDS(poly, count, 0, KF_Q)

#endif
