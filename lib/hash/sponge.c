/* SPDX-License-Identifier: MIT */
#include "sponge.h"
#include "../common/wipe.h"
#include "../common/yield.h"

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* XORs one byte into the state, at a byte position of the plain layout. */
#define absorb_byte_contract    \
    KF_REQUIRES(position < 200) \
    KF_WRITES(state, 200)
static KF_NOINLINE void absorb_byte(kf_lane *state, size_t position, uint32_t byte)
{
    uint32_t x = (byte | byte << 15) & 0x550055; /* even bits below, odd bits above */
    x = (x | x >> 1) & 0x330033;
    x = (x | x >> 2) & 0x0f000f;
    state[position / 8].even ^= (x & 15) << position % 8 * 4;
    state[position / 8].odd ^= x >> 16 << position % 8 * 4;
}

#define absorb_misaligned_contract \
    KF_REQUIRES(count <= 25)       \
    KF_WRITES(lanes, 8 * count)    \
    KF_READS(in, 8 * count)
static KF_NOINLINE void absorb_misaligned(kf_lane *lanes, const uint8_t *in, size_t count)
{
    KF_INVARIANT(KF_ADVANCES(lanes, count) && KF_ADVANCES_BY(8, in, count), count, lanes, in, KF_ALL_OF(lanes));
    for (; count; count--, lanes++, in += 8) {
        const kf_word lane[2] = {kf_load32(in), kf_load32(in + 4)}; /* the kernels are little-endian */
        kf_keccak_absorb(lanes, (const uint8_t *)lane, 1);
    }
}

static KF_INLINE void absorb_lanes(kf_lane *lanes, const uint8_t *in, size_t count)
{
    if (KF_MISALIGNED(in))
        absorb_misaligned(lanes, in, count);
    else
        kf_keccak_absorb(lanes, in, count);
}

#define absorb_from_contract                                      \
    KF_REQUIRES(1 <= count && count <= 25 && first <= 25 - count) \
    KF_WRITES(state, 200)                                         \
    KF_READS(in, 8 * count)
static KF_INLINE void absorb_from(kf_lane state[25], size_t first, const uint8_t *in, size_t count)
{
    absorb_lanes(state + first, in, count);
}

KF_NOINLINE void kf_sponge_start(kf_sponge *sponge, unsigned function)
{
    KF_CHECK(kf_sponge_start);
    kf_wipe(sponge->state, sizeof sponge->state);
    sponge->rate = (uint8_t)function;
    sponge->domain = (uint8_t)(function >> 8);
    sponge->used = 0;
}

KF_NOINLINE void kf_sponge_absorb(kf_sponge *sponge, const uint8_t *in, size_t length)
{
    KF_CHECK(kf_sponge_absorb);
    size_t used = sponge->used;
    KF_INVARIANT(KF_ADVANCES(in, length) && used < sponge->rate, length, in, used, KF_PART(sponge->state, 200));
    while (length) {
        size_t step = least(length, sponge->rate - used) / 8 * 8;
        if (step && used % 8 == 0) {
            absorb_from(sponge->state, used / 8, in, step / 8);
        } else {
            absorb_byte(sponge->state, used, *in);
            step = 1;
        }
        in += step, length -= step, used += step;
        if (used == sponge->rate) {
            KF_YIELD();
            kf_keccak_permute(sponge->state);
            used = 0;
        }
    }
    sponge->used = (uint8_t)used;
}

KF_NOINLINE void kf_sponge_fill(kf_sponge *sponge, const uint8_t *in, size_t length)
{
    if (length >= 8)
        absorb_lanes(sponge->state + sponge->used / 8, in, length / 8);
    for (size_t n = length / 8 * 8; n < length; n++)
        absorb_byte(sponge->state, sponge->used + n, in[n]);
    sponge->used = (uint8_t)(sponge->used + length);
}

KF_NOINLINE void kf_sponge_finish(kf_sponge *sponge)
{
    KF_CHECK(kf_sponge_finish);
    absorb_byte(sponge->state, sponge->used, sponge->domain);
    sponge->state[sponge->rate / 8 - 1].odd ^= 0x80000000u; /* the last bit of the block */
    sponge->used = sponge->rate;
}

KF_NOINLINE void kf_sponge_squeeze(kf_sponge *sponge, uint8_t *out, size_t length)
{
    KF_CHECK(kf_sponge_squeeze);
    size_t used = sponge->used;
    KF_INVARIANT(KF_ADVANCES(out, length) && used <= sponge->rate, length, out, used, KF_PART(sponge->state, 200),
                 KF_ALL_OF(out));
    while (length) {
        if (used == sponge->rate) {
            KF_YIELD();
            kf_keccak_permute(sponge->state);
            used = 0;
        }
        size_t step = least(length, sponge->rate - used) / 8 * 8;
        if (step && used % 8 == 0 && !KF_MISALIGNED(out)) {
            kf_keccak_extract(out, sponge->state + used / 8, step / 8);
        } else {
            kf_word lane[2];
            kf_keccak_extract((uint8_t *)lane, sponge->state + used / 8, 1);
            step = least(length, 8 - used % 8);
            kf_copy(out, (uint8_t *)lane + used % 8, step);
        }
        out += step, length -= step, used += step;
    }
    sponge->used = (uint8_t)used;
}

KF_NOINLINE void kf_sponge_of(kf_sponge *sponge, unsigned function, const uint8_t *in, size_t length)
{
    kf_sponge_start(sponge, function);
    kf_sponge_absorb(sponge, in, length);
    kf_sponge_finish(sponge);
}

KF_NOINLINE void kf_hash(unsigned function, uint8_t *out, size_t out_length, const uint8_t *in, size_t in_length)
{
    kf_sponge sponge;
    kf_sponge_of(&sponge, function, in, in_length);
    kf_sponge_squeeze(&sponge, out, out_length);
}

void kf_seed_lanes(kf_lane lanes[4], const uint8_t seed[32])
{
    volatile kf_lane *const each = lanes; /* or it would become memset */
    each[0].even = 0, each[1].even = 0, each[2].even = 0, each[3].even = 0;
    each[0].odd = 0, each[1].odd = 0, each[2].odd = 0, each[3].odd = 0;
    absorb_lanes(lanes, seed, 4);
}

static uint32_t even_bits(uint32_t x)
{
    x &= 0x55555555;
    x = (x | x >> 1) & 0x33333333;
    x = (x | x >> 2) & 0x0f0f0f0f;
    x = (x | x >> 4) & 0x00ff00ff;
    return (x | x >> 8) & 0xffff;
}

void kf_shake_of_seed(kf_lane state[25], const kf_lane seed[4], uint32_t suffix, unsigned rate)
{
    KF_CHECK(kf_shake_of_seed);
    for (unsigned i = 0; i < 4; i++)
        state[i].even = kf_opaque(seed[i].even), state[i].odd = seed[i].odd;
    state[4].even = even_bits(suffix), state[4].odd = even_bits(suffix >> 1);
    for (volatile kf_lane *row = state + 5; row < state + 25; row += 5) { /* volatile, or it would become memset */
        row[0].even = 0, row[1].even = 0, row[2].even = 0, row[3].even = 0, row[4].even = 0;
        row[0].odd = 0, row[1].odd = 0, row[2].odd = 0, row[3].odd = 0, row[4].odd = 0;
    }
    state[rate / 8 - 1].odd = 0x80000000u;
    kf_keccak_permute(state);
}
