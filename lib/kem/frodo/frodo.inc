/* SPDX-License-Identifier: MIT */
/* FrodoKEM with SHAKE. A set's file defines N, SALTED, and the names that entry.inc asks for. */
#include "../../common/ct.h"
#include "../../common/random.h"
#include "../../hash/sponge.h"
#include "frodo_tile.h"
#include "frodo_x4.h"

/* The modulus is 2^D. A noise sample's magnitude is the number of thresholds below 15 random bits. */
#if N == 640
#define D 15
#define SS_BYTES 16
#define HASH KF_SHAKE128
#define THRESHOLDS 4643, 13363, 20579, 25843, 29227, 31145, 32103, 32525, 32689, 32745, 32762, 32766
#elif N == 976
#define D 16
#define SS_BYTES 24
#define HASH KF_SHAKE256
#define THRESHOLDS 5638, 15915, 23689, 28571, 31116, 32217, 32613, 32731, 32760, 32766
#elif N == 1344
#define D 16
#define SS_BYTES 32
#define HASH KF_SHAKE256
#define THRESHOLDS 9142, 23462, 30338, 32361, 32725, 32765
#endif

#define DIGIT_BITS (SS_BYTES / 8) /* of the message, in each entry of C */
#define SEED_A_BYTES 16
#define NOISE_SEED_BYTES (SALTED ? 2 * SS_BYTES : SS_BYTES)
#define SALT_BYTES (SALTED ? 2 * SS_BYTES : 0)
#define PK_BYTES (SEED_A_BYTES + N * D)

/* sk = s | pk | S^T | H(pk), and ct = B' | C | salt. */
#define SK_PK SS_BYTES
#define SK_S (SK_PK + PK_BYTES)
#define SK_PK_HASH (SK_S + 16 * N)
#define CT_C (N * D)
#define CT_SALT (CT_C + 8 * D)
#define CT_BYTES (CT_SALT + SALT_BYTES)

#include "matrices.inc"

#include "encrypt.inc"

typedef struct {
    matrix a;
    kf_sponge noise;
    uint32_t sums[KF_TILE_ROWS * 8 / 2];
    uint8_t coins[SS_BYTES + NOISE_SEED_BYTES + SEED_A_BYTES];
} key_generation;

static KF_NOINLINE int keypair(uint8_t *pk, uint8_t *sk, const kf_rng *rng)
{
    key_generation w;
    uint8_t *sums = (uint8_t *)w.sums, *noise_input = w.coins + SS_BYTES - 1;
    if (kf_random(rng, w.coins, sizeof w.coins))
        return KF_ERROR_RNG;
    kf_copy(sk, w.coins, SS_BYTES);
    kf_hash(HASH, pk, SEED_A_BYTES, w.coins + SS_BYTES + NOISE_SEED_BYTES, SEED_A_BYTES);
    *noise_input = 0x5f;
    kf_sponge_of(&w.noise, HASH, noise_input, 1 + NOISE_SEED_BYTES);
    sample(sk + SK_S, &w.noise, 8 * N);

    for (size_t i = 0; i < N; i += KF_TILE_ROWS) { /* B = A S + E */
        sample(sums, &w.noise, KF_TILE_ROWS * 8);
        start_rows(&w.a, pk, i);
        KF_ROLLED
        for (size_t j = 0; j < N; j += KF_TILE_COLUMNS) {
            next_tile(&w.a, j);
            (KF_MISALIGNED(sk) ? kf_tile_times_bytes : kf_tile_times)(sums, TILE(&w.a), sk + SK_S + 2 * j, 2 * N);
        }
        KF_ROLLED
        for (size_t k = 0; k < KF_TILE_ROWS; k++)
            pack8(pk + SEED_A_BYTES + D * (i + k), sums + 16 * k);
    }
    kf_copy(sk + SK_PK, pk, PK_BYTES);
    kf_hash(HASH, sk + SK_PK_HASH, SS_BYTES, pk, PK_BYTES);
    return KF_OK;
}

/* u = Decode(C - B' S). */
static KF_NOINLINE void decrypt(uint8_t *message, const uint8_t *ct, const uint8_t *s)
{
    const size_t step = KF_TILE_COLUMNS / 8 * 8;
    kf_tile tile;
    uint32_t sums[8][8 / 2];
    kf_wipe(sums, sizeof sums);
    for (size_t i = 0; i < 8; i += KF_TILE_ROWS) {
        KF_ROLLED
        for (size_t j = 0; j < N; j += step) {
            unpack_tile(&tile, ct + (i * N + j) / 8 * D, N / 8 * D, least(N - j, step));
            (KF_MISALIGNED(s) ? kf_tile_times_bytes : kf_tile_times)((uint8_t *)sums + 16 * i, &tile, s + 2 * j, 2 * N);
        }
    }
    KF_ROLLED
    for (size_t i = 0; i < 8; i++) {
        uint32_t digits = 0;
        unpack8(tile.entries[0], ct + CT_C + D * i);
        KF_ROLLED
        for (size_t j = 8; j--;) {
            const uint32_t x = kf_entry(tile.entries[0], j) - kf_entry((uint8_t *)sums[i], j);
            digits =
                digits << DIGIT_BITS | (x + KF_UNFOLDED(1u << (D - DIGIT_BITS - 1))) << (32 - D) >> (32 - DIGIT_BITS);
        }
        for (size_t j = 0; j < DIGIT_BITS; j++, digits >>= 8)
            *message++ = (uint8_t)digits;
    }
}

/* H(ct | k). In decapsulation the secret key's `rejection` takes the place of k if the ciphertext differs. */
static KF_NOINLINE void shared_secret(uint8_t *ss, const uint8_t *ct, const encryption *e, const uint8_t *rejection)
{
    kf_sponge sponge;
    uint8_t derived[NOISE_SEED_BYTES + SS_BYTES], *const key = derived + NOISE_SEED_BYTES;
    derive(derived, e, &sponge);
    if (rejection)
        kf_select_bytes(key, e->differs, rejection, key, SS_BYTES);
    kf_sponge_start(&sponge, HASH);
    kf_sponge_absorb(&sponge, ct, CT_BYTES);
    kf_sponge_absorb(&sponge, key, SS_BYTES);
    kf_sponge_finish(&sponge);
    kf_sponge_squeeze(&sponge, ss, SS_BYTES);
}

static KF_NOINLINE int encaps(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const kf_rng *rng)
{
    encryption e;
    uint8_t *coins = ct + CT_SALT - SS_BYTES; /* u | salt, so that the salt lands in its place */
    if (kf_random(rng, coins, SS_BYTES + SALT_BYTES))
        return KF_ERROR_RNG;
    e.pk = pk, e.pk_hash = ss, e.salt = ct + CT_SALT, e.ct = ct;
    kf_copy(e.message, coins, SS_BYTES);
    kf_hash(HASH, ss, SS_BYTES, pk, PK_BYTES);
    encrypt_to_ct(&e);
    shared_secret(ss, ct, &e, NULL);
    return KF_OK;
}

static KF_NOINLINE int decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    encryption e;
    e.pk = sk + SK_PK, e.pk_hash = sk + SK_PK_HASH, e.salt = ct + CT_SALT;
    e.ct = NULL, e.expected = ct, e.differs = 0;
    decrypt(e.message, ct, sk + SK_S);
    encrypt_on_stack(&e);
    shared_secret(ss, ct, &e, sk);
    return KF_OK;
}

#define KERNEL_STACK KF_MAX(KF_ASM_FRODO_TILE_STACK, KF_MAX(KF_ASM_KECCAK_X4_STACK, KF_ASM_FRODO_X4_STACK))

/* The panel on the stack is the larger of the two kinds. */
#define KEYPAIR_STACK (sizeof(key_generation) + KF_MAX(KF_HASH_STACK, KERNEL_STACK))
#define ENCAPS_STACK \
    (sizeof(encryption) + sizeof(stack_panel) + sizeof(panel) + sizeof(matrix) + KF_MAX(KF_KECCAK_STACK, KERNEL_STACK))
#define DECAPS_STACK ENCAPS_STACK

/* A row of S^T is at least 640 coefficients, which are never blank by chance. */
static int blank_sk(const uint8_t *sk)
{
    int blank =
        kf_has_blank(sk, SS_BYTES) || kf_has_blank(sk + SK_PK, PK_BYTES) || kf_has_blank(sk + SK_PK_HASH, SS_BYTES);
    for (size_t row = 0; row < 8; row++)
        blank |= kf_is_blank(sk + SK_S + 2 * N * row, 2 * N);
    return blank;
}
#define BLANK_SK blank_sk

#include "../entry.inc"
