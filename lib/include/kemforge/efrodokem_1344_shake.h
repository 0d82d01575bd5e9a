/* efrodokem-1344-shake, claimed for NIST category 5. Status: alternative.
 * Only for a public key that receives fewer than 256 ciphertexts. Use frodokem for long-lived keys.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_EFRODOKEM_1344_SHAKE_H
#define KEMFORGE_EFRODOKEM_1344_SHAKE_H

#include "kem.h"

#define KF_EFRODOKEM_1344_SHAKE_PK_BYTES 21520
#define KF_EFRODOKEM_1344_SHAKE_SK_BYTES 43088
#define KF_EFRODOKEM_1344_SHAKE_CT_BYTES 21632
#define KF_EFRODOKEM_1344_SHAKE_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers must not overlap. */
int kf_efrodokem_1344_shake_keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng);
int kf_efrodokem_1344_shake_encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_efrodokem_1344_shake_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef __cplusplus
}
#endif

#endif
