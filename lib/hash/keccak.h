/* SPDX-License-Identifier: MIT */
/* The Keccak-f[1600] permutation (FIPS 202, 3) and the movement of whole lanes in and out of its state. */
#ifndef KF_HASH_KECCAK_H
#define KF_HASH_KECCAK_H

#include <kemforge/stack.h>
#include "../arch/guards/keccak_permute.h"
#include "../common/contract.h"
#include "../common/target.h"

/* A 64-bit lane, bit-interleaved: a rotation of the lane is then two 32-bit rotations. */
typedef struct {
    uint32_t even, odd;
} kf_lane;

void kf_keccak_permute(kf_lane state[25]);
#define kf_keccak_permute_contract KF_WRITES(state, 200)

/* The stack that it takes. The C holds a second state, and what a round spills. */
#if defined(KF_USER_KECCAK)
#define KF_KECCAK_STACK KF_USER_KECCAK_STACK
#elif KF_ASM_KECCAK_PERMUTE
#define KF_KECCAK_STACK KF_ASM_KECCAK_PERMUTE_STACK
#else
#define KF_KECCAK_STACK (200 + 216)
#endif

/* XORs 8 * count bytes into `count` lanes. */
void kf_keccak_absorb(kf_lane *lanes, const uint8_t *in, size_t count);
#define kf_keccak_absorb_contract          \
    KF_REQUIRES(1 <= count && count <= 25) \
    KF_REQUIRES(!KF_MISALIGNED(in))        \
    KF_WRITES(lanes, 8 * count)            \
    KF_READS(in, 8 * count)

/* Writes `count` lanes as 8 * count bytes. */
void kf_keccak_extract(uint8_t *out, const kf_lane *lanes, size_t count);
#define kf_keccak_extract_contract         \
    KF_REQUIRES(1 <= count && count <= 25) \
    KF_REQUIRES(!KF_MISALIGNED(out))       \
    KF_WRITES(out, 8 * count)              \
    KF_READS(lanes, 8 * count)

#endif
