/* SPDX-License-Identifier: MIT */
/* The samplers that go with four Keccak states side by side (FIPS 203, 4.2.2). They exist only under KF_FOUR_WAYS. */
#ifndef KF_ML_KEM_SAMPLE_X4_H
#define KF_ML_KEM_SAMPLE_X4_H

#include "../../arch/guards/ml_kem_sample_x4.h"
#include "../../hash/keccak_x4.h"
#include "coefficients.h"

#define KF_BLOCK_CANDIDATES 112 /* in the 21 lanes of a block of SHAKE128 */

/* One block of SampleNTT (algorithm 7) in each way whose polynomial is not NULL: it appends to the filled[n]
 * coefficients that poly[n] has, up to KF_N. Those ways are public, and the others may be secret. It writes nothing
 * outside the polynomials but the scratch of `x4`, and returns nonzero if any is still short. */
int kf_ml_kem_reject_x4(kf_coefficient *const poly[KF_WAYS], uint16_t filled[KF_WAYS], kf_keccak_x4 *x4);

/* Its kernel. For each way n it appends the candidates below q at out + at[n], where it may write
 * KF_BLOCK_CANDIDATES coefficients, and adds their number to at[n]. Each candidate is first ANDed with masks[n]. */
void kf_ml_kem_reject_block_x4(kf_coefficient *out, intptr_t at[KF_WAYS], const kf_lane_x4 lanes[21],
                               const uint32_t masks[KF_WAYS]);

/* SamplePolyCBD_3 (algorithm 8), of lanes as Keccak leaves them. */
void kf_ml_kem_noise3_of_lanes(kf_coefficient poly[KF_N], const kf_lane lanes[24]);
#define kf_ml_kem_noise3_of_lanes_contract \
    KF_READS(lanes, 192)                   \
    KF_GIVES(poly, KF_N, -3, 3)

#endif
