/* ntruhrss701, claimed for NIST category 3. Status: alternative.
 * A NIST round-3 finalist, not standardised. Its category assumes that attackers pay for memory access.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRUHRSS701_H
#define KEMFORGE_NTRUHRSS701_H

#include "kem.h"

#define KF_NTRUHRSS701_PK_BYTES 1138
#define KF_NTRUHRSS701_SK_BYTES 1450
#define KF_NTRUHRSS701_CT_BYTES 1138
#define KF_NTRUHRSS701_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntruhrss701_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntruhrss701_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ntruhrss701_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
