/* SPDX-License-Identifier: MIT */
/* ntruhps4096821, claimed for NIST category 5. Status: alternative.
 * A NIST round-3 finalist, not standardised. Its category assumes that attackers pay for memory access.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRUHPS4096821_H
#define KEMFORGE_NTRUHPS4096821_H

#include "kem.h"

#define KF_NTRUHPS4096821_PK_BYTES 1230
#define KF_NTRUHPS4096821_SK_BYTES 1590
#define KF_NTRUHPS4096821_CT_BYTES 1230
#define KF_NTRUHPS4096821_SS_BYTES 32

/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
#define KF_NTRUHPS4096821_STACK_BYTES (KF_STACK_OF(20292, 10648) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHPS4096821_KEYPAIR_STACK_BYTES (KF_STACK_OF(20292, 10648) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHPS4096821_ENCAPS_STACK_BYTES (KF_STACK_OF(18628, 8984) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHPS4096821_DECAPS_STACK_BYTES (KF_STACK_OF(18092, 9248) + KF_VECTOR_FRAME_BYTES)
#define KF_NTRUHPS4096821_SELF_TEST_STACK_BYTES (KF_NTRUHPS4096821_STACK_BYTES + 4306)

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntruhps4096821_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntruhps4096821_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ntruhps4096821_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_ntruhps4096821_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
