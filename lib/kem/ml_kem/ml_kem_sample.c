/* SPDX-License-Identifier: MIT */
#include "ml_kem_sample.h"
#include <kemforge/kem.h>

#if !KF_ASM_ML_KEM_SAMPLE_REJECT

#define keep_if_below_q_contract            \
    KF_WRITES(out, 2)                       \
    KF_ENSURES(KF_IS_IN(kf_result, out, 1)) \
    KF_ENSURES(KF_WITHIN(out, kf_result - out, 0, 3328))
static KF_INLINE kf_coefficient *keep_if_below_q(kf_coefficient *out, uint32_t x)
{
    if (x < 3329)
        *out++ = (int16_t)x;
    return out;
}

#define keep_from_group_contract             \
    KF_READS(bytes, 8 * KF_GROUP_LANES)      \
    KF_WRITES(out, 2 * 16)                   \
    KF_ENSURES(KF_IS_IN(kf_result, out, 16)) \
    KF_ENSURES(KF_WITHIN(out, kf_result - out, 0, 3328))
static KF_INLINE kf_coefficient *keep_from_group(kf_coefficient *out, const uint8_t *bytes)
{
    KF_WRITTEN_OUT
    for (unsigned at = 0; at < 64 * KF_GROUP_LANES; at += 12)
        out = keep_if_below_q(out, (bytes[at / 8] | (uint32_t)bytes[at / 8 + 1] << 8) >> at % 8 & 0xfff);
    return out;
}

kf_coefficient *kf_ml_kem_reject(kf_coefficient *out, const kf_coefficient *full, const kf_lane *lanes,
                                 const kf_lane *spent)
{
    KF_CHECK(kf_ml_kem_reject);
    KF_INVARIANT(KF_IS_IN(lanes, KF_AT_FIRST(lanes), spent - KF_AT_FIRST(lanes)) &&
                     (spent - lanes) % KF_GROUP_LANES == 0 &&
                     KF_IS_IN(out, KF_AT_FIRST(out), full - KF_AT_FIRST(out) + KF_OVERRUN) &&
                     KF_WITHIN(KF_AT_FIRST(out), out - KF_AT_FIRST(out), 0, 3328),
                 out, lanes, KF_COEFFICIENTS_BY_CALLEES);
    for (; out < full && lanes < spent; lanes += KF_GROUP_LANES) {
        kf_word group[2 * KF_GROUP_LANES];
        uint8_t *const bytes = (uint8_t *)group;
        kf_keccak_extract(bytes, lanes, KF_GROUP_LANES);
        out = keep_from_group(out, bytes);
    }
    return out;
}

#endif
#if !KF_ASM_ML_KEM_SAMPLE_NOISE

#define EACH_HALF(x) (0x00010001u * (x))
#define EACH_NIBBLE(x) (0x11111111u * (x))

/* Bits 2i of a lane's two words count for coefficient i, and bits 2i + 1 against it. This gives the coefficient plus 2
 * of each nibble's lower two bits. */
static KF_INLINE uint32_t biased_noise(uint32_t even, uint32_t odd)
{
    const uint32_t one = EACH_NIBBLE(1);
    return (even & one) + (odd & one) + (~even >> 1 & one) + (~odd >> 1 & one);
}

/* Adds to eight coefficients, given their noise plus 2 in the nibbles of two halves. With its sign bit flipped, a half
 * is far from zero and from 2^16, so nothing carries into the other. */
static KF_INLINE void add_noise(kf_word *pairs, uint32_t nibbles)
{
    if (!kf_little_endian())
        nibbles = nibbles << 16 | nibbles >> 16;
    KF_WRITTEN_OUT
    for (unsigned i = 0; i < 4; i++, nibbles >>= 4) {
        const uint32_t old = pairs[i] ^ EACH_HALF(0x8000);
        pairs[i] = (old - EACH_HALF(2) + (nibbles & EACH_HALF(15))) ^ EACH_HALF(0x8000);
    }
}

KF_NOINLINE void kf_ml_kem_add_noise2(kf_coefficient poly[KF_N], const kf_lane lanes[16])
{
    KF_CHECK(kf_ml_kem_add_noise2);
    kf_word *pairs = kf_pairs(poly);
    KF_ROLLED
    for (const kf_lane *end = lanes + 16; lanes < end; lanes++, pairs += 8) {
        const uint32_t first = biased_noise(lanes->even, lanes->odd);
        const uint32_t second = biased_noise(lanes->even >> 2, lanes->odd >> 2);
        add_noise(pairs, (first & 0xffff) | second << 16);
        add_noise(pairs + 4, first >> 16 | second >> 16 << 16);
    }
}

void kf_ml_kem_noise2(kf_coefficient poly[KF_N], const kf_lane lanes[16])
{
    KF_CHECK(kf_ml_kem_noise2);
    kf_wipe(poly, KF_N * sizeof *poly);
    kf_ml_kem_add_noise2(poly, lanes);
}

#endif

/* Three bytes make four coefficients, each from two fields of three bits. Writing never overtakes reading. */
void kf_ml_kem_noise3(kf_coefficient poly[KF_N])
{
    KF_CHECK(kf_ml_kem_noise3);
    const uint32_t lowest = 0x249249; /* bit of each field: (2^24 - 1) / 7 */
    const uint8_t *in = KF_NOISE3_INPUT(poly);
    KF_ROLLED
    for (unsigned at = 0; at < KF_N; at += 4, in += 3) {
        const uint32_t bits = in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16;
        uint32_t ones = (bits & lowest) + (bits >> 1 & lowest) + (bits >> 2 & lowest);
        KF_WRITTEN_OUT
        for (unsigned i = 0; i < 4; i++, ones >>= 6)
            poly[at + i] = (int16_t)((int32_t)(ones & 3) - (int32_t)(ones >> 3 & 3));
    }
}
