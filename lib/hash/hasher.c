/* SPDX-License-Identifier: MIT */
/* The hasher over the user's unit. A seed is plain bytes here. */
#include "hasher.h"

#ifdef KF_USER_SHA3

void kf_hasher_start(kf_hasher *hasher, unsigned function)
{
    KF_YIELD();
    hasher->rate = (uint8_t)function;
    kf_user_sha3_start(hasher->state, function);
}

void kf_hasher_absorb(kf_hasher *hasher, const uint8_t *in, size_t length)
{
    kf_user_sha3_absorb(hasher->state, in, length);
}

void kf_hasher_end(kf_hasher *hasher)
{
    kf_user_sha3_end(hasher->state);
    KF_YIELD();
}

void kf_hasher_result(kf_hasher *hasher, uint8_t *out, size_t length)
{
    kf_user_sha3_squeeze(hasher->state, out, length);
    kf_hasher_end(hasher);
}

void kf_hasher_result_and_seed(kf_hasher *hasher, uint8_t out[32], kf_seed *seed)
{
    uint8_t *const digest = (uint8_t *)hasher->block; /* a unit may give a digest only whole */
    kf_hasher_result(hasher, digest, 64);
    kf_copy(out, digest, 32);
    kf_copy(seed, digest + 32, 32);
}

void kf_hasher_seed(kf_seed *seed, const uint8_t bytes[32])
{
    kf_copy(seed, bytes, 32);
}

const kf_lane *kf_hasher_first_block(kf_hasher *hasher, unsigned function, const kf_seed *seed, uint32_t suffix,
                                     unsigned suffix_bytes)
{
    uint8_t *const message = (uint8_t *)hasher->block;
    if ((const uint8_t *)seed != message)
        kf_copy(message, seed, 32);
    kf_store32(message + 32, suffix);
    kf_hasher_start(hasher, function);
    kf_hasher_absorb(hasher, message, 32 + suffix_bytes);
    return kf_hasher_next_block(hasher);
}

/* The samplers read bit-interleaved lanes. */
KF_NOINLINE const kf_lane *kf_hasher_next_block(kf_hasher *hasher)
{
    kf_word bytes[KF_SHAKE128_RATE / 4];
    kf_user_sha3_squeeze(hasher->state, (uint8_t *)bytes, hasher->rate);
    kf_wipe(hasher->block, sizeof hasher->block);
    kf_keccak_absorb(hasher->block, (const uint8_t *)bytes, hasher->rate / 8);
    return hasher->block;
}

#endif
