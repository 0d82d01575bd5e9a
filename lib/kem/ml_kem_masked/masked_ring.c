/* SPDX-License-Identifier: MIT */
#include "masked_ring.h"
#include "../../common/declassify.h"
#include "../../common/pack.h"
#include "../../common/wipe.h"
#include "../../common/yield.h"

#define BLOCKS (KF_N / KF_BLOCK)
#define PIECE 16 /* coefficients of kf_mod3329_piece() */

/* Runs the statement for each share, whose number is `side`, and leaves nothing of one for the other to meet. */
#define FOR_EACH_SIDE(statement)                \
    KF_ROLLED                                   \
    for (unsigned side = 0; side < 2; side++) { \
        KF_YIELD();                             \
        statement;                              \
        kf_forget_share();                      \
    }

void kf_masked_refresh(kf_masked_workspace *w, kf_shares f, unsigned count)
{
    KF_ROLLED
    for (unsigned at = 0; at < count * KF_N; at += KF_BLOCK) {
        const uint32_t *const masks = kf_masks_take(&w->masks, KF_BLOCK / 2);
        kf_masked_add_residues(f.side[0] + at, masks, 1);
        kf_masked_add_residues(f.side[1] + at, masks, -1);
    }
}

/* A block of coefficients comes from `width` shared words. */
static KF_NOINLINE void add_bits(kf_masked_workspace *w, kf_shares f, kf_masked_conversion *convert,
                                 const kf_shared *bits, unsigned width)
{
    uint8_t order[BLOCKS];
    kf_masks_shuffle(&w->masks, order, BLOCKS);
    KF_ROLLED
    for (unsigned n = 0; n < BLOCKS; n++) {
        const unsigned at = order[n] * KF_BLOCK;
        KF_YIELD_IF(n % 4 == 0);
        convert(f.side[0] + at, f.side[1] + at, bits + order[n] * width, kf_masks_take(&w->masks, KF_CONVERSION_MASKS));
    }
}

void kf_masked_add_noise(kf_masked_workspace *w, kf_shares f, unsigned eta, unsigned n)
{
    const uint8_t nonce = (uint8_t)n;
    const size_t block = KF_SHAKE256_RATE / 4;
    kf_shared *bits = w->sponge.keccak.state;
    kf_masked_hash(&w->sponge, &w->masks, KF_SHAKE256, w->seed, &nonce, 1);
    if (eta == 3) { /* its 48 words lie in two blocks, and the kernel reads one more */
        kf_shared *const stream = (kf_shared *)&w->plain->sum;
        kf_shared_copy(stream, bits, block);
        kf_masked_permute(&w->sponge);
        kf_shared_copy(stream + block, bits, 49 - block);
        bits = stream;
    }
    kf_masked_deinterleave(bits, 8 * eta);
    add_bits(w, f, eta == 2 ? kf_masked_noise2 : w->noise_eta1, bits, 2 * eta);
}

void kf_masked_sample_ntt(kf_masked_workspace *w, kf_shares f, unsigned n)
{
    for (unsigned side = 0; side < 2; side++)
        kf_wipe(f.side[side], sizeof(kf_ring_element));
    kf_masked_add_noise(w, f, w->plain->eta1, n);
    FOR_EACH_SIDE(kf_mod3329_forward(f.side[side], kf_mod3329_forward_roots))
}

void kf_masked_add_message(kf_masked_workspace *w)
{
    add_bits(w, w->sum, kf_masked_message, w->m, 1);
}

void kf_masked_multiply_row(kf_masked_workspace *w, const kf_coefficient *row, int32_t weight)
{
    FOR_EACH_SIDE(w->plain->multiply_k(w->sum.side[side], row, w->vector.side[side], kf_mod3329_gammas, weight))
}

/* The first term of a piece replaces the sum. The others add to one that already has the factor 1 / R. */
static KF_NOINLINE void multiply_in_pieces(kf_masked_workspace *w, kf_coefficient *sum, const kf_coefficient *s_hat,
                                           const uint8_t order[KF_N / PIECE])
{
    const kf_coefficient *const u_hat = (const kf_coefficient *)w->plain->vector;
    KF_ROLLED
    for (unsigned n = 0; n < KF_N / PIECE; n++) {
        const unsigned first = order[n] * PIECE;
        KF_ROLLED
        for (unsigned at = first; at < w->plain->k * KF_N; at += KF_N)
            kf_mod3329_piece(sum + first, s_hat + at, u_hat + at, kf_mod3329_gammas + first / 4,
                             at == first ? 0 : KF_PLANTARD_R);
    }
}

void kf_masked_multiply_key(kf_masked_workspace *w, kf_shares s_hat)
{
    uint8_t orders[2][KF_N / PIECE];
    for (unsigned side = 0; side < 2; side++)
        kf_masks_shuffle(&w->masks, orders[side], KF_N / PIECE);
    FOR_EACH_SIDE(multiply_in_pieces(w, w->sum.side[side], s_hat.side[side], orders[side]))
}

void kf_masked_ntt_inverse(kf_masked_workspace *w)
{
    FOR_EACH_SIDE(kf_mod3329_inverse(w->sum.side[side], kf_mod3329_inverse_roots))
}

/* What share 0 gains before it is sliced, on a scale on which q is 2^32: half a step, so that the result is rounded,
 * and one unit of the lowest plane, for what slicing loses. */
static KF_INLINE uint32_t bias(unsigned d)
{
    return (UINT32_C(1) << (31 - d)) + (UINT32_C(1) << (32 - d - KF_EXTRA_PLANES));
}

static KF_NOINLINE void set_offsets(uint32_t offsets[KF_BLOCK], unsigned d)
{
    KF_ROLLED
    for (unsigned j = 0; j < KF_BLOCK; j++)
        offsets[j] = bias(d);
}

/* The same, less a block of fields. Eight fields are d bytes. */
static KF_INLINE void subtract_fields(uint32_t offsets[KF_BLOCK], unsigned d, const uint8_t *bytes)
{
    KF_ROLLED
    for (unsigned j = 0; j < KF_BLOCK; j += 8, bytes += d) {
#pragma GCC unroll 8
        for (unsigned n = 0; n < 8; n++) {
            const unsigned first = n * d / 8, last = (n * d + d - 1) / 8;
            const uint32_t around = (uint32_t)bytes[first] | (last > first ? (uint32_t)bytes[first + 1] << 8 : 0) |
                                    (last > first + 1 ? (uint32_t)bytes[last] << 16 : 0);
            offsets[j + n] = bias(d) - (around >> n * d % 8 << (32 - d));
        }
    }
}

static KF_NOINLINE void set_offsets_less(uint32_t offsets[KF_BLOCK], unsigned d, const uint8_t *bytes)
{
    if (d == 10)
        subtract_fields(offsets, 10, bytes);
    else if (d == 4)
        subtract_fields(offsets, 4, bytes);
    else if (d == 11)
        subtract_fields(offsets, 11, bytes);
    else
        subtract_fields(offsets, 5, bytes);
}

/* Bit j of out[i] is bit i of the result for coefficient j of the block. It takes KF_EXTRA_PLANES + 1 + d masks. */
static KF_NOINLINE void compress(kf_masked_workspace *w, kf_shared *out, unsigned block, unsigned d,
                                 const uint32_t offsets[KF_BLOCK], const uint32_t *masks)
{
    static const uint32_t none[KF_BLOCK] = {0};
    KF_YIELD_IF(block % 2 == 0);
    kf_masked_slice(&w->planes->side[0], w->sum.side[0] + block * KF_BLOCK, offsets);
    kf_masked_slice(&w->planes->side[1], w->sum.side[1] + block * KF_BLOCK, none);
    kf_masked_add(out, w->planes + (KF_PLANES - KF_EXTRA_PLANES - d), masks, d);
}

void kf_masked_decode_message(kf_masked_workspace *w)
{
    uint32_t offsets[KF_BLOCK];
    uint8_t order[BLOCKS];
    kf_masks_shuffle(&w->masks, order, BLOCKS);
    set_offsets(offsets, 1);
    KF_ROLLED
    for (unsigned n = 0; n < BLOCKS; n++)
        compress(w, &w->m[order[n]], order[n], 1, offsets, kf_masks_take(&w->masks, KF_EXTRA_PLANES + 2));
}

void kf_masked_encode(kf_masked_workspace *w, uint8_t *out, unsigned d)
{
    uint32_t offsets[KF_BLOCK];
    uint16_t fields[KF_BLOCK];
    set_offsets(offsets, d);
    KF_ROLLED
    for (unsigned block = 0; block < BLOCKS; block++, out += KF_BLOCK / 8 * d) {
        compress(w, w->compressed, block, d, offsets, kf_masks_take(&w->masks, KF_EXTRA_PLANES + 1 + d));
        KF_DECLASSIFY(w->compressed, d * sizeof(kf_shared)); /* a fresh mask, and the ciphertext under that mask */
        kf_wipe(fields, sizeof fields);
        for (unsigned i = 0; i < d; i++) {
            const uint32_t plane = w->compressed[i].side[0] ^ w->compressed[i].side[1];
            KF_ROLLED
            for (unsigned j = 0; j < KF_BLOCK; j++)
                fields[j] |= (uint16_t)((plane >> j & 1) << i);
        }
        kf_pack(out, fields, KF_BLOCK, d);
        kf_forget_share();
    }
}

/* The difference is zero in its top d planes exactly if the compressed coefficients are the fields. */
static KF_NOINLINE void compare_block(kf_masked_workspace *w, kf_verdict *verdict, const uint8_t *bytes, unsigned block,
                                      unsigned d, const uint32_t *masks)
{
    uint32_t offsets[KF_BLOCK];
    set_offsets_less(offsets, d, bytes + block * KF_BLOCK / 8 * d);
    compress(w, w->compressed, block, d, offsets, masks + d);
    kf_masked_and_not(&verdict->equal, w->compressed, masks, d);
    verdict->blocks_left--;
}

KF_NOINLINE void kf_masked_compare(kf_masked_workspace *w, const uint8_t *bytes, unsigned d)
{
    KF_ROLLED
    for (unsigned block = 0; block < BLOCKS; block++) {
        const uint32_t *const masks = kf_masks_take(&w->masks, KF_EXTRA_PLANES + 1 + 2 * d);
        compare_block(w, &w->verdicts[0], bytes, block, d, masks);
        compare_block(w, &w->verdicts[1], bytes, block, d, masks);
    }
}
