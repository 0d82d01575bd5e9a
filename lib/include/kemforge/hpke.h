/* SPDX-License-Identifier: MIT */
/* HPKE's base mode (RFC 9180) with the KEMs of draft-ietf-hpke-pq-04: encryption to a public key. It does not say who
 * the sender is. It needs KF_HPKE, and takes HMAC and the ciphers from PSA Crypto, so call psa_crypto_init() first. */
#ifndef KEMFORGE_HPKE_H
#define KEMFORGE_HPKE_H

#include "ml_kem_768.h"
#include "sha3.h"
#include "x_wing.h"

#define KF_HPKE_HKDF_SHA256 1
#define KF_HPKE_HKDF_SHA384 2
#define KF_HPKE_HKDF_SHA512 3

#define KF_HPKE_AES_128_GCM 1
#define KF_HPKE_AES_256_GCM 2
#define KF_HPKE_CHACHA20_POLY1305 3

#define KF_HPKE_TAG_BYTES 16

#define KF_ERROR_PSA (-49) /* PSA Crypto is not started, lacks the algorithm, or has no room for a key */

#ifdef __cplusplus
extern "C" {
#endif

/* Keys are the scheme's own, and `enc` is its ciphertext. ML-KEM's secret key may be the seed or the expanded key. */
typedef struct kf_hpke_kem kf_hpke_kem;
extern const kf_hpke_kem kf_hpke_ml_kem_768; /* 0x0041 */
extern const kf_hpke_kem kf_hpke_x_wing;     /* 0x647a, which the draft calls MLKEM768-X25519 */

typedef struct {
    const kf_hpke_kem *kem;
    uint16_t kdf, aead;
} kf_hpke_suite;

/* One direction of a conversation. Erase it with kf_wipe(). Never copy or store a sender's: two that seal at the same
 * place in the sequence give away both messages. The members are private. */
typedef struct {
    uint64_t sequence;
    uint8_t role, suite_id[10], key[32], base_nonce[12], exporter_secret[64];
} kf_hpke;

/* Each function returns KF_OK, or an error with every output zeroed. Buffers must not overlap. `info` names the
 * purpose, and both sides must give the same. The sender sends `enc` before its messages. */
int kf_hpke_start_sender(kf_hpke *context, uint8_t *enc, const kf_hpke_suite *suite, const uint8_t *pk,
                         const uint8_t *info, size_t info_length, const kf_rng *rng);
int kf_hpke_start_receiver(kf_hpke *context, const uint8_t *enc, const kf_hpke_suite *suite, const uint8_t *sk,
                           size_t sk_length, const uint8_t *info, size_t info_length);

/* `sealed` is KF_HPKE_TAG_BYTES longer than `message`, and `length` is that of the input. `aad` is authenticated but
 * not sent. Messages open in the order in which they were sealed. One that is altered, out of order or for another key
 * gives KF_ERROR_CIPHERTEXT, and leaves the context as it was. */
int kf_hpke_seal(kf_hpke *context, uint8_t *sealed, const uint8_t *message, size_t length, const uint8_t *aad,
                 size_t aad_length);
int kf_hpke_open(kf_hpke *context, uint8_t *message, const uint8_t *sealed, size_t length, const uint8_t *aad,
                 size_t aad_length);

/* A secret that both sides share, of up to 255 times the length of the hash. */
int kf_hpke_export(const kf_hpke *context, uint8_t *out, size_t length, const uint8_t *label, size_t label_length);

/* The secret key, as a seed of 64 bytes for ML-KEM and 32 for X-Wing, that DeriveKeyPair makes of at least 32 bytes of
 * secret material. The scheme's `keypair_from_seed` or `pk_from_sk` then gives the public key. */
int kf_hpke_derive_sk(uint8_t *sk, const kf_hpke_kem *kem, const uint8_t *material, size_t length);

#ifdef __cplusplus
}
#endif

#endif
