/* SPDX-License-Identifier: MIT */
/* Bernstein and Yang's divsteps ("Fast constant-time gcd computation and modular inversion", 2019, section 6).
 *
 * f starts as the modulus reversed, and g as the operand reversed. Their cofactors take the same steps, so they
 * ride in the same two polynomials: g gets a 1 so far up that nothing it spawns comes down to coefficient 0.
 * The steps of a jump depend on the lowest coefficients alone. They are recorded from those, then replayed on all. */
#include "invert.h"
#include "../common/ct.h"
#include "../common/unroll.h"
#include "../common/wipe.h"
#include "divsteps.h"

/* The mask of bit 31, in one instruction. Hiding the result is enough, since a compiler only shifts to find it. */
static KF_INLINE uint32_t sign(uint32_t x)
{
    return kf_opaque((uint32_t)((int32_t)x >> 31));
}

/* Steps come in fours. A jump that has fewer than its share ends in steps that leave f alone. */
#define FOR_EACH_STEP(count) \
    KF_ROLLED for (size_t fours = (count) / 4; fours; fours--) KF_UNROLLED for (unsigned step = 0; step < 4; step++)

/* Appends "add f" and "replace f" to the jump, and returns the second as a mask. */
static KF_INLINE uint32_t decide(kf_jump *jump, uint32_t *minus_delta, uint32_t add)
{
    const uint32_t replace = add & sign(*minus_delta);
    *minus_delta = (*minus_delta ^ replace) - replace - 1;
    jump->replace = 2 * jump->replace - replace, jump->add = 2 * jump->add - add;
    return replace;
}

/* The lowest 32 coefficients of a plane of four ways, from bit 31 down. */
static uint32_t gather_four(const uint32_t ways[4])
{
    uint32_t all = 0;
    for (unsigned way = 0; way < 4; way++) {
        uint32_t x = ways[way] >> 24;
        x = (x | x << 12) & 0x000f000f;
        x = (x | x << 6) & 0x03030303;
        all = all << 1 | ((x | x << 3) & 0x11111111);
    }
    return all;
}

static uint32_t record_mod2(kf_jump *jump, const kf_slice *lowest, size_t count, uint32_t minus_delta)
{
    uint32_t f = gather_four(lowest->f), g = gather_four(lowest->g);
    kf_jump steps = {0, 0};
    FOR_EACH_STEP(count)
    {
        const uint32_t add = sign(g);
        g ^= f & add;
        f ^= g & decide(&steps, &minus_delta, add);
        g <<= 1;
    }
    jump->replace = steps.replace << (32 - count), jump->add = steps.add << (32 - count);
    return minus_delta;
}

/* The lowest 16 coefficients of a plane of two ways, from bit 31 down. */
static uint32_t gather_two(const uint32_t ways[2])
{
    uint32_t x = ways[0] >> 24 << 16 | ways[1] >> 24;
    x = (x | x << 4) & 0x0f0f0f0f;
    x = (x | x << 2) & 0x33333333;
    x = (x | x << 1) & 0x55555555;
    return x << 1 | x << 16;
}

static uint32_t record_mod3(kf_jump *jump, const kf_slice *lowest, size_t count, uint32_t minus_delta)
{
    uint32_t f[2] = {gather_two(lowest->f), gather_two(lowest->f + 2)};
    uint32_t g[2] = {gather_two(lowest->g), gather_two(lowest->g + 2)};
    kf_jump steps = {0, 0};
    FOR_EACH_STEP(count)
    {
        const uint32_t add = sign(g[0]), negate = ~sign(f[1] ^ g[1]);
        steps.add = 2 * steps.add - negate;
        kf_eliminate_mod3(f, g, decide(&steps, &minus_delta, add), add, negate);
        g[0] <<= 1, g[1] <<= 1;
    }
    jump->replace = steps.replace << (32 - count), jump->add = steps.add << (32 - 2 * count);
    return minus_delta;
}

/* Where coefficient i lies: its slice, its way, and how far its bit is from the top of the word. */
#define SLICE(i) ((i) >> (5 + log_ways))
#define WAY(i) ((i) & ((1u << log_ways) - 1))
#define DEPTH(i) ((i) >> log_ways & 31)

/* Sets coefficient i, which was zero, in the f or g of its slice. Modulo 3, bit 1 of the value is its sign. */
static inline void set(uint32_t words[4], unsigned log_ways, size_t i, uint32_t value)
{
    words[WAY(i)] |= value << 31 >> DEPTH(i);
    if (log_ways == 1)
        words[2 + WAY(i)] |= value >> 1 << 31 >> DEPTH(i);
}

/* Writes the modulus to f and the operand to g, both reversed, a word at a time. The slices start as zero. */
static inline void load(kf_slice *slices, unsigned log_ways, const int16_t *a, const kf_modulus *modulus)
{
    const size_t degree = modulus->degree, ways = 1u << log_ways;
    for (size_t start = 0; start < degree; start += 32 * ways) {
        for (size_t first = start; first < start + ways && first < degree; first++) {
            kf_slice *slice = slices + SLICE(first);
            const size_t left = (degree - first + ways - 1) >> log_ways, count = left < 32 ? left : 32;
            const int16_t *in = a + degree - 1 - first;
            uint32_t nonzero = 0, negative = 0;
            KF_UNROLLED
            for (size_t depth = count; depth--;) {
                const uint32_t value = (uint32_t) * (in - depth * ways);
                nonzero = nonzero >> 1 | value << 31;
                negative = negative >> 1 | (value & 1u << 31);
            }
            slice->f[WAY(first)] = (0u - modulus->middle) << (32 - count);
            slice->g[WAY(first)] = nonzero;
            if (log_ways == 1)
                slice->g[2 + WAY(first)] = negative;
        }
    }
    set(slices[0].f, log_ways, 0, 1);
    slices[SLICE(degree - 1)].f[WAY(degree - 1)] &= ~(1u << 31 >> DEPTH(degree - 1));
    set(slices[SLICE(degree - 1)].f, log_ways, degree - 1, (uint32_t)modulus->linear);
    set(slices[SLICE(degree)].f, log_ways, degree, (uint32_t)modulus->constant);
}

/* Reads the inverse, whose constant term is coefficient `top` of f, and divides it by coefficient 0. */
static inline void unload(int16_t *a, size_t degree, const kf_slice *slices, unsigned log_ways, size_t top)
{
    const size_t ways = 1u << log_ways;
    const uint32_t negate = kf_mask_negative(slices[0].f[2]);
    for (size_t way = 0; way < ways; way++) {
        for (size_t power = way; power < degree;) {
            const size_t i = top - power, last = power + DEPTH(i) * ways, end = last < degree ? last + 1 : degree;
            const uint32_t *f = slices[SLICE(i)].f + WAY(i);
            uint32_t nonzero = f[0] >> (31 - DEPTH(i));
            uint32_t negative = log_ways == 1 ? ((f[2] ^ negate) & f[0]) >> (31 - DEPTH(i)) : 0;
            KF_UNROLLED
            for (; power < end; power += ways, nonzero >>= 1, negative >>= 1)
                a[power] = (int16_t)((int32_t)(nonzero & 1) - 2 * (int32_t)(negative & 1));
        }
    }
}

/* Runs jumps until at least 2 degree - 1 steps are done. Once g is zero, a step only counts delta up.
 * A slice has 32 << log_ways coefficients, and a jump has 8 << log_ways steps: 2 is for modulo 2, and 1 for modulo 3.
 */
static KF_INLINE uint32_t invert(int16_t *a, const kf_modulus *modulus, kf_slice *slices, unsigned log_ways)
{
    const size_t degree = modulus->degree, stride = 8u << log_ways;
    const size_t steps = (2 * degree - 1 + 3) & ~(size_t)3;
    const size_t one = steps + 1, inverse = one - degree + 1; /* the cofactor of g, and 1 / a's constant term */

    kf_wipe(slices, (SLICE(one) + 1) * sizeof *slices);
    load(slices, log_ways, a, modulus);
    set(slices[SLICE(one)].g, log_ways, one, 1);

    /* A step moves data down by one coefficient at most. So the cofactors have not yet come below `bottom`,
     * and what lies above `top` cannot reach the result any more. */
    uint32_t minus_delta = 0u - 1;
    for (size_t left = steps, count; left; left -= count) {
        count = left < stride ? left : stride;
        const size_t top = SLICE(inverse + left < one ? inverse + left : one);
        size_t bottom = SLICE(left + 1 - count);
        kf_jump jump;
        minus_delta = (log_ways == 2 ? record_mod2 : record_mod3)(&jump, slices, count, minus_delta);
        if (bottom > SLICE(degree))
            (log_ways == 2 ? kf_replay_mod2 : kf_replay_mod3)(slices, SLICE(degree) + 1, &jump);
        else
            bottom = 0;
        (log_ways == 2 ? kf_replay_mod2 : kf_replay_mod3)(slices + bottom, top - bottom + 1, &jump);
    }

    unload(a, degree, slices, log_ways, inverse);
    return ~kf_mask_nonzero(minus_delta + (uint32_t)(steps - (2 * degree - 1)));
}

/* Callers size their scrubbers by these frames, so link-time optimisation must not merge them into theirs. */
KF_NOINLINE uint32_t kf_invert_mod2(int16_t *a, const kf_modulus *modulus)
{
    kf_slice slices[(2 * KF_INVERT_MAX_DEGREE + 31) / 128 + 1];
    return invert(a, modulus, slices, 2);
}

KF_NOINLINE uint32_t kf_invert_mod3(int16_t *a, const kf_modulus *modulus)
{
    kf_slice slices[(2 * KF_INVERT_MAX_DEGREE + 15) / 64 + 1];
    return invert(a, modulus, slices, 1);
}
