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

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntruhps4096821_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntruhps4096821_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ntruhps4096821_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
