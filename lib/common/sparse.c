/* SPDX-License-Identifier: MIT */
#include "sparse.h"
#include "../arch/guards/sparse.h"
#include "ct.h"
#include "unroll.h"
#include "wipe.h"

void kf_positions_start(kf_positions *set, size_t n)
{
    kf_wipe(set, sizeof *set);
    set->n = (uint32_t)n;
}

#if !KF_ASM_SPARSE
/* The words are visited four at a time. One of four values holds the new bit, and a mask picks the group. */
uint32_t kf_positions_insert(kf_positions *set, uint32_t position)
{
    const uint32_t bit = kf_mask_negative((position - set->n) & ~position) & 1u << position % 32;
    const uint32_t odd = kf_mask_negative(position << 26), high = bit & kf_mask_negative(position << 25);
    const uint32_t bit3 = high & odd, bit2 = high ^ bit3, bit1 = (bit ^ high) & odd, bit0 = bit ^ high ^ bit1;
    uint32_t group = 0x80000000u >> position / 128 % 32, sum = 0;
    uint32_t *word = set->bits;
    const uint32_t *end = word + (set->n + 127) / 128 * 4;
    do {
        const uint32_t here = kf_mask_negative(group);
        sum += word[0] |= bit0 & here;
        sum += word[1] |= bit1 & here;
        sum += word[2] |= bit2 & here;
        sum += word[3] |= bit3 & here;
        group <<= 1;
    } while ((word += 4) != end);
    const uint32_t change = sum - set->sum;
    set->sum = sum;
    return kf_mask_nonzero(change);
}
#endif

void kf_positions_copy_if(uint32_t mask, kf_positions *out, const kf_positions *in)
{
    out->sum = kf_select(mask, in->sum, out->sum);
    for (size_t i = 0, words = (in->n + 31) / 32; i < words; i++)
        out->bits[i] = kf_select(mask, in->bits[i], out->bits[i]);
}

void kf_sparse_expand(uint16_t *out, const kf_positions *taken, const kf_positions *positive)
{
    for (size_t i = 0, n = taken->n; i < n; i += 32) {
        uint32_t plus = positive->bits[i / 32], minus = taken->bits[i / 32] & ~plus;
        const uint16_t *end = out + (n - i < 32 ? n - i : 32);
        KF_UNROLLED
        for (; out != end; plus >>= 1, minus >>= 1)
            *out++ = (uint16_t)(kf_opaque(plus & 1) - (minus & 1));
    }
}
