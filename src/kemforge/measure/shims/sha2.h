/* SHA-2 under the names that PQClean's and pqm4's schemes call. SHA-384 and SHA-512 are on kemforge's kernel. */
#ifndef KF_SHIM_SHA2_H
#define KF_SHIM_SHA2_H

#include <stddef.h>
#include <stdint.h>

#define KF_DECLARE_SHA2(name, words)                                                           \
    typedef struct {                                                                           \
        uint64_t room[words];                                                                  \
    } name##ctx;                                                                               \
    void name##_inc_init(name##ctx *state);                                                    \
    void name##_inc_blocks(name##ctx *state, const uint8_t *in, size_t blocks);                \
    void name##_inc_finalize(uint8_t *out, name##ctx *state, const uint8_t *in, size_t bytes); \
    void name##_inc_ctx_clone(name##ctx *copy, const name##ctx *state);                        \
    void name##_inc_ctx_release(name##ctx *state);                                             \
    void name(uint8_t *out, const uint8_t *in, size_t bytes);

KF_DECLARE_SHA2(sha224, 5)
KF_DECLARE_SHA2(sha256, 5)
KF_DECLARE_SHA2(sha384, 25)
KF_DECLARE_SHA2(sha512, 25)

#endif
