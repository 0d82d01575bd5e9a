#include "fips202.h"
#include "hash/sponge.h"

_Static_assert(sizeof(kf_sponge) <= sizeof(shake128ctx), "a context holds a sponge");

#define SPONGE(state) ((kf_sponge *)(state))

/* SP 800-185, 3.3: the first block holds the rate, the empty name and the customisation, and is padded with zeros. */
static void cshake_absorb(kf_sponge *sponge, uint8_t rate, uint16_t custom, const uint8_t *in, size_t bytes)
{
    const uint8_t first[SHAKE128_RATE] = {1, rate, 1, 0, 1, 16, (uint8_t)custom, (uint8_t)(custom >> 8)};
    kf_sponge_start(sponge, KF_SPONGE(rate, 0x04));
    kf_sponge_absorb(sponge, first, rate);
    kf_sponge_absorb(sponge, in, bytes);
    kf_sponge_finish(sponge);
}

// clang-format off
#define DEFINE_ABSORBING(name, function) \
    void name##_inc_init(name##incctx *s) { kf_sponge_start(SPONGE(s), function); } \
    void name##_inc_absorb(name##incctx *s, const uint8_t *in, size_t n) { kf_sponge_absorb(SPONGE(s), in, n); } \
    void name##_inc_ctx_clone(name##incctx *copy, const name##incctx *s) { *copy = *s; } \
    void name##_inc_ctx_release(name##incctx *s) { (void)s; }

#define DEFINE_SHA3(name, bytes) \
    DEFINE_ABSORBING(name, KF_SPONGE(200 - 2 * bytes, 0x06)) \
    void name##_inc_finalize(uint8_t *out, name##incctx *s) \
        { kf_sponge_finish(SPONGE(s)); kf_sponge_squeeze(SPONGE(s), out, bytes); } \
    void name(uint8_t *out, const uint8_t *in, size_t n) \
        { kf_hash(KF_SPONGE(200 - 2 * bytes, 0x06), out, bytes, in, n); }

#define DEFINE_SHAKE(name, function, rate) \
    DEFINE_ABSORBING(name, function) \
    void name##_inc_finalize(name##incctx *s) { kf_sponge_finish(SPONGE(s)); } \
    void name##_inc_squeeze(uint8_t *out, size_t n, name##incctx *s) { kf_sponge_squeeze(SPONGE(s), out, n); } \
    void name##_absorb(name##ctx *s, const uint8_t *in, size_t n) { kf_sponge_of(SPONGE(s), function, in, n); } \
    void name##_squeezeblocks(uint8_t *out, size_t n, name##ctx *s) { kf_sponge_squeeze(SPONGE(s), out, n * rate); } \
    void name##_ctx_clone(name##ctx *copy, const name##ctx *s) { *copy = *s; } \
    void name##_ctx_release(name##ctx *s) { (void)s; } \
    void name(uint8_t *out, size_t bytes, const uint8_t *in, size_t n) { kf_hash(function, out, bytes, in, n); } \
    void c##name##_simple_absorb(name##ctx *s, uint16_t custom, const uint8_t *in, size_t n) \
        { cshake_absorb(SPONGE(s), rate, custom, in, n); } \
    void c##name##_simple_squeezeblocks(uint8_t *out, size_t n, name##ctx *s) { name##_squeezeblocks(out, n, s); } \
    void c##name##_simple(uint8_t *out, size_t bytes, uint16_t custom, const uint8_t *in, size_t n) \
        { kf_sponge s; cshake_absorb(&s, rate, custom, in, n); kf_sponge_squeeze(&s, out, bytes); }
// clang-format on

DEFINE_SHAKE(shake128, KF_SHAKE128, SHAKE128_RATE)
DEFINE_SHAKE(shake256, KF_SHAKE256, SHAKE256_RATE)
DEFINE_SHA3(sha3_256, 32)
DEFINE_SHA3(sha3_384, 48)
DEFINE_SHA3(sha3_512, 64)
