/* SPDX-License-Identifier: MIT */
/* Prepared keys. The layout is the same in every build of one byte order; docs/schemes/ml_kem.md gives it.
 * The rules of fips203.h hold. */
#ifndef KF_ML_KEM_PREPARED_H
#define KF_ML_KEM_PREPARED_H

#include "fips203.h"

/* Where each part starts, in words. Word 0 is the tag. Format 1 ends where rho starts. */
#define KF_PREPARED_ROWS 1 /* of A_hat's transpose, and then t_hat */
#define KF_PREPARED_H(k) (KF_PREPARED_ROWS + ((k) + 1u) * (k) * (KF_N / 2))
#define KF_PREPARED_EK_RHO(k) (KF_PREPARED_H(k) + 8)
#define KF_PREPARED_EK_SEAL(k) (KF_PREPARED_EK_RHO(k) + 8) /* a sum, and the tag again */
#define KF_PREPARED_EK_WORDS(k) (KF_PREPARED_EK_SEAL(k) + 2)

/* A secret key is the same up to H(ek). */
#define KF_PREPARED_Z(k) (KF_PREPARED_H(k) + 8)
#define KF_PREPARED_S(k) (KF_PREPARED_Z(k) + 8)
#define KF_PREPARED_DK_RHO(k) (KF_PREPARED_S(k) + (k) * (KF_N / 2))
#define KF_PREPARED_DK_HASH(k) (KF_PREPARED_DK_RHO(k) + 8) /* SHA3-256 of z and s_hat */
#define KF_PREPARED_DK_SEAL(k) (KF_PREPARED_DK_HASH(k) + 8)
#define KF_PREPARED_DK_WORDS(k) (KF_PREPARED_DK_SEAL(k) + 2)

int kf_ml_kem_prepare_ek(kf_ml_kem_workspace *w, kf_word *prepared, const uint8_t *ek);
int kf_ml_kem_prepare_dk(kf_ml_kem_workspace *w, kf_word *prepared, const uint8_t *dk);

/* These check every byte. */
int kf_ml_kem_check_prepared_ek(kf_ml_kem_workspace *w, const kf_word *prepared);
int kf_ml_kem_check_prepared_dk(kf_ml_kem_workspace *w, const kf_word *prepared);

/* These check that the key was stored whole, and otherwise trust it. */
int kf_ml_kem_encaps_prepared(kf_ml_kem_workspace *w, uint8_t *c, uint8_t key[32], const kf_word *prepared,
                              const kf_rng *rng);
int kf_ml_kem_decaps_prepared(kf_ml_kem_workspace *w, uint8_t key[32], const uint8_t *c, const kf_word *prepared);

#endif
