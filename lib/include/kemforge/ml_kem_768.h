/* SPDX-License-Identifier: MIT */
/* ml-kem-768, claimed for NIST category 3. Status: standard.
 * FIPS 203. Matching its test vectors is not a FIPS 140 validation.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_ML_KEM_768_H
#define KEMFORGE_ML_KEM_768_H

#include "kem.h"
#include "key_files.h"

#define KF_ML_KEM_768_PK_BYTES 1184
#define KF_ML_KEM_768_SK_BYTES 2400
#define KF_ML_KEM_768_CT_BYTES 1088
#define KF_ML_KEM_768_SS_BYTES 32

/* The most that a call borrows under KF_USER_WORKSPACE, in the selected profile, and then the most stack that it takes.
 * Your generator, hooks and interrupts add their own. The first of each is for any function without one of its own. */
#define KF_ML_KEM_768_WORKSPACE_BYTES KF_WORKSPACE_OF(4000, 2080, 9376)
#define KF_ML_KEM_768_SELF_TEST_WORKSPACE_BYTES (KF_ML_KEM_768_WORKSPACE_BYTES + 4776)
#define KF_ML_KEM_768_STACK_BYTES (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_ML_KEM_768_WORKSPACE_BYTES))
#define KF_ML_KEM_768_KEYPAIR_STACK_BYTES (KF_STACK_OF(484, 420) + KF_ON_STACK(KF_ML_KEM_768_WORKSPACE_BYTES))
#define KF_ML_KEM_768_ENCAPS_STACK_BYTES (KF_STACK_OF(484, 420) + KF_ON_STACK(KF_ML_KEM_768_WORKSPACE_BYTES))
#define KF_ML_KEM_768_DECAPS_STACK_BYTES (KF_STACK_OF(484, 420) + KF_ON_STACK(KF_ML_KEM_768_WORKSPACE_BYTES))
#define KF_ML_KEM_768_SELF_TEST_STACK_BYTES \
    (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_ML_KEM_768_SELF_TEST_WORKSPACE_BYTES))

/* The same for `decaps_from_seed`, which holds the whole key for a moment. */
#define KF_ML_KEM_768_SEED_WORKSPACE_BYTES (KF_ML_KEM_768_WORKSPACE_BYTES + 2400)
#define KF_ML_KEM_768_SEED_STACK_BYTES (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_ML_KEM_768_SEED_WORKSPACE_BYTES))

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers that overlap give the right
 * result or KF_ERROR_OVERLAP. A key or a seed that was erased or never written is refused. */
int kf_ml_kem_768_keypair(uint8_t pk[KF_ML_KEM_768_PK_BYTES], uint8_t sk[KF_ML_KEM_768_SK_BYTES], const kf_rng *rng);
int kf_ml_kem_768_encaps(uint8_t ct[KF_ML_KEM_768_CT_BYTES], uint8_t ss[KF_ML_KEM_768_SS_BYTES],
                         const uint8_t pk[KF_ML_KEM_768_PK_BYTES], const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_ml_kem_768_decaps(uint8_t ss[KF_ML_KEM_768_SS_BYTES], const uint8_t ct[KF_ML_KEM_768_CT_BYTES],
                         const uint8_t sk[KF_ML_KEM_768_SK_BYTES]);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_ml_kem_768_self_test(void);

/* For a key that serves once, as a TLS client's does: the bytes of `keypair` and then `decaps`, in less time.
 * The state is secret. `finish` erases it whatever the result, and gives KF_ERROR_SECRET_KEY for an erased one.
 * To abandon an exchange, erase its state with kf_wipe(). */
typedef struct {
#ifdef KF_SMALL
    uint32_t opaque[601];
#else
    uint32_t opaque[1753];
#endif
} kf_ml_kem_768_exchange;

int kf_ml_kem_768_exchange_start(uint8_t pk[KF_ML_KEM_768_PK_BYTES], kf_ml_kem_768_exchange *state, const kf_rng *rng);
int kf_ml_kem_768_exchange_finish(uint8_t ss[KF_ML_KEM_768_SS_BYTES], const uint8_t ct[KF_ML_KEM_768_CT_BYTES],
                                  kf_ml_kem_768_exchange *state);

/* The public key of a stored secret key. */
int kf_ml_kem_768_pk_from_sk(uint8_t pk[KF_ML_KEM_768_PK_BYTES], const uint8_t sk[KF_ML_KEM_768_SK_BYTES]);

/* A device can store the seed d || z (FIPS 203, algorithm 16) in place of its keys. The seed is as secret as the key,
 * and must have come from a cryptographic generator. */
#define KF_ML_KEM_768_SEED_BYTES 64
int kf_ml_kem_768_keypair_from_seed(uint8_t pk[KF_ML_KEM_768_PK_BYTES], uint8_t sk[KF_ML_KEM_768_SK_BYTES],
                                    const uint8_t seed[KF_ML_KEM_768_SEED_BYTES]);
int kf_ml_kem_768_decaps_from_seed(uint8_t ss[KF_ML_KEM_768_SS_BYTES], const uint8_t ct[KF_ML_KEM_768_CT_BYTES],
                                   const uint8_t seed[KF_ML_KEM_768_SEED_BYTES]);

/* The input checks of FIPS 203, 7.2 and 7.3. The second also checks that the secret vector belongs to the public key.
 * `encaps` always makes the first; `decaps` refuses a blank key and otherwise trusts it. */
int kf_ml_kem_768_check_pk(const uint8_t pk[KF_ML_KEM_768_PK_BYTES]);
int kf_ml_kem_768_check_sk(const uint8_t sk[KF_ML_KEM_768_SK_BYTES]);

/* Key files (RFC 9935), in DER: kf_pem_to_der() and kf_der_to_pem() convert. A public key is a SubjectPublicKeyInfo,
 * and a secret key is PKCS #8 with the seed, the expanded key or both. Reading makes every check that the form allows,
 * and gives an error of key_files.h, KF_ERROR_PUBLIC_KEY or KF_ERROR_SECRET_KEY. */
int kf_ml_kem_768_pk_from_der(uint8_t pk[KF_ML_KEM_768_PK_BYTES], const uint8_t *der, size_t length);
int kf_ml_kem_768_sk_from_der(uint8_t sk[KF_ML_KEM_768_SK_BYTES], const uint8_t *der, size_t length);

#define KF_ML_KEM_768_PK_DER_BYTES (KF_ML_KEM_768_PK_BYTES + 22)
#define KF_ML_KEM_768_SEED_DER_BYTES 86

/* The longest form that can be read. */
#define KF_ML_KEM_768_MAX_DER_BYTES (KF_ML_KEM_768_SK_BYTES + KF_ML_KEM_768_PK_BYTES + 256)

int kf_ml_kem_768_pk_to_der(uint8_t der[KF_ML_KEM_768_PK_DER_BYTES], const uint8_t pk[KF_ML_KEM_768_PK_BYTES]);
int kf_ml_kem_768_seed_to_der(uint8_t der[KF_ML_KEM_768_SEED_DER_BYTES], const uint8_t seed[KF_ML_KEM_768_SEED_BYTES]);

/* A key that is checked and expanded once, to be used many times. It holds no pointer, so it may be copied or
 * kept in flash, and any build of the library can use it. Erase a secret one with kf_wipe(). */
typedef struct {
    uint32_t opaque[1555];
} kf_ml_kem_768_prepared_pk;

typedef struct {
    uint32_t opaque[1955];
} kf_ml_kem_768_prepared_sk;

int kf_ml_kem_768_prepare_pk(kf_ml_kem_768_prepared_pk *out, const uint8_t pk[KF_ML_KEM_768_PK_BYTES]);
int kf_ml_kem_768_prepare_sk(kf_ml_kem_768_prepared_sk *out, const uint8_t sk[KF_ML_KEM_768_SK_BYTES]);

/* These check every byte of a stored key, at about the cost of preparing it. A key of format 1, which earlier versions
 * wrote, holds too little for that: if nothing else is wrong with it, it gives KF_ERROR_OLD_FORMAT. */
int kf_ml_kem_768_check_prepared_pk(const kf_ml_kem_768_prepared_pk *pk);
int kf_ml_kem_768_check_prepared_sk(const kf_ml_kem_768_prepared_sk *sk);

/* These give the same bytes as `encaps` and `decaps`. They refuse a key that was not stored to its end. */
int kf_ml_kem_768_encaps_prepared(uint8_t ct[KF_ML_KEM_768_CT_BYTES], uint8_t ss[KF_ML_KEM_768_SS_BYTES],
                                  const kf_ml_kem_768_prepared_pk *pk, const kf_rng *rng);
int kf_ml_kem_768_decaps_prepared(uint8_t ss[KF_ML_KEM_768_SS_BYTES], const uint8_t ct[KF_ML_KEM_768_CT_BYTES],
                                  const kf_ml_kem_768_prepared_sk *sk);

/* First-order masking, for the Cortex-M4 and M33, which `export --masked` adds. docs/masking.md says what it does and
 * does not stop. The key is in shares, which every use refreshes, so it must lie in RAM and serve one call at a time.
 * It holds no pointer; erase it with kf_wipe(). The shared secret is the XOR of the two halves of ss_shares. */
typedef struct {
    uint32_t opaque[1089];
} kf_ml_kem_768_masked_sk;

#define KF_ML_KEM_768_MASKED_WORKSPACE_BYTES (KF_ML_KEM_768_WORKSPACE_BYTES + 4736)
#define KF_ML_KEM_768_MASKED_STACK_BYTES (KF_STACK_OF(868, 868) + KF_ON_STACK(KF_ML_KEM_768_MASKED_WORKSPACE_BYTES))

int kf_ml_kem_768_keypair_masked(uint8_t pk[KF_ML_KEM_768_PK_BYTES], kf_ml_kem_768_masked_sk *sk, const kf_rng *rng);
int kf_ml_kem_768_encaps_masked(uint8_t ct[KF_ML_KEM_768_CT_BYTES], uint8_t ss_shares[2 * KF_ML_KEM_768_SS_BYTES],
                                const uint8_t pk[KF_ML_KEM_768_PK_BYTES], const kf_rng *rng);
int kf_ml_kem_768_decaps_masked(uint8_t ss_shares[2 * KF_ML_KEM_768_SS_BYTES], const uint8_t ct[KF_ML_KEM_768_CT_BYTES],
                                kf_ml_kem_768_masked_sk *sk, const kf_rng *rng);

/* Splits a plain key, which it reads whole: call it out of a probe's reach. It makes the checks of `check_sk`, but for
 * that of the secret vector. */
int kf_ml_kem_768_mask_sk(kf_ml_kem_768_masked_sk *out, const uint8_t sk[KF_ML_KEM_768_SK_BYTES], const kf_rng *rng);

#ifdef __cplusplus
}
#endif

#endif
