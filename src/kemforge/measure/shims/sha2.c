/* FIPS 180-4. The constants of the short hashes are halves of those of the long ones. */
#include "sha2.h"
#include "common/bytes.h"
#include "hash/sha512.h"

typedef struct {
    uint32_t state[8], length;
} short_hash;

_Static_assert(sizeof(short_hash) <= sizeof(sha256ctx) && sizeof(kf_sha512) <= sizeof(sha512ctx), "contexts fit");

static const uint64_t start_of_384[8] = {0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17,
                                         0x152fecd8f70e5939, 0x67332667ffc00b31, 0x8eb44a8768581511,
                                         0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4};

static uint32_t turn(uint32_t x, unsigned right)
{
    return x >> right | x << (32 - right);
}

static void compress(uint32_t state[8], const uint8_t block[64])
{
    uint32_t w[64], v[8];
    for (unsigned t = 0; t < 16; t++)
        w[t] = __builtin_bswap32(kf_load32(block + 4 * t));
    for (unsigned t = 16; t < 64; t++) {
        const uint32_t far = w[t - 15], near = w[t - 2];
        w[t] = w[t - 16] + (turn(far, 7) ^ turn(far, 18) ^ far >> 3) + w[t - 7] +
               (turn(near, 17) ^ turn(near, 19) ^ near >> 10);
    }
    for (unsigned i = 0; i < 8; i++)
        v[i] = state[i];
    for (unsigned t = 0; t < 64; t++) {
        const uint32_t a = v[0], e = v[4];
        const uint32_t first = v[7] + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + (v[6] ^ (e & (v[5] ^ v[6]))) +
                               (uint32_t)(kf_sha512_constants[t] >> 32) + w[t];
        const uint32_t second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + (v[1] ^ ((a ^ v[1]) & (v[1] ^ v[2])));
        v[7] = v[6], v[6] = v[5], v[5] = e, v[4] = v[3] + first;
        v[3] = v[2], v[2] = v[1], v[1] = a, v[0] = first + second;
    }
    for (unsigned i = 0; i < 8; i++)
        state[i] += v[i];
}

static void start_long(kf_sha512 *hash, unsigned digest)
{
    kf_sha512_start(hash);
    if (digest == 48)
        kf_copy(hash->state, start_of_384, sizeof start_of_384);
}

static void start_short(short_hash *hash, unsigned digest)
{
    kf_sha512 wide;
    kf_sha512_start(&wide);
    for (unsigned i = 0; i < 8; i++)
        hash->state[i] = (uint32_t)(digest == 28 ? start_of_384[i] : wide.state[i] >> 32);
    hash->length = 0;
}

static void blocks_long(kf_sha512 *hash, const uint8_t *in, size_t blocks)
{
    kf_sha512_absorb(hash, in, blocks * KF_SHA512_BLOCK_BYTES);
}

static void blocks_short(short_hash *hash, const uint8_t *in, size_t blocks)
{
    for (; blocks; blocks--, in += 64, hash->length += 64)
        compress(hash->state, in);
}

static void finish_long(kf_sha512 *hash, uint8_t *out, unsigned digest, const uint8_t *in, size_t bytes)
{
    kf_sha512_absorb(hash, in, bytes);
    kf_sha512_finish(hash, out, digest);
}

static void finish_short(short_hash *hash, uint8_t *out, unsigned digest, const uint8_t *in, size_t bytes)
{
    const size_t rest = bytes % 64, blocks = rest < 56 ? 1 : 2;
    uint8_t last[128] = {0};
    kf_copy(last, in + bytes - rest, rest);
    last[rest] = 0x80;
    kf_store32(last + 64 * blocks - 4, __builtin_bswap32(8 * (hash->length + (uint32_t)bytes)));
    blocks_short(hash, in, bytes / 64);
    blocks_short(hash, last, blocks);
    for (unsigned i = 0; i < digest / 4; i++)
        kf_store32(out + 4 * i, __builtin_bswap32(hash->state[i]));
}

// clang-format off
#define DEFINE_SHA2(name, kind, digest) \
    void name##_inc_init(name##ctx *s) { start_##kind((void *)s, digest); } \
    void name##_inc_blocks(name##ctx *s, const uint8_t *in, size_t n) { blocks_##kind((void *)s, in, n); } \
    void name##_inc_finalize(uint8_t *out, name##ctx *s, const uint8_t *in, size_t n) \
        { finish_##kind((void *)s, out, digest, in, n); } \
    void name##_inc_ctx_clone(name##ctx *copy, const name##ctx *s) { *copy = *s; } \
    void name##_inc_ctx_release(name##ctx *s) { (void)s; } \
    void name(uint8_t *out, const uint8_t *in, size_t n) \
        { name##ctx s; name##_inc_init(&s); name##_inc_finalize(out, &s, in, n); }
// clang-format on

DEFINE_SHA2(sha224, short, 28)
DEFINE_SHA2(sha256, short, 32)
DEFINE_SHA2(sha384, long, 48)
DEFINE_SHA2(sha512, long, 64)
