/* SPDX-License-Identifier: MIT */
/* SHA-3 and SHAKE in two shares. ML-KEM's secret hashes, G, J and the PRF, all start with 32 secret bytes. */
#ifndef KF_MASKED_HASH_H
#define KF_MASKED_HASH_H

#include "../../hash/sponge.h"
#include "masks.h"

#define KF_SEED_WORDS 8 /* of 32 bytes */

typedef struct {
    kf_masked_keccak keccak;
    kf_sponge block; /* the public part of one block */
} kf_masked_sponge;

/* Leaves in the state the first block of function(secret | rest). The secret is interleaved, and the rest is public. */
void kf_masked_hash(kf_masked_sponge *sponge, kf_masks *masks, unsigned function, const kf_shared secret[KF_SEED_WORDS],
                    const uint8_t *rest, size_t length);

/* Moves on to the next block. */
void kf_masked_permute(kf_masked_sponge *sponge);

#endif
