/* SPDX-License-Identifier: MIT */
/* RLizard, parameter set RING_CATEGORY3_N1024, in Z[x] / (x^1024 + 1). */
#include <kemforge/rlizard_1024.h>
#include "../../common/bytes.h"
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "../../common/random.h"
#include "../../common/sparse.h"
#include "../../common/unroll.h"
#include "../../hash/sha512.h"
#include "../../hash/sponge.h"
#include "rlizard_ring.h"

#define N 1024
#define Q_BITS 11
#define P_BITS 9
#define SECRET_WEIGHT 256
#define BLINDING_WEIGHT 264
#define BLINDING_BLOCKS 6 /* 480 draws, which fall short of the weight with a chance of 2^-189 */
#define MAX_POOLS 256     /* a working generator needs about 36 */

/* pk = a | b, sk = s | z | pk, and ct = c1 | c2 | D(delta). */
#define POLY_BYTES KF_UNFOLDED(2 * N)
#define DELTA_BYTES (N / 8)
#define DIGEST_BYTES 48
#define PK_BYTES KF_RLIZARD_1024_PK_BYTES
#define CT_BYTES KF_RLIZARD_1024_CT_BYTES
#define SK_Z N
#define SK_PK (SK_Z + DELTA_BYTES)

/* Most loops take two coefficients at once, in the halves of a word. */
#define BOTH 0x10001u
#define LOW_BITS(count) (((1u << (count)) - 1) * BOTH)

typedef union {
    uint16_t at[N];
    uint8_t bytes[2 * N];
    uint32_t alignment;
} poly;

/* A polynomial comes in where the product will be, and goes out where the public factor was. */
typedef struct {
    uint8_t delta[DELTA_BYTES];
    kf_rlizard_ring_b secret;
    union {
        kf_rlizard_ring_product product;
        poly input;
    } first;
    union {
        kf_rlizard_ring_a public;
        poly output;
    } second;
} workspace;

static uint32_t pair_at(const poly *a, size_t i)
{
    return a->at[i] | (uint32_t)a->at[i + 1] << 16;
}

static uint32_t swap_bytes(uint32_t pair)
{
    return (pair & 0x00ff00ff) << 8 | (pair & 0xff00ff00) >> 8;
}

/* A coefficient travels in the top bits of a big-endian 16-bit word. These move coefficients i and i + 1. */
static uint32_t get_pair(const uint8_t *in, size_t i, unsigned bits)
{
    return swap_bytes(kf_load32(in + 2 * i)) >> (16 - bits) & LOW_BITS(bits);
}

static void put_pair(uint8_t *out, size_t i, uint32_t pair, unsigned bits)
{
    kf_store32(out + 2 * i, swap_bytes((pair & LOW_BITS(bits)) << (16 - bits)));
}

/* Returns the product of an encoded polynomial and the secret. */
static KF_NOINLINE poly *multiply(workspace *w, const uint8_t *encoded, unsigned bits)
{
    poly *input = &w->first.input;
    KF_UNROLLED
    for (size_t i = 0; i < KF_UNFOLDED(N); i += 2) {
        const uint32_t pair = get_pair(encoded, i, bits);
        input->at[i] = (uint16_t)pair, input->at[i + 1] = (uint16_t)(pair >> 16);
    }
    kf_rlizard_ring_evaluate_a(&w->second.public, input->at);
    kf_rlizard_ring_pointwise(&w->first.product, &w->second.public, &w->secret);
    kf_rlizard_ring_interpolate(w->second.output.at, &w->first.product);
    return &w->second.output;
}

/* D(prefix | delta): SHA-512, cut short, with each 8-byte group reversed. */
static KF_NOINLINE void digest(uint8_t *out, const uint8_t *prefix, size_t length, const uint8_t *delta)
{
    kf_sha512 hash;
    uint8_t plain[DIGEST_BYTES];
    kf_sha512_start(&hash);
    kf_sha512_absorb(&hash, prefix, length);
    kf_sha512_absorb(&hash, delta, DELTA_BYTES);
    kf_sha512_finish(&hash, plain, DIGEST_BYTES);
    KF_ROLLED
    for (size_t i = 0; i < DIGEST_BYTES; i++)
        out[i] = plain[i ^ 7];
}

/* Draws s from pools of sixteen words: a position, and then a sign if that position was free. */
static KF_NOINLINE int sample_secret(poly *s, const kf_rng *rng)
{
    kf_positions taken, positive;
    uint8_t pool[32];
    size_t used = sizeof pool, weight = 0, pools = 0;
    kf_positions_start(&taken, N);
    kf_positions_start(&positive, N);
    for (;;) {
        if (used > sizeof pool - 4) { /* also after the last coefficient, as in the reference */
            if (++pools > MAX_POOLS || kf_random_piece(rng, pool, sizeof pool))
                return KF_ERROR_RNG;
            used = 0;
        }
        if (weight == SECRET_WEIGHT)
            break;
        const uint32_t words = kf_load32(pool + used), position = words % N;
        uint32_t fresh = kf_positions_insert(&taken, position);
        /* It steers the calls of the generator. Its chance depends on the weight alone, and not on the positions. */
        KF_DECLASSIFY_WORD(fresh);
        used += 2;
        if (fresh) {
            kf_positions_insert(&positive, position | ~kf_mask_negative(words << 14));
            used += 2, weight++;
        }
    }
    kf_sparse_expand(s->at, &taken, &positive);
    return KF_OK;
}

/* Two coefficients of e, each plus q. Of the four words, the even ones give magnitudes and the odd ones signs. */
static uint32_t noise_pair(const uint8_t in[8])
{
    static const uint16_t thresholds[] = {279, 722, 941, 1009, 1022};
    const uint32_t first = kf_load32(in), second = kf_load32(in + 4);
    const uint32_t size = (first & 1023) | (second & 1023) << 16;
    const uint32_t positive = kf_opaque((first >> 16 & 1) | (second & 1 << 16));
    uint32_t magnitude = 0;
    for (size_t i = 0; i < sizeof thresholds / sizeof *thresholds; i++)
        magnitude += (size + (1023 - thresholds[i]) * BOTH) & BOTH << 10;
    magnitude >>= 10;
    return (BOTH << Q_BITS) - magnitude + 2 * kf_opaque(magnitude & ((positive << 3) - positive));
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    workspace w;
    poly *s = &w.first.input;
    uint8_t *coins = sk + SK_PK; /* the copy of pk comes last, and is just as long */
    if (kf_random(rng, pk, POLY_BYTES) || sample_secret(s, rng) || kf_random(rng, sk + SK_Z, DELTA_BYTES) ||
        kf_random(rng, coins, 4 * N))
        return KF_ERROR_RNG;
    KF_UNROLLED
    for (size_t i = 0; i < KF_UNFOLDED(N); i += 2) {
        sk[i] = (uint8_t)s->at[i], sk[i + 1] = (uint8_t)s->at[i + 1];
        put_pair(pk, i, kf_load32(pk + 2 * i), Q_BITS);
    }
    kf_rlizard_ring_evaluate_b(&w.secret, s->at);
    const poly *as = multiply(&w, pk, Q_BITS);
    KF_ROLLED
    for (size_t i = 0; i < KF_UNFOLDED(N); i += 2) { /* another q in each half, so that neither borrows */
        const uint32_t e = noise_pair(coins + 4 * i) + (BOTH << Q_BITS);
        put_pair(pk + POLY_BYTES, i, e - (pair_at(as, i) & LOW_BITS(Q_BITS)), Q_BITS);
    }
    kf_copy(sk + SK_PK, pk, PK_BYTES);
    return KF_OK;
}

/* TupleHash256 (SP 800-185) of one 128-byte string, iterated. */
typedef struct {
    kf_sponge start;                     /* after the first block, which is constant */
    uint8_t block[KF_SHAKE256_RATE - 2]; /* left_encode(1024), the string, right_encode(1024) */
} chain;

static void start_chain(chain *c, const uint8_t *delta)
{
    static const uint8_t header[KF_SHAKE256_RATE] = {1, 136, 1, 72, 'T', 'u', 'p', 'l', 'e', 'H', 'a', 's', 'h', 1, 0};
    kf_sponge_start(&c->start, KF_SPONGE(KF_SHAKE256_RATE, 0x04));
    kf_sponge_absorb(&c->start, header, sizeof header);
    c->block[0] = 2, c->block[1] = 4, c->block[2] = 0;
    kf_copy(c->block + 3, delta, DELTA_BYTES);
    c->block[131] = 4, c->block[132] = 0, c->block[133] = 2;
}

static const uint8_t *next_link(chain *c)
{
    kf_sponge sponge;
    kf_copy(&sponge, &c->start, sizeof sponge);
    kf_sponge_absorb(&sponge, c->block, sizeof c->block);
    kf_sponge_finish(&sponge);
    kf_sponge_squeeze(&sponge, c->block + 3, DELTA_BYTES);
    return c->block + 3;
}

/* Makes r the secret, and returns the mask of "the draws fell short". All draws are always used, since where the
 * sampler could stop would show which delta a ciphertext decrypts to. */
static KF_NOINLINE uint32_t sample_blinding(workspace *w, const uint8_t *delta)
{
    chain c;
    kf_positions taken, positive;
    uint32_t missing = 0u - BLINDING_WEIGHT;
    kf_positions_start(&taken, N);
    kf_positions_start(&positive, N);
    start_chain(&c, delta);
    KF_ROLLED
    for (size_t block = 0; block < BLINDING_BLOCKS; block++) {
        for (const uint8_t *word = next_link(&c), *end = word + DELTA_BYTES; word != end; word += 8) {
            uint32_t low = kf_load32(word), high = kf_load32(word + 4);
            KF_ROLLED
            for (size_t i = 0; i < 5; i++, low = low >> 12 | high << 20, high >>= 12) {
                const uint32_t position = low % N;
                const uint32_t fresh = kf_positions_insert(&taken, position | ~kf_mask_negative(missing));
                kf_positions_insert(&positive, position | ~(fresh & kf_mask_negative(low << 20)));
                missing -= fresh;
            }
        }
    }
    kf_sparse_expand(w->first.input.at, &taken, &positive);
    kf_rlizard_ring_evaluate_b(&w->secret, w->first.input.at);
    return kf_mask_negative(missing);
}

/* Writes Round(half r + message q / 2), for one half of pk. `out` may be w->first.input. */
static KF_NOINLINE void encrypt_half(uint8_t *out, workspace *w, const uint8_t *half, const uint8_t *message)
{
    const poly *product = multiply(w, half, Q_BITS);
    KF_ROLLED
    for (size_t i = 0; i < KF_UNFOLDED(N); i += 8) {
        uint32_t bits = message ? message[i / 8] : 0;
        bits |= bits << 15; /* odd bits now lie under even ones */
        KF_UNROLLED
        for (size_t j = 0; j < 8; j += 2) {
            const uint32_t rounded = ((pair_at(product, i + j) & LOW_BITS(Q_BITS)) + 2 * BOTH) >> (Q_BITS - P_BITS);
            put_pair(out, i + j, rounded ^ (bits >> j & BOTH) << (P_BITS - 1), P_BITS);
        }
    }
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    workspace w;
    uint8_t *const delta = w.delta;
    if (kf_random(rng, delta, DELTA_BYTES))
        return KF_ERROR_RNG;
    sample_blinding(&w, delta);
    encrypt_half(ct, &w, pk, NULL);
    encrypt_half(ct + POLY_BYTES, &w, pk + POLY_BYTES, delta);
    digest(ct + 2 * POLY_BYTES, NULL, 0, delta);
    digest(ss, ct, CT_BYTES, delta);
    return KF_OK;
}

/* The bits of delta are the top bits of c2 + c1 s + p / 4. */
static KF_NOINLINE void decrypt(uint8_t *delta, workspace *w, const uint8_t *ct, const uint8_t *s)
{
    KF_UNROLLED
    for (size_t i = 0; i < KF_UNFOLDED(N); i++)
        w->first.input.at[i] = (uint16_t)((s[i] ^ 128) - 128);
    kf_rlizard_ring_evaluate_b(&w->secret, w->first.input.at);
    const poly *product = multiply(w, ct, P_BITS);
    KF_ROLLED
    for (size_t i = 0; i < KF_UNFOLDED(N); i += 8) {
        uint32_t bits = 0;
        KF_UNROLLED
        for (size_t j = 0; j < 8; j += 2) {
            const uint32_t noisy =
                get_pair(ct + POLY_BYTES, i + j, P_BITS) + (pair_at(product, i + j) & LOW_BITS(P_BITS));
            bits |= ((noisy + (BOTH << (P_BITS - 2))) >> (P_BITS - 1) & BOTH) << j;
        }
        delta[i / 8] = (uint8_t)(bits | bits >> 15);
    }
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    workspace w;
    uint8_t *const delta = w.delta, *const again = w.first.input.bytes;
    decrypt(delta, &w, ct, sk);
    uint32_t differs = sample_blinding(&w, delta);
    encrypt_half(again, &w, sk + SK_PK, NULL);
    differs |= kf_differ(again, ct, POLY_BYTES);
    encrypt_half(again, &w, sk + SK_PK + POLY_BYTES, delta);
    differs |= kf_differ(again, ct + POLY_BYTES, POLY_BYTES);
    digest(again, NULL, 0, delta);
    differs |= kf_differ(again, ct + 2 * POLY_BYTES, DIGEST_BYTES);
    kf_select_bytes(delta, differs, sk + SK_Z, delta, DELTA_BYTES);
    digest(ss, ct, CT_BYTES, delta);
    return KF_OK;
}

#define BLINDING_STACK (sizeof(chain) + 2 * sizeof(kf_positions) + KF_HASH_STACK)
#define DIGEST_STACK (sizeof(kf_sha512) + DIGEST_BYTES + KF_SHA512_FRAME_BYTES)
#define KEYPAIR_STACK (sizeof(workspace) + KF_MAX(KF_MAX(DIGEST_STACK, BLINDING_STACK), KF_RLIZARD_RING_STACK))
#define ENCAPS_STACK KEYPAIR_STACK
#define DECAPS_STACK KEYPAIR_STACK
#define ENTRY(operation) kf_rlizard_1024_##operation
#define BYTES(object) KF_RLIZARD_1024_##object##_BYTES
#define SELF_TEST_ANSWER 0xc05bb795u
/* Three coefficients of s in four are zero, so each half of it is blank by chance less than once in 2^200. */
#define BLANK_SK(sk) \
    (kf_is_blank(sk, N / 2) || kf_is_blank(sk + N / 2, N / 2) || kf_has_blank(sk + SK_Z, DELTA_BYTES + PK_BYTES))
#include "../entry.inc"
