/* SPDX-License-Identifier: MIT */
/* Four Keccak states side by side, for a core with vectors. It permutes them in the time of one and a half. */
#ifndef KF_HASH_KECCAK_X4_H
#define KF_HASH_KECCAK_X4_H

#include "../arch/guards/keccak_x4.h"
#include "../arch/guards/keccak_x4_absorb.h"
#include "../common/contract.h"
#include "sponge.h"

/* Whether the schemes hash four ways. A test may define it, to run their code for that over the C permutation. */
#ifndef KF_FOUR_WAYS
#if KF_ASM_KECCAK_X4 && !defined(KF_USER_SHA3)
#define KF_FOUR_WAYS 1
#else
#define KF_FOUR_WAYS 0
#endif
#endif

#define KF_WAYS 4

/* The same lane of each state. */
typedef struct {
    uint32_t even[KF_WAYS], odd[KF_WAYS];
} kf_lane_x4;

typedef struct {
    kf_lane_x4 state[25];
    union {
        kf_lane_x4 four[30]; /* a second state, and theta's effects */
        kf_sponge sponge;    /* for one state alone */
    } scratch;               /* the caller wipes it */
} kf_keccak_x4;

void kf_keccak_x4_permute(kf_keccak_x4 *x4);
#define kf_keccak_x4_permute_contract KF_WRITES(x4, sizeof *x4)

/* Sets one of the four states. */
void kf_keccak_x4_put(kf_keccak_x4 *x4, unsigned way, const kf_lane lanes[25]);
#define kf_keccak_x4_put_contract \
    KF_REQUIRES(way < KF_WAYS)    \
    KF_WRITES(x4, sizeof *x4)     \
    KF_READS(lanes, 200)          \
    KF_MAY_OVERLAP(x4, lanes)

/* Copies out the first lanes of one. */
void kf_keccak_x4_get(kf_lane *lanes, const kf_keccak_x4 *x4, unsigned way, size_t count);
#define kf_keccak_x4_get_contract                           \
    KF_REQUIRES(way < KF_WAYS && 1 <= count && count <= 25) \
    KF_WRITES(lanes, 8 * count)                             \
    KF_READS(x4, sizeof *x4)                                \
    KF_MAY_OVERLAP(x4, lanes)

/* Sets one to the padded block of a seed and up to three more bytes, as kf_shake_of_seed() takes them. */
void kf_keccak_x4_seed(kf_keccak_x4 *x4, unsigned way, const kf_lane seed[4], uint32_t suffix, unsigned rate);
#define kf_keccak_x4_seed_contract                             \
    KF_REQUIRES(way < KF_WAYS && (rate == 136 || rate == 168)) \
    KF_WRITES(x4, sizeof *x4)                                  \
    KF_READS(seed, 32)

/* Adds a block of SHAKE256 or SHA3-256 to one. */
void kf_keccak_x4_absorb(kf_lane_x4 state[17], unsigned way, const uint8_t in[136]);
#define kf_keccak_x4_absorb_contract                 \
    KF_REQUIRES(way < KF_WAYS && !KF_MISALIGNED(in)) \
    KF_WRITES(state, 17 * 32)                        \
    KF_READS(in, 136)

/* Permutes one alone, which is quicker than four. */
void kf_keccak_x4_permute_one(kf_keccak_x4 *x4, unsigned way);
#define kf_keccak_x4_permute_one_contract \
    KF_REQUIRES(way < KF_WAYS)            \
    KF_WRITES(x4, sizeof *x4)

#endif
