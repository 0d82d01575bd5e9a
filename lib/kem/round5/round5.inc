/* SPDX-License-Identifier: MIT */
/* Round5's ring IND-CCA KEM without error correction, as submitted in April 2019.
 * A set's file defines N, WEIGHT, Q_BITS, T_BITS, SEED_BYTES, DRAWS and POSITION(word); the products CYCLIC and
 * TOEPLITZ, with PRODUCT_STACK; and the names that entry.inc asks for. */
#include "../../common/bytes.h"
#include "../../common/ct.h"
#include "../../common/pack_fixed.h"
#include "../../common/random.h"
#include "../../common/sparse.h"
#include "../../common/unroll.h"
#include "../../hash/sponge.h"

#define HASH (SEED_BYTES == 16 ? KF_SHAKE128 : KF_SHAKE256)
#define P_BITS 9
#define Q_MASKS (((1u << Q_BITS) - 1) * 0x10001) /* for two coefficients in a word */
#define MESSAGE_BITS (8 * SEED_BYTES)
#define ROUNDING (1 << (Q_BITS - P_BITS - 1))
#define DECODING ((1 << (P_BITS - 2)) + (1 << (P_BITS - T_BITS - 1)) - ROUNDING)

/* pk = sigma | B, sk = seed | y | pk, and ct = U | v | g. */
#define POLY_BYTES KF_PACKED_BYTES(N, P_BITS)
#define V_BYTES (SEED_BYTES * T_BITS)
#define PK_BYTES (SEED_BYTES + POLY_BYTES)
#define CT_BYTES (POLY_BYTES + V_BYTES + SEED_BYTES)

/* Products are taken modulo x^(N + 1) - 1. Coefficient i modulo 1 + x + ... + x^N is then e[i] - e[N]. */
#define BLOCK ((N + 8) / 8 * 2) /* the size of TOEPLITZ: even, above MESSAGE_BITS, and four of them cover N + 1 */

typedef union {
    uint16_t at[4 * BLOCK];
    uint8_t bytes[8 * BLOCK];
    uint32_t pairs[2 * BLOCK];
} poly;

typedef struct {
    poly secret;
    union {
        struct {
            poly public, product;
        } whole;
        struct {
            uint16_t diagonals[5 * BLOCK], term[BLOCK], sum[BLOCK];
        } part;
    } as;
} workspace;

static KF_NOINLINE void shake(uint8_t *out, size_t length, const uint8_t *seed, const uint8_t *in, size_t in_length)
{
    kf_sponge sponge;
    kf_sponge_start(&sponge, HASH);
    kf_sponge_absorb(&sponge, seed, SEED_BYTES);
    kf_sponge_absorb(&sponge, in, in_length);
    kf_sponge_finish(&sponge);
    kf_sponge_squeeze(&sponge, out, length);
}

/* The first WEIGHT distinct positions get +1, -1, +1 and so on. All DRAWS words are always used, since where the
 * sampler could stop would show which message a ciphertext decrypts to. They fall short with a chance below
 * 2^(-8 SEED_BYTES). Of two draws in a row at most one gets +1, so a pair shares one insertion of the sign. */
static KF_NOINLINE void sample_secret(poly *out, const uint8_t *seed)
{
    kf_positions taken, positive;
    uint32_t count = 0, plus = ~0u;
    kf_positions_start(&taken, N);
    kf_positions_start(&positive, N);
    shake(out->bytes, 2 * DRAWS, seed, NULL, 0);
    KF_ROLLED
    for (size_t i = 0; i < DRAWS; i++) {
        const uint32_t word = out->bytes[2 * i] | (uint32_t)out->bytes[2 * i + 1] << 8, position = POSITION(word);
        const uint32_t fresh = kf_positions_insert(&taken, position | ~kf_mask_negative(count - WEIGHT));
        count -= fresh;
        plus &= position | ~(fresh & kf_mask_negative(count << 31));
        if (i % 2 || i == DRAWS - 1) {
            kf_positions_insert(&positive, plus);
            plus = ~0u;
        }
    }
    kf_sparse_expand(out->at, &taken, &positive);
    kf_wipe(out->at + N, 2 * (4 * BLOCK - N));
}

/* Writes Pack(Round(Public(sigma) secret)). `out` may be w->as.whole.public. */
static KF_NOINLINE void rounded_product(uint8_t *out, workspace *w, const uint8_t *sigma)
{
    poly *public = &w->as.whole.public, *product = &w->as.whole.product;
    shake(public->bytes, 2 * N, sigma, NULL, 0);
    KF_UNROLLED
    for (size_t i = 0; i < N; i += 2) { /* changes nothing on a little-endian core */
        const uint32_t pair = kf_load32(public->bytes + 2 * i);
        public->at[i] = (uint16_t)pair, public->at[i + 1] = (uint16_t)(pair >> 16);
    }
    public->at[N] = 0;
    CYCLIC(product->at, public->at, w->secret.at);
    const uint32_t offset = (ROUNDING - (uint32_t)product->at[N]) & 0xffff, offsets = (offset << 16 | offset) & Q_MASKS;
    KF_UNROLLED
    for (size_t i = 0; i < N / 2; i++) /* what the upper half shifts into the lower lies above P_BITS */
        product->pairs[i] = ((product->pairs[i] & Q_MASKS) + offsets) >> (Q_BITS - P_BITS);
    kf_pack_fixed(out, product->at, N, P_BITS);
}

/* Returns the first MESSAGE_BITS coefficients of Unpack(packed) secret, which lie in w->as.part.sum.
 * Rows N, 0, 1, ... of the cyclic matrix are four Toeplitz blocks, and diagonals[i] is a[i - 4 BLOCK - 1]. */
static KF_NOINLINE uint16_t *short_product(workspace *w, const uint8_t *packed)
{
    uint16_t *diagonals = w->as.part.diagonals, *a = diagonals + 4 * BLOCK - N;
    uint16_t *term = w->as.part.term, *sum = w->as.part.sum;
    kf_wipe(diagonals, 2 * (4 * BLOCK - N)); /* these meet only the secret's padding */
    kf_unpack_fixed(a, packed, N, P_BITS);
    a[N] = 0;
    KF_UNROLLED
    for (size_t i = 0; i < BLOCK - 1; i++)
        a[N + 1 + i] = (uint16_t)kf_opaque(a[i]);
    TOEPLITZ(sum, diagonals + 3 * BLOCK, w->secret.at);
    KF_ROLLED
    for (size_t block = 1; block < 4; block++) {
        TOEPLITZ(term, diagonals + (3 - block) * BLOCK, w->secret.at + block * BLOCK);
        KF_UNROLLED
        for (size_t i = 0; i <= MESSAGE_BITS; i++)
            sum[i] = (uint16_t)(sum[i] + term[i]);
    }
    KF_UNROLLED
    for (size_t i = 1; i <= MESSAGE_BITS; i++)
        sum[i] = (uint16_t)(sum[i] - sum[0]);
    return sum + 1;
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    workspace w;
    if (kf_random(rng, pk, SEED_BYTES) || kf_random(rng, sk, SEED_BYTES) || kf_random(rng, sk + SEED_BYTES, SEED_BYTES))
        return KF_ERROR_RNG;
    sample_secret(&w.secret, sk);
    rounded_product(pk + SEED_BYTES, &w, pk);
    kf_copy(sk + 2 * SEED_BYTES, pk, PK_BYTES);
    return KF_OK;
}

/* Writes the ciphertext, which may go to w->as.whole.public, and replaces the message with the key L. */
static KF_NOINLINE void encrypt(uint8_t *ct, uint8_t *message, workspace *w, const uint8_t *pk)
{
    uint8_t derived[3][SEED_BYTES], v[V_BYTES]; /* L, g, rho */
    shake((uint8_t *)derived, sizeof derived, message, pk, PK_BYTES);
    sample_secret(&w->secret, derived[2]);
    uint16_t *x = short_product(w, pk + SEED_BYTES);
    KF_UNROLLED
    for (size_t i = 0; i < MESSAGE_BITS; i++) {
        const uint32_t bit = (uint32_t)message[i / 8] >> i % 8; /* higher bits fall outside T_BITS */
        x[i] = (uint16_t)(((x[i] + ROUNDING) >> (P_BITS - T_BITS)) + (bit << (T_BITS - 1)));
    }
    kf_pack(v, x, MESSAGE_BITS, T_BITS);
    rounded_product(ct, w, pk);
    kf_copy(ct + POLY_BYTES, v, V_BYTES);
    kf_copy(ct + POLY_BYTES + V_BYTES, derived[1], SEED_BYTES);
    kf_copy(message, derived[0], SEED_BYTES);
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    workspace w;
    if (kf_random(rng, ss, SEED_BYTES))
        return KF_ERROR_RNG;
    encrypt(ct, ss, &w, pk);
    shake(ss, SEED_BYTES, ss, ct, CT_BYTES);
    return KF_OK;
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    workspace w;
    uint8_t key[SEED_BYTES], *again = w.as.whole.public.bytes; /* `key` is the message, then L or y */
    sample_secret(&w.secret, sk);
    uint16_t *x = short_product(&w, ct), *v = w.as.part.term;
    kf_unpack(v, ct + POLY_BYTES, MESSAGE_BITS, T_BITS);
    KF_UNROLLED
    for (size_t i = 0; i < MESSAGE_BITS; i++)
        x[i] = (uint16_t)((((uint32_t)v[i] << (P_BITS - T_BITS)) - x[i] + DECODING) >> (P_BITS - 1));
    kf_pack(key, x, MESSAGE_BITS, 1);
    encrypt(again, key, &w, sk + 2 * SEED_BYTES);
    kf_select_bytes(key, kf_differ(again, ct, CT_BYTES), sk + SEED_BYTES, key, SEED_BYTES);
    shake(ss, SEED_BYTES, key, ct, CT_BYTES);
    return KF_OK;
}

#define KEYPAIR_STACK (sizeof(workspace) + KF_MAX(PRODUCT_STACK, 2 * sizeof(kf_positions) + KF_HASH_STACK))
#define ENCAPS_STACK (KEYPAIR_STACK + 4 * SEED_BYTES + V_BYTES)
#define DECAPS_STACK ENCAPS_STACK
#define BLANK_SK(sk) (kf_has_blank(sk, 2 * SEED_BYTES) || kf_has_blank(sk + 2 * SEED_BYTES, PK_BYTES))
#include "../entry.inc"
