/* SPDX-License-Identifier: MIT */
/* The portable twins of round 1's kernels, written plainly. ml_kem/mod3329.c explains the arithmetic. */
#include "mod7681.h"
#include "../../common/pack.h"

#define Q_INVERSE 0x8b83e201u           /* 1 / q mod 2^32 */
#define ROUNDING 5                      /* ceil(2^15 / q) */
#define TIMES_INVERSE_SCALE 0xc046640eu /* (R^2 / 256 mod q, centred) / q mod 2^32 */

#if !KF_ASM_MOD7681_NTT || !KF_ASM_MOD7681_PRODUCT
static KF_INLINE int16_t times(int32_t x, uint32_t multiplier)
{
    return (int16_t)((((int32_t)((uint32_t)x * multiplier) >> 16) + ROUNDING) * (int32_t)kf_opaque(KF_Q) >> 16);
}
#endif

#if !KF_ASM_MOD7681_NTT

/* Every butterfly reduces both its terms, so |x| < q throughout. */
void kf_mod7681_forward(kf_coefficient poly[KF_N], const uint32_t *roots)
{
    KF_CHECK(kf_mod7681_forward);
    for (unsigned half = KF_N / 2, node = 1; half; half /= 2) {
        for (kf_coefficient *block = poly; block < poly + KF_N; block += 2 * half, node++) {
            KF_ROLLED
            for (unsigned i = 0; i < half; i++) {
                const int32_t kept = times(block[i], KF_TIMES_ONE), moved = times(block[half + i], roots[node]);
                block[i] = (int16_t)(kept + moved), block[half + i] = (int16_t)(kept - moved);
            }
        }
    }
}

void kf_mod7681_inverse(kf_coefficient poly[KF_N], const uint32_t *roots)
{
    KF_CHECK(kf_mod7681_inverse);
    for (unsigned half = 1, blocks = KF_N / 2; blocks; half *= 2, blocks /= 2) {
        for (unsigned n = 0; n < blocks; n++) {
            KF_ROLLED
            for (kf_coefficient *at = poly + 2 * half * n, *end = at + half; at < end; at++) {
                const int32_t a = at[0], b = at[half];
                at[0] = times(a + b, KF_TIMES_ONE), at[half] = times(a - b, roots[blocks + n]);
            }
        }
    }
    KF_ROLLED
    for (unsigned i = 0; i < KF_N; i++)
        poly[i] = times(poly[i], TIMES_INVERSE_SCALE);
}

#endif
#if !KF_ASM_MOD7681_PRODUCT

/* A sum has at most four products below 2^28, and one below 2^27. */
static void pointwise(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b, int32_t weight,
                      unsigned terms, unsigned count)
{
    KF_ROLLED
    for (unsigned i = 0; i < count; i++) {
        int32_t total = weight ? weight * sum[i] : 0;
        for (unsigned term = 0; term < KF_UNFOLDED(terms); term++)
            total += a[i + term * KF_N] * b[i + term * KF_N];
        sum[i] = times(total, Q_INVERSE);
    }
}

void kf_mod7681_piece(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                      int32_t weight)
{
    KF_CHECK(kf_mod7681_piece);
    (void)gammas;
    pointwise(sum, a, b, weight, 1, 16);
}

void kf_mod7681_row2(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                     int32_t weight)
{
    KF_CHECK(kf_mod7681_row2);
    (void)gammas;
    pointwise(sum, a, b, weight, 2, KF_N);
}

void kf_mod7681_row3(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                     int32_t weight)
{
    KF_CHECK(kf_mod7681_row3);
    (void)gammas;
    pointwise(sum, a, b, weight, 3, KF_N);
}

void kf_mod7681_row4(kf_coefficient *sum, const kf_coefficient *a, const kf_coefficient *b, const uint32_t *gammas,
                     int32_t weight)
{
    KF_CHECK(kf_mod7681_row4);
    (void)gammas;
    pointwise(sum, a, b, weight, 4, KF_N);
}

#endif
#if !KF_ASM_MOD7681_CODEC

#define GROUP 32 /* fields that pass through a buffer at once */

/* Fields of 13 bits are residues, and narrower ones are compressed. Both come from the fraction x / q. */
static void encode(uint8_t *out, const kf_coefficient *poly, size_t count, unsigned width, uint32_t multiplier)
{
    const int32_t excess = (int32_t)kf_opaque(KF_PLANTARD_R * INT32_C(65536) / KF_Q);
    uint16_t fields[GROUP];
    for (; count; count -= GROUP, out += GROUP / 8 * width) {
        KF_ROLLED
        for (unsigned i = 0; i < GROUP; i++, poly++) {
            const uint32_t fraction = (uint32_t)*poly * multiplier;
            if (width == 13)
                fields[i] = (uint16_t)(((fraction + 0x80000000u / KF_Q) >> 16) * kf_opaque(KF_Q) >> 16);
            else
                fields[i] =
                    (uint16_t)((fraction - (uint32_t)(*poly * excess >> 16) + (0x80000000u >> width)) >> (32 - width));
        }
        kf_pack(out, fields, GROUP, width);
    }
}

/* Sets the coefficients to the decompressed fields if `sign` is 0, and otherwise adds them times the sign. */
static void decompress(kf_coefficient *poly, const uint8_t *in, size_t count, unsigned width, int sign)
{
    uint16_t fields[GROUP];
    for (; count; count -= GROUP, in += GROUP / 8 * width) {
        kf_unpack(fields, in, GROUP, width);
        KF_ROLLED
        for (unsigned i = 0; i < GROUP; i++, poly++) {
            const int32_t x = (int32_t)((fields[i] * kf_opaque(KF_Q) + (1u << width >> 1)) >> width);
            *poly = (int16_t)(sign ? *poly + sign * x : x);
        }
    }
}

void kf_mod7681_pack(uint8_t out[416], const kf_coefficient poly[KF_N], uint32_t times)
{
    KF_CHECK(kf_mod7681_pack);
    encode(out, poly, KF_N, 13, times);
}

void kf_mod7681_unpack(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod7681_unpack);
    kf_unpack((uint16_t *)poly, in, count, 13);
}

void kf_mod7681_compress1(uint8_t *out, const kf_coefficient *poly, size_t count)
{
    KF_CHECK(kf_mod7681_compress1);
    encode(out, poly, count, 1, KF_TIMES_ONE);
}

void kf_mod7681_compress3(uint8_t *out, const kf_coefficient *poly, size_t count)
{
    KF_CHECK(kf_mod7681_compress3);
    encode(out, poly, count, 3, KF_TIMES_ONE);
}

void kf_mod7681_compress11(uint8_t *out, const kf_coefficient *poly, size_t count)
{
    KF_CHECK(kf_mod7681_compress11);
    encode(out, poly, count, 11, KF_TIMES_ONE);
}

void kf_mod7681_decompress11(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod7681_decompress11);
    decompress(poly, in, count, 11, 0);
}

void kf_mod7681_subtract3(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod7681_subtract3);
    decompress(poly, in, count, 3, -1);
}

void kf_mod7681_add1(kf_coefficient *poly, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_mod7681_add1);
    decompress(poly, in, count, 1, 1);
}

#endif
