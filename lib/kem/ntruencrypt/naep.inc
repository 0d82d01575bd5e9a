/* SPDX-License-Identifier: MIT */
/* NTRUEncrypt with NAEP padding, as a KEM. pk = id | h, ct = id | c, and sk = id | F | pk. */
#include "../../common/wipe.h"
#include "../../ring/newton.h"
#include "encoding.inc"
#include "sampling.inc"

#define PK_AT (1 + TRIT_BYTES)
#define LENGTH_AT (SALT_AT - 8)

/* The stack of an operation that holds `bytes` of buffers, while it multiplies, or samples from a hash. */
#define HASHING_STACK (MASK_BLOCKS * KF_SHA512_BYTES + 2 * sizeof(kf_sha512) + KF_SHA512_FRAME_BYTES)
#define STACK(bytes) ((bytes) + KF_MAX(MULTIPLY_STACK, HASHING_STACK))

/* Static, so that its address needs no global offset table. */
static void ring_product(uint16_t *r, const uint16_t *a, const uint16_t *b)
{
    MULTIPLY(r, a, b);
}

/* f has no inverse with probability 2^-370, so that is not tested. */
#define KEYPAIR_STACK STACK(4 * sizeof(poly))
static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    static const kf_cyclic_ring ring = {N, LOG_Q, {N, 0, 0, -1}};
    poly f, inverse, g, h;
    if (sample(f.c, N, WEIGHT, rng))
        return KF_ERROR_RNG;
    sk[0] = SET_ID;
    encode_trits(sk + 1, &f);
    decode_secret(&f, sk + 1);
    kf_newton_invert(&ring, ring_product, inverse.c, f.c, g.c, h.c);
    if (sample(g.c, N, WEIGHT, rng))
        return KF_ERROR_RNG;
    MULTIPLY(h.c, inverse.c, g.c);
    encode(pk, &h);
    kf_copy(sk + PK_AT, pk, 1 + POLY_BYTES);
    return KF_OK;
}

/* Starts a hash of the coefficients as little-endian 16-bit words. */
static void absorb(kf_sha512 *hash, const poly *a)
{
    kf_sha512_start(hash);
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    kf_sha512_absorb(hash, (const uint8_t *)a->c, 2 * N);
#else
    for (size_t i = 0; i < N; i++) {
        const uint8_t bytes[2] = {(uint8_t)a->c[i], (uint8_t)(a->c[i] >> 8)};
        kf_sha512_absorb(hash, bytes, 2);
    }
#endif
}

static KF_NOINLINE void hash_poly(uint8_t out[KF_SHA512_BYTES], const poly *a)
{
    kf_sha512 hash;
    absorb(&hash, a);
    kf_sha512_finish(&hash, out, KF_SHA512_BYTES);
}

/* What is hashed to give r, and what is hashed to give the shared secret. */
typedef struct {
    uint8_t blind[2 * KF_SHA512_BYTES];          /* H(m) | H(h) */
    uint8_t secret[KEY_BYTES + KF_SHA512_BYTES]; /* key | H(h padded with zeros) */
} seeds;

/* The two hashes of h share all their whole blocks. */
static KF_NOINLINE void hash_key(seeds *s, const poly *h)
{
    static const uint8_t zeros[2 * (PADDED_N - N)] = {0};
    kf_sha512 plain, padded;
    absorb(&plain, h);
    kf_copy(&padded, &plain, sizeof plain);
    kf_sha512_finish(&plain, s->blind + KF_SHA512_BYTES, KF_SHA512_BYTES);
    kf_sha512_absorb(&padded, zeros, sizeof zeros);
    kf_sha512_finish(&padded, s->secret + KEY_BYTES, KF_SHA512_BYTES);
}

/* t = 3 r h, reduced, for the r that m and h give. Returns the mask of "r is complete". `r` may be `m`. */
static uint32_t blind(poly *t, const poly *m, const uint8_t *pk, seeds *s, poly *r, poly *h)
{
    decode(h, pk);
    hash_key(s, h);
    hash_poly(s->blind, m);
    const uint32_t complete = sample_blind(r, s->blind);
    MULTIPLY(t->c, h->c, r->c);
    t->c[N] = 0;
    KF_UNROLLED
    for (size_t i = 0; i < (N + 1) / 2; i++)
        t->pair[i] = 3 * (t->pair[i] & (Q - 1) * 0x10001) & (Q - 1) * 0x10001;
    return complete;
}

#define ENCAPS_STACK STACK(4 * sizeof(poly) + sizeof(seeds))
static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    poly m, t, r, h;
    seeds s;
    if (pk[0] != SET_ID)
        return KF_ERROR_PUBLIC_KEY;
    kf_wipe(&m, sizeof m);
    if (kf_random(rng, s.secret, KEY_BYTES) || sample(m.c + SALT_AT, N - SALT_AT, SALT_WEIGHT, rng))
        return KF_ERROR_RNG;
    for (size_t i = 0; i < KEY_BYTES; i++)
        for (unsigned bit = 0; bit < 8; bit++)
            m.c[8 * i + bit] = s.secret[i] >> bit & 1;
    for (unsigned bit = 0; bit < 8; bit++)
        m.c[LENGTH_AT + bit] = KEY_BYTES >> bit & 1;

    blind(&t, &m, pk, &s, &r, &h);
    hash_poly(s.blind, &t);
    add_mask(&m, 1, s.blind);
    KF_UNROLLED
    for (size_t i = 0; i < N; i++)
        t.c[i] = (uint16_t)(t.c[i] + m.c[i]);
    encode(ct, &t);
    kf_sha512_of(ss, KEY_BYTES, s.secret, sizeof s.secret);
    return KF_OK;
}

#define DECAPS_STACK ENCAPS_STACK
static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    poly t, m, key, again;
    seeds s;
    if (sk[0] != SET_ID || sk[PK_AT] != SET_ID)
        return KF_ERROR_SECRET_KEY;
    if (ct[0] != SET_ID || ct[POLY_BYTES] % (1 << SPARE_BITS))
        return KF_ERROR_CIPHERTEXT;
    decode(&t, ct);
    decode_secret(&key, sk + 1);
    MULTIPLY(m.c, t.c, key.c);
    KF_UNROLLED
    for (size_t i = 0; i < N; i++) { /* c f is lifted to (-q / 2, q / 2] */
        const int32_t masked = kf_trit((int32_t)((m.c[i] + Q / 2 - 1) & (Q - 1)) - (int32_t)(Q / 2 - 1));
        m.trit[i] = (int16_t)masked;
        t.c[i] = (uint16_t)((uint32_t)(t.c[i] - masked) & (Q - 1));
    }
    hash_poly(s.blind, &t);
    uint32_t faults = ~add_mask(&m, -1, s.blind);

    for (unsigned bit = 0; bit < 8; bit++)
        faults |= m.c[LENGTH_AT + bit] ^ (KEY_BYTES >> bit & 1u);
    for (size_t i = 0; i < KEY_BYTES; i++) { /* a "bit" may be -1 */
        uint32_t byte = 0;
        for (unsigned bit = 0; bit < 8; bit++)
            byte += (uint32_t)m.c[8 * i + bit] << bit;
        s.secret[i] = (uint8_t)byte;
    }
    faults |= ~blind(&again, &m, sk + PK_AT, &s, &m, &key);
    faults |= kf_differ((const uint8_t *)again.c, (const uint8_t *)t.c, 2 * N);

    uint32_t invalid = kf_mask_nonzero(faults);
    KF_DECLASSIFY_WORD(invalid); /* rejection is explicit, so the verdict is the return value */
    if (invalid)
        return KF_ERROR_CIPHERTEXT;
    kf_sha512_of(ss, KEY_BYTES, s.secret, sizeof s.secret);
    return KF_OK;
}

#define BLANK_PK(pk) kf_has_blank(pk + 1, POLY_BYTES)
#define BLANK_SK(sk) (kf_has_blank(sk + 1, TRIT_BYTES) || BLANK_PK(sk + PK_AT))
#include "../entry.inc"
