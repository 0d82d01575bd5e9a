/* kindi-256-3-4-2, claimed for NIST category 1. Status: research.
 * Ended with NIST's round 1. An attack on the original is reported, and our repair has had no analysis.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_KINDI_256_3_4_2_H
#define KEMFORGE_KINDI_256_3_4_2_H

#include "kem.h"

#define KF_KINDI_256_3_4_2_PK_BYTES 1184
#define KF_KINDI_256_3_4_2_SK_BYTES 1472
#define KF_KINDI_256_3_4_2_CT_BYTES 1792
#define KF_KINDI_256_3_4_2_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_kindi_256_3_4_2_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_kindi_256_3_4_2_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_ERROR_CIPHERTEXT. */
int kf_kindi_256_3_4_2_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
