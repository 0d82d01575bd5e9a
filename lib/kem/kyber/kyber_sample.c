/* SPDX-License-Identifier: MIT */
#include "kyber_sample.h"
#include "../../arch/guards/kyber_sample_reject.h"

#if !KF_ASM_KYBER_SAMPLE_REJECT

static KF_INLINE kf_coefficient *reject(kf_coefficient *out, const kf_coefficient *full, const kf_lane *lanes,
                                        const kf_lane *spent, uint32_t mask, uint32_t q, uint32_t bound)
{
    for (; out < full && lanes < spent; lanes += KF_GROUP_LANES) {
        kf_word group[2 * KF_GROUP_LANES];
        uint8_t *const bytes = (uint8_t *)group;
        kf_keccak_extract(bytes, lanes, KF_GROUP_LANES);
        KF_WRITTEN_OUT
        for (unsigned at = 0; at < sizeof group; at += 2) {
            const uint32_t x = (bytes[at] | (uint32_t)bytes[at + 1] << 8) & mask;
            if (x < bound) /* only round 2 has a bound above q; 20159 / 2^26 is 1 / 3329, exact for 16 bits */
                *out++ = (int16_t)(bound == q ? x : x - (x * 20159 >> 26) * q);
        }
    }
    return out;
}

kf_coefficient *kf_kyber_reject_r2(kf_coefficient *out, const kf_coefficient *full, const kf_lane *lanes,
                                   const kf_lane *spent)
{
    return reject(out, full, lanes, spent, 0xffff, 3329, 19 * 3329);
}

kf_coefficient *kf_kyber_reject_r1(kf_coefficient *out, const kf_coefficient *full, const kf_lane *lanes,
                                   const kf_lane *spent)
{
    return reject(out, full, lanes, spent, 0x1fff, 7681, 7681);
}

#endif
