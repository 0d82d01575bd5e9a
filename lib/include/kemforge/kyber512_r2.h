/* kyber512-r2, claimed for NIST category 1. Status: superseded.
 * Kyber as submitted to NIST's round 2. It does not interoperate with ML-KEM, which replaces it.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_KYBER512_R2_H
#define KEMFORGE_KYBER512_R2_H

#include "kem.h"

#define KF_KYBER512_R2_PK_BYTES 800
#define KF_KYBER512_R2_SK_BYTES 1632
#define KF_KYBER512_R2_CT_BYTES 736
#define KF_KYBER512_R2_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_kyber512_r2_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_kyber512_r2_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_kyber512_r2_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
