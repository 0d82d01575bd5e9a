/* SPDX-License-Identifier: MIT */
/* NTRU LPRime. A set also defines TAU0 to TAU3. The public key is a seed and a rounded polynomial. The ciphertext
 * is a rounded polynomial, the top four bits of a coefficient for each bit of the message, and a hash. */
#include "../../hash/aes.h"

#define SEED_BYTES 32
#define MESSAGE_BYTES 32
#define TOP_BYTES (4 * MESSAGE_BYTES)
#define ROUNDED_BYTES (BYTES(PK) - SEED_BYTES)
#include "shared.inc"

/* The secret key: a, the public key, rho, and the hash of the public key. */
#define SK_PK SMALL_BYTES
#define SK_RHO (SK_PK + BYTES(PK))
#define SK_HASH (SK_RHO + MESSAGE_BYTES)

#define BLOCK_PAIRS ((P + 7) / 8)

/* The public polynomial G: each word of the seed's key stream, modulo q, less (q - 1) / 2. */
static KF_NOINLINE void generator(poly *out, const uint8_t seed[SEED_BYTES])
{
    uint32_t words[8 * BLOCK_PAIRS];
    kf_aes256_stream_public(words, BLOCK_PAIRS, seed);
    for (size_t i = 0; i < P; i++) {
        const uint32_t folded = (words[i] >> 16) * (0x10000 % Q) + (words[i] & 0xffff);
        out->at[i] = (uint16_t)kf_freeze_modq((int32_t)folded - HALF_Q, &modq);
    }
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    poly work;
    if (kf_random(rng, pk, SEED_BYTES) != KF_OK || draw_short(sk, rng) != KF_OK ||
        kf_random(rng, sk + SK_RHO, MESSAGE_BYTES) != KF_OK)
        return KF_ERROR_RNG;
    KF_DECLASSIFY(pk, SEED_BYTES); /* the seed is part of the public key */
    generator(&work, pk);
    times_small(&work, sk);
    encode_rounded(pk + SEED_BYTES, &work);
    kf_copy(sk + SK_PK, pk, BYTES(PK));
    hash_key(sk + SK_HASH, pk);
    return KF_OK;
}

static KF_NOINLINE void short_from_message(uint8_t b[SMALL_BYTES], const uint8_t r[MESSAGE_BYTES])
{
    uint8_t key[HASH_BYTES];
    sample words;
    hash(key, TAG_EXPAND, r, MESSAGE_BYTES, NULL, 0);
    kf_aes256_stream(words, BLOCK_PAIRS, key);
    make_short(b, words);
}

/* The centred residue of x, plus (q - 1) / 2. */
static inline uint32_t lift(int32_t x)
{
    return kf_freeze_modq(x + HALF_Q, &modq);
}

/* Adds (q - 1) / 2 to the mask for each bit of r that is set, and keeps four bits of each sum. */
static void hide(uint8_t top[TOP_BYTES], const poly *mask, const uint8_t r[MESSAGE_BYTES])
{
    for (size_t i = 0; i < TOP_BYTES; i++) {
        uint32_t nibbles = 0;
        for (size_t j = 2 * i; j < 2 * i + 2; j++) {
            const uint32_t bit = kf_opaque(r[j / 8] >> j % 8 & 1u);
            const uint32_t c = lift((int32_t)(mask->at[j] + HALF_Q * bit));
            nibbles |= (TAU1 * (c - HALF_Q + TAU0) + (1u << 14)) >> 15 << j % 2 * 4;
        }
        top[i] = (uint8_t)nibbles;
    }
}

static void reveal(uint8_t r[MESSAGE_BYTES], const poly *mask, const uint8_t top[TOP_BYTES])
{
    for (size_t i = 0; i < MESSAGE_BYTES; i++) {
        uint32_t bits = 0;
        KF_ROLLED
        for (size_t j = 8 * i; j < 8 * i + 8; j++) {
            const int32_t c = TAU3 * (top[j / 2] >> j % 2 * 4 & 15) - TAU2;
            bits = bits >> 1 | (kf_opaque(lift(c - mask->at[j] + 4 * W + 1) - HALF_Q) & 1u << 31);
        }
        r[i] = (uint8_t)(bits >> 24);
    }
}

/* A ciphertext before it is encoded. */
typedef struct {
    poly gb;
    uint8_t top[TOP_BYTES];
} encryption;

static KF_NOINLINE void encrypt(encryption *out, const uint8_t r[MESSAGE_BYTES], const uint8_t pk[BYTES(PK)])
{
    uint8_t b[SMALL_BYTES];
    poly *const work = &out->gb;
    short_from_message(b, r);
    decode(work, pk + SEED_BYTES, 3);
    times_small(work, b);
    hide(out->top, work, r);
    generator(work, pk);
    times_small(work, b);
}

/* Writes the ciphertext for r, and destroys `in`. */
static KF_NOINLINE void seal(uint8_t ct[BYTES(CT)], encryption *in, const uint8_t r[MESSAGE_BYTES],
                             const uint8_t pk_hash[HASH_BYTES])
{
    encode_rounded(ct, &in->gb);
    kf_copy(ct + ROUNDED_BYTES, in->top, TOP_BYTES);
    hash(ct + ROUNDED_BYTES + TOP_BYTES, TAG_CONFIRM, r, MESSAGE_BYTES, pk_hash, HASH_BYTES);
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    uint8_t r[MESSAGE_BYTES], pk_hash[HASH_BYTES];
    encryption work;
    if (kf_random(rng, r, sizeof r) != KF_OK)
        return KF_ERROR_RNG;
    hash_key(pk_hash, pk);
    encrypt(&work, r, pk);
    seal(ct, &work, r, pk_hash);
    hash(ss, TAG_SESSION, r, sizeof r, ct, BYTES(CT));
    return KF_OK;
}

/* The end of decaps, apart so that no product runs below its ciphertext. */
static KF_NOINLINE void reseal(uint8_t *ss, const uint8_t *ct, const uint8_t *sk, uint8_t *r, encryption *again)
{
    uint8_t expected[BYTES(CT)];
    seal(expected, again, r, sk + SK_HASH);
    conclude(ss, r, sk + SK_RHO, ct, expected);
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint8_t r[MESSAGE_BYTES];
    encryption work;
    decode(&work.gb, ct, 3);
    times_small(&work.gb, sk);
    reveal(r, &work.gb, ct + ROUNDED_BYTES);
    encrypt(&work, r, sk + SK_PK);
    reseal(ss, ct, sk, r, &work);
    return KF_OK;
}

#define KEYPAIR_STACK (sizeof(poly) + KF_MAX(TIMES_STACK, sizeof(sample) + KF_AES_FRAME_BYTES))
#define ENCAPS_STACK (KEYPAIR_STACK + SMALL_BYTES + TOP_BYTES + 3 * HASH_BYTES)
#define DECAPS_STACK ENCAPS_STACK
#define BLANK_SK(sk)                                                   \
    (kf_has_blank(sk, SK_PK) || kf_has_blank(sk + SK_PK, BYTES(PK)) || \
     kf_has_blank(sk + SK_RHO, MESSAGE_BYTES + HASH_BYTES))
#include "../entry.inc"
