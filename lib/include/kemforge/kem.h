/* SPDX-License-Identifier: MIT */
/* What every scheme shares: the version, the source of randomness and the error codes. */
#ifndef KEMFORGE_KEM_H
#define KEMFORGE_KEM_H

#include <stddef.h>
#include <stdint.h>
#include "stack.h"

#define KF_VERSION_MAJOR 0
#define KF_VERSION_MINOR 3
#define KF_VERSION_PATCH 0
#define KF_VERSION_STRING "0.3.0"

#ifdef __cplusplus
extern "C" {
#endif

/* A cryptographic random generator. `fill` writes `length` bytes and returns 0, or returns nonzero if it cannot. */
typedef struct {
    int (*fill)(void *context, uint8_t *out, size_t length);
    void *context;
} kf_rng;

/* After an error, every output of the call is all zero. */
#define KF_OK 0
#define KF_ERROR_RNG (-1)        /* the generator is missing or failed */
#define KF_ERROR_PUBLIC_KEY (-2) /* the public key fails its scheme's check */
#define KF_ERROR_SECRET_KEY (-3) /* the secret key fails its scheme's check */
#define KF_ERROR_CIPHERTEXT (-4) /* rejected, in a scheme that has no implicit rejection */
#define KF_ERROR_OLD_FORMAT (-8) /* a prepared key of format 1: it may be used, but cannot be checked in full */
#define KF_ERROR_SELF_TEST (-9)  /* this build does not give the known answer: do not use it */
#define KF_ERROR_OVERLAP (-10)   /* two buffers overlap; after this error alone, nothing has been written */
#define KF_ERROR_WORKSPACE (-11) /* kf_user_workspace() gave NULL, or a misaligned address */

/* Zeroes memory in a way that the optimiser cannot remove. Use it on keys and shared secrets when done with them. */
void kf_wipe(void *memory, size_t length);

/* With KF_USER_KECCAK, you define this: Keccak-f[1600] on lanes[x + 5y], in constant time. */
void kf_user_keccak_f1600(uint64_t lanes[25]);

/* The next hooks serve ML-KEM and the hybrids.
 *
 * With KF_USER_WORKSPACE, you lend memory that is aligned to 8 bytes, or refuse with NULL. A call borrows at most once,
 * and never more than its header's _WORKSPACE_BYTES. When it gives the memory back, all that it asked for is zero. */
void *kf_user_workspace(size_t bytes);
void kf_user_workspace_done(void *workspace);

/* With KF_USER_YIELD, this is called often, at points that depend on no secret and with none in a register. */
void kf_user_yield(void);

/* With KF_USER_SHA3, you supply whole hashes, in constant time. `function` is KF_SHA3_256, KF_SHA3_512, KF_SHAKE128 or
 * KF_SHAKE256 of <kemforge/sha3.h>. After `start` come any absorbs, one or more squeezes, and `end`, which must erase
 * the unit. A call never has two hashes open, and never yields while one is. `state` is KF_USER_SHA3_STATE_BYTES for
 * your own use, aligned to 8 bytes; the library erases it. The other buffers may have any alignment. */
#define KF_USER_SHA3_STATE_BYTES 256
void kf_user_sha3_start(void *state, unsigned function);
void kf_user_sha3_absorb(void *state, const uint8_t *in, size_t length);
void kf_user_sha3_squeeze(void *state, uint8_t *out, size_t length);
void kf_user_sha3_end(void *state);

#ifdef __cplusplus
}
#endif

#endif
