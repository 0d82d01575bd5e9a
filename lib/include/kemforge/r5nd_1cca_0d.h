/* SPDX-License-Identifier: MIT */
/* r5nd-1cca-0d, claimed for NIST category 1. Status: research.
 * Ended with NIST's round 2. Its secrets are sparse, and this version lacks the hardening added in 2020.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_R5ND_1CCA_0D_H
#define KEMFORGE_R5ND_1CCA_0D_H

#include "kem.h"

#define KF_R5ND_1CCA_0D_PK_BYTES 676
#define KF_R5ND_1CCA_0D_SK_BYTES 708
#define KF_R5ND_1CCA_0D_CT_BYTES 740
#define KF_R5ND_1CCA_0D_SS_BYTES 16

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_R5ND_1CCA_0D_STACK_BYTES (KF_STACK_OF(11452, 4636) + KF_VECTOR_FRAME_BYTES)
#define KF_R5ND_1CCA_0D_KEYPAIR_STACK_BYTES (KF_STACK_OF(11324, 4508) + KF_VECTOR_FRAME_BYTES)
#define KF_R5ND_1CCA_0D_ENCAPS_STACK_BYTES (KF_STACK_OF(11452, 4636) + KF_VECTOR_FRAME_BYTES)
#define KF_R5ND_1CCA_0D_DECAPS_STACK_BYTES (KF_STACK_OF(11452, 4636) + KF_VECTOR_FRAME_BYTES)
#define KF_R5ND_1CCA_0D_SELF_TEST_STACK_BYTES (KF_R5ND_1CCA_0D_STACK_BYTES + 2332)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_r5nd_1cca_0d_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_r5nd_1cca_0d_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_r5nd_1cca_0d_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_r5nd_1cca_0d_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
