/* SPDX-License-Identifier: MIT */
#include "blank.h"
#include "bytes.h"
#include "declassify.h"

#define STRIDE (128 - KF_BLANK_RUN)

/* Has bit 31 set unless x is zero. */
static KF_INLINE uint32_t nonzero(uint32_t x)
{
    return x | kf_opaque(0u - x);
}

static KF_INLINE int verdict(uint32_t written)
{
    uint32_t top = written >> 31;
    KF_DECLASSIFY_WORD(top); /* the caller's status tells it */
    return (int)(top ^ 1);
}

KF_NOINLINE int kf_has_blank(const uint8_t *field, size_t length)
{
    const size_t last = length - KF_BLANK_RUN;
    uint32_t written = UINT32_MAX;
    KF_INVARIANT(at < last + 2 * STRIDE, at, written);
    KF_ROLLED
    for (size_t at = 0; at < last + STRIDE; at += STRIDE) {
        const uint8_t *const run = field + (at < last ? at : last);
        const uint32_t first = kf_load32(run), fill = kf_opaque(0u - (first >> 31));
        written &= nonzero((first ^ fill) | (kf_load32(run + 4) ^ fill) | (kf_load32(run + 8) ^ fill) |
                           (kf_load32(run + 12) ^ fill));
    }
    return verdict(written);
}

KF_NOINLINE int kf_is_blank(const uint8_t *bytes, size_t length)
{
    const uint32_t fill = kf_opaque(0u - (kf_opaque(bytes[0]) >> 7));
    uint32_t other = 0;
    KF_ROLLED
    for (; length >= 8; length -= 8, bytes += 8)
        other = kf_opaque(other | (kf_load32(bytes) ^ fill) | (kf_load32(bytes + 4) ^ fill));
    KF_ROLLED
    while (length--)
        other = kf_opaque(other | (uint8_t)(*bytes++ ^ fill));
    return verdict(nonzero(other));
}
