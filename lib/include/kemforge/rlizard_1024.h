/* SPDX-License-Identifier: MIT */
/* rlizard-1024, claimed for NIST category 3. Status: research.
 * Ended with NIST's round 1, and little studied since. Its secrets are sparse.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_RLIZARD_1024_H
#define KEMFORGE_RLIZARD_1024_H

#include "kem.h"

#define KF_RLIZARD_1024_PK_BYTES 4096
#define KF_RLIZARD_1024_SK_BYTES 5248
#define KF_RLIZARD_1024_CT_BYTES 4144
#define KF_RLIZARD_1024_SS_BYTES 48

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_RLIZARD_1024_STACK_BYTES (KF_STACK_OF(13624, 7568) + KF_VECTOR_FRAME_BYTES)
#define KF_RLIZARD_1024_KEYPAIR_STACK_BYTES (KF_STACK_OF(13624, 7568) + KF_VECTOR_FRAME_BYTES)
#define KF_RLIZARD_1024_ENCAPS_STACK_BYTES (KF_STACK_OF(13624, 7568) + KF_VECTOR_FRAME_BYTES)
#define KF_RLIZARD_1024_DECAPS_STACK_BYTES (KF_STACK_OF(13624, 7568) + KF_VECTOR_FRAME_BYTES)
#define KF_RLIZARD_1024_SELF_TEST_STACK_BYTES (KF_RLIZARD_1024_STACK_BYTES + 13792)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_rlizard_1024_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_rlizard_1024_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_rlizard_1024_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_rlizard_1024_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
