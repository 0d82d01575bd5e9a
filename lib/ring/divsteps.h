/* SPDX-License-Identifier: MIT */
/* The inner loop of invert.c: a recorded jump of divsteps, replayed on long bitsliced polynomials f and g.
 *
 * A step adds a multiple of f to g, may put the old g in place of f, and divides g by x. The polynomials are cut
 * into slices that fit in registers. Within a slice, coefficient i is bit 31 - i / ways of word i % ways, so
 * dividing by x shifts one word of a plane and only renames the others. */
#ifndef KF_RING_DIVSTEPS_H
#define KF_RING_DIVSTEPS_H

#include "../common/compiler.h"

/* Modulo 2, a slice has 128 coefficients: one plane of four ways. Modulo 3 it has 64: two ways of the plane
 * "is not zero", then two of the plane "is negative", which may hold anything where the coefficient is zero. */
typedef struct {
    uint32_t f[4], g[4];
} kf_slice;

/* A jump is 32 steps modulo 2, and 16 modulo 3. Each word has them from its top bit down. */
typedef struct {
    uint32_t replace; /* whether the old g takes the place of f */
    uint32_t add;     /* whether f is added; modulo 3, after a bit that says whether it is negated first */
} kf_jump;

/* Replays a jump on `count` >= 1 slices, as if all coefficients above them were zero. */
KF_HIDDEN void kf_replay_mod2(kf_slice *slices, size_t count, const kf_jump *jump);
KF_HIDDEN void kf_replay_mod3(kf_slice *slices, size_t count, const kf_jump *jump);

/* One step modulo 3 on 32 coefficients, but for the division. f and g are {not zero, negative}; the rest are masks. */
static inline void kf_eliminate_mod3(uint32_t f[2], uint32_t g[2], uint32_t replace, uint32_t add, uint32_t negate)
{
    const uint32_t added = f[0] & add, flips = added & (f[1] ^ negate ^ g[1] ^ g[0]);
    f[0] ^= replace & (f[0] ^ g[0]);
    f[1] ^= replace & (f[1] ^ g[1]);
    g[0] = (g[0] ^ added) | flips;
    g[1] ^= flips;
}

#endif
