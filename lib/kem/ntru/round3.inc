/* SPDX-License-Identifier: MIT */
/* NTRU-HPS and NTRU-HRSS, as submitted to round 3. sk = f | 1 / f modulo 3 | 1 / h | z. */
#include "../../common/sort.h"
#include "trapdoor.inc"

#define SS_BYTES 32
#define H_INVERSE_AT (2 * TRIT_BYTES)
#define Z_AT (H_INVERSE_AT + POLY_BYTES)
#define HALF_WEIGHT (Q / 16 - 1)
#define RANDOM_BYTES (HRSS ? 2 * (N - 1) : N - 1 + 30 * (N - 1) / 8)

/* Sampling is over before the products start, so they share their memory. */
typedef union {
    uint8_t random[RANDOM_BYTES];
    uint32_t words[HRSS ? 1 : KF_SORT_ROOM(N - 1)];
    poly polys[2];
} scratch;

static KF_NOINLINE void sample_iid(poly *a, const uint8_t bytes[N - 1])
{
    KF_UNROLLED
    for (size_t i = 0; i < N - 1; i += 4)
        set_four(a, i, bytes[i], bytes[i + 1], bytes[i + 2], bytes[i + 3]);
    a->c[N - 1] = 0;
}

#if !HRSS
/* The specification's tag for -1 is 2. Ours is 3, which sorts the same and reads as a signed field. */
static inline int32_t tag(uint32_t word)
{
    return (int32_t)(word << 30) >> 30;
}

/* Sorts 30-bit fields that carry a trit as their tag. The words grow from the start of the buffer, and stay behind
 * the fields that are still to be read. */
static void sample_fixed(poly *a, scratch *s)
{
    const uint8_t *in = s->random + N - 1;
    uint32_t *out = s->words;
    KF_ROLLED
    for (uint32_t part = 1; part <= 3; part++) { /* each tag goes to whole fours, so to one word more than its weight */
        const uint32_t *const end = s->words + (part < 3 ? part * (HALF_WEIGHT + 1) : N - 1);
        const uint32_t mark = kf_opaque(0x80000000 | (part < 3 ? 2 * part - 1 : 0)); /* the order is of signed words */
        KF_ROLLED
        for (; out != end; in += 15, out += 4) {
            const uint32_t w0 = kf_load32(in), w1 = kf_load32(in + 4), w2 = kf_load32(in + 8), w3 = kf_load32(in + 11);
            out[0] = w0 << 2 ^ mark;
            out[1] = kf_opaque(w1 << 4 ^ mark) ^ kf_opaque(w0 >> 30) << 2;
            out[2] = kf_opaque(w2 << 6 ^ mark) ^ kf_opaque(w1 >> 28) << 2;
            out[3] = (w3 & ~3u) ^ mark;
        }
    }
    s->words[HALF_WEIGHT] |= 3;
    s->words[2 * HALF_WEIGHT] &= ~3u, s->words[2 * HALF_WEIGHT + 1] &= ~3u;
    kf_sort(s->words, N - 1);
    KF_UNROLLED
    for (size_t i = 0; i < N - 1; i += 4) {
        const uint32_t w0 = s->words[i], w1 = s->words[i + 1], w2 = s->words[i + 2], w3 = s->words[i + 3];
        set(a, i, tag(w0)), set(a, i + 1, tag(w1)), set(a, i + 2, tag(w2)), set(a, i + 3, tag(w3));
    }
    a->c[N - 1] = 0;
}
#endif

static int sample_pair(poly *first, poly *second, scratch *s, const kf_rng *rng)
{
    if (kf_random(rng, s->random, RANDOM_BYTES))
        return KF_ERROR_RNG;
    sample_iid(first, s->random);
#if HRSS
    sample_iid(second, s->random + N - 1);
#else
    sample_fixed(second, s);
#endif
    return KF_OK;
}

/* One inversion serves twice: with v = 1 / (G f), h = v G^2 and 1 / h = v f^2. */
#define KEYPAIR_STACK STACK(3 * sizeof(poly) + sizeof(scratch), KF_INVERT_FRAME_BYTES)
static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    poly f, g, v;
    scratch s;
    poly *a = s.polys, *b = s.polys + 1;
    if (sample_pair(&f, &g, &s, rng) || kf_random(rng, sk + Z_AT, 32))
        return KF_ERROR_RNG;
    start_key(sk, &f, &g, a);
    MULTIPLY(a->c, g.c, f.c);
    kf_newton_invert(&ring, ring_product, v.c, a->c, b->c, f.c);

    MULTIPLY(a->c, v.c, g.c);
    MULTIPLY(b->c, a->c, g.c);
    encode(pk, b);

    decode_trits(&f, sk);
    MULTIPLY(a->c, v.c, f.c);
    MULTIPLY(b->c, a->c, f.c);
    reduce_phi(b);
    encode(sk + H_INVERSE_AT, b);
    return KF_OK;
}

static void derive_secret(uint8_t ss[SS_BYTES], const poly *r, const poly *m, void *room)
{
    uint8_t *bytes = room;
    encode_trits(bytes, r);
    encode_trits(bytes + TRIT_BYTES, m);
    kf_hash(KF_SHA3_256, ss, SS_BYTES, bytes, 2 * TRIT_BYTES);
}

#define ENCAPS_STACK STACK(2 * sizeof(poly) + sizeof(scratch), KF_HASH_STACK)
static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    poly r, m;
    scratch s;
    if (sample_pair(&r, &m, &s, rng))
        return KF_ERROR_RNG;
    encrypt(ct, pk, &r, &m, s.polys);
    derive_secret(ss, &r, &m, &s);
    return KF_OK;
}

/* Zero if every coefficient, below 2 q, is 0, 1 or -1 modulo q: then r + 1 and r + 2 both stay below 4. */
static uint32_t check_ternary(const poly *r)
{
    uint32_t seen = 0;
    KF_UNROLLED
    for (size_t i = 0; i < PAIRS; i++)
        seen |= (r->pair[i] + BOTH(1)) | (r->pair[i] + BOTH(2));
    return seen & BOTH(Q - 4);
}

/* Zero if m has HALF_WEIGHT trits of each sign. Bit 0 of a trit says "not zero", and bit 1 "negative". */
static uint32_t check_weight(const poly *m)
{
    uint32_t nonzero = 0, negative = 0;
    KF_UNROLLED
    for (size_t i = 0; i < PAIRS; i++) {
        nonzero += m->pair[i] & BOTH(1);
        negative += m->pair[i] >> 1 & BOTH(1);
    }
    return ((BOTH(nonzero) >> 16) ^ 2 * HALF_WEIGHT) | ((BOTH(negative) >> 16) ^ HALF_WEIGHT);
}

static KF_NOINLINE void derive_rejection(uint8_t ss[SS_BYTES], const uint8_t *ct, const uint8_t *sk)
{
    kf_sponge sponge;
    kf_sponge_start(&sponge, KF_SHA3_256);
    kf_sponge_absorb(&sponge, sk + Z_AT, 32);
    kf_sponge_absorb(&sponge, ct, POLY_BYTES);
    kf_sponge_finish(&sponge);
    kf_sponge_squeeze(&sponge, ss, SS_BYTES);
}

/* There is no re-encryption: c is valid if the r and m that it gives are. */
#define DECAPS_STACK STACK(4 * sizeof(poly) + SS_BYTES, DECRYPT_STACK)
static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    poly c, m, polys[2];
    poly *h_inverse = polys, *r = polys + 1;
    uint8_t accepted[SS_BYTES], *const rejected = (uint8_t *)h_inverse; /* by then it is spent */
    decrypt(&m, ct, sk, &c, polys);
    add_lift(&c, &m, -1);
    decode(h_inverse, sk + H_INVERSE_AT);
    MULTIPLY(r->c, c.c, h_inverse->c);
    reduce_phi(r);

    const uint32_t padding = (uint32_t)ct[POLY_BYTES - 1] >> ((N - 1) * LOG_Q - 8 * (POLY_BYTES - 1));
    const uint32_t faults = padding | check_ternary(r) | (HRSS ? 0 : check_weight(&m));
    derive_secret(accepted, r, &m, &c);
    derive_rejection(rejected, ct, sk);
    kf_select_bytes(ss, kf_mask_nonzero(faults), rejected, accepted, SS_BYTES);
    return KF_OK;
}

#include "../entry.inc"
