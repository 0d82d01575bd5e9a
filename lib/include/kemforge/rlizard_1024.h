/* rlizard-1024, claimed for NIST category 3. Status: research.
 * Ended with NIST's round 1, and little studied since. Its secrets are sparse.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_RLIZARD_1024_H
#define KEMFORGE_RLIZARD_1024_H

#include "kem.h"

#define KF_RLIZARD_1024_PK_BYTES 4096
#define KF_RLIZARD_1024_SK_BYTES 5248
#define KF_RLIZARD_1024_CT_BYTES 4144
#define KF_RLIZARD_1024_SS_BYTES 48

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_rlizard_1024_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_rlizard_1024_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_rlizard_1024_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
