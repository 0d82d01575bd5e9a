/* AES under the names that PQClean's and pqm4's schemes call. It looks up a table, so it is for measuring only. */
#ifndef KF_SHIM_AES_H
#define KF_SHIM_AES_H

#include <stddef.h>
#include <stdint.h>

#define AES128_KEYBYTES 16
#define AES192_KEYBYTES 24
#define AES256_KEYBYTES 32
#define AESCTR_NONCEBYTES 12 /* then a big-endian counter, from zero */
#define AES_BLOCKBYTES 16

#define KF_DECLARE_AES(name, rounds)                                                           \
    typedef struct {                                                                           \
        uint32_t keys[4 * (rounds + 1)];                                                       \
    } name##ctx;                                                                               \
    void name##_ecb_keyexp(name##ctx *state, const uint8_t *key);                              \
    void name##_ctr_keyexp(name##ctx *state, const uint8_t *key);                              \
    void name##_ecb(uint8_t *out, const uint8_t *in, size_t blocks, const name##ctx *state);   \
    void name##_ctr(uint8_t *out, size_t bytes, const uint8_t *nonce, const name##ctx *state); \
    void name##_ctx_release(name##ctx *state);

KF_DECLARE_AES(aes128, 10)
KF_DECLARE_AES(aes192, 12)
KF_DECLARE_AES(aes256, 14)

#endif
