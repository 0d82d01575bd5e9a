/* SPDX-License-Identifier: MIT */
/* The portable twins of the ring's kernels. They multiply in 32 bits only, and never divide. */
#include "mod3329.h"
#include "../../common/unroll.h"

#define Q_INVERSE 0x6ba8f301u           /* 1 / q mod 2^32 */
#define ROUNDING 10                     /* ceil(2^15 / q), about half a step of the last shift */
#define TIMES_INVERSE_SCALE 0x912fe89fu /* (R^2 / 128 mod q, centred) / q mod 2^32: the factor R / 128 */

/* Compilers would multiply by the constant in five shifts and additions. */
#define OPAQUE_Q ((int32_t)kf_opaque(KF_Q))

#if !KF_ASM_MOD3329_NTT || !KF_ASM_MOD3329_PRODUCT
/* Plantard's reduction of x w / R, given w / q mod 2^32. It gives a centred residue for |x w| < 1.5e9. */
#define times_contract KF_ENSURES(-KF_REDUCED <= kf_result && kf_result <= KF_REDUCED)
static KF_INLINE int32_t times(int32_t x, uint32_t multiplier)
{
    return (((int32_t)((uint32_t)x * multiplier) >> 16) + ROUNDING) * OPAQUE_Q >> 16;
}
#endif

#if !KF_ASM_MOD3329_NTT

/* Cooley-Tukey. Seven layers add 7 q / 2 at most. */
static KF_INLINE void forward_butterfly(int32_t *a, int32_t *b, uint32_t root)
{
    const int32_t moved = times(*b, root);
    *b = *a - moved, *a += moved;
}

/* Gentleman-Sande. The sum is not reduced. */
static KF_INLINE void inverse_butterfly(int32_t *a, int32_t *b, uint32_t root)
{
    const int32_t difference = *a - *b;
    *a += *b, *b = times(difference, root);
}

/* One coefficient's bound before and after a pass. A forward layer adds a reduced value; the inverse keeps |x| <= q. */
#define PASSES(n, before, after)             \
    KF_TAKES(at + (n), 1, -(before), before) \
    KF_GIVES(at + (n), 1, -(after), after)
#define AFTER(layers) (KF_Q + KF_REDUCED * (layers))

/* A butterfly of the first layer of the NTT, or of the last of its inverse. */
#define OUTER_BOUND (inverse ? 2 * KF_Q : AFTER(1))
#define OUTER(n) PASSES(n, KF_Q, OUTER_BOUND)
#define outer_butterfly_contract \
    KF_READS(at, KF_N + 2)       \
    OUTER(0)                     \
    OUTER(KF_N / 2)
static KF_INLINE void outer_butterfly(kf_coefficient *at, uint32_t root, int inverse)
{
    int32_t a = at[0], b = at[KF_N / 2];
    if (inverse)
        inverse_butterfly(&a, &b, root);
    else
        forward_butterfly(&a, &b, root);
    at[0] = (int16_t)a, at[KF_N / 2] = (int16_t)b;
}

#define outer_layer_contract                  \
    KF_REQUIRES(inverse == 0 || inverse == 1) \
    KF_TAKES(poly, KF_N, -KF_Q, KF_Q)         \
    KF_GIVES(poly, KF_N, -OUTER_BOUND, OUTER_BOUND)
static KF_INLINE void outer_layer(kf_coefficient *poly, uint32_t root, int inverse)
{
    KF_ROLLED
    for (kf_coefficient *at = poly; at < poly + KF_N / 2; at++)
        outer_butterfly(at, root, inverse);
}

/* Two layers of four coefficients. */
#define LAYERS_BEFORE (step == 32 ? 1 : step == 8 ? 3 : 5)
#define BOUND(layers) (inverse ? KF_Q : AFTER(LAYERS_BEFORE + (layers)))
#define INNER(n) PASSES(step *n, BOUND(0), BOUND(2))
#define four_butterflies_contract                     \
    KF_REQUIRES(step == 32 || step == 8 || step == 2) \
    KF_READS(at, 6 * step + 2)                        \
    INNER(0)                                          \
    INNER(1)                                          \
    INNER(2)                                          \
    INNER(3)
static KF_INLINE void four_butterflies(kf_coefficient *at, unsigned step, uint32_t root, uint32_t left, uint32_t right,
                                       int inverse)
{
    int32_t a = at[0], b = at[step], c = at[2 * step], d = at[3 * step];
    if (inverse) {
        inverse_butterfly(&a, &b, left), inverse_butterfly(&c, &d, right);
        inverse_butterfly(&a, &c, root), inverse_butterfly(&b, &d, root);
        a = times(a, KF_TIMES_ONE);
    } else {
        forward_butterfly(&a, &c, root), forward_butterfly(&b, &d, root);
        forward_butterfly(&a, &b, left), forward_butterfly(&c, &d, right);
    }
    at[0] = (int16_t)a, at[step] = (int16_t)b, at[2 * step] = (int16_t)c, at[3 * step] = (int16_t)d;
}

/* The layer of `blocks` blocks of 4 step coefficients, and the one below it. */
#define two_layers_contract                                 \
    KF_REQUIRES(blocks == 2 || blocks == 8 || blocks == 32) \
    KF_REQUIRES(step == KF_N / 4 / blocks)                  \
    KF_REQUIRES(inverse == 0 || inverse == 1)               \
    KF_READS(roots, 16 * blocks)                            \
    KF_TAKES(at, KF_N, -BOUND(0), BOUND(0))                 \
    KF_GIVES(at, KF_N, -BOUND(2), BOUND(2))
static KF_INLINE void two_layers(kf_coefficient *at, const uint32_t *roots, unsigned blocks, unsigned step, int inverse)
{
    KF_ROLLED
    for (unsigned node = blocks; node < 2 * blocks; node++, at += 3 * step) {
        const uint32_t root = roots[node], left = roots[2 * node], right = roots[2 * node + 1];
        KF_ROLLED
        for (const kf_coefficient *end = at + step; at < end; at++)
            four_butterflies(at, step, root, left, right, inverse);
    }
}

#define scale_contract              \
    PASSES(0, 2 * KF_Q, KF_REDUCED) \
    KF_READS(at, 2)
static KF_INLINE void scale(kf_coefficient *at)
{
    *at = (int16_t)times(*at, TIMES_INVERSE_SCALE);
}

void kf_mod3329_forward(kf_coefficient poly[KF_N], const uint32_t *roots)
{
    KF_CHECK(kf_mod3329_forward);
    outer_layer(poly, roots[1], 0);
    KF_UNROLLED
    for (unsigned layer = 1; layer < 7; layer += 2)
        two_layers(poly, roots, 1u << layer, KF_N / 4 >> layer, 0);
}

void kf_mod3329_inverse(kf_coefficient poly[KF_N], const uint32_t *roots)
{
    KF_CHECK(kf_mod3329_inverse);
    KF_UNROLLED
    for (int layer = 5; layer > 0; layer -= 2)
        two_layers(poly, roots, 1u << layer, KF_N / 4 >> layer, 1);
    outer_layer(poly, roots[1], 1);
    KF_UNROLLED
    for (unsigned i = 0; i < KF_N; i++)
        scale(poly + i);
}

#endif
#if !KF_ASM_MOD3329_PRODUCT

/* sum + a b. A damaged prepared key could break this contract, so the sum is unsigned, and would only wrap. */
#define PRODUCT_MAX (INT32_C(1) << 27)
#define plus_product_contract                                        \
    KF_REQUIRES(-KF_FIELD_MAX <= a && a <= KF_FIELD_MAX)             \
    KF_REQUIRES(-14 * PRODUCT_MAX <= sum && sum <= 14 * PRODUCT_MAX) \
    KF_ENSURES(sum - PRODUCT_MAX <= kf_result && kf_result <= sum + PRODUCT_MAX)
static KF_INLINE int32_t plus_product(int32_t sum, int32_t a, int16_t b)
{
    return (int32_t)((uint32_t)sum + (uint32_t)(a * b));
}

/* BaseCaseMultiply (algorithm 12), summed over `terms` polynomials. */
#define TERM(n) KF_TAKES(a + (terms > n ? n * KF_N : 0), 2, -KF_FIELD_MAX, KF_FIELD_MAX)
#define multiply_pair_contract                                        \
    KF_REQUIRES(terms == 1 || terms == 2 || terms == 3 || terms == 4) \
    KF_REQUIRES(-KF_REDUCED <= weight && weight <= KF_REDUCED)        \
    KF_READS(a, 2 * ((terms - 1) * KF_N + 2))                         \
    KF_READS(b, 2 * ((terms - 1) * KF_N + 2))                         \
    KF_GIVES(sum, 2, -KF_REDUCED, KF_REDUCED)                         \
    TERM(0)                                                           \
    TERM(1)                                                           \
    TERM(2)                                                           \
    TERM(3)
static KF_INLINE void multiply_pair(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b,
                                    int16_t gamma, int32_t weight, unsigned terms)
{
    int32_t low = weight ? plus_product(0, weight, sum[0]) : 0, high = weight ? plus_product(0, weight, sum[1]) : 0;
    int32_t wrapped = 0;
    KF_UNROLLED
    for (unsigned j = 0; j < terms * KF_N; j += KF_N) {
        low = plus_product(low, a[j], b[j]);
        wrapped = plus_product(wrapped, a[j + 1], b[j + 1]);
        high = plus_product(plus_product(high, a[j], b[j + 1]), a[j + 1], b[j]);
    }
    sum[0] = (int16_t)times(plus_product(low, times(wrapped, Q_INVERSE), gamma), Q_INVERSE);
    sum[1] = (int16_t)times(high, Q_INVERSE);
}

static KF_INLINE void multiply(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b,
                               const uint32_t *gammas, int32_t weight, unsigned terms, unsigned count)
{
    KF_ROLLED
    for (unsigned i = 0; i < count; i += 2)
        multiply_pair(sum + i, a + i, b + i, (int16_t)(gammas[i / 4] >> i % 4 * 8), weight, terms);
}

void kf_mod3329_piece(kf_coefficient sum[16], const kf_coefficient a[16], const kf_coefficient b[16],
                      const uint32_t *gammas, int32_t weight)
{
    KF_CHECK(kf_mod3329_piece);
    multiply(sum, a, b, gammas, weight, 1, 16);
}

void kf_mod3329_row2(kf_coefficient sum[KF_N], const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                     int32_t weight)
{
    KF_CHECK(kf_mod3329_row2);
    multiply(sum, a, b, gammas, weight, 2, KF_N);
}

void kf_mod3329_row3(kf_coefficient sum[KF_N], const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                     int32_t weight)
{
    KF_CHECK(kf_mod3329_row3);
    multiply(sum, a, b, gammas, weight, 3, KF_N);
}

void kf_mod3329_row4(kf_coefficient sum[KF_N], const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                     int32_t weight)
{
    KF_CHECK(kf_mod3329_row4);
    multiply(sum, a, b, gammas, weight, 4, KF_N);
}

#endif
#if !KF_ASM_MOD3329_CODEC

/* Each loop below takes a group of fields that fills whole bytes, so every shift is a constant once the width is. */

/* The residue in [0, q) of x times a constant. x `times` / 2^32 is that residue over q, as a fraction; half a step
 * more keeps the residue 0 from wrapping. */
static KF_INLINE uint32_t residue(int32_t x, uint32_t times)
{
    return (((uint32_t)x * times + 0x80000000u / KF_Q) >> 16) * (uint32_t)OPAQUE_Q >> 16;
}

/* Compress with no division: the rounded top bits of the fraction x / q. That lies at least 2^(31 - width) / q units
 * of 2^-32 from a tie. KF_TIMES_ONE is (2^32 + KF_PLANTARD_R) / q, which errs by less for any x up to a width of 5;
 * wider fields take the excess off again. */
#define compressed_contract KF_REQUIRES(INT16_MIN <= x && x <= INT16_MAX && 1 <= width && width <= 11)
static KF_INLINE uint32_t compressed(int32_t x, unsigned width)
{
    uint32_t fraction = (uint32_t)x * kf_opaque(KF_TIMES_ONE);
    if (width > 5)
        fraction -= (uint32_t)(x * (int32_t)kf_opaque((uint32_t)(KF_PLANTARD_R * INT32_C(65536) / KF_Q)) >> 16);
    return (fraction + (0x80000000u >> width)) >> (32 - width);
}

/* Fields of 12 bits are residues, and narrower ones are compressed. */
static KF_INLINE void encode(uint8_t *out, const kf_coefficient *poly, size_t count, unsigned width, uint32_t times)
{
    const unsigned group = width % 2 ? 8 : 4;
    KF_ROLLED
    for (const kf_coefficient *end = poly + count; poly < end; poly += group) {
        uint32_t bits = 0;
        KF_WRITTEN_OUT
        for (unsigned i = 0; i < group; i++) {
            const unsigned held = i * width % 8;
            bits |= (width == 12 ? residue(poly[i], times) : compressed(poly[i], width)) << held;
            if (held + width >= 8)
                *out++ = (uint8_t)bits, bits >>= 8;
            if (held + width >= 16)
                *out++ = (uint8_t)bits, bits >>= 8;
        }
    }
}

/* Sets the coefficients to the fields if `sign` is 0, and otherwise adds them times the sign. Fields that are narrower
 * than 12 bits are decompressed. */
static KF_INLINE void decode(kf_coefficient *poly, const uint8_t *in, size_t count, unsigned width, int sign)
{
    const unsigned group = width % 2 ? 8 : 4;
    KF_ROLLED
    for (const kf_coefficient *end = poly + count; poly < end; poly += group) {
        uint32_t bits = 0;
        KF_WRITTEN_OUT
        for (unsigned i = 0; i < group; i++, bits >>= width) {
            const unsigned held = (0u - i * width) % 8;
            if (held < width)
                bits |= (uint32_t)*in++ << held;
            if (held + 8 < width)
                bits |= (uint32_t)*in++ << (held + 8);
            uint32_t x = bits & ((1u << width) - 1);
            if (width < 12) /* opaque, or a field of one bit could become a branch */
                x = (kf_opaque(x) * (uint32_t)OPAQUE_Q + (1u << width >> 1)) >> width;
            poly[i] = (int16_t)(sign ? poly[i] + sign * (int32_t)x : (int32_t)x);
        }
    }
}

void kf_mod3329_pack(uint8_t out[384], const kf_coefficient poly[KF_N], uint32_t times)
{
    KF_CHECK(kf_mod3329_pack);
    encode(out, poly, KF_N, 12, times);
}

/* The two lowest 12-bit fields of a word, as its halves. */
static KF_INLINE uint32_t two_fields(uint32_t bits)
{
    return bits << 20 >> 20 | bits << 8 >> 20 << 16;
}

void kf_mod3329_unpack(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod3329_unpack);
    if (!kf_has_words(in)) {
        decode(poly, in, count, 12, 0);
        return;
    }
    KF_ROLLED
    for (kf_word *pairs = kf_pairs(poly), *end = kf_pairs(poly + count); pairs < end; pairs += 4, in += 12) {
        const uint32_t a = kf_load_word(in), b = kf_load_word(in + 4), c = kf_load_word(in + 8);
        pairs[0] = two_fields(a);
        pairs[1] = two_fields(a >> 24 | b << 8);
        pairs[2] = two_fields(b >> 16 | c << 16);
        pairs[3] = two_fields(c >> 8);
    }
}

void kf_mod3329_compress1(uint8_t *out, const kf_coefficient *poly, size_t count)
{
    KF_CHECK(kf_mod3329_compress1);
    encode(out, poly, count, 1, KF_TIMES_ONE);
}

void kf_mod3329_compress3(uint8_t *out, const kf_coefficient *poly, size_t count)
{
    KF_CHECK(kf_mod3329_compress3);
    encode(out, poly, count, 3, KF_TIMES_ONE);
}

void kf_mod3329_compress4(uint8_t *out, const kf_coefficient *poly, size_t count)
{
    KF_CHECK(kf_mod3329_compress4);
    encode(out, poly, count, 4, KF_TIMES_ONE);
}

void kf_mod3329_compress5(uint8_t *out, const kf_coefficient *poly, size_t count)
{
    KF_CHECK(kf_mod3329_compress5);
    encode(out, poly, count, 5, KF_TIMES_ONE);
}

void kf_mod3329_compress10(uint8_t *out, const kf_coefficient *poly, size_t count)
{
    KF_CHECK(kf_mod3329_compress10);
    encode(out, poly, count, 10, KF_TIMES_ONE);
}

void kf_mod3329_compress11(uint8_t *out, const kf_coefficient *poly, size_t count)
{
    KF_CHECK(kf_mod3329_compress11);
    encode(out, poly, count, 11, KF_TIMES_ONE);
}

void kf_mod3329_decompress10(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod3329_decompress10);
    decode(poly, in, count, 10, 0);
}

void kf_mod3329_decompress11(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod3329_decompress11);
    decode(poly, in, count, 11, 0);
}

void kf_mod3329_subtract3(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod3329_subtract3);
    decode(poly, in, count, 3, -1);
}

void kf_mod3329_subtract4(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod3329_subtract4);
    decode(poly, in, count, 4, -1);
}

void kf_mod3329_subtract5(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod3329_subtract5);
    decode(poly, in, count, 5, -1);
}

void kf_mod3329_add1(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod3329_add1);
    KF_ROLLED
    for (const uint8_t *end = in + count / 8; in < end; in++) {
        KF_ROLLED
        for (unsigned i = 0; i < 8; i++, poly++) /* Decompress_1 is (q + 1) / 2 times the bit, which must not branch */
            *poly = (int16_t)(*poly + (int32_t)(kf_opaque(0u - (*in >> i & 1u)) & (KF_Q + 1) / 2));
    }
}

#endif
