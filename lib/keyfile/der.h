/* SPDX-License-Identifier: MIT */
/* The DER of ML-KEM's key files (RFC 9935). A set is named by its rank k. Only tags and lengths steer the code. */
#ifndef KF_KEYFILE_DER_H
#define KF_KEYFILE_DER_H

#include <kemforge/key_files.h>
#include "../common/contract.h"

#define KF_DER_EK_BYTES(k) (384 * (k) + 32)
#define KF_DER_DK_BYTES(k) (768 * (k) + 96)

/* Where a file holds each part, or null. */
typedef struct {
    const uint8_t *seed, *key;
    const uint8_t *public_key; /* that a secret key's file gives beside it, and which must match */
} kf_der_parts;

#define KF_DER_HOLDS(part, bytes) (!(part) || (length >= (bytes) && KF_IS_IN(part, der, length - (bytes))))

/* Finds ek in a SubjectPublicKeyInfo, or in PKCS #8 the seed, dk or both. The caller checks their bytes. */
int kf_der_find_public(kf_der_parts *found, unsigned k, const uint8_t *der, size_t length);
#define kf_der_find_public_contract                          \
    KF_REQUIRES(2 <= k && k <= 4)                            \
    KF_READS(der, length)                                    \
    KF_WRITES(found, sizeof *found)                          \
    KF_ENSURES(KF_DER_HOLDS(found->key, KF_DER_EK_BYTES(k))) \
    KF_ENSURES(kf_result || found->key)
int kf_der_find_secret(kf_der_parts *found, unsigned k, const uint8_t *der, size_t length);
#define kf_der_find_secret_contract                                 \
    KF_REQUIRES(2 <= k && k <= 4)                                   \
    KF_READS(der, length)                                           \
    KF_WRITES(found, sizeof *found)                                 \
    KF_ENSURES(KF_DER_HOLDS(found->seed, 64))                       \
    KF_ENSURES(KF_DER_HOLDS(found->key, KF_DER_DK_BYTES(k)))        \
    KF_ENSURES(KF_DER_HOLDS(found->public_key, KF_DER_EK_BYTES(k))) \
    KF_ENSURES(kf_result || found->seed || found->key)

/* Each writes 22 bytes and then its input. */
void kf_der_write_public(uint8_t *der, unsigned k, const uint8_t *ek);
void kf_der_write_seed(uint8_t *der, unsigned k, const uint8_t seed[64]);

#endif
