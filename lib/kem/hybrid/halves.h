/* SPDX-License-Identifier: MIT */
/* What both hybrids are made of. A public key or a ciphertext is ML-KEM-768's, and then an X25519 point. A secret key
 * is dk, and then the scalar. The rules of ml_kem/fips203.h hold for their functions. */
#ifndef KF_HYBRID_HALVES_H
#define KF_HYBRID_HALVES_H

#include "../../curve/x25519.h"
#include "../ml_kem/exchange.h"
#include "../ml_kem/ml_kem_768.h"

#define KF_PK_POINT(pk) ((pk) + KF_ML_KEM_768_PK_BYTES)
#define KF_CT_POINT(ct) ((ct) + KF_ML_KEM_768_CT_BYTES)
#define KF_SK_EK(sk) ((sk) + KF_DK_EK(3))
#define KF_SK_SCALAR(sk) ((sk) + KF_ML_KEM_768_SK_BYTES)

/* The state of an exchange is ML-KEM's, which ends with dk, and then the rest of the secret key. */
#define KF_STATE_SCALAR(state) ((state)->opaque + KF_EXCHANGE_WORDS(3))

/* The halves take turns in one room. */
typedef struct {
    union {
        kf_ml_kem_768_room ml_kem;
        kf_x25519_room x25519;
        kf_hasher hasher;
    } half;
    uint8_t coins[96];   /* what is drawn or derived for both halves */
    uint8_t secrets[64]; /* ML-KEM's, and then X25519's */
} kf_hybrid_room;

/* With room for a key that is derived from a seed: dk, the scalar and its point. */
typedef struct {
    kf_hybrid_room work;
    uint8_t sk[KF_ML_KEM_768_SK_BYTES + 64];
} kf_hybrid_key_room;

#define KF_HYBRID_STACK KF_MAX(KF_ML_KEM_STACK, KF_X25519_KERNEL_STACK + 96)

static KF_INLINE kf_ml_kem_workspace *kf_ml_kem_half(kf_hybrid_room *room)
{
    return kf_ml_kem_768_open(&room->half.ml_kem);
}

#endif
