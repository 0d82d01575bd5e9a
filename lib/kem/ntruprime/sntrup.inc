/* SPDX-License-Identifier: MIT */
/* Streamlined NTRU Prime. The ciphertext is a rounded polynomial and a hash that confirms it. */
#include "../../ring/invert.h"
#include "../../ring/invert_modq.h"
#include "../../ring/mul_mod3.h"

#define ROUNDED_BYTES (BYTES(CT) - HASH_BYTES)
#include "shared.inc"

/* The secret key: f, 1 / g modulo 3, the public key, rho, and the hash of the public key. */
#define SK_V SMALL_BYTES
#define SK_PK (SK_V + SMALL_BYTES)
#define SK_RHO (SK_PK + BYTES(PK))
#define SK_HASH (SK_RHO + SMALL_BYTES)

#define SMALL_WORDS (P / 16 + 1)
#define MOD3_WORDS KF_MOD3_WORDS(P)

/* One attempt at g in 27 fails, at worst, so all of these do with a chance below 2^-150. A generator that is stuck
 * then gives an error, and not an endless loop. */
#define MAX_ATTEMPTS 32

/* Draws a small g until it has an inverse v modulo 3. */
static KF_NOINLINE int draw_invertible(uint8_t g[SMALL_BYTES], uint8_t v[SMALL_BYTES], const kf_rng *rng)
{
    static const kf_modulus modulus = {P, 0, -1, -1};
    sample words;
    poly inverse;
    KF_ROLLED
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        if (draw(words, rng) != KF_OK)
            break;
        for (size_t i = 0; i < P; i++)
            words[i] = 3 * (words[i] & 0x3fffffff) >> 30;
        encode_small(g, words);
        kf_prime_decode_small(inverse.groups, g, SMALL_BYTES);
        uint32_t invertible = kf_invert_mod3(inverse.small, &modulus);
        KF_DECLASSIFY_WORD(invertible); /* a g that fails is thrown away, so this tells nothing of the key */
        if (invertible) {
            for (size_t i = 0; i < P; i++)
                words[i] = (uint32_t)(inverse.small[i] + 1);
            encode_small(v, words);
            return KF_OK;
        }
    }
    return KF_ERROR_RNG;
}

/* pk encodes g / 3f. */
static KF_NOINLINE void make_public_key(uint8_t pk[BYTES(PK)], const uint8_t f[SMALL_BYTES],
                                        const uint8_t g[SMALL_BYTES])
{
    poly h;
    kf_prime_decode_small(h.groups, f, SMALL_BYTES);
    for (size_t i = 0; i < P; i++)
        h.small[i] = (int16_t)(3 * h.small[i]);
    kf_invert_modq(h.at, h.small, P, &modq);
    times_small(&h, g);
    kf_prime_shift(h.groups, SMALL_BYTES, 1, HALF_Q, Q);
    kf_radix_encode(pk, h.at, P, Q);
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    uint8_t g[SMALL_BYTES];
    if (draw_invertible(g, sk + SK_V, rng) != KF_OK || draw_short(sk, rng) != KF_OK ||
        kf_random(rng, sk + SK_RHO, SMALL_BYTES) != KF_OK)
        return KF_ERROR_RNG;
    make_public_key(pk, sk, g);
    kf_copy(sk + SK_PK, pk, BYTES(PK));
    hash_key(sk + SK_HASH, pk);
    return KF_OK;
}

/* Writes the ciphertext for r, and the hash of r. Destroys hr, the product of r and the public key. */
static void seal(uint8_t ct[BYTES(CT)], uint8_t r_hash[HASH_BYTES], const uint8_t r[SMALL_BYTES], poly *hr,
                 const uint8_t pk_hash[HASH_BYTES])
{
    encode_rounded(ct, hr);
    hash(r_hash, TAG_INPUT, r, SMALL_BYTES, NULL, 0);
    hash(ct + ROUNDED_BYTES, TAG_CONFIRM, r_hash, HASH_BYTES, pk_hash, HASH_BYTES);
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    uint8_t r[SMALL_BYTES], r_hash[HASH_BYTES], pk_hash[HASH_BYTES];
    poly work;
    if (draw_short(r, rng) != KF_OK)
        return KF_ERROR_RNG;
    hash_key(pk_hash, pk);
    decode(&work, pk, 1);
    times_small(&work, r);
    seal(ct, r_hash, r, &work, pk_hash);
    hash(ss, TAG_SESSION, r_hash, HASH_BYTES, ct, BYTES(CT));
    return KF_OK;
}

/* Encodes (3 fc, centred modulo q) v modulo 3, and returns its weight. */
static KF_NOINLINE uint32_t divide_by_g(uint8_t r[SMALL_BYTES], const poly *fc, const uint8_t v[SMALL_BYTES])
{
    uint32_t product[4 * MOD3_WORDS], *const a = product + 2 * MOD3_WORDS, *const b = a + MOD3_WORDS;
    kf_prime_residues_mod3(a, fc->groups, SMALL_BYTES, &modq);
    kf_prime_small_mod3(b, v, SMALL_BYTES);
    b[SMALL_BYTES - 1] &= 0xff;
    kf_wipe(a + SMALL_BYTES, (MOD3_WORDS - SMALL_BYTES) * sizeof *a);
    kf_wipe(b + SMALL_BYTES, (MOD3_WORDS - SMALL_BYTES) * sizeof *b);
    KF_MUL_MOD3(product, a, b, MOD3_WORDS);

    /* x^(P + k) = x^k + x^(k + 1). Coefficient P - 1 shares a word with the first that wrap, so it is done apart. */
    uint32_t *const high = product + P / 4;
    const uint32_t last = kf_freeze_mod3(high[0] + high[P / 4] + 1) & 3;
    high[0] &= ~0xffu;
    r[P / 4] = (uint8_t)last;
    return kf_prime_encode_mod3(r, product, high, P / 4) + (~last & 1);
}

/* Under the mask, r becomes W ones and then zeros. */
static void reset_if(uint32_t mask, uint8_t r[4 * SMALL_WORDS])
{
    for (size_t i = 0; i < SMALL_WORDS; i++) {
        const uint32_t ones = i < W / 16 ? ~0u : i == W / 16 ? (1u << W % 16 * 2) - 1 : 0;
        kf_store32(r + 4 * i, kf_select(mask, KF_EACH_BYTE(0x55) ^ ones, kf_load32(r + 4 * i)));
    }
    r[SMALL_BYTES - 1] &= 3;
}

/* The end of decaps, apart so that no product runs below its ciphertext. */
static KF_NOINLINE void reseal(uint8_t *ss, const uint8_t *ct, const uint8_t *sk, const uint8_t *r, poly *hr)
{
    uint8_t expected[BYTES(CT)], r_hash[HASH_BYTES], rho_hash[HASH_BYTES];
    seal(expected, r_hash, r, hr, sk + SK_HASH);
    hash(rho_hash, TAG_INPUT, sk + SK_RHO, SMALL_BYTES, NULL, 0);
    conclude(ss, r_hash, rho_hash, ct, expected);
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint8_t r[4 * SMALL_WORDS];
    poly work;
    kf_store32(r + sizeof r - 4, 0); /* the spare bytes that reset_if reads */
    decode(&work, ct, 3);
    times_small(&work, sk);
    reset_if(kf_mask_nonzero(divide_by_g(r, &work, sk + SK_V) ^ W), r);
    decode(&work, sk + SK_PK, 1);
    times_small(&work, r);
    reseal(ss, ct, sk, r, &work);
    return KF_OK;
}

#define OWN_STACK (sizeof(poly) + SMALL_BYTES + 2 * HASH_BYTES)
#define KEYPAIR_STACK (OWN_STACK + KF_MAX(TIMES_STACK, KF_INVERT_MODQ_FRAME_BYTES))
#define ENCAPS_STACK (OWN_STACK + KF_MAX(TIMES_STACK, sizeof(sample)))
#define DECAPS_STACK (OWN_STACK + KF_MAX(TIMES_STACK, 16 * MOD3_WORDS + KF_MUL_MOD3_STACK(MOD3_WORDS)))
#define BLANK_SK(sk) (kf_has_blank(sk, SK_RHO) || kf_has_blank(sk + SK_RHO, SMALL_BYTES + HASH_BYTES))
#include "../entry.inc"
