/* SPDX-License-Identifier: MIT */
/* The kernels that turn hashed bits into coefficients (FIPS 203, 4.2.2). They read Keccak's lanes where they lie. */
#ifndef KF_ML_KEM_SAMPLE_H
#define KF_ML_KEM_SAMPLE_H

#include "../../arch/guards/ml_kem_sample_noise.h"
#include "../../arch/guards/ml_kem_sample_reject.h"
#include "../../hash/keccak.h"
#include "coefficients.h"

#define KF_GROUP_LANES 3 /* 192 bits, or 16 candidates */
#define KF_OVERRUN 15    /* coefficients that the last group may write past `full` */

/* The loop of SampleNTT (algorithm 7) over one group of lanes, or a block of seven. It appends the candidates below q
 * until it reaches `full` or `spent`, and returns the end of what it kept. The lanes are public. */
kf_coefficient *kf_ml_kem_reject(kf_coefficient *out, const kf_coefficient *full, const kf_lane *lanes,
                                 const kf_lane *spent);
#define kf_ml_kem_reject_contract                                                       \
    KF_REQUIRES(out < full && full - out <= KF_N)                                       \
    KF_REQUIRES(spent - lanes == KF_GROUP_LANES || spent - lanes == 7 * KF_GROUP_LANES) \
    KF_READS(lanes, (size_t)(spent - lanes) * sizeof *lanes)                            \
    KF_WRITES(out, (size_t)(full - out + KF_OVERRUN) * sizeof *out)                     \
    KF_ENSURES(KF_IS_IN(kf_result, out, full - out + KF_OVERRUN))                       \
    KF_ENSURES(KF_WITHIN(out, kf_result - out, 0, 3328))

/* SamplePolyCBD_2 (algorithm 8), which these store or add. */
void kf_ml_kem_noise2(kf_coefficient poly[KF_N], const kf_lane lanes[16]);
#define kf_ml_kem_noise2_contract \
    KF_READS(lanes, 128)          \
    KF_GIVES(poly, KF_N, -2, 2)
void kf_ml_kem_add_noise2(kf_coefficient poly[KF_N], const kf_lane lanes[16]);
#define kf_ml_kem_add_noise2_contract \
    KF_READS(lanes, 128)              \
    KF_ADDS(poly, KF_N, -2, 2)

/* SamplePolyCBD_3 of the polynomial's own last 192 bytes. */
#define KF_NOISE3_INPUT(poly) ((uint8_t *)(poly) + (2 * KF_N - 192))
void kf_ml_kem_noise3(kf_coefficient poly[KF_N]);
#define kf_ml_kem_noise3_contract KF_GIVES(poly, KF_N, -3, 3)

#endif
