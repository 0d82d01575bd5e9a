/* ntrulpr653, claimed for NIST category 1. Status: alternative.
 * A NIST round-3 alternate with no known practical break. It was not standardised. Its designers warn that US patents
 * 9094189 and 9246675 may cover it.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRULPR653_H
#define KEMFORGE_NTRULPR653_H

#include "kem.h"

#define KF_NTRULPR653_PK_BYTES 897
#define KF_NTRULPR653_SK_BYTES 1125
#define KF_NTRULPR653_CT_BYTES 1025
#define KF_NTRULPR653_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntrulpr653_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntrulpr653_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ntrulpr653_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
