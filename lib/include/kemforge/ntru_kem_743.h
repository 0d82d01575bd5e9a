/* SPDX-License-Identifier: MIT */
/* ntru-kem-743, claimed for NIST category 3. Status: research.
 * Ended with NIST's round 1. Decryption can fail, very rarely, and failures reveal the key.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRU_KEM_743_H
#define KEMFORGE_NTRU_KEM_743_H

#include "kem.h"

#define KF_NTRU_KEM_743_PK_BYTES 1023
#define KF_NTRU_KEM_743_SK_BYTES 1173
#define KF_NTRU_KEM_743_CT_BYTES 1023
#define KF_NTRU_KEM_743_SS_BYTES 48

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_NTRU_KEM_743_STACK_BYTES (KF_STACK_OF(15940, 7840) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRU_KEM_743_KEYPAIR_STACK_BYTES (KF_STACK_OF(15700, 7600) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRU_KEM_743_ENCAPS_STACK_BYTES (KF_STACK_OF(15940, 7840) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRU_KEM_743_DECAPS_STACK_BYTES (KF_STACK_OF(15940, 7840) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRU_KEM_743_SELF_TEST_STACK_BYTES (KF_NTRU_KEM_743_STACK_BYTES + 3523)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntru_kem_743_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntru_kem_743_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_ERROR_CIPHERTEXT. */
int kf_ntru_kem_743_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_ntru_kem_743_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
