/* SPDX-License-Identifier: MIT */
/* x-wing, claimed for NIST category 3. Status: hybrid.
 * A hybrid for any protocol. It follows draft-connolly-cfrg-xwing-kem, which is a draft and may yet change.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_X_WING_H
#define KEMFORGE_X_WING_H

#include "kem.h"
#include "ml_kem_768.h"
#include "x25519.h"

#define KF_X_WING_PK_BYTES 1216
#define KF_X_WING_SK_BYTES 32
#define KF_X_WING_CT_BYTES 1120
#define KF_X_WING_SS_BYTES 32

/* The most that a call borrows under KF_USER_WORKSPACE, in the selected profile, and then the most stack that it takes.
 * Your generator, hooks and interrupts add their own. The first of each is for any function without one of its own. */
#define KF_X_WING_WORKSPACE_BYTES KF_WORKSPACE_OF(6624, 4704, 12000)
#define KF_X_WING_SELF_TEST_WORKSPACE_BYTES (KF_X_WING_WORKSPACE_BYTES + 2472)
#define KF_X_WING_STACK_BYTES (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X_WING_WORKSPACE_BYTES))
#define KF_X_WING_KEYPAIR_STACK_BYTES (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X_WING_WORKSPACE_BYTES))
#define KF_X_WING_ENCAPS_STACK_BYTES (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X_WING_WORKSPACE_BYTES - 2464))
#define KF_X_WING_DECAPS_STACK_BYTES (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X_WING_WORKSPACE_BYTES))
#define KF_X_WING_SELF_TEST_STACK_BYTES (KF_STACK_OF(612, 548) + KF_ON_STACK(KF_X_WING_SELF_TEST_WORKSPACE_BYTES))

#ifdef __cplusplus
extern "C" {
#endif

/* Each function returns KF_OK, or an error of kem.h with every output zeroed. Buffers that overlap give the right
 * result or KF_ERROR_OVERLAP. A key or a seed that was erased or never written is refused. */
int kf_x_wing_keypair(uint8_t pk[KF_X_WING_PK_BYTES], uint8_t sk[KF_X_WING_SK_BYTES], const kf_rng *rng);
int kf_x_wing_encaps(uint8_t ct[KF_X_WING_CT_BYTES], uint8_t ss[KF_X_WING_SS_BYTES],
                     const uint8_t pk[KF_X_WING_PK_BYTES], const kf_rng *rng);

/* An invalid ciphertext gives KF_OK and a secret that its sender cannot know. */
int kf_x_wing_decaps(uint8_t ss[KF_X_WING_SS_BYTES], const uint8_t ct[KF_X_WING_CT_BYTES],
                     const uint8_t sk[KF_X_WING_SK_BYTES]);

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int kf_x_wing_self_test(void);

/* For a key that serves once, as a TLS client's does: the bytes of `keypair` and then `decaps`, in less time.
 * The state is secret. `finish` erases it whatever the result, and gives KF_ERROR_SECRET_KEY for an erased one.
 * To abandon an exchange, erase its state with kf_wipe(). */
typedef struct {
#ifdef KF_SMALL
    uint32_t opaque[617];
#else
    uint32_t opaque[1769];
#endif
} kf_x_wing_exchange;

int kf_x_wing_exchange_start(uint8_t pk[KF_X_WING_PK_BYTES], kf_x_wing_exchange *state, const kf_rng *rng);
int kf_x_wing_exchange_finish(uint8_t ss[KF_X_WING_SS_BYTES], const uint8_t ct[KF_X_WING_CT_BYTES],
                              kf_x_wing_exchange *state);

/* The public key of a stored secret key. */
int kf_x_wing_pk_from_sk(uint8_t pk[KF_X_WING_PK_BYTES], const uint8_t sk[KF_X_WING_SK_BYTES]);

/* `decaps` derives its keys from `sk` each time. A device that decapsulates often can keep them instead, and gets the
 * same bytes. An expanded key is secret and is trusted: keep it in RAM, store or send only `sk`, and erase it with
 * kf_wipe(). */
#define KF_X_WING_EXPANDED_SK_BYTES 2464
int kf_x_wing_expand_sk(uint8_t expanded[KF_X_WING_EXPANDED_SK_BYTES], const uint8_t sk[KF_X_WING_SK_BYTES]);
int kf_x_wing_decaps_expanded(uint8_t ss[KF_X_WING_SS_BYTES], const uint8_t ct[KF_X_WING_CT_BYTES],
                              const uint8_t expanded[KF_X_WING_EXPANDED_SK_BYTES]);

#ifdef __cplusplus
}
#endif

#endif
