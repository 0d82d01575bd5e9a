/* ntruhps2048509, claimed for NIST category 1. Status: alternative.
 * A NIST round-3 finalist, not standardised. Its category assumes that attackers pay for memory access. Its margin is
 * thin.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRUHPS2048509_H
#define KEMFORGE_NTRUHPS2048509_H

#include "kem.h"

#define KF_NTRUHPS2048509_PK_BYTES 699
#define KF_NTRUHPS2048509_SK_BYTES 935
#define KF_NTRUHPS2048509_CT_BYTES 699
#define KF_NTRUHPS2048509_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntruhps2048509_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntruhps2048509_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ntruhps2048509_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
