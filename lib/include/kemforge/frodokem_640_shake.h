/* SPDX-License-Identifier: MIT */
/* frodokem-640-shake, claimed for NIST category 1. Status: alternative.
 * A conservative design on plain LWE, with large keys. NIST kept it to round 3 and did not standardise it.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_FRODOKEM_640_SHAKE_H
#define KEMFORGE_FRODOKEM_640_SHAKE_H

#include "kem.h"

#define KF_FRODOKEM_640_SHAKE_PK_BYTES 9616
#define KF_FRODOKEM_640_SHAKE_SK_BYTES 19888
#define KF_FRODOKEM_640_SHAKE_CT_BYTES 9752
#define KF_FRODOKEM_640_SHAKE_SS_BYTES 16

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_FRODOKEM_640_SHAKE_STACK_BYTES (KF_STACK_OF(15604, 3708) + KF_VECTOR_FRAME_BYTES)
#define KF_FRODOKEM_640_SHAKE_KEYPAIR_STACK_BYTES (KF_STACK_OF(3996, 1668) + KF_VECTOR_FRAME_BYTES)
#define KF_FRODOKEM_640_SHAKE_ENCAPS_STACK_BYTES (KF_STACK_OF(15604, 3708) + KF_VECTOR_FRAME_BYTES)
#define KF_FRODOKEM_640_SHAKE_DECAPS_STACK_BYTES (KF_STACK_OF(15604, 3708) + KF_VECTOR_FRAME_BYTES)
#define KF_FRODOKEM_640_SHAKE_SELF_TEST_STACK_BYTES (KF_FRODOKEM_640_SHAKE_STACK_BYTES + 39464)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_frodokem_640_shake_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_frodokem_640_shake_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_frodokem_640_shake_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_frodokem_640_shake_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
