/* SPDX-License-Identifier: MIT */
/* The coefficients of a polynomial, and the shapes of the kernels that a parameter set chooses among. */
#ifndef KF_ML_KEM_COEFFICIENTS_H
#define KF_ML_KEM_COEFFICIENTS_H

#include "../../common/bytes.h"
#include "../../common/contract.h"
#include "../../common/target.h"

#define KF_N 256

/* It is signed, and stands for its residue. It may alias, because a prepared key is an array of words. */
typedef int16_t KF_MAY_ALIAS kf_coefficient;

/* Kernels move two coefficients at a time, so every array of them is word-aligned. */
#define KF_COEFFICIENTS(count)    \
    union {                       \
        kf_coefficient at[count]; \
        uint32_t aligned;         \
    }

static KF_INLINE kf_word *kf_pairs(void *coefficients)
{
    return coefficients;
}

typedef void kf_encoder(uint8_t *out, const kf_coefficient *poly, size_t count);
typedef void kf_decoder(kf_coefficient *poly, const uint8_t *in, size_t count);
typedef void kf_multiplier(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b,
                           const uint32_t *gammas, int32_t weight);

#endif
