/* SPDX-License-Identifier: MIT */
/* The ternary polynomials of NTRUEncrypt: from the generator (Sample), and from a chain of hashes (Blind, Mask). */
#include "../../common/declassify.h"
#include "../../common/random.h"
#include "../../common/sparse.h"
#include "../../hash/sha512.h"

#define POSITIONS 6           /* of ten bits each, in a word of eight bytes */
#define SAMPLE_WORDS_MAX 1024 /* for each sign; a working generator needs more with probability below 2^-256 */

typedef union {
    uint8_t bytes[KF_SHA512_BYTES];
    uint32_t alignment; /* lets the hash copy whole words */
} digest;

static inline void split(uint32_t positions[POSITIONS], const uint8_t word[8])
{
    const uint32_t low = kf_load32(word), high = low >> 30 | kf_load32(word + 4) << 2;
    for (unsigned i = 0; i < 3; i++) {
        positions[i] = low >> 10 * i & 1023;
        positions[3 + i] = high >> 10 * i & 1023;
    }
}

static int place(kf_positions *taken, unsigned missing, const kf_rng *rng)
{
    for (unsigned words = 0; missing; words++) {
        uint8_t word[8];
        uint32_t positions[POSITIONS];
        if (words == SAMPLE_WORDS_MAX || kf_random_piece(rng, word, sizeof word))
            return KF_ERROR_RNG;
        split(positions, word);
        for (unsigned i = 0; i < POSITIONS && missing; i++) {
            uint32_t in_range = kf_mask_negative(positions[i] - taken->n);
            KF_DECLASSIFY_WORD(in_range); /* a position out of range is never used */
            if (!in_range)
                continue;
            uint32_t was_free = kf_positions_insert(taken, positions[i]);
            KF_DECLASSIFY_WORD(was_free); /* steers the draws; its chance depends only on how many are taken */
            missing += was_free;
        }
    }
    return KF_OK;
}

/* Writes n trits, `weight` of each sign. */
static KF_NOINLINE int sample(uint16_t *out, size_t n, unsigned weight, const kf_rng *rng)
{
    kf_positions taken, positive;
    kf_positions_start(&taken, n);
    if (place(&taken, weight, rng))
        return KF_ERROR_RNG;
    kf_copy(&positive, &taken, sizeof taken);
    if (place(&taken, weight, rng))
        return KF_ERROR_RNG;
    kf_sparse_expand(out, &taken, &positive);
    return KF_OK;
}

/* Builds r from the chain that starts at `seed`, and returns the mask of "the chain was long enough".
 * Nothing is public here, since in decapsulation the seed depends on the secret key. A word is always finished,
 * and goes to the +1s until they number more than WEIGHT, then to the -1s until they number WEIGHT or more. */
static KF_NOINLINE uint32_t sample_blind(poly *r, const uint8_t seed[2 * KF_SHA512_BYTES])
{
    kf_positions taken, positive;
    digest block;
    uint32_t plus_over = 0u - (WEIGHT + 1), minus_over = 0u - WEIGHT; /* negative while that sign is short */
    kf_positions_start(&taken, N);
    kf_positions_start(&positive, N);
    kf_sha512_of(block.bytes, sizeof block, seed, 2 * sizeof block);
    for (unsigned word = 0; word < 8 * BLIND_BLOCKS; word++) {
        if (word && word % 8 == 0)
            kf_sha512_of(block.bytes, sizeof block, block.bytes, sizeof block);
        const uint32_t plus = kf_mask_negative(plus_over), done = ~kf_mask_negative(minus_over);
        uint32_t positions[POSITIONS], placed = 0;
        split(positions, block.bytes + word % 8 * 8);
        for (unsigned i = 0; i < POSITIONS; i++)
            placed -= kf_positions_insert(&taken, positions[i] | done);
        minus_over += placed & ~plus;
        if (word < 8 * PLUS_BLOCKS) {
            plus_over += placed & plus;
            if (word >= WEIGHT / POSITIONS) /* no earlier word can be the last of the +1s */
                kf_positions_copy_if(plus, &positive, &taken);
        }
    }
    kf_sparse_expand(r->c, &taken, &positive);
    return ~kf_mask_negative(minus_over);
}

/* Drops the pairs of bits that hold 3, and adds 1 to the others. Returns how many are kept. */
static inline uint32_t compact(uint32_t *word)
{
    const uint32_t keep = ~(*word & *word >> 1) & 0x55555555, values = (*word & 3 * keep) + keep;
    uint32_t out = 0, kept = 0;
    for (int at = 30; at >= 0; at -= 2) {
        const uint32_t step = keep >> at & 1;
        out = out << 2 * step | (values >> at & 3);
        kept += step;
    }
    *word = out;
    return kept;
}

/* a += sign Mask(seed) modulo 3, where sign is 1 or -1. Returns the mask of "the chain was long enough".
 * The words of the chain are taken from last to first, and each pushes what is there up by the pairs that it keeps.
 * So the secret counts steer shifts and never an address. */
static KF_NOINLINE uint32_t add_mask(poly *a, int sign, const uint8_t seed[KF_SHA512_BYTES])
{
    digest chain[MASK_BLOCKS];
    uint32_t pairs[(N + 15) / 16];
    size_t used = 0;
    for (unsigned i = 0; i < MASK_BLOCKS; i++)
        kf_sha512_of(chain[i].bytes, KF_SHA512_BYTES, i ? chain[i - 1].bytes : seed, KF_SHA512_BYTES);
    for (size_t at = sizeof chain; at; at -= 4) {
        uint32_t carry = kf_load32((const uint8_t *)chain + at - 4);
        const uint32_t kept = compact(&carry); /* at most 16, so that each shift goes in two legal halves */
        if (used < sizeof pairs / sizeof *pairs)
            pairs[used++] = 0;
        KF_UNROLLED
        for (size_t i = 0; i < used; i++) {
            const uint32_t word = pairs[i];
            pairs[i] = word << kept << kept | carry;
            carry = word >> (16 - kept) >> (16 - kept);
        }
    }
    uint32_t word = 0, pair = 0;
    for (size_t i = 0; i < N; i++, word >>= 2) {
        if (i % 16 == 0)
            word = pairs[i / 16];
        pair = word & 3;
        a->trit[i] = (int16_t)kf_trit(a->trit[i] + sign * ((int32_t)pair - 2));
    }
    return kf_mask_nonzero(pair);
}
