/* FIPS 197, for any size of key. A word is a column, with row 0 in its low byte. */
#include "aes.h"
#include "common/bytes.h"

/* MixColumns of a column that holds S(x) in row 0; so byte 1 is S(x) itself. */
static const uint32_t table[256] = {
#include "hash/aes_table.inc"
};

static uint32_t lower(uint32_t column, unsigned rows)
{
    return column << 8 * rows | column >> (-8 * rows & 31);
}

/* One column of a round's output, whose row r comes from column first + r. The last round does not mix. */
static inline uint32_t gather(const uint32_t state[4], unsigned first, int mixes)
{
    uint32_t column = 0;
    for (unsigned row = 0; row < 4; row++) {
        const uint32_t entry = table[state[(first + row) % 4] >> 8 * row & 0xff];
        column ^= lower(mixes ? entry : entry >> 8 & 0xff, row);
    }
    return column;
}

static void expand(uint32_t *keys, unsigned rounds, const uint8_t *key)
{
    const unsigned length = rounds - 6;
    uint32_t constant = 1;
    for (unsigned i = 0; i < length; i++)
        keys[i] = kf_load32(key + 4 * i);
    for (unsigned i = length, phase = 0; i < 4 * (rounds + 1); i++, phase = phase + 1 < length ? phase + 1 : 0) {
        uint32_t word = keys[i - 1];
        if (phase == 0 || (phase == 4 && length == 8))
            word = gather((const uint32_t[4]){word, word, word, word}, 0, 0);
        if (phase == 0) {
            word = lower(word, 3) ^ constant;
            constant = constant << 1 ^ (constant >> 7) * 0x11b;
        }
        keys[i] = keys[i - length] ^ word;
    }
}

static void encrypt(uint8_t *out, const uint8_t *in, size_t blocks, const uint32_t *keys, unsigned rounds)
{
    for (; blocks; blocks--, in += 16, out += 16) {
        uint32_t state[4], next[4];
        for (unsigned c = 0; c < 4; c++)
            state[c] = kf_load32(in + 4 * c) ^ keys[c];
        for (unsigned round = 1; round < rounds; round++) {
            for (unsigned c = 0; c < 4; c++)
                next[c] = gather(state, c, 1);
            for (unsigned c = 0; c < 4; c++)
                state[c] = next[c] ^ keys[4 * round + c];
        }
        for (unsigned c = 0; c < 4; c++)
            kf_store32(out + 4 * c, gather(state, c, 0) ^ keys[4 * rounds + c]);
    }
}

static void stream(uint8_t *out, size_t bytes, const uint8_t *nonce, const uint32_t *keys, unsigned rounds)
{
    uint8_t counter[16], block[16];
    kf_copy(counter, nonce, AESCTR_NONCEBYTES);
    for (size_t done = 0; done < bytes; done += 16) {
        kf_store32(counter + AESCTR_NONCEBYTES, __builtin_bswap32((uint32_t)(done / 16)));
        encrypt(block, counter, 1, keys, rounds);
        kf_copy(out + done, block, bytes - done < 16 ? bytes - done : 16);
    }
}

// clang-format off
#define DEFINE_AES(name, rounds) \
    void name##_ecb_keyexp(name##ctx *s, const uint8_t *key) { expand(s->keys, rounds, key); } \
    void name##_ctr_keyexp(name##ctx *s, const uint8_t *key) { expand(s->keys, rounds, key); } \
    void name##_ecb(uint8_t *out, const uint8_t *in, size_t n, const name##ctx *s) \
        { encrypt(out, in, n, s->keys, rounds); } \
    void name##_ctr(uint8_t *out, size_t n, const uint8_t *nonce, const name##ctx *s) \
        { stream(out, n, nonce, s->keys, rounds); } \
    void name##_ctx_release(name##ctx *s) { (void)s; }
// clang-format on

DEFINE_AES(aes128, 10)
DEFINE_AES(aes192, 12)
DEFINE_AES(aes256, 14)
