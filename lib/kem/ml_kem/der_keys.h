/* SPDX-License-Identifier: MIT */
/* Keys as DER. Reading makes the checks that each form allows. The rules of fips203.h hold. */
#ifndef KF_ML_KEM_DER_KEYS_H
#define KF_ML_KEM_DER_KEYS_H

#include "../../keyfile/der.h"
#include "../../keyfile/pem.h"
#include "fips203.h"

int kf_ml_kem_ek_from_der(unsigned k, uint8_t *ek, const uint8_t *der, size_t length);
int kf_ml_kem_dk_from_der(kf_ml_kem_workspace *w, uint8_t *dk, const uint8_t *der, size_t length);
int kf_ml_kem_ek_to_der(unsigned k, uint8_t *der, const uint8_t *ek);
int kf_ml_kem_seed_to_der(unsigned k, uint8_t *der, const uint8_t seed[64]);

#endif
