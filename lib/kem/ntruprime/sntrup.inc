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

#define MOD3_WORDS KF_MOD3_WORDS(P)

/* Draws a small g until it has an inverse v modulo 3. */
static KF_NOINLINE int draw_invertible(uint8_t g[SMALL_BYTES], uint8_t v[SMALL_BYTES], const kf_rng *rng)
{
    static const kf_modulus modulus = {P, 0, -1, -1};
    uint32_t invertible;
    sample words;
    poly inverse;
    do {
        if (draw(words, rng) != KF_OK)
            return KF_ERROR_RNG;
        for (size_t i = 0; i < P; i++)
            words[i] = 3 * (words[i] & 0x3fffffff) >> 30;
        encode_small(g, words);
        decode_small(&inverse, g);
        invertible = kf_invert_mod3(inverse.small, &modulus);
        KF_DECLASSIFY_WORD(invertible); /* a g that fails is thrown away, so this tells nothing of the key */
    } while (!invertible);
    for (size_t i = 0; i < P; i++)
        words[i] = (uint32_t)(inverse.small[i] + 1);
    encode_small(v, words);
    return KF_OK;
}

/* pk encodes g / 3f. */
static KF_NOINLINE void make_public_key(uint8_t pk[BYTES(PK)], const uint8_t f[SMALL_BYTES],
                                        const uint8_t g[SMALL_BYTES])
{
    poly a, h;
    decode_small(&a, f);
    for (size_t i = 0; i < P; i++)
        a.small[i] = (int16_t)(3 * a.small[i]);
    kf_invert_modq(a.at, a.small, P, &modq);
    times_small(&h, &a, g);
    for (size_t i = 0; i <= P / 2; i++)
        h.words[i] = shift_both(h.words[i], 1, HALF_Q);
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

/* Writes the ciphertext for r, and the hash of r. `ct` may lie in work[0]. */
static void seal(uint8_t ct[BYTES(CT)], uint8_t r_hash[HASH_BYTES], const uint8_t r[SMALL_BYTES],
                 const uint8_t pk[BYTES(PK)], const uint8_t pk_hash[HASH_BYTES], poly work[2])
{
    decode(&work[0], pk, 1);
    times_small(&work[1], &work[0], r);
    encode_rounded(ct, &work[1]);
    hash(r_hash, TAG_INPUT, r, SMALL_BYTES, NULL, 0);
    hash(ct + ROUNDED_BYTES, TAG_CONFIRM, r_hash, HASH_BYTES, pk_hash, HASH_BYTES);
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    uint8_t r[SMALL_BYTES], r_hash[HASH_BYTES], pk_hash[HASH_BYTES];
    poly work[2];
    if (draw_short(r, rng) != KF_OK)
        return KF_ERROR_RNG;
    hash_key(pk_hash, pk);
    seal(ct, r_hash, r, pk, pk_hash, work);
    hash(ss, TAG_SESSION, r_hash, HASH_BYTES, ct, BYTES(CT));
    return KF_OK;
}

/* Centring 3x takes off k q, where k = round(3x / q). As q is 1 modulo 3, what is left is -k modulo 3.
 * The error is at most q / 2^30 < 1 / 2q, so this is exact for every x in [0, q). */
static inline uint32_t wraps(uint32_t x)
{
    return (x * (uint32_t)((((uint64_t)3 << 29) + HALF_Q) / Q) + (1u << 28)) >> 29;
}

/* Encodes (3 fc modulo q) v modulo 3, and returns its weight. */
static KF_NOINLINE uint32_t divide_by_g(uint8_t r[SMALL_BYTES], const poly *fc, const uint8_t v[SMALL_BYTES])
{
    uint32_t a[MOD3_WORDS], b[MOD3_WORDS], product[2 * MOD3_WORDS];
    for (size_t i = 0; i < SMALL_BYTES; i++) {
        const uint16_t *x = fc->at + 4 * i;
        a[i] = kf_trim_mod3(wraps(x[0]) | wraps(x[1]) << 8 | wraps(x[2]) << 16 | wraps(x[3]) << 24);
        /* Both operands are negated: code c gives 1 - c. */
        const uint32_t nibbles = (v[i] | (uint32_t)v[i] << 12) & EACH_HALF(15);
        b[i] = kf_trim_mod3(KF_EACH_BYTE(4) - ((nibbles | nibbles << 6) & KF_EACH_BYTE(3)));
    }
    b[SMALL_BYTES - 1] &= 0xff;
    kf_wipe(a + SMALL_BYTES, sizeof a - SMALL_BYTES * sizeof *a);
    kf_wipe(b + SMALL_BYTES, sizeof b - SMALL_BYTES * sizeof *b);
    KF_MUL_MOD3(product, a, b, MOD3_WORDS);

    /* x^(P + k) = x^k + x^(k + 1), and coefficient P - 1 starts a word. */
    const uint32_t *high = product + P / 4;
    uint32_t counts = 0, wrapping = high[0] & ~0xffu;
    for (size_t i = 0; i < SMALL_BYTES; i++) {
        const uint32_t sum = product[i] + wrapping + (wrapping >> 8 | high[i + 1] << 24);
        const uint32_t codes = kf_freeze_mod3((i < SMALL_BYTES - 1 ? sum : sum & 0xff) + KF_EACH_BYTE(1));
        counts += ~codes & KF_EACH_BYTE(1);         /* SMALL_BYTES < 256 */
        r[i] = (uint8_t)(codes * 0x01041040 >> 24); /* gathers two bits of each byte */
        wrapping = high[i + 1];
    }
    r[SMALL_BYTES - 1] &= 3;
    return ((counts & EACH_HALF(0xff)) + (counts >> 8 & EACH_HALF(0xff))) * EACH_HALF(1) >> 16;
}

/* Under the mask, r becomes W ones and then zeros. */
static void reset_if(uint32_t mask, uint8_t r[SMALL_BYTES])
{
    for (size_t i = 0; i < SMALL_BYTES; i++) {
        const uint32_t ones = i < W / 4 ? 0xff : i == W / 4 ? (1u << W % 4 * 2) - 1 : 0;
        r[i] = (uint8_t)kf_select(mask, 0x55 ^ ones, r[i]);
    }
    r[SMALL_BYTES - 1] &= 3;
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint8_t r[SMALL_BYTES], r_hash[HASH_BYTES], rho_hash[HASH_BYTES];
    poly work[2];
    decode(&work[0], ct, 3);
    times_small(&work[1], &work[0], sk);
    reset_if(kf_mask_nonzero(divide_by_g(r, &work[1], sk + SK_V) ^ W), r);
    seal(work[0].bytes, r_hash, r, sk + SK_PK, sk + SK_HASH, work);
    hash(rho_hash, TAG_INPUT, sk + SK_RHO, SMALL_BYTES, NULL, 0);
    conclude(ss, r_hash, rho_hash, ct, work[0].bytes);
    return KF_OK;
}

#define OWN_STACK (KF_FRAME_BYTES + 2 * sizeof(poly) + SMALL_BYTES + 2 * HASH_BYTES)
#define KEYPAIR_STACK (OWN_STACK + MAX(TIMES_STACK, KF_INVERT_MODQ_FRAME_BYTES))
#define ENCAPS_STACK (OWN_STACK + MAX(TIMES_STACK, sizeof(sample)))
#define DECAPS_STACK (OWN_STACK + MAX(TIMES_STACK, 16 * MOD3_WORDS + KF_MUL_MOD3_STACK(MOD3_WORDS)))
#include "../entry.inc"
