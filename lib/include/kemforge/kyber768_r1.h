/* kyber768-r1, claimed for NIST category 3. Status: superseded.
 * Kyber as submitted to NIST's round 1. It does not interoperate with ML-KEM, which replaces it.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_KYBER768_R1_H
#define KEMFORGE_KYBER768_R1_H

#include "kem.h"

#define KF_KYBER768_R1_PK_BYTES 1088
#define KF_KYBER768_R1_SK_BYTES 2400
#define KF_KYBER768_R1_CT_BYTES 1152
#define KF_KYBER768_R1_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_kyber768_r1_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_kyber768_r1_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_kyber768_r1_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
