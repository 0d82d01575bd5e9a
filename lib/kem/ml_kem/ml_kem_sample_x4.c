/* SPDX-License-Identifier: MIT */
#include "ml_kem_sample_x4.h"

#if KF_FOUR_WAYS

#define DIRECT (KF_N - KF_BLOCK_CANDIDATES) /* the most coefficients after which a whole block still fits */

typedef char scratch_suffices[sizeof((kf_keccak_x4 *)0)->scratch >= 2 * KF_WAYS * KF_BLOCK_CANDIDATES ? 1 : -1];

/* The kernel has one base for all ways, so it takes the distance to each of their places. */
static KF_INLINE intptr_t distance(const kf_coefficient *from, const kf_coefficient *to)
{
    return (intptr_t)((uintptr_t)to - (uintptr_t)from) >> 1;
}

/* A way with no room for a whole block writes to the scratch, from which the polynomial takes what it lacks. */
int kf_ml_kem_reject_x4(kf_coefficient *const poly[KF_WAYS], uint16_t filled[KF_WAYS], kf_keccak_x4 *x4)
{
    kf_coefficient *const spare = (kf_coefficient *)&x4->scratch;
    intptr_t start[KF_WAYS], at[KF_WAYS];
    uint32_t masks[KF_WAYS];
    int wanting = 0;
    KF_WRITTEN_OUT
    for (unsigned n = 0; n < KF_WAYS; n++) {
        const int direct = poly[n] && filled[n] <= DIRECT;
        start[n] = direct ? distance(spare, poly[n] + filled[n]) : (intptr_t)n * KF_BLOCK_CANDIDATES;
        masks[n] = poly[n] ? 0xfff : 0;
        at[n] = start[n];
    }
    kf_ml_kem_reject_block_x4(spare, at, x4->state, masks);
    KF_WRITTEN_OUT
    for (unsigned n = 0; n < KF_WAYS; n++) {
        if (!poly[n])
            continue;
        const unsigned had = filled[n], all = had + (unsigned)(at[n] - start[n]), has = all < KF_N ? all : KF_N;
        if (had > DIRECT)
            kf_copy(poly[n] + had, spare + start[n], (has - had) * sizeof *spare);
        filled[n] = (uint16_t)has;
        wanting |= has < KF_N;
    }
    return wanting;
}

#if !KF_ASM_ML_KEM_SAMPLE_X4

void kf_ml_kem_reject_block_x4(kf_coefficient *out, intptr_t at[KF_WAYS], const kf_lane_x4 lanes[21],
                               const uint32_t masks[KF_WAYS])
{
    for (unsigned n = 0; n < KF_WAYS; n++) {
        for (unsigned first = 0; first < 12 * KF_BLOCK_CANDIDATES; first += 12) {
            uint32_t x = 0;
            for (unsigned bit = first; bit < first + 12; bit++)
                x |= ((bit % 2 ? lanes[bit / 64].odd : lanes[bit / 64].even)[n] >> bit % 64 / 2 & 1) << (bit - first);
            x &= masks[n];
            *(kf_coefficient *)((uintptr_t)out + 2 * (uintptr_t)at[n]) = (int16_t)x;
            at[n] += x < 3329;
        }
    }
}

void kf_ml_kem_noise3_of_lanes(kf_coefficient poly[KF_N], const kf_lane lanes[24])
{
    KF_CHECK(kf_ml_kem_noise3_of_lanes);
    for (unsigned i = 0; i < KF_N; i++) {
        int32_t x = 0;
        for (unsigned bit = 6 * i; bit < 6 * i + 6; bit++) {
            const int32_t one = (bit % 2 ? lanes[bit / 64].odd : lanes[bit / 64].even) >> bit % 64 / 2 & 1;
            x += bit < 6 * i + 3 ? one : -one;
        }
        poly[i] = (int16_t)x;
    }
}

#endif
#endif
