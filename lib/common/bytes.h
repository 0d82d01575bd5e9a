/* SPDX-License-Identifier: MIT */
/* Moving bytes at any alignment, with no C library. */
#ifndef KF_COMMON_BYTES_H
#define KF_COMMON_BYTES_H

#include "contract.h"

typedef uint32_t KF_MAY_ALIAS kf_word;

/* Whether a little-endian word may be accessed at any address. Compilers often fail to merge the bytes themselves. */
#if defined(__GNUC__) && defined(__ARM_FEATURE_UNALIGNED) && !defined(__ARM_BIG_ENDIAN)
#define KF_UNALIGNED 1
#else
#define KF_UNALIGNED 0
#endif

static inline uint32_t kf_load32(const uint8_t *in)
{
#if KF_UNALIGNED
    uint32_t x;
    __builtin_memcpy(&x, in, 4);
    return x;
#else
    return in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16 | (uint32_t)in[3] << 24;
#endif
}

static inline void kf_store32(uint8_t *out, uint32_t x)
{
#if KF_UNALIGNED
    __builtin_memcpy(out, &x, 4);
#else
    out[0] = (uint8_t)x;
    out[1] = (uint8_t)(x >> 8);
    out[2] = (uint8_t)(x >> 16);
    out[3] = (uint8_t)(x >> 24);
#endif
}

static inline int kf_little_endian(void)
{
    const uint32_t one = 1;
    return *(const uint8_t *)&one;
}

/* Whether one access can move a little-endian word at this address, and at each multiple of four bytes from it. If so,
 * the next two are kf_load32 and kf_store32 in a single instruction. */
static KF_INLINE int kf_has_words(const void *at)
{
    return KF_UNALIGNED || (kf_little_endian() && (uintptr_t)at % 4 == 0);
}

static KF_INLINE uint32_t kf_load_word(const void *in)
{
    return KF_UNALIGNED ? kf_load32(in) : *(const kf_word *)in;
}

static KF_INLINE void kf_store_word(void *out, uint32_t x)
{
    if (KF_UNALIGNED)
        kf_store32(out, x);
    else
        *(kf_word *)out = x;
}

/* Whether two buffers share a byte. One may be empty, and then counts if it lies between two bytes of the other. */
static inline int kf_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    return (uintptr_t)a + a_bytes - 1 - (uintptr_t)b < a_bytes + b_bytes - 1; /* from b to a's last byte */
}

void kf_copy(void *out, const void *in, size_t length);
#define kf_copy_contract KF_COPIES(out, in, length)

#endif
