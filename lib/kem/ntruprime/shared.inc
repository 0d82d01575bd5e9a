/* SPDX-License-Identifier: MIT */
/* What Streamlined NTRU Prime and NTRU LPRime share. A set defines P, Q and W, what entry.inc asks for,
 * and its ring product MULTIPLY(r, a, b), which takes MULTIPLY_STACK bytes and lets r be a.
 *
 * A residue modulo q lies in [0, q). A small polynomial is kept in its encoding, two bits to a coefficient. */
#include "../../common/ct.h"
#include "../../common/declassify.h"
#include "../../common/radix.h"
#include "../../common/random.h"
#include "../../common/sort.h"
#include "../../common/unroll.h"
#include "../../common/wipe.h"
#include "../../hash/sha512.h"
#include "prime_passes.h"

#define HALF_Q (Q / 2)
#define ROUNDED_RADIX ((Q + 2) / 3)
#define SMALL_BYTES (P / 4 + 1) /* P is 1 modulo 4, so the last byte has one coefficient */
#define HASH_BYTES 32

/* The first byte of each hash. */
enum { TAG_REJECTED, TAG_SESSION, TAG_CONFIRM, TAG_INPUT, TAG_KEY, TAG_EXPAND };

/* P coefficients, and padding that holds anything. */
typedef union {
    uint16_t at[4 * SMALL_BYTES];
    int16_t small[4 * SMALL_BYTES];
    kf_four groups[SMALL_BYTES];
} poly;

/* P random words, with room to sort them and to round up to whole blocks of AES. */
typedef uint32_t sample[KF_SORT_ROOM(P + 7)];

static const kf_modq modq = KF_MODQ(Q);

/* The hash of a tag, `head` and `tail`. `out` may be either. */
static KF_NOINLINE void hash(uint8_t out[HASH_BYTES], uint8_t tag, const uint8_t *head, size_t head_length,
                             const uint8_t *tail, size_t tail_length)
{
    kf_sha512 state;
    kf_sha512_start(&state);
    kf_sha512_absorb(&state, &tag, 1);
    kf_sha512_absorb(&state, head, head_length);
    kf_sha512_absorb(&state, tail, tail_length);
    kf_sha512_finish(&state, out, HASH_BYTES);
}

static void hash_key(uint8_t out[HASH_BYTES], const uint8_t pk[BYTES(PK)])
{
    hash(out, TAG_KEY, pk, BYTES(PK), NULL, 0);
}

/* The shared secret comes from `input` if the ciphertext is the expected one, and from `fallback` if not. */
static void conclude(uint8_t ss[HASH_BYTES], uint8_t input[HASH_BYTES], const uint8_t fallback[HASH_BYTES],
                     const uint8_t ct[BYTES(CT)], const uint8_t expected[BYTES(CT)])
{
    const uint32_t rejected = kf_differ(ct, expected, BYTES(CT));
    kf_select_bytes(input, rejected, fallback, input, HASH_BYTES);
    hash(ss, (uint8_t)kf_select(rejected, TAG_REJECTED, TAG_SESSION), input, HASH_BYTES, ct, BYTES(CT));
}

/* One call of the generator for each word, as the known answers require. */
static int draw(sample words, const kf_rng *rng)
{
    for (uint32_t *word = words; word != words + P; word++) {
        if (kf_random_piece(rng, (uint8_t *)word, 4) != KF_OK)
            return KF_ERROR_RNG;
        *word = kf_load32((const uint8_t *)word);
    }
    return kf_stuck((const uint8_t *)words, 4 * P) ? KF_ERROR_RNG : KF_OK;
}

/* Encodes the small polynomial whose codes are the low two bits of the words. */
static void encode_small(uint8_t out[SMALL_BYTES], const uint32_t *words)
{
    for (size_t i = 0; i < SMALL_BYTES - 1; i++, words += 4)
        out[i] = (uint8_t)((words[0] & 3) | (words[1] & 3) << 2 | (words[2] & 3) << 4 | words[3] << 6);
    out[SMALL_BYTES - 1] = words[0] & 3;
}

/* A polynomial of weight W: the words get their codes, and sorting by the other bits shuffles them. */
static void make_short(uint8_t out[SMALL_BYTES], sample words)
{
    KF_UNROLLED
    for (size_t i = 0; i < W; i++)
        words[i] &= ~1u;
    KF_UNROLLED
    for (size_t i = W; i < P; i++)
        words[i] = (words[i] & ~3u) | 1;
    kf_sort(words, P);
    encode_small(out, words);
}

static KF_NOINLINE int draw_short(uint8_t out[SMALL_BYTES], const kf_rng *rng)
{
    sample words;
    if (draw(words, rng) != KF_OK)
        return KF_ERROR_RNG;
    make_short(out, words);
    return KF_OK;
}

/* a = a b, with its padding zero. */
static KF_NOINLINE void times_small(poly *a, const uint8_t b[SMALL_BYTES])
{
#ifdef KF_OPERAND_SPLIT /* this product reads b from the bits that a leaves free */
#define TIMES_STACK MULTIPLY_STACK
    for (size_t i = 0; i < P; i++)
        a->at[i] |= (uint16_t)(((b[i / 4] >> i % 4 * 2 & 3) - 1u) << KF_OPERAND_SPLIT);
    MULTIPLY(a->at, a->at, a->at);
#else
#define TIMES_STACK (sizeof(poly) + MULTIPLY_STACK)
    poly decoded;
    kf_prime_decode_small(decoded.groups, b, SMALL_BYTES);
    MULTIPLY(a->at, a->at, decoded.at);
#endif
    a->at[P] = a->at[P + 1] = a->at[P + 2] = 0;
}

/* Digit d stands for step * d - (q - 1) / 2, where the step is 1 or, in a rounded polynomial, 3. */
static void decode(poly *out, const uint8_t *in, uint32_t step)
{
    kf_radix_decode(out->at, in, P, step == 1 ? Q : ROUNDED_RADIX);
    out->at[P] = out->at[P + 1] = out->at[P + 2] = 0;
    kf_prime_shift(out->groups, SMALL_BYTES, step, Q - HALF_Q, Q);
}

/* Rounds to multiples of 3 and encodes. Destroys `in`. */
static void encode_rounded(uint8_t out[ROUNDED_BYTES], poly *in)
{
    kf_prime_round(in->groups, SMALL_BYTES, Q);
    kf_radix_encode(out, in->at, P, ROUNDED_RADIX);
}
