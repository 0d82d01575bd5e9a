/* SPDX-License-Identifier: MIT */
/* SHA-3 and SHAKE (FIPS 202), on the Keccak that the schemes use. Data may be secret; lengths are public. */
#ifndef KEMFORGE_SHA3_H
#define KEMFORGE_SHA3_H

#include "kem.h"

/* A function is its rate in bytes, and above that its domain bits with the first bit of padding. */
#define KF_SHA3_224 0x0690
#define KF_SHA3_256 0x0688
#define KF_SHA3_384 0x0668
#define KF_SHA3_512 0x0648
#define KF_SHAKE128 0x1fa8
#define KF_SHAKE256 0x1f88

#define KF_ERROR_ARGUMENT (-48) /* an unknown algorithm, a length out of range, or a call out of turn */

/* The most stack that any of these functions takes. */
#define KF_SHA3_STACK_BYTES KF_STACK_OF(624, 624)

#ifdef __cplusplus
extern "C" {
#endif

/* A hash under way. It holds no pointer, so it may be copied. It is as secret as its input: erase it with kf_wipe(). */
typedef struct {
    uint32_t opaque[52];
} kf_sha3;

/* Call start, absorb any number of times, then squeeze any number of times: SHAKE without end, and SHA-3 up to the
 * length of its digest. After an error the state is erased, so a check of the last call covers those before it. */
int kf_sha3_start(kf_sha3 *state, unsigned function);
int kf_sha3_absorb(kf_sha3 *state, const uint8_t *in, size_t length);
int kf_sha3_squeeze(kf_sha3 *state, uint8_t *out, size_t length);

/* All three in one call. `out` may overlap `in`. */
int kf_sha3_hash(unsigned function, uint8_t *out, size_t out_length, const uint8_t *in, size_t in_length);

#ifdef __cplusplus
}
#endif

#endif
