/* SPDX-License-Identifier: MIT */
/* Each draw is one `randombytes` call of a specification, and returns KF_OK or KF_ERROR_RNG. */
#ifndef KF_COMMON_RANDOM_H
#define KF_COMMON_RANDOM_H

#include <kemforge/kem.h>
#include "blank.h"

/* Fails if the generator is missing or fails, or if a draw of at least KF_BLANK_RUN bytes shows it to be stuck. */
int kf_random(const kf_rng *rng, uint8_t *out, size_t length);

/* One of many short draws. The caller finds a stuck generator itself: with kf_stuck, or by a limit on its retries. */
static inline int kf_random_piece(const kf_rng *rng, uint8_t *out, size_t length)
{
    return rng && rng->fill && rng->fill(rng->context, out, length) == 0 ? KF_OK : KF_ERROR_RNG;
}

/* Whether at least KF_BLANK_RUN drawn bytes start or end as those of a generator that is stuck at 0x00 or 0xff. */
static inline int kf_stuck(const uint8_t *drawn, size_t length)
{
    return kf_has_blank(drawn, KF_BLANK_RUN) || kf_has_blank(drawn + length - KF_BLANK_RUN, KF_BLANK_RUN);
}

#endif
