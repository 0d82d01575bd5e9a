/* SPDX-License-Identifier: MIT */
/* firesaber, claimed for NIST category 5. Status: alternative.
 * A NIST round-3 finalist with no known practical break. It was not standardised.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_FIRESABER_H
#define KEMFORGE_FIRESABER_H

#include "kem.h"

#define KF_FIRESABER_PK_BYTES 1312
#define KF_FIRESABER_SK_BYTES 3040
#define KF_FIRESABER_CT_BYTES 1472
#define KF_FIRESABER_SS_BYTES 32

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_FIRESABER_STACK_BYTES (KF_STACK_OF(7652, 3084) + KF_VECTOR_FRAME_BYTES)
#define KF_FIRESABER_KEYPAIR_STACK_BYTES (KF_STACK_OF(7556, 2988) + KF_VECTOR_FRAME_BYTES)
#define KF_FIRESABER_ENCAPS_STACK_BYTES (KF_STACK_OF(7652, 3084) + KF_VECTOR_FRAME_BYTES)
#define KF_FIRESABER_DECAPS_STACK_BYTES (KF_STACK_OF(7652, 3084) + KF_VECTOR_FRAME_BYTES)
#define KF_FIRESABER_SELF_TEST_STACK_BYTES (KF_FIRESABER_STACK_BYTES + 6080)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_firesaber_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_firesaber_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_firesaber_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_firesaber_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
