/* SPDX-License-Identifier: MIT */
/* One exchange: KeyGen, and later one Decaps that samples no matrix. The state is a tag, then in `speed` the rows that
 * KeyGen kept, and then dk. The rules of fips203.h hold, and the caller erases the state after `finish`. */
#ifndef KF_ML_KEM_EXCHANGE_H
#define KF_ML_KEM_EXCHANGE_H

#include "fips203.h"

#ifdef KF_SMALL
#define KF_EXCHANGE_ROW_WORDS(k) 0
#else
#define KF_EXCHANGE_ROW_WORDS(k) ((k) * (k) * (KF_N / 2))
#endif
#define KF_EXCHANGE_WORDS(k) (1 + KF_EXCHANGE_ROW_WORDS(k) + KF_DK_BYTES(k) / 4)

int kf_ml_kem_exchange_start(kf_ml_kem_workspace *w, uint8_t *ek, kf_word *state, const kf_rng *rng);
int kf_ml_kem_exchange_finish(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c, const kf_word *state);

#endif
