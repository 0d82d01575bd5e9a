/* SPDX-License-Identifier: MIT */
/* x25519-ml-kem-768, claimed for NIST category 3. Status: hybrid.
 * TLS 1.3's group X25519MLKEM768 (RFC 10024). Its secret is safe only in a key schedule that hashes the transcript, as
 * TLS's does: in other protocols use x-wing.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_X25519_ML_KEM_768_H
#define KEMFORGE_X25519_ML_KEM_768_H

#include "kem.h"
#include "ml_kem_768.h"
#include "x25519.h"

#define KF_X25519_ML_KEM_768_PK_BYTES 1216
#define KF_X25519_ML_KEM_768_SK_BYTES 2432
#define KF_X25519_ML_KEM_768_CT_BYTES 1120
#define KF_X25519_ML_KEM_768_SS_BYTES 64

/* The most that a call borrows under KF_USER_WORKSPACE, in the selected profile, and then the most stack that it takes.
 * Your generator, hooks and interrupts add their own. The first of each is for any function without one of its own. */
#define KF_X25519_ML_KEM_768_WORKSPACE_BYTES KF_WORKSPACE_OF(4160, 2240, 9536)
#define KF_X25519_ML_KEM_768_SELF_TEST_WORKSPACE_BYTES (KF_X25519_ML_KEM_768_WORKSPACE_BYTES + 4968)
#define KF_X25519_ML_KEM_768_STACK_BYTES (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X25519_ML_KEM_768_WORKSPACE_BYTES))
#define KF_X25519_ML_KEM_768_KEYPAIR_STACK_BYTES \
    (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X25519_ML_KEM_768_WORKSPACE_BYTES))
#define KF_X25519_ML_KEM_768_ENCAPS_STACK_BYTES \
    (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X25519_ML_KEM_768_WORKSPACE_BYTES))
#define KF_X25519_ML_KEM_768_DECAPS_STACK_BYTES \
    (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X25519_ML_KEM_768_WORKSPACE_BYTES))
#define KF_X25519_ML_KEM_768_SELF_TEST_STACK_BYTES \
    (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X25519_ML_KEM_768_SELF_TEST_WORKSPACE_BYTES))

/* The same for `decaps_from_seed`, which holds the whole key for a moment. */
#define KF_X25519_ML_KEM_768_SEED_WORKSPACE_BYTES (KF_X25519_ML_KEM_768_WORKSPACE_BYTES + 2464)
#define KF_X25519_ML_KEM_768_SEED_STACK_BYTES \
    (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X25519_ML_KEM_768_SEED_WORKSPACE_BYTES))

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers that overlap give the right
 * result or KF_ERROR_OVERLAP. A key or a seed that was erased or never written is refused. */
int kf_x25519_ml_kem_768_keypair(uint8_t pk[KF_X25519_ML_KEM_768_PK_BYTES], uint8_t sk[KF_X25519_ML_KEM_768_SK_BYTES],
                                 const kf_rng *rng);
int kf_x25519_ml_kem_768_encaps(uint8_t ct[KF_X25519_ML_KEM_768_CT_BYTES], uint8_t ss[KF_X25519_ML_KEM_768_SS_BYTES],
                                const uint8_t pk[KF_X25519_ML_KEM_768_PK_BYTES], const kf_rng *rng);

/* A point of small order gives KF_ERROR_CIPHERTEXT, or in `encaps` KF_ERROR_PUBLIC_KEY.
 * Any other invalid ciphertext gives KF_OK and a secret that differs from the sender's. */
int kf_x25519_ml_kem_768_decaps(uint8_t ss[KF_X25519_ML_KEM_768_SS_BYTES],
                                const uint8_t ct[KF_X25519_ML_KEM_768_CT_BYTES],
                                const uint8_t sk[KF_X25519_ML_KEM_768_SK_BYTES]);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_x25519_ml_kem_768_self_test(void);

/* For a key that serves once, as a TLS client's does: the bytes of `keypair` and then `decaps`, in less time.
 * The state is secret. `finish` erases it whatever the result, and gives KF_ERROR_SECRET_KEY for an erased one.
 * To abandon an exchange, erase its state with kf_wipe(). */
typedef struct {
#ifdef KF_SMALL
    uint32_t opaque[609];
#else
    uint32_t opaque[1761];
#endif
} kf_x25519_ml_kem_768_exchange;

int kf_x25519_ml_kem_768_exchange_start(uint8_t pk[KF_X25519_ML_KEM_768_PK_BYTES], kf_x25519_ml_kem_768_exchange *state,
                                        const kf_rng *rng);
int kf_x25519_ml_kem_768_exchange_finish(uint8_t ss[KF_X25519_ML_KEM_768_SS_BYTES],
                                         const uint8_t ct[KF_X25519_ML_KEM_768_CT_BYTES],
                                         kf_x25519_ml_kem_768_exchange *state);

/* The public key of a stored secret key. */
int kf_x25519_ml_kem_768_pk_from_sk(uint8_t pk[KF_X25519_ML_KEM_768_PK_BYTES],
                                    const uint8_t sk[KF_X25519_ML_KEM_768_SK_BYTES]);

/* A device can store the seed d || z || scalar in place of its keys. The seed is as secret as the key,
 * and must have come from a cryptographic generator. */
#define KF_X25519_ML_KEM_768_SEED_BYTES 96
int kf_x25519_ml_kem_768_keypair_from_seed(uint8_t pk[KF_X25519_ML_KEM_768_PK_BYTES],
                                           uint8_t sk[KF_X25519_ML_KEM_768_SK_BYTES],
                                           const uint8_t seed[KF_X25519_ML_KEM_768_SEED_BYTES]);
int kf_x25519_ml_kem_768_decaps_from_seed(uint8_t ss[KF_X25519_ML_KEM_768_SS_BYTES],
                                          const uint8_t ct[KF_X25519_ML_KEM_768_CT_BYTES],
                                          const uint8_t seed[KF_X25519_ML_KEM_768_SEED_BYTES]);

#ifdef __cplusplus
}
#endif

#endif
