/* SPDX-License-Identifier: MIT */
/* Constant-time logic. A mask is all ones for true and zero for false. */
#ifndef KF_COMMON_CT_H
#define KF_COMMON_CT_H

#include "contract.h"

/* The mask of bit 31 of x. */
static inline uint32_t kf_mask_negative(uint32_t x)
{
    return kf_opaque(0u - (kf_opaque(x) >> 31));
}

static inline uint32_t kf_mask_nonzero(uint32_t x)
{
    return kf_mask_negative(x | kf_opaque(0u - x));
}

static inline uint32_t kf_select(uint32_t mask, uint32_t if_set, uint32_t if_clear)
{
    return if_clear ^ (mask & (if_set ^ if_clear));
}

/* The mask of "a and b differ somewhere". Only the length is public. */
uint32_t kf_differ(const uint8_t *a, const uint8_t *b, size_t length);
#define kf_differ_contract \
    KF_READS(a, length)    \
    KF_READS(b, length)

/* kf_select on each byte. It writes each byte of `out` once, and `out` may be either input. */
void kf_select_bytes(uint8_t *out, uint32_t mask, const uint8_t *if_set, const uint8_t *if_clear, size_t length);
#define kf_select_bytes_contract \
    KF_WRITES(out, length)       \
    KF_READS(if_set, length)     \
    KF_READS(if_clear, length)   \
    KF_MAY_OVERLAP(out, if_set)  \
    KF_MAY_OVERLAP(out, if_clear)

#endif
