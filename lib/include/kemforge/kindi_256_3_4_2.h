/* SPDX-License-Identifier: MIT */
/* kindi-256-3-4-2, claimed for NIST category 1. Status: research.
 * Ended with NIST's round 1. An attack on the original is reported, and our repair has had no analysis.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_KINDI_256_3_4_2_H
#define KEMFORGE_KINDI_256_3_4_2_H

#include "kem.h"

#define KF_KINDI_256_3_4_2_PK_BYTES 1184
#define KF_KINDI_256_3_4_2_SK_BYTES 1472
#define KF_KINDI_256_3_4_2_CT_BYTES 1792
#define KF_KINDI_256_3_4_2_SS_BYTES 32

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_KINDI_256_3_4_2_STACK_BYTES (KF_STACK_OF(7492, 4388) + KF_VECTOR_FRAME_BYTES)
#define KF_KINDI_256_3_4_2_KEYPAIR_STACK_BYTES (KF_STACK_OF(6552, 3960) + KF_VECTOR_FRAME_BYTES)
#define KF_KINDI_256_3_4_2_ENCAPS_STACK_BYTES (KF_STACK_OF(7492, 4388) + KF_VECTOR_FRAME_BYTES)
#define KF_KINDI_256_3_4_2_DECAPS_STACK_BYTES (KF_STACK_OF(7492, 4388) + KF_VECTOR_FRAME_BYTES)
#define KF_KINDI_256_3_4_2_SELF_TEST_STACK_BYTES (KF_KINDI_256_3_4_2_STACK_BYTES + 4704)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_kindi_256_3_4_2_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_kindi_256_3_4_2_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_ERROR_CIPHERTEXT. */
int kf_kindi_256_3_4_2_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_kindi_256_3_4_2_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
