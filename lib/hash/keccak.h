/* The Keccak-f[1600] permutation (FIPS 202, 3) and the movement of whole lanes in and out of its state. */
#ifndef KF_HASH_KECCAK_H
#define KF_HASH_KECCAK_H

#include <stddef.h>
#include <stdint.h>

/* A 64-bit lane, bit-interleaved: a rotation of the lane is then two 32-bit rotations. */
typedef struct {
    uint32_t even, odd;
} kf_lane;

void kf_keccak_permute(kf_lane state[25]);

/* XORs 8 * count bytes into `count` lanes; count >= 1. */
void kf_keccak_absorb(kf_lane *lanes, const uint8_t *in, size_t count);

/* Writes `count` lanes as 8 * count bytes; count >= 1. */
void kf_keccak_extract(uint8_t *out, const kf_lane *lanes, size_t count);

#endif
