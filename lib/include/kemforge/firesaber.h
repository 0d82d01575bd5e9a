/* firesaber, claimed for NIST category 5. Status: alternative.
 * A NIST round-3 finalist with no known practical break. It was not standardised.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_FIRESABER_H
#define KEMFORGE_FIRESABER_H

#include "kem.h"

#define KF_FIRESABER_PK_BYTES 1312
#define KF_FIRESABER_SK_BYTES 3040
#define KF_FIRESABER_CT_BYTES 1472
#define KF_FIRESABER_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_firesaber_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_firesaber_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_firesaber_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
