/* SPDX-License-Identifier: MIT */
/* The masks of one call, from ChaCha8 under a key that the user's generator gives, and what is made with them. */
#ifndef KF_MASKS_H
#define KF_MASKS_H

#include <kemforge/kem.h>
#include "masked_gadgets.h"

typedef struct {
    uint32_t input[16], words[8 * 16];
    uint32_t *next, *end; /* of those that are unused */
} kf_masks;

/* Draws 32 bytes. Returns KF_OK or KF_ERROR_RNG. */
int kf_masks_start(kf_masks *masks, const kf_rng *rng);

/* At most 112, which last until the next call. */
const uint32_t *kf_masks_take(kf_masks *masks, size_t count);

/* The numbers below count <= 16, in a random order, or under KF_NO_SHUFFLING in their own. */
void kf_masks_shuffle(kf_masks *masks, uint8_t *order, unsigned count);

/* Adds a fresh mask to both shares of each word. */
void kf_shared_refresh(kf_masks *masks, kf_shared *x, size_t count);

/* x ^= y, and x = y. */
void kf_shared_xor(kf_shared *x, const kf_shared *y, size_t count);
void kf_shared_copy(kf_shared *x, const kf_shared *y, size_t count);

/* Clears the registers and the stack that a function outside masked_gadgets.h has used on one share. */
void kf_forget_share(void);

#endif
