/* SHA-3 and SHAKE under the names that PQClean's and pqm4's schemes call, on kemforge's Keccak. */
#ifndef KF_SHIM_FIPS202_H
#define KF_SHIM_FIPS202_H

#include <stddef.h>
#include <stdint.h>

#define SHAKE128_RATE 168
#define SHAKE256_RATE 136
#define SHA3_256_RATE 136
#define SHA3_384_RATE 104
#define SHA3_512_RATE 72

#define KF_DECLARE_ABSORBING(name)                                                \
    typedef struct {                                                              \
        uint64_t room[26];                                                        \
    } name##incctx;                                                               \
    void name##_inc_init(name##incctx *state);                                    \
    void name##_inc_absorb(name##incctx *state, const uint8_t *in, size_t bytes); \
    void name##_inc_ctx_clone(name##incctx *copy, const name##incctx *state);     \
    void name##_inc_ctx_release(name##incctx *state);

#define KF_DECLARE_SHA3(name)                                    \
    KF_DECLARE_ABSORBING(name)                                   \
    void name##_inc_finalize(uint8_t *out, name##incctx *state); \
    void name(uint8_t *out, const uint8_t *in, size_t bytes);

/* The "simple" cSHAKE has no function name, and a customisation string of two bytes. */
#define KF_DECLARE_SHAKE(name)                                                                        \
    KF_DECLARE_ABSORBING(name)                                                                        \
    typedef name##incctx name##ctx;                                                                   \
    void name##_inc_finalize(name##incctx *state);                                                    \
    void name##_inc_squeeze(uint8_t *out, size_t bytes, name##incctx *state);                         \
    void name##_absorb(name##ctx *state, const uint8_t *in, size_t bytes);                            \
    void name##_squeezeblocks(uint8_t *out, size_t blocks, name##ctx *state);                         \
    void name##_ctx_clone(name##ctx *copy, const name##ctx *state);                                   \
    void name##_ctx_release(name##ctx *state);                                                        \
    void name(uint8_t *out, size_t out_bytes, const uint8_t *in, size_t bytes);                       \
    void c##name##_simple_absorb(name##ctx *state, uint16_t custom, const uint8_t *in, size_t bytes); \
    void c##name##_simple_squeezeblocks(uint8_t *out, size_t blocks, name##ctx *state);               \
    void c##name##_simple(uint8_t *out, size_t out_bytes, uint16_t custom, const uint8_t *in, size_t bytes);

KF_DECLARE_SHAKE(shake128)
KF_DECLARE_SHAKE(shake256)
KF_DECLARE_SHA3(sha3_256)
KF_DECLARE_SHA3(sha3_384)
KF_DECLARE_SHA3(sha3_512)

#endif
