/* SPDX-License-Identifier: MIT */
/* SHA-3 and SHAKE (FIPS 202, 4 to 6). Lengths are public and data is secret; the caller wipes the sponge. */
#ifndef KF_HASH_SPONGE_H
#define KF_HASH_SPONGE_H

#include <kemforge/sha3.h>
#include "keccak.h"

#define KF_SPONGE(rate, domain) ((rate) | (domain) << 8) /* a function, as those of sha3.h are */
#define KF_SHAKE128_RATE 168
#define KF_SHAKE256_RATE 136

typedef struct {
    kf_lane state[25];
    uint8_t rate, domain;
    uint8_t used; /* bytes of the block already absorbed or squeezed */
} kf_sponge;

#define KF_HASH_STACK (sizeof(kf_sponge) + KF_KECCAK_STACK) /* of kf_hash(), or of any function that holds a sponge */

#define KF_IS_RATE(rate) ((rate) % 8 == 0 && (rate) >= 72 && (rate) <= KF_SHAKE128_RATE)
#define KF_STIRS(sponge)                  \
    KF_REQUIRES(KF_IS_RATE(sponge->rate)) \
    KF_WRITES(sponge->state, 200)         \
    KF_WRITES(&sponge->used, sizeof sponge->used)

/* Call start, absorb any number of times, finish, then squeeze any number of times.
 * Whole lanes of 8 bytes are fastest. A block is permuted only when a byte of it is needed. */
void kf_sponge_start(kf_sponge *sponge, unsigned function);
#define kf_sponge_start_contract                  \
    KF_WRITES(sponge, sizeof *sponge)             \
    KF_ENSURES(sponge->rate == (uint8_t)function) \
    KF_ENSURES(sponge->used == 0)
void kf_sponge_absorb(kf_sponge *sponge, const uint8_t *in, size_t length);
#define kf_sponge_absorb_contract            \
    KF_STIRS(sponge)                         \
    KF_READS(in, length)                     \
    KF_REQUIRES(sponge->used < sponge->rate) \
    KF_ENSURES(sponge->used < sponge->rate)
void kf_sponge_finish(kf_sponge *sponge);
#define kf_sponge_finish_contract            \
    KF_STIRS(sponge)                         \
    KF_REQUIRES(sponge->used < sponge->rate) \
    KF_ENSURES(sponge->used == sponge->rate)
void kf_sponge_squeeze(kf_sponge *sponge, uint8_t *out, size_t length);
#define kf_sponge_squeeze_contract            \
    KF_STIRS(sponge)                          \
    KF_WRITES(out, length)                    \
    KF_REQUIRES(sponge->used <= sponge->rate) \
    KF_ENSURES(sponge->used <= sponge->rate)

/* Absorbs no further than the end of the block, and leaves its permutation to the caller. Whole lanes have been
 * absorbed so far. */
void kf_sponge_fill(kf_sponge *sponge, const uint8_t *in, size_t length);

/* Start, absorb and finish in one call. */
void kf_sponge_of(kf_sponge *sponge, unsigned function, const uint8_t *in, size_t length);

/* The whole hash, with a sponge on its own stack. `out` may overlap `in`. */
void kf_hash(unsigned function, uint8_t *out, size_t out_length, const uint8_t *in, size_t in_length);

/* A 32-byte seed as lanes, to be converted once for all its uses. */
void kf_seed_lanes(kf_lane lanes[4], const uint8_t seed[32]);

/* Leaves in `state` the first block of SHAKE of a seed and up to three more bytes. `suffix` holds those, lowest
 * first, and then the byte 0x1f. The seed may be the state's own first lanes. */
void kf_shake_of_seed(kf_lane state[25], const kf_lane seed[4], uint32_t suffix, unsigned rate);
#define kf_shake_of_seed_contract \
    KF_REQUIRES(KF_IS_RATE(rate)) \
    KF_WRITES(state, 200)         \
    KF_READS(seed, 32)            \
    KF_MAY_OVERLAP(state, seed)

#endif
