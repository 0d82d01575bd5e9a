/* SPDX-License-Identifier: MIT */
/* lightsaber, claimed for NIST category 1. Status: alternative.
 * A NIST round-3 finalist with no known practical break. It was not standardised.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_LIGHTSABER_H
#define KEMFORGE_LIGHTSABER_H

#include "kem.h"

#define KF_LIGHTSABER_PK_BYTES 672
#define KF_LIGHTSABER_SK_BYTES 1568
#define KF_LIGHTSABER_CT_BYTES 736
#define KF_LIGHTSABER_SS_BYTES 32

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_LIGHTSABER_STACK_BYTES (KF_STACK_OF(5348, 2828) + KF_VECTOR_FRAME_BYTES)
#define KF_LIGHTSABER_KEYPAIR_STACK_BYTES (KF_STACK_OF(5252, 2732) + KF_VECTOR_FRAME_BYTES)
#define KF_LIGHTSABER_ENCAPS_STACK_BYTES (KF_STACK_OF(5348, 2828) + KF_VECTOR_FRAME_BYTES)
#define KF_LIGHTSABER_DECAPS_STACK_BYTES (KF_STACK_OF(5348, 2828) + KF_VECTOR_FRAME_BYTES)
#define KF_LIGHTSABER_SELF_TEST_STACK_BYTES (KF_LIGHTSABER_STACK_BYTES + 3232)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_lightsaber_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_lightsaber_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_lightsaber_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_lightsaber_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
