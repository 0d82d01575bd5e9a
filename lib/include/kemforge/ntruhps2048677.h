/* SPDX-License-Identifier: MIT */
/* ntruhps2048677, claimed for NIST category 3. Status: alternative.
 * A NIST round-3 finalist, not standardised. Its category assumes that attackers pay for memory access.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRUHPS2048677_H
#define KEMFORGE_NTRUHPS2048677_H

#include "kem.h"

#define KF_NTRUHPS2048677_PK_BYTES 930
#define KF_NTRUHPS2048677_SK_BYTES 1234
#define KF_NTRUHPS2048677_CT_BYTES 930
#define KF_NTRUHPS2048677_SS_BYTES 32

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_NTRUHPS2048677_STACK_BYTES (KF_STACK_OF(17116, 8940) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHPS2048677_KEYPAIR_STACK_BYTES (KF_STACK_OF(17116, 8940) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHPS2048677_ENCAPS_STACK_BYTES (KF_STACK_OF(15708, 7532) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHPS2048677_DECAPS_STACK_BYTES (KF_STACK_OF(15344, 8224) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHPS2048677_SELF_TEST_STACK_BYTES (KF_NTRUHPS2048677_STACK_BYTES + 3350)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntruhps2048677_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntruhps2048677_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ntruhps2048677_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_ntruhps2048677_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
