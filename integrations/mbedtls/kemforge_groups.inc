/* SPDX-License-Identifier: MIT */
/* The post-quantum groups of TLS 1.3, as data. kemforge_mbedtls.inc includes this. */

/* A share is the point of a NIST curve, if the group has one, and then the KEM's key or ciphertext. The secret is in
 * the same order. X25519 is part of its KEM, and so runs on our assembly. */
typedef struct {
    uint16_t id, curve_bytes, pk_bytes, ct_bytes, ss_bytes, state_bytes;
    int (*start)(uint8_t *pk, void *state, const kf_rng *rng);
    int (*finish)(uint8_t *ss, const uint8_t *ct, void *state);
    int (*encaps)(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng);
} kf_tls_group;

#define KF_TLS_KEM(name)                                                         \
    static int kf_tls_start_##name(uint8_t *pk, void *state, const kf_rng *rng)  \
    {                                                                            \
        return kf_##name##_exchange_start(pk, state, rng);                       \
    }                                                                            \
    static int kf_tls_finish_##name(uint8_t *ss, const uint8_t *ct, void *state) \
    {                                                                            \
        return kf_##name##_exchange_finish(ss, ct, state);                       \
    }

#define KF_TLS_GROUP(id, curve_bytes, name, NAME)                                                          \
    {                                                                                                      \
        MBEDTLS_SSL_IANA_TLS_GROUP_##id, curve_bytes, KF_##NAME##_PK_BYTES, KF_##NAME##_CT_BYTES,          \
            KF_##NAME##_SS_BYTES, sizeof(kf_##name##_exchange), kf_tls_start_##name, kf_tls_finish_##name, \
            kf_##name##_encaps                                                                             \
    }

#ifdef KF_TLS_X25519MLKEM768
#include <kemforge/x25519_ml_kem_768.h>
KF_TLS_KEM(x25519_ml_kem_768)
#endif
#if defined(KF_TLS_SECP256R1MLKEM768) || defined(KF_TLS_MLKEM768)
#include <kemforge/ml_kem_768.h>
KF_TLS_KEM(ml_kem_768)
#endif
#if defined(KF_TLS_SECP384R1MLKEM1024) || defined(KF_TLS_MLKEM1024)
#include <kemforge/ml_kem_1024.h>
KF_TLS_KEM(ml_kem_1024)
#define KF_TLS_LONGEST_SHARE (97 + KF_ML_KEM_1024_PK_BYTES)
#else
#define KF_TLS_LONGEST_SHARE (65 + KF_ML_KEM_768_PK_BYTES)
#endif

#if (defined(KF_TLS_SECP256R1MLKEM768) && !(defined(PSA_WANT_ALG_ECDH) && defined(PSA_WANT_ECC_SECP_R1_256))) || \
    (defined(KF_TLS_SECP384R1MLKEM1024) && !(defined(PSA_WANT_ALG_ECDH) && defined(PSA_WANT_ECC_SECP_R1_384)))
#error "kemforge: a hybrid with P-256 or P-384 needs ECDH on that curve in PSA Crypto"
#endif

/* Mbed TLS writes a hello in one piece. 350 bytes are for all else in a short one. */
#if MBEDTLS_SSL_OUT_CONTENT_LEN < KF_TLS_LONGEST_SHARE + 350 || MBEDTLS_SSL_IN_CONTENT_LEN < KF_TLS_LONGEST_SHARE + 350
#error "kemforge: Mbed TLS's record buffers are too short for a post-quantum hello. Give each at least 2048 bytes."
#endif

static const kf_tls_group kf_tls_groups[] = {
#ifdef KF_TLS_X25519MLKEM768
    KF_TLS_GROUP(X25519MLKEM768, 0, x25519_ml_kem_768, X25519_ML_KEM_768),
#endif
#ifdef KF_TLS_SECP256R1MLKEM768
    KF_TLS_GROUP(SECP256R1MLKEM768, 32, ml_kem_768, ML_KEM_768),
#endif
#ifdef KF_TLS_SECP384R1MLKEM1024
    KF_TLS_GROUP(SECP384R1MLKEM1024, 48, ml_kem_1024, ML_KEM_1024),
#endif
#ifdef KF_TLS_MLKEM768
    KF_TLS_GROUP(MLKEM768, 0, ml_kem_768, ML_KEM_768),
#endif
#ifdef KF_TLS_MLKEM1024
    KF_TLS_GROUP(MLKEM1024, 0, ml_kem_1024, ML_KEM_1024),
#endif
};
