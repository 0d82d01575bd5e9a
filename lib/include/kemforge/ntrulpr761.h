/* SPDX-License-Identifier: MIT */
/* ntrulpr761, claimed for NIST category 2. Status: alternative.
 * A NIST round-3 alternate with no known practical break. It was not standardised. Its designers warn that US patents
 * 9094189 and 9246675 may cover it.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRULPR761_H
#define KEMFORGE_NTRULPR761_H

#include "kem.h"

#define KF_NTRULPR761_PK_BYTES 1039
#define KF_NTRULPR761_SK_BYTES 1294
#define KF_NTRULPR761_CT_BYTES 1167
#define KF_NTRULPR761_SS_BYTES 32

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_NTRULPR761_STACK_BYTES (KF_STACK_OF(15875, 8519) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRULPR761_KEYPAIR_STACK_BYTES (KF_STACK_OF(15460, 8104) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRULPR761_ENCAPS_STACK_BYTES (KF_STACK_OF(15875, 8519) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRULPR761_DECAPS_STACK_BYTES (KF_STACK_OF(15875, 8519) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRULPR761_SELF_TEST_STACK_BYTES (KF_NTRULPR761_STACK_BYTES + 3756)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntrulpr761_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntrulpr761_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ntrulpr761_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_ntrulpr761_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
