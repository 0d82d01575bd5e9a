/* SPDX-License-Identifier: MIT */
/* The Saber KEM. A parameter set defines RANK, MU, T_BITS, H1, KEYPAIR_TRANSPOSES and the names that
 * ../entry.inc asks for, and then includes this file.
 *
 *   pk = b | seed      sk = s | pk | H(pk) | z      ct = b' | c */
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "../../common/random.h"
#include "../../common/wipe.h"
#include "../../hash/sponge.h"
#include "saber_ring.h"

#include "coding.inc"
#include "products.inc"

#define SEED 32 /* bytes of every seed, message, hash and key */
#define VECTOR_BYTES (RANK * PACKED(P_BITS))
#define SECRET_BYTES (RANK * PACKED(Q_BITS))
#define H2 ((1u << (P_BITS - 2)) - (1u << (P_BITS - T_BITS - 1)) + H1)

/* Never inlined, so that its sponge is not on the stack during a product. */
static KF_NOINLINE void hash(unsigned function, uint8_t *out, const uint8_t *in, size_t length)
{
    kf_hash(function, out, function == KF_SHA3_512 ? 2 * SEED : SEED, in, length);
}

/* Samples the secret vector, and leaves the sponge ready to give the matrix. */
static KF_NOINLINE void start(workspace *w, const uint8_t noise_seed[SEED], const uint8_t matrix_seed[SEED])
{
    kf_sponge_of(&w->sponge, KF_SHAKE128, noise_seed, SEED);
    KF_ROLLED
    for (size_t i = 0; i < RANK; i++) {
        kf_sponge_squeeze(&w->sponge, w->scratch.bytes, PACKED(MU));
        sample_secret(&w->s[i], w->scratch.bytes);
    }
    kf_sponge_of(&w->sponge, KF_SHAKE128, matrix_seed, SEED);
}

/* Writes b and s, given the matrix seed in pk. */
static KF_NOINLINE void make_vectors(uint8_t *pk, uint8_t *sk, const uint8_t noise_seed[SEED])
{
    workspace w;
    sink to = {pk, NULL, 0};
    start(&w, noise_seed, pk + VECTOR_BYTES);
    if (KEYPAIR_TRANSPOSES) {
#ifdef KF_SMALL
        sum *const totals = (sum *)sk; /* s is written there later */
#else
        sum totals[RANK];
#endif
        multiply_by_transpose(&w, totals, &to);
    } else {
        operand s[RANK];
        prepare_all(&w, s);
        multiply_by_matrix(&w, s, &to);
    }
    KF_ROLLED
    for (size_t i = 0; i < RANK; i++) {
        expand_secret(&w.scratch, &w.s[i]);
        pack_q(sk + i * PACKED(Q_BITS), &w.scratch);
    }
}

static KF_NOINLINE void encrypt_by_transpose(workspace *w, sink *to)
{
    sum totals[RANK];
    multiply_by_transpose(w, totals, to);
}

/* Emits what encrypt_by_transpose has not: c, and before it b' unless that is transposed. */
static KF_NOINLINE void encrypt_by_rows(workspace *w, sink *to, const uint8_t *pk, const uint8_t m[SEED])
{
    operand s[RANK];
    prepare_all(w, s);
    if (KEYPAIR_TRANSPOSES)
        multiply_by_matrix(w, s, to);
    inner_product(w, s, pk);
    KF_ROLLED
    for (uint16_t *at = w->scratch.at; at != w->scratch.at + N; at += 8) {
        const uint32_t bits = (uint32_t)*m++ << (P_BITS - 1);
        KF_WRITTEN_OUT
        for (unsigned i = 0; i < 8; i++)
            at[i] ^= (uint16_t)(bits >> i & 1u << (P_BITS - 1)); /* adds p / 2 modulo p */
    }
    pack(w->scratch.bytes, &w->scratch, H1, P_BITS, T_BITS);
    emit(w, to, PACKED(T_BITS));
}

static KF_NOINLINE void encrypt(sink *to, const uint8_t *pk, const uint8_t m[SEED], const uint8_t coins[SEED])
{
    workspace w;
    start(&w, coins, pk + VECTOR_BYTES);
    if (!KEYPAIR_TRANSPOSES)
        encrypt_by_transpose(&w, to);
    encrypt_by_rows(&w, to, pk, m);
}

static KF_NOINLINE int decrypt(uint8_t m[SEED], const uint8_t *ct, const uint8_t *sk)
{
    workspace w;
    operand s[RANK];
    uint32_t malformed = 0;
    KF_ROLLED
    for (size_t i = 0; i < RANK; i++)
        malformed |= decode_secret(&w.s[i], sk + i * PACKED(Q_BITS));
    malformed = kf_mask_nonzero(malformed);
    KF_DECLASSIFY_WORD(malformed); /* the same for every key that keypair can make */
    if (malformed)
        return KF_ERROR_SECRET_KEY;

    prepare_all(&w, s);
    inner_product(&w, s, ct);
    ct += VECTOR_BYTES;
    KF_ROLLED
    for (const uint16_t *at = w.scratch.at; at != w.scratch.at + N; at += 8, ct += T_BITS) {
        uint32_t bits = 0;
        KF_WRITTEN_OUT
        for (unsigned i = 0; i < 8; i++) {
            const uint32_t c = read_pair(ct, i / 2, T_BITS) >> i % 2 * T_BITS; /* bits above T_BITS leave p */
            bits |= ((at[i] + H2 - (c << (P_BITS - T_BITS))) >> (P_BITS - 1) & 1) << i;
        }
        *m++ = (uint8_t)bits;
    }
    return KF_OK;
}

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    uint8_t seed[SEED];
    if (kf_random(rng, seed, SEED))
        return KF_ERROR_RNG;
    hash(KF_SHAKE128, pk + VECTOR_BYTES, seed, SEED);
    if (kf_random(rng, seed, SEED))
        return KF_ERROR_RNG;
    make_vectors(pk, sk, seed);
    KF_DECLASSIFY(pk, BYTES(PK)); /* the public key */
    kf_copy(sk + SECRET_BYTES, pk, BYTES(PK));
    hash(KF_SHA3_256, sk + SECRET_BYTES + BYTES(PK), pk, BYTES(PK));
    return kf_random(rng, sk + BYTES(SK) - SEED, SEED);
}

/* Both operations hash m | H(pk) to K | coins, and at the end K | H(ct) to the shared secret. */
static void derive_key_and_coins(uint8_t state[2 * SEED], const uint8_t m[SEED])
{
    kf_copy(state, m, SEED);
    hash(KF_SHA3_512, state, state, 2 * SEED);
}

static void derive_secret(uint8_t ss[SEED], uint8_t state[2 * SEED], const uint8_t *ct)
{
    hash(KF_SHA3_256, state + SEED, ct, BYTES(CT));
    hash(KF_SHA3_256, ss, state, 2 * SEED);
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    uint8_t m[SEED], state[2 * SEED];
    sink to = {ct, NULL, 0};
    if (kf_random(rng, state, SEED))
        return KF_ERROR_RNG;
    hash(KF_SHA3_256, m, state, SEED);
    hash(KF_SHA3_256, state + SEED, pk, BYTES(PK));
    derive_key_and_coins(state, m);
    encrypt(&to, pk, m, state + SEED);
    KF_DECLASSIFY(ct, BYTES(CT)); /* the ciphertext */
    derive_secret(ss, state, ct);
    return KF_OK;
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint8_t m[SEED], state[2 * SEED];
    sink to = {NULL, ct, 0};
    if (decrypt(m, ct, sk))
        return KF_ERROR_SECRET_KEY;
    kf_copy(state + SEED, sk + SECRET_BYTES + BYTES(PK), SEED);
    derive_key_and_coins(state, m);
    encrypt(&to, sk + SECRET_BYTES, m, state + SEED);
    kf_select_bytes(state, to.differs, sk + BYTES(SK) - SEED, state, SEED);
    derive_secret(ss, state, ct);
    return KF_OK;
}

/* The deepest chain holds the workspace, the operands and sums of either order, and what a product needs. */
#ifdef KF_SMALL
#define OPEN_BYTES ((KEYPAIR_TRANSPOSES ? 1 : RANK) * sizeof(sum))
#else
#define OPEN_BYTES ((RANK + 1) * sizeof(sum))
#endif
#define PRODUCT_BYTES (sizeof(kf_saber_evaluated) + KF_SABER_RING_STACK)
#define KEYPAIR_STACK (sizeof(workspace) + OPEN_BYTES + KF_MAX(PRODUCT_BYTES, KF_KECCAK_STACK))
#define ENCAPS_STACK (KEYPAIR_STACK + 3 * SEED)
#define DECAPS_STACK ENCAPS_STACK

/* Each end of s is 78 coefficients, which are blank by chance less than once in 2^130. */
#define BLANK_SK(sk)                                                      \
    (kf_is_blank(sk, 128) || kf_is_blank(sk + SECRET_BYTES - 128, 128) || \
     kf_has_blank(sk + SECRET_BYTES, BYTES(PK)) || kf_has_blank(sk + SECRET_BYTES + BYTES(PK), 2 * SEED))

#include "../entry.inc"
