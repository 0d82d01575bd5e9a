/* ntruhrss701-r1, claimed for NIST category 1. Status: superseded.
 * NTRU-HRSS-KEM as submitted in 2017. ntruhrss701 replaces it.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_NTRUHRSS701_R1_H
#define KEMFORGE_NTRUHRSS701_R1_H

#include "kem.h"

#define KF_NTRUHRSS701_R1_PK_BYTES 1138
#define KF_NTRUHRSS701_R1_SK_BYTES 1418
#define KF_NTRUHRSS701_R1_CT_BYTES 1278
#define KF_NTRUHRSS701_R1_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_ntruhrss701_r1_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_ntruhrss701_r1_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_ERROR_CIPHERTEXT. */
int kf_ntruhrss701_r1_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
