/* SPDX-License-Identifier: MIT */
/* ntruhrss701-r1, claimed for NIST category 1. Status: superseded.
 * NTRU-HRSS-KEM as submitted in 2017. ntruhrss701 replaces it.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRUHRSS701_R1_H
#define KEMFORGE_NTRUHRSS701_R1_H

#include "kem.h"

#define KF_NTRUHRSS701_R1_PK_BYTES 1138
#define KF_NTRUHRSS701_R1_SK_BYTES 1418
#define KF_NTRUHRSS701_R1_CT_BYTES 1278
#define KF_NTRUHRSS701_R1_SS_BYTES 32

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_NTRUHRSS701_R1_STACK_BYTES (KF_STACK_OF(19020, 8580) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHRSS701_R1_KEYPAIR_STACK_BYTES (KF_STACK_OF(19020, 8580) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHRSS701_R1_ENCAPS_STACK_BYTES (KF_STACK_OF(17816, 7376) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHRSS701_R1_DECAPS_STACK_BYTES (KF_STACK_OF(17816, 8428) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHRSS701_R1_SELF_TEST_STACK_BYTES (KF_NTRUHRSS701_R1_STACK_BYTES + 4090)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntruhrss701_r1_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntruhrss701_r1_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_ERROR_CIPHERTEXT. */
int kf_ntruhrss701_r1_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_ntruhrss701_r1_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
