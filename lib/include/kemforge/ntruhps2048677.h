/* ntruhps2048677, claimed for NIST category 3. Status: alternative.
 * A NIST round-3 finalist, not standardised. Its category assumes that attackers pay for memory access.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRUHPS2048677_H
#define KEMFORGE_NTRUHPS2048677_H

#include "kem.h"

#define KF_NTRUHPS2048677_PK_BYTES 930
#define KF_NTRUHPS2048677_SK_BYTES 1234
#define KF_NTRUHPS2048677_CT_BYTES 930
#define KF_NTRUHPS2048677_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntruhps2048677_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntruhps2048677_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ntruhps2048677_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
