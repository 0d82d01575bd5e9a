/* ntru-kem-743, claimed for NIST category 3. Status: research.
 * Ended with NIST's round 1. Decryption can fail, very rarely, and failures reveal the key.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRU_KEM_743_H
#define KEMFORGE_NTRU_KEM_743_H

#include "kem.h"

#define KF_NTRU_KEM_743_PK_BYTES 1023
#define KF_NTRU_KEM_743_SK_BYTES 1173
#define KF_NTRU_KEM_743_CT_BYTES 1023
#define KF_NTRU_KEM_743_SS_BYTES 48

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntru_kem_743_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntru_kem_743_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_ERROR_CIPHERTEXT. */
int kf_ntru_kem_743_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
