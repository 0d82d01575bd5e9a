/* SPDX-License-Identifier: MIT */
/* The DER of ML-KEM's key files (RFC 9935). A set is named by its rank k. Only tags and lengths steer the code. */
#ifndef KF_KEYFILE_DER_H
#define KF_KEYFILE_DER_H

#include <kemforge/key_files.h>

/* Where a file holds each part, or null. */
typedef struct {
    const uint8_t *seed, *key;
    const uint8_t *public_key; /* that a secret key's file gives beside it, and which must match */
} kf_der_parts;

/* Finds ek in a SubjectPublicKeyInfo, or in PKCS #8 the seed, dk or both. The caller checks their bytes. */
int kf_der_find_public(kf_der_parts *found, unsigned k, const uint8_t *der, size_t length);
int kf_der_find_secret(kf_der_parts *found, unsigned k, const uint8_t *der, size_t length);

/* Each writes 22 bytes and then its input. */
void kf_der_write_public(uint8_t *der, unsigned k, const uint8_t *ek);
void kf_der_write_seed(uint8_t *der, unsigned k, const uint8_t seed[64]);

#endif
