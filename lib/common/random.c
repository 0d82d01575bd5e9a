/* SPDX-License-Identifier: MIT */
#include "random.h"
#include "compiler.h"

int kf_random(const kf_rng *rng, uint8_t *out, size_t length)
{
    if (kf_random_piece(rng, out, length) || (length >= KF_BLANK_RUN && kf_stuck(out, length)))
        return KF_ERROR_RNG;
    return KF_OK;
}
