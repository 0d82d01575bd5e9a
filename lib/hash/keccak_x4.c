/* SPDX-License-Identifier: MIT */
#include "keccak_x4.h"
#include "../common/bytes.h"
#include "../common/contract.h"
#include "../common/unroll.h"

#if KF_FOUR_WAYS

static KF_INLINE void set_lane(kf_lane_x4 *lanes, unsigned way, uint32_t even, uint32_t odd)
{
    lanes->even[way] = even, lanes->odd[way] = odd;
}

KF_NOINLINE void kf_keccak_x4_put(kf_keccak_x4 *x4, unsigned way, const kf_lane lanes[25])
{
    KF_CHECK(kf_keccak_x4_put);
    KF_UNROLLED
    for (unsigned i = 0; i < 25; i++)
        set_lane(&x4->state[i], way, lanes[i].even, lanes[i].odd);
}

KF_NOINLINE void kf_keccak_x4_get(kf_lane *lanes, const kf_keccak_x4 *x4, unsigned way, size_t count)
{
    KF_CHECK(kf_keccak_x4_get);
    KF_UNROLLED
    for (size_t i = 0; i < count; i++) {
        const uint32_t even = x4->state[i].even[way], odd = x4->state[i].odd[way];
        lanes[i].even = kf_opaque(even), lanes[i].odd = odd;
    }
}

KF_NOINLINE void kf_keccak_x4_seed(kf_keccak_x4 *x4, unsigned way, const kf_lane seed[4], uint32_t suffix,
                                   unsigned rate)
{
    KF_CHECK(kf_keccak_x4_seed);
    const kf_word suffix_bytes[2] = {suffix, 0}; /* the kernels are little-endian */
    kf_lane after = {0, 0};
    kf_keccak_absorb(&after, (const uint8_t *)suffix_bytes, 1);
    for (unsigned i = 0; i < 4; i++)
        set_lane(&x4->state[i], way, seed[i].even, seed[i].odd);
    set_lane(&x4->state[4], way, after.even, after.odd);
    KF_WRITTEN_OUT
    for (unsigned i = 5; i < 15; i++)
        set_lane(&x4->state[i], way, 0, 0), set_lane(&x4->state[i + 10], way, 0, 0);
    x4->state[rate / 8 - 1].odd[way] = 0x80000000u; /* the last bit of the block */
}

KF_NOINLINE void kf_keccak_x4_permute_one(kf_keccak_x4 *x4, unsigned way)
{
    KF_CHECK(kf_keccak_x4_permute_one);
    kf_keccak_x4_get(x4->scratch.sponge.state, x4, way, 25);
    kf_keccak_permute(x4->scratch.sponge.state);
    kf_keccak_x4_put(x4, way, x4->scratch.sponge.state);
}

#if !KF_ASM_KECCAK_X4_ABSORB
void kf_keccak_x4_absorb(kf_lane_x4 state[17], unsigned way, const uint8_t in[136])
{
    KF_CHECK(kf_keccak_x4_absorb);
    for (unsigned i = 0; i < 17; i++) {
        kf_lane lane = {state[i].even[way], state[i].odd[way]};
        kf_keccak_absorb(&lane, in + 8 * i, 1);
        set_lane(&state[i], way, lane.even, lane.odd);
    }
}
#endif

#if !KF_ASM_KECCAK_X4
void kf_keccak_x4_permute(kf_keccak_x4 *x4)
{
    KF_CHECK(kf_keccak_x4_permute);
    for (unsigned way = 0; way < KF_WAYS; way++)
        kf_keccak_x4_permute_one(x4, way);
}
#endif

#endif
