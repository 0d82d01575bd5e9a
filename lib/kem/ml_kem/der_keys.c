/* SPDX-License-Identifier: MIT */
#include "der_keys.h"
#include "../../common/ct.h"
#include "../../common/declassify.h"

int kf_ml_kem_ek_from_der(unsigned k, uint8_t *ek, const uint8_t *der, size_t length)
{
    kf_der_parts file;
    int status = kf_der_find_public(&file, k, der, length);
    if (!status)
        status = kf_ml_kem_check_ek(k, file.key);
    if (!status)
        kf_copy(ek, file.key, KF_EK_BYTES(k));
    return status;
}

/* The file's dk must follow from its seed, or if it has none, must pass every check. Its public key must be dk's. */
KF_NOINLINE int kf_ml_kem_dk_from_der(kf_ml_kem_workspace *w, uint8_t *dk, const uint8_t *der, size_t length)
{
    kf_der_parts file;
    int status = kf_der_find_secret(&file, w->k, der, length);
    if (status)
        return status;
    if (file.seed) {
        status = kf_ml_kem_keygen_internal(w, dk + KF_DK_EK(w->k), dk, file.seed, NULL);
    } else {
        kf_copy(dk, file.key, KF_DK_BYTES(w->k));
        status = kf_ml_kem_check_dk(w, dk);
    }
    if (status)
        return status;
    uint32_t differs = file.seed && file.key ? kf_differ(dk, file.key, KF_DK_BYTES(w->k)) : 0;
    if (file.public_key)
        differs |= kf_differ(dk + KF_DK_EK(w->k), file.public_key, KF_EK_BYTES(w->k));
    KF_DECLASSIFY_WORD(differs); /* it is the return value, and the same for every sound file */
    return differs ? KF_ERROR_SECRET_KEY : KF_OK;
}

int kf_ml_kem_ek_to_der(unsigned k, uint8_t *der, const uint8_t *ek)
{
    kf_der_write_public(der, k, ek);
    return KF_OK;
}

KF_NOINLINE int kf_ml_kem_seed_to_der(unsigned k, uint8_t *der, const uint8_t seed[64])
{
    kf_der_write_seed(der, k, seed);
    return KF_OK;
}
