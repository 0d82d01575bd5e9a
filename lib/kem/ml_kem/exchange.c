/* SPDX-License-Identifier: MIT */
#include "exchange.h"

#define TAG(k) (0x4b465800u + (k)) /* "KFX" and the rank */
#define ROWS(state, k) (KF_EXCHANGE_ROW_WORDS(k) != 0 ? (state) + 1 : NULL)
#define DK(state, k) ((state) + 1 + KF_EXCHANGE_ROW_WORDS(k))

KF_NOINLINE int kf_ml_kem_exchange_start(kf_ml_kem_workspace *w, uint8_t *ek, kf_word *state, const kf_rng *rng)
{
    state[0] = 0; /* until the rest is whole */
    const int status = kf_ml_kem_keygen(w, ek, (uint8_t *)DK(state, w->k), rng, (kf_coefficient *)ROWS(state, w->k));
    state[0] = TAG(w->k);
    return status;
}

KF_NOINLINE int kf_ml_kem_exchange_finish(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c,
                                          const kf_word *state)
{
    if (state[0] != TAG(w->k))
        return KF_ERROR_SECRET_KEY;
    return kf_ml_kem_decaps(w, key, c, (const uint8_t *)DK(state, w->k), (const kf_coefficient *)ROWS(state, w->k));
}
