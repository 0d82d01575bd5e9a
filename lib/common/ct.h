/* Constant-time logic. A mask is all ones for true and zero for false. */
#ifndef KF_COMMON_CT_H
#define KF_COMMON_CT_H

#include <stddef.h>
#include <stdint.h>

/* Returns x, but the optimiser no longer knows what it holds, so it cannot turn a mask into a branch. */
static inline uint32_t kf_opaque(uint32_t x)
{
#ifdef __GNUC__
    __asm__("" : "+r"(x));
    return x;
#else
    volatile uint32_t hidden = x;
    return hidden;
#endif
}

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

/* Overwrites `out` with `in` if the mask is set; reads and writes the same addresses either way. */
void kf_copy_if(uint32_t mask, uint8_t *out, const uint8_t *in, size_t length);

#endif
