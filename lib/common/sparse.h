/* SPDX-License-Identifier: MIT */
/* Sparse ternary polynomials by masked insertion: the sampler of Round5, RLizard and NTRUEncrypt.
 *
 * A polynomial is two sets of positions: those that are taken, and those among them that hold +1. An insertion
 * visits the whole set, so positions and collisions stay secret. Only the length n is public. */
#ifndef KF_COMMON_SPARSE_H
#define KF_COMMON_SPARSE_H

#include <stddef.h>
#include <stdint.h>

#define KF_POSITIONS_MAX 1280

typedef struct {
    uint32_t n;
    uint32_t sum; /* the sum of all of `bits`, which changes exactly when an insertion is new */
    uint32_t bits[KF_POSITIONS_MAX / 32];
} kf_positions;

/* Makes the empty set of positions below n, for 1 <= n <= KF_POSITIONS_MAX. */
void kf_positions_start(kf_positions *set, size_t n);

/* Adds a position, and returns the mask of "it was below n and not yet in the set". Any other value changes
 * nothing, so `position | ~wanted` inserts under a mask. */
uint32_t kf_positions_insert(kf_positions *set, uint32_t position);

/* Overwrites `out` with `in`, a set of the same n, if the mask is set. */
void kf_positions_copy_if(uint32_t mask, kf_positions *out, const kf_positions *in);

/* Writes n coefficients in two's complement: +1 in `positive`, -1 in the rest of `taken`, and 0 elsewhere. */
void kf_sparse_expand(uint16_t *out, const kf_positions *taken, const kf_positions *positive);

#endif
