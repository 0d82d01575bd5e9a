/* RLizard, parameter set RING_CATEGORY3_N1024, in Z[x] / (x^1024 + 1). */
#include <kemforge/rlizard_1024.h>
#include "../../common/bytes.h"
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "../../common/pack.h"
#include "../../common/random.h"
#include "../../common/sparse.h"
#include "../../hash/sha512.h"
#include "../../hash/sponge.h"
#include "../../ring/mul.h"

#define N 1024
#define Q_BITS 11
#define P_BITS 9
#define SECRET_WEIGHT 256
#define BLINDING_WEIGHT 264
#define BLINDING_BLOCKS 6 /* 480 draws, which fall short of the weight with a chance of 2^-189 */
#define MAX_POOLS 256     /* a working generator needs about 36 */

/* pk = a | b, sk = s | z | pk, and ct = c1 | c2 | D(delta). */
#define POLY_BYTES (2 * N)
#define DELTA_BYTES (N / 8)
#define DIGEST_BYTES 48
#define PK_BYTES KF_RLIZARD_1024_PK_BYTES
#define CT_BYTES KF_RLIZARD_1024_CT_BYTES
#define SK_Z N
#define SK_PK (SK_Z + DELTA_BYTES)

typedef union {
    uint16_t at[N];
    uint8_t bytes[POLY_BYTES];
    uint32_t alignment;
} poly;

typedef struct {
    poly secret, public, product;
} workspace;

/* A coefficient travels in the top bits of a big-endian 16-bit word. */
static uint32_t get(const uint8_t *in, size_t i, unsigned bits)
{
    return ((uint32_t)in[2 * i] << 8 | in[2 * i + 1]) >> (16 - bits);
}

static void put(uint8_t *out, size_t i, uint32_t x, unsigned bits)
{
    x <<= 16 - bits;
    out[2 * i] = (uint8_t)(x >> 8);
    out[2 * i + 1] = (uint8_t)x;
}

static KF_NOINLINE void multiply(workspace *w, const uint8_t *encoded, unsigned bits)
{
    for (size_t i = 0; i < N; i++)
        w->public.at[i] = (uint16_t)get(encoded, i, bits);
    kf_ring_mul(w->product.at, w->public.at, w->secret.at, N, KF_NEGACYCLIC);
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
            if (++pools > MAX_POOLS || kf_random(rng, pool, sizeof pool))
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

/* One coefficient of e. The low word gives its magnitude and the high word its sign. */
static uint32_t noise(uint32_t words)
{
    static const uint16_t thresholds[] = {279, 722, 941, 1009, 1022};
    const uint32_t size = kf_opaque(words % 1024), positive = kf_mask_negative(words << 15);
    uint32_t magnitude = 0;
    for (size_t i = 0; i < sizeof thresholds / sizeof *thresholds; i++)
        magnitude += kf_opaque(thresholds[i] - size) >> 31;
    return positive - (magnitude ^ positive);
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    workspace w;
    uint8_t *coins = sk + SK_PK; /* the copy of pk comes last, and is just as long */
    if (kf_random(rng, pk, POLY_BYTES) || sample_secret(&w.secret, rng) || kf_random(rng, sk + SK_Z, DELTA_BYTES) ||
        kf_random(rng, coins, 4 * N))
        return KF_ERROR_RNG;
    for (size_t i = 0; i < N; i++) {
        sk[i] = (uint8_t)w.secret.at[i];
        put(pk, i, pk[2 * i] | (uint32_t)pk[2 * i + 1] << 8, Q_BITS);
    }
    multiply(&w, pk, Q_BITS);
    for (size_t i = 0; i < N; i++)
        put(pk + POLY_BYTES, i, noise(kf_load32(coins + 4 * i)) - w.product.at[i], Q_BITS);
    kf_copy(sk + SK_PK, pk, PK_BYTES);
    return KF_OK;
}

/* Writes T(delta), T(T(delta)) and so on, where T is TupleHash256 (SP 800-185) of one 128-byte string. */
static KF_NOINLINE void blinding_stream(uint8_t *out, const uint8_t *delta)
{
    static const uint8_t header[KF_SHAKE256_RATE] = {1, 136, 1, 72, 'T', 'u', 'p', 'l', 'e', 'H', 'a', 's', 'h', 1, 0};
    uint8_t block[KF_SHAKE256_RATE - 2];
    kf_sponge start, sponge;
    kf_sponge_start(&start, KF_SPONGE(KF_SHAKE256_RATE, 0x04));
    kf_sponge_absorb(&start, header, sizeof header);
    block[0] = 2, block[1] = 4, block[2] = 0;       /* left_encode(1024) */
    block[131] = 4, block[132] = 0, block[133] = 2; /* right_encode(1024) */
    KF_ROLLED
    for (size_t i = 0; i < BLINDING_BLOCKS; i++, delta = out, out += DELTA_BYTES) {
        kf_copy(block + 3, delta, DELTA_BYTES);
        kf_copy(&sponge, &start, sizeof sponge);
        kf_sponge_absorb(&sponge, block, sizeof block);
        kf_sponge_finish(&sponge);
        kf_sponge_squeeze(&sponge, out, DELTA_BYTES);
    }
}

/* Derives r, and returns the mask of "the draws fell short". All draws are always used, since where the sampler
 * could stop would show which delta a ciphertext decrypts to. */
static KF_NOINLINE uint32_t sample_blinding(poly *r, const uint8_t *delta)
{
    kf_positions taken, positive;
    uint32_t missing = 0u - BLINDING_WEIGHT;
    kf_positions_start(&taken, N);
    kf_positions_start(&positive, N);
    blinding_stream(r->bytes, delta);
    for (const uint8_t *word = r->bytes; word != r->bytes + BLINDING_BLOCKS * DELTA_BYTES; word += 8) {
        uint32_t low = kf_load32(word), high = kf_load32(word + 4);
        KF_ROLLED
        for (size_t i = 0; i < 5; i++, low = low >> 12 | high << 20, high >>= 12) {
            const uint32_t position = low % N;
            const uint32_t fresh = kf_positions_insert(&taken, position | ~kf_mask_negative(missing));
            kf_positions_insert(&positive, position | ~(fresh & kf_mask_negative(low << 20)));
            missing -= fresh;
        }
    }
    kf_sparse_expand(r->at, &taken, &positive);
    return kf_mask_negative(missing);
}

/* Writes Round(half r + message q / 2), for one half of pk. `out` may be w->product.bytes. */
static KF_NOINLINE void encrypt_half(uint8_t *out, workspace *w, const uint8_t *half, const uint8_t *message)
{
    multiply(w, half, Q_BITS);
    for (size_t i = 0; i < N; i += 8) {
        uint32_t bits = message ? message[i / 8] : 0; /* higher bits fall outside P_BITS */
        for (size_t j = i; j < i + 8; j++, bits >>= 1)
            put(out, j, (w->product.at[j] + 2 + (bits << (Q_BITS - 1))) >> (Q_BITS - P_BITS), P_BITS);
    }
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    workspace w;
    uint8_t delta[DELTA_BYTES];
    if (kf_random(rng, delta, sizeof delta))
        return KF_ERROR_RNG;
    sample_blinding(&w.secret, delta);
    encrypt_half(ct, &w, pk, NULL);
    encrypt_half(ct + POLY_BYTES, &w, pk + POLY_BYTES, delta);
    digest(ct + 2 * POLY_BYTES, NULL, 0, delta);
    digest(ss, ct, CT_BYTES, delta);
    return KF_OK;
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    workspace w;
    uint8_t delta[DELTA_BYTES];
    for (size_t i = 0; i < N; i++)
        w.secret.at[i] = (uint16_t)((sk[i] ^ 128) - 128);
    multiply(&w, ct, P_BITS);
    for (size_t i = 0; i < N; i++) {
        const uint32_t noisy = get(ct + POLY_BYTES, i, P_BITS) + w.product.at[i];
        w.product.at[i] = (uint16_t)((noisy + (1 << (P_BITS - 2))) >> (P_BITS - 1));
    }
    kf_pack(delta, w.product.at, N, 1);

    uint32_t differs = sample_blinding(&w.secret, delta);
    encrypt_half(w.product.bytes, &w, sk + SK_PK, NULL);
    differs |= kf_differ(w.product.bytes, ct, POLY_BYTES);
    encrypt_half(w.product.bytes, &w, sk + SK_PK + POLY_BYTES, delta);
    differs |= kf_differ(w.product.bytes, ct + POLY_BYTES, POLY_BYTES);
    digest(w.product.bytes, NULL, 0, delta);
    differs |= kf_differ(w.product.bytes, ct + 2 * POLY_BYTES, DIGEST_BYTES);
    kf_copy_if(differs, delta, sk + SK_Z, DELTA_BYTES);
    digest(ss, ct, CT_BYTES, delta);
    return KF_OK;
}

#define HASH_FRAME_BYTES (sizeof(kf_sha512) + DIGEST_BYTES + KF_SHA512_FRAME_BYTES)
#define KEYPAIR_STACK (sizeof(workspace) + DELTA_BYTES + HASH_FRAME_BYTES + KF_FRAME_BYTES)
#define ENCAPS_STACK KEYPAIR_STACK
#define DECAPS_STACK KEYPAIR_STACK
#define ENTRY(operation) kf_rlizard_1024_##operation
#define BYTES(object) KF_RLIZARD_1024_##object##_BYTES
#include "../entry.inc"
