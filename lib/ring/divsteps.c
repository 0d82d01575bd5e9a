/* SPDX-License-Identifier: MIT */
#include "divsteps.h"
#include "../arch/guards/divsteps.h"
#include "../common/bytes.h"
#include "../common/ct.h"

#if !KF_ASM_DIVSTEPS
/* Slices go from the highest down. `carry` is a queue: the bits that left the slice above come out at its top,
 * while those that leave this slice go in at its bottom. Returns `word` shifted by one. */
static inline uint32_t shift(uint32_t word, uint32_t *carry)
{
    const uint32_t shifted = word << 1 | *carry >> 31;
    *carry = *carry << 1 | word >> 31;
    return shifted;
}

void kf_replay_mod2(kf_slice *slices, size_t count, const kf_jump *jump)
{
    uint32_t carry = 0;
    while (count--) {
        uint32_t *f = slices[count].f, *g = slices[count].g;
        KF_ROLLED
        for (unsigned step = 0; step < 32; step++) {
            const uint32_t replace = kf_mask_negative(jump->replace << step), add = kf_mask_negative(jump->add << step);
            const uint32_t first = g[0] ^ (f[0] & add);
            f[0] ^= first & replace;
            for (unsigned way = 1; way < 4; way++) {
                g[way - 1] = g[way] ^ (f[way] & add);
                f[way] ^= g[way - 1] & replace;
            }
            g[3] = shift(first, &carry);
        }
    }
}

void kf_replay_mod3(kf_slice *slices, size_t count, const kf_jump *jump)
{
    uint32_t carry = 0;
    while (count--) {
        uint32_t *f = slices[count].f, *g = slices[count].g;
        KF_ROLLED
        for (unsigned step = 0; step < 16; step++) {
            const uint32_t bits = jump->add << 2 * step, negate = kf_mask_negative(bits);
            const uint32_t replace = kf_mask_negative(jump->replace << step), add = kf_mask_negative(bits << 1);
            uint32_t f_even[2] = {f[0], f[2]}, g_even[2] = {g[0], g[2]};
            uint32_t f_odd[2] = {f[1], f[3]}, g_odd[2] = {g[1], g[3]};
            kf_eliminate_mod3(f_even, g_even, replace, add, negate);
            kf_eliminate_mod3(f_odd, g_odd, replace, add, negate);
            f[0] = f_even[0], f[1] = f_odd[0], f[2] = f_even[1], f[3] = f_odd[1];
            g[0] = g_odd[0], g[1] = shift(g_even[0], &carry);
            g[2] = g_odd[1], g[3] = shift(g_even[1], &carry);
        }
    }
}
#endif
