/* SPDX-License-Identifier: MIT */
/* efrodokem-1344-shake, claimed for NIST category 5. Status: alternative.
 * Only for a public key that receives fewer than 256 ciphertexts. Use frodokem for long-lived keys.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_EFRODOKEM_1344_SHAKE_H
#define KEMFORGE_EFRODOKEM_1344_SHAKE_H

#include "kem.h"

#define KF_EFRODOKEM_1344_SHAKE_PK_BYTES 21520
#define KF_EFRODOKEM_1344_SHAKE_SK_BYTES 43088
#define KF_EFRODOKEM_1344_SHAKE_CT_BYTES 21632
#define KF_EFRODOKEM_1344_SHAKE_SS_BYTES 32

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_EFRODOKEM_1344_SHAKE_STACK_BYTES (KF_STACK_OF(26884, 3724) + KF_VECTOR_FRAME_BYTES)
#define KF_EFRODOKEM_1344_SHAKE_KEYPAIR_STACK_BYTES (KF_STACK_OF(4012, 1684) + KF_VECTOR_FRAME_BYTES)
#define KF_EFRODOKEM_1344_SHAKE_ENCAPS_STACK_BYTES (KF_STACK_OF(26884, 3724) + KF_VECTOR_FRAME_BYTES)
#define KF_EFRODOKEM_1344_SHAKE_DECAPS_STACK_BYTES (KF_STACK_OF(26884, 3724) + KF_VECTOR_FRAME_BYTES)
#define KF_EFRODOKEM_1344_SHAKE_SELF_TEST_STACK_BYTES (KF_EFRODOKEM_1344_SHAKE_STACK_BYTES + 86496)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_efrodokem_1344_shake_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_efrodokem_1344_shake_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_efrodokem_1344_shake_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_efrodokem_1344_shake_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
