/* SPDX-License-Identifier: MIT */
/* Kyber's rejection samplers. They are kf_ml_kem_reject() for candidates of 16 bits, twelve to a group. Round 2 keeps
 * the residues of those below 19 q, and round 1 those whose low 13 bits are below its own q. */
#ifndef KF_KYBER_SAMPLE_H
#define KF_KYBER_SAMPLE_H

#include "../ml_kem/ml_kem_sample.h"

kf_coefficient *kf_kyber_reject_r2(kf_coefficient *out, const kf_coefficient *full, const kf_lane *lanes,
                                   const kf_lane *spent);
#define kf_kyber_reject_r2_contract kf_ml_kem_reject_contract
kf_coefficient *kf_kyber_reject_r1(kf_coefficient *out, const kf_coefficient *full, const kf_lane *lanes,
                                   const kf_lane *spent);
#define kf_kyber_reject_r1_contract kf_ml_kem_reject_contract

#endif
