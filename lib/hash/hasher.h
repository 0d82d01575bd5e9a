/* SPDX-License-Identifier: MIT */
/* One hash at a time, for ML-KEM and the hybrids: our sponge, or under KF_USER_SHA3 the user's unit. Lengths are
 * public and data is secret; the caller wipes the hasher. It is used in one of two ways:
 *   start, absorb any number of times, and a result
 *   first_block, next_block any number of times, and end */
#ifndef KF_HASH_HASHER_H
#define KF_HASH_HASHER_H

#include <kemforge/kem.h>
#include "../common/bytes.h"
#include "../common/yield.h"
#include "sponge.h"

/* 32 bytes, in the form that the hash takes fastest. */
typedef struct {
    kf_lane lanes[4];
} kf_seed;

#ifndef KF_USER_SHA3

typedef kf_sponge kf_hasher;
#define KF_HASHER_STACK KF_KECCAK_STACK
#define KF_HASHER_HAS_RATE(hasher, bytes) 1 /* it needs none between blocks */

static KF_INLINE void kf_hasher_start(kf_hasher *hasher, unsigned function)
{
    kf_sponge_start(hasher, function);
}

static KF_INLINE void kf_hasher_absorb(kf_hasher *hasher, const uint8_t *in, size_t length)
{
    kf_sponge_absorb(hasher, in, length);
}

static KF_INLINE void kf_hasher_result(kf_hasher *hasher, uint8_t *out, size_t length)
{
    kf_sponge_finish(hasher);
    kf_sponge_squeeze(hasher, out, length);
}

/* A result of 64 bytes, whose second half is a seed. */
static KF_INLINE void kf_hasher_result_and_seed(kf_hasher *hasher, uint8_t out[32], kf_seed *seed)
{
    kf_hasher_result(hasher, out, 32);
    kf_copy(seed->lanes, hasher->state + 4, sizeof seed->lanes);
}

static KF_INLINE void kf_hasher_seed(kf_seed *seed, const uint8_t bytes[32])
{
    kf_seed_lanes(seed->lanes, bytes);
}

/* Where each block of output appears. */
static KF_INLINE kf_lane *kf_hasher_block(kf_hasher *hasher)
{
    return hasher->state;
}

/* SHAKE of a seed and one or two more bytes, which `suffix` holds lowest first. */
static KF_INLINE const kf_lane *kf_hasher_first_block(kf_hasher *hasher, unsigned function, const kf_seed *seed,
                                                      uint32_t suffix, unsigned suffix_bytes)
{
    KF_YIELD();
    kf_shake_of_seed(hasher->state, seed->lanes, suffix | UINT32_C(0x1f) << 8 * suffix_bytes, function & 0xff);
    return hasher->state;
}

static KF_INLINE const kf_lane *kf_hasher_next_block(kf_hasher *hasher)
{
    KF_YIELD();
    kf_keccak_permute(hasher->state);
    return hasher->state;
}

static KF_INLINE void kf_hasher_end(kf_hasher *hasher)
{
    (void)hasher;
}

#else

/* The same functions. They yield only between hashes, since another task may want the unit. */
typedef struct {
    uint64_t state[KF_USER_SHA3_STATE_BYTES / 8];
    kf_lane block[KF_SHAKE128_RATE / 8];
    uint8_t rate;
} kf_hasher;
#define KF_HASHER_STACK KF_USER_SHA3_STACK
#define KF_HASHER_HAS_RATE(hasher, bytes) ((hasher)->rate == (bytes))

void kf_hasher_start(kf_hasher *hasher, unsigned function);
void kf_hasher_absorb(kf_hasher *hasher, const uint8_t *in, size_t length);
void kf_hasher_result(kf_hasher *hasher, uint8_t *out, size_t length);
void kf_hasher_result_and_seed(kf_hasher *hasher, uint8_t out[32], kf_seed *seed);
void kf_hasher_seed(kf_seed *seed, const uint8_t bytes[32]);
const kf_lane *kf_hasher_first_block(kf_hasher *hasher, unsigned function, const kf_seed *seed, uint32_t suffix,
                                     unsigned suffix_bytes);
const kf_lane *kf_hasher_next_block(kf_hasher *hasher);
void kf_hasher_end(kf_hasher *hasher);

static KF_INLINE kf_lane *kf_hasher_block(kf_hasher *hasher)
{
    return hasher->block;
}

#endif

/* Room for a seed in an idle hasher. It lasts just long enough to be given to kf_hasher_first_block(). */
static KF_INLINE kf_seed *kf_hasher_spare_seed(kf_hasher *hasher)
{
    return (kf_seed *)kf_hasher_block(hasher);
}

#endif
