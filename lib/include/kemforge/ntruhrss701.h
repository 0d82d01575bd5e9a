/* SPDX-License-Identifier: MIT */
/* ntruhrss701, claimed for NIST category 3. Status: alternative.
 * A NIST round-3 finalist, not standardised. Its category assumes that attackers pay for memory access.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRUHRSS701_H
#define KEMFORGE_NTRUHRSS701_H

#include "kem.h"

#define KF_NTRUHRSS701_PK_BYTES 1138
#define KF_NTRUHRSS701_SK_BYTES 1450
#define KF_NTRUHRSS701_CT_BYTES 1138
#define KF_NTRUHRSS701_SS_BYTES 32

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_NTRUHRSS701_STACK_BYTES (KF_STACK_OF(18988, 8548) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHRSS701_KEYPAIR_STACK_BYTES (KF_STACK_OF(18988, 8548) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHRSS701_ENCAPS_STACK_BYTES (KF_STACK_OF(17580, 7140) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHRSS701_DECAPS_STACK_BYTES (KF_STACK_OF(17612, 8224) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHRSS701_SELF_TEST_STACK_BYTES (KF_NTRUHRSS701_STACK_BYTES + 3982)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntruhrss701_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntruhrss701_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ntruhrss701_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_ntruhrss701_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
