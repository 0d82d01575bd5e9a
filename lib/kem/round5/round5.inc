/* Round5's ring IND-CCA KEM without error correction, as submitted in April 2019.
 * A set's file defines N, WEIGHT, Q_BITS, T_BITS, SEED_BYTES, DRAWS, POSITION(word), and the names that
 * entry.inc asks for. */
#include "../../common/bytes.h"
#include "../../common/ct.h"
#include "../../common/pack.h"
#include "../../common/random.h"
#include "../../common/sparse.h"
#include "../../hash/sponge.h"
#include "../../ring/mul.h"

#define HASH (SEED_BYTES == 16 ? KF_SHAKE128 : KF_SHAKE256)
#define P_BITS 9
#define MESSAGE_BITS (8 * SEED_BYTES)
#define ROUNDING (1 << (Q_BITS - P_BITS - 1))
#define DECODING ((1 << (P_BITS - 2)) + (1 << (P_BITS - T_BITS - 1)) - ROUNDING)

/* pk = sigma | B, sk = seed | y | pk, and ct = U | v | g. */
#define POLY_BYTES KF_PACKED_BYTES(N, P_BITS)
#define V_BYTES (SEED_BYTES * T_BITS)
#define PK_BYTES (SEED_BYTES + POLY_BYTES)
#define CT_BYTES (POLY_BYTES + V_BYTES + SEED_BYTES)

/* Products are taken modulo x^(N + 1) - 1. Coefficient i modulo 1 + x + ... + x^N is then e[i] - e[N]. */
typedef union {
    uint16_t at[N + 2];
    uint8_t bytes[2 * (N + 2)];
    uint32_t alignment;
} poly;

typedef struct {
    poly secret, public, product;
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
    out->at[N] = 0;
}

/* Leaves Pack(Round(Public(sigma) secret)) in w->product.bytes. */
static KF_NOINLINE void rounded_product(workspace *w, const uint8_t *sigma)
{
    shake(w->public.bytes, 2 * N, sigma, NULL, 0);
    for (size_t i = 0; i < N; i++)
        w->public.at[i] = (w->public.bytes[2 * i] | w->public.bytes[2 * i + 1] << 8) & ((1 << Q_BITS) - 1);
    w->public.at[N] = 0;
    kf_ring_mul(w->product.at, w->public.at, w->secret.at, N + 1, KF_CYCLIC);
    const uint32_t offset = ROUNDING - (uint32_t)w->product.at[N];
    for (size_t i = 0; i < N; i++)
        w->product.at[i] = (uint16_t)((w->product.at[i] + offset) >> (Q_BITS - P_BITS));
    kf_pack(w->product.bytes, w->product.at, N, P_BITS);
}

/* Leaves the first MESSAGE_BITS coefficients of Unpack(packed) secret in w->product. */
static KF_NOINLINE void short_product(workspace *w, const uint8_t *packed)
{
    kf_unpack(w->public.at, packed, N, P_BITS);
    w->public.at[N] = 0;
    kf_ring_mul(w->product.at, w->public.at, w->secret.at, N + 1, KF_CYCLIC);
    for (size_t i = 0; i < MESSAGE_BITS; i++)
        w->product.at[i] = (uint16_t)(w->product.at[i] - w->product.at[N]);
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    workspace w;
    if (kf_random(rng, pk, SEED_BYTES) || kf_random(rng, sk, SEED_BYTES) || kf_random(rng, sk + SEED_BYTES, SEED_BYTES))
        return KF_ERROR_RNG;
    sample_secret(&w.secret, sk);
    rounded_product(&w, pk);
    kf_copy(pk + SEED_BYTES, w.product.bytes, POLY_BYTES);
    kf_copy(sk + 2 * SEED_BYTES, pk, PK_BYTES);
    return KF_OK;
}

/* Leaves the ciphertext in w->product.bytes, and writes the key L. */
static KF_NOINLINE void encrypt(workspace *w, uint8_t *key, const uint8_t *pk, const uint8_t *message)
{
    uint8_t derived[3][SEED_BYTES], v[V_BYTES]; /* L, g, rho */
    shake((uint8_t *)derived, sizeof derived, message, pk, PK_BYTES);
    sample_secret(&w->secret, derived[2]);
    short_product(w, pk + SEED_BYTES);
    KF_ROLLED
    for (size_t i = 0; i < MESSAGE_BITS; i++) {
        const uint32_t bit = (uint32_t)message[i / 8] >> i % 8; /* higher bits fall outside T_BITS */
        w->product.at[i] = (uint16_t)(((w->product.at[i] + ROUNDING) >> (P_BITS - T_BITS)) + (bit << (T_BITS - 1)));
    }
    kf_pack(v, w->product.at, MESSAGE_BITS, T_BITS);
    rounded_product(w, pk);
    kf_copy(w->product.bytes + POLY_BYTES, v, V_BYTES);
    kf_copy(w->product.bytes + POLY_BYTES + V_BYTES, derived[1], SEED_BYTES);
    kf_copy(key, derived[0], SEED_BYTES);
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    workspace w;
    if (kf_random(rng, ss, SEED_BYTES))
        return KF_ERROR_RNG;
    encrypt(&w, ss, pk, ss);
    kf_copy(ct, w.product.bytes, CT_BYTES);
    shake(ss, SEED_BYTES, ss, ct, CT_BYTES);
    return KF_OK;
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    workspace w;
    uint8_t key[SEED_BYTES]; /* the message, then L */
    sample_secret(&w.secret, sk);
    short_product(&w, ct);
    kf_unpack(w.public.at, ct + POLY_BYTES, MESSAGE_BITS, T_BITS);
    for (size_t i = 0; i < MESSAGE_BITS; i++) {
        const uint32_t noisy = ((uint32_t)w.public.at[i] << (P_BITS - T_BITS)) - w.product.at[i];
        w.product.at[i] = (uint16_t)((noisy + DECODING) >> (P_BITS - 1));
    }
    kf_pack(key, w.product.at, MESSAGE_BITS, 1);
    encrypt(&w, key, sk + 2 * SEED_BYTES, key);
    kf_copy_if(kf_differ(w.product.bytes, ct, CT_BYTES), key, sk + SEED_BYTES, SEED_BYTES);
    shake(ss, SEED_BYTES, key, ct, CT_BYTES);
    return KF_OK;
}

#define KEYPAIR_STACK (sizeof(workspace) + 2 * sizeof(kf_positions) + sizeof(kf_sponge) + KF_FRAME_BYTES)
#define ENCAPS_STACK (KEYPAIR_STACK + 4 * SEED_BYTES + V_BYTES)
#define DECAPS_STACK ENCAPS_STACK
#include "../entry.inc"
