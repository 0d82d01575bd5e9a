/* SPDX-License-Identifier: MIT */
/* <kemforge/x25519.h> for the hybrids, which give it room. They erase that and the stack. */
#ifndef KF_CURVE_X25519_H
#define KF_CURVE_X25519_H

#include <kemforge/x25519.h>
#include "../arch/guards/curve25519.h"
#include "../common/contract.h"
#include "curve25519.h"
#include "divide25519.h"

typedef struct {
    uint32_t k[8], result[8];
    union {
        kf_ladder ladder;
        kf_edwards edwards;
    } points;
} kf_x25519_room;

#define KF_X25519_KERNEL_STACK KF_MAX(KF_DIVIDE25519_STACK, KF_ASM_CURVE25519_STACK)

int kf_x25519_in(kf_x25519_room *room, uint8_t out[32], const uint8_t scalar[32], const uint8_t point[32]);
#define kf_x25519_in_contract     \
    KF_WRITES(room, sizeof *room) \
    KF_WRITES(out, 32)            \
    KF_READS(scalar, 32)          \
    KF_READS(point, 32)
void kf_x25519_base_in(kf_x25519_room *room, uint8_t out[32], const uint8_t scalar[32]);
#define kf_x25519_base_in_contract \
    KF_WRITES(room, sizeof *room)  \
    KF_WRITES(out, 32)             \
    KF_READS(scalar, 32)

#endif
