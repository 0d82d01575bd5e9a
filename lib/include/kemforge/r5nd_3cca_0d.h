/* r5nd-3cca-0d, claimed for NIST category 3. Status: research.
 * Ended with NIST's round 2. Its secrets are sparse, and this version lacks the hardening added in 2020.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_R5ND_3CCA_0D_H
#define KEMFORGE_R5ND_3CCA_0D_H

#include "kem.h"

#define KF_R5ND_3CCA_0D_PK_BYTES 983
#define KF_R5ND_3CCA_0D_SK_BYTES 1031
#define KF_R5ND_3CCA_0D_CT_BYTES 1103
#define KF_R5ND_3CCA_0D_SS_BYTES 24

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_r5nd_3cca_0d_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_r5nd_3cca_0d_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_r5nd_3cca_0d_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
