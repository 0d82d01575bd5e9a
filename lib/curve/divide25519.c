/* SPDX-License-Identifier: MIT */
/* Bernstein and Yang's divsteps (TCHES 2019), from delta = 1/2. For 0 <= g <= f < 2^256, 590 of them bring g to zero
 * (Wuille, "safegcd-bounds"). */
#include "divide25519.h"
#include "../common/unroll.h"
#include "../common/yield.h"

#if KF_LONG_PRODUCTS
#define BITS 30 /* in a limb, and steps in a round */
typedef int64_t wide;
#else
#define BITS 15
typedef int32_t wide;
#endif
#define MASK ((1 << BITS) - 1)
#define TOP (255 / BITS) /* this limb has the sign, and the others are in [0, MASK] */
#define REST (255 % BITS)
#define STEPS 600
#define INVERSE_19 0x286bca1bu /* 19^-1 mod 2^30 */

typedef int32_t number[TOP + 1];

/* After n steps, 2^n times their matrix. The magnitudes in a row add up to at most 2^n. */
typedef struct {
    int32_t u, v, q, r;
} matrix;

static KF_NOINLINE void to_limbs(number out, const kf_element in)
{
    KF_ROLLED
    for (unsigned i = 0, bit = 0; i < TOP; i++, bit += BITS) {
        const uint32_t low = in[bit / 32], high = in[(bit + BITS - 1) / 32];
        out[i] = (int32_t)((low >> bit % 32 | high << 1 << (31 - bit % 32)) & MASK);
    }
    out[TOP] = (int32_t)(in[7] >> (31 - REST));
}

/* x = sign x + addend. */
static KF_NOINLINE void carry(number x, int32_t sign, int32_t addend)
{
    KF_ROLLED
    for (unsigned i = 0; i < TOP; i++, addend >>= BITS) {
        addend += sign * x[i];
        x[i] = addend & MASK;
    }
    x[TOP] = sign * x[TOP] + addend;
}

/* x = sign x mod p, in [0, p), for |x| <= 63 p. Two folds bring x + 64 p + 19 into [19, 2^255). */
static void reduce(number x, int32_t sign)
{
    carry(x, sign, 19 - 64 * 19);
    x[TOP] += 64 << REST;
    KF_ROLLED
    for (unsigned fold = 0; fold < 2; fold++) {
        const int32_t over = x[TOP] >> REST;
        x[TOP] &= (1 << REST) - 1;
        carry(x, 1, 19 * over);
    }
    carry(x, 1, -19);
}

/* The entry of a row that is its word's low half. After 15 steps every entry is in (-2^15, 2^15]. */
static inline int32_t entry(uint32_t row)
{
    return (int32_t)((row + 0x7fff) & 0xffff) - 0x7fff;
}

/* Finds the matrix of BITS steps, which the lowest limbs decide. It takes and returns zeta = -delta - 1/2. */
static KF_NOINLINE int32_t divsteps(matrix *m, int32_t zeta, uint32_t f, uint32_t g)
{
    KF_ROLLED
    for (unsigned done = 0; done < BITS; done += 15) {
        uint32_t f_row = 1, g_row = 1u << 16; /* u + 2^16 v and q + 2^16 r */
        KF_UNROLLED
        for (unsigned i = 0; i < 15; i++) {
            const uint32_t times = kf_opaque((uint32_t)(zeta >> 31 | 1)) * kf_opaque(g & 1); /* -1, 0 or 1 */
            const uint32_t swap = kf_opaque((uint32_t)((int32_t)times >> 1));
            g += times * f;
            f += g & swap;
            g >>= 1;
            g_row += times * f_row;
            f_row = 2 * (f_row + (g_row & swap));
            zeta = (zeta ^ (int32_t)swap) - 1;
        }
        const int32_t u = entry(f_row), v = entry((f_row - (uint32_t)u) >> 16);
        const int32_t q = entry(g_row), r = entry((g_row - (uint32_t)q) >> 16);
        const int32_t u0 = done ? m->u : 1, v0 = done ? m->v : 0, q0 = done ? m->q : 0, r0 = done ? m->r : 1;
        m->u = u * u0 + v * q0, m->v = u * v0 + v * r0, m->q = q * u0 + r * q0, m->r = q * v0 + r * r0;
    }
    return zeta;
}

/* (a, b) = m (a, b) / 2^BITS mod p. Each gains the multiple of p, below 2^BITS p, that makes the division exact; for
 * f and g that is zero. So the larger magnitude grows by less than p. No sum exceeds 2^(2 BITS) + 2^(BITS + 5). */
static KF_NOINLINE void transform(number a, number b, const matrix *m)
{
    const int32_t u = m->u, v = m->v, q = m->q, r = m->r;
    wide x = (wide)u * a[0] + (wide)v * b[0], y = (wide)q * a[0] + (wide)r * b[0];
    const wide x_times = (uint32_t)x * INVERSE_19 & MASK, y_times = (uint32_t)y * INVERSE_19 & MASK;
    const wide minus_19 = (int32_t)kf_opaque(0u - 19); /* or GCC builds the product from shifts and an `it` block */
    x = (x + minus_19 * x_times) >> BITS, y = (y + minus_19 * y_times) >> BITS;
    KF_UNROLLED
    for (unsigned i = 1; i < TOP; i++, x >>= BITS, y >>= BITS) {
        x += (wide)u * a[i] + (wide)v * b[i], y += (wide)q * a[i] + (wide)r * b[i];
        a[i - 1] = (int32_t)(x & MASK), b[i - 1] = (int32_t)(y & MASK);
    }
    x += (wide)u * a[TOP] + (wide)v * b[TOP] + (x_times << REST);
    y += (wide)q * a[TOP] + (wide)r * b[TOP] + (y_times << REST);
    a[TOP - 1] = (int32_t)(x & MASK), b[TOP - 1] = (int32_t)(y & MASK);
    a[TOP] = (int32_t)(x >> BITS), b[TOP] = (int32_t)(y >> BITS);
}

/* It keeps d z = f x and e z = g x. In the end f is 1 or -1, unless z is zero: then d stays zero. */
void kf_divide25519(uint8_t out[32], const kf_element x, const kf_element z)
{
    number f, g, d, e;
    KF_ROLLED
    for (unsigned i = 0; i <= TOP; i++)
        f[i] = d[i] = (int32_t)kf_opaque(0);
    f[TOP] = 1 << REST;
    carry(f, 1, -19);
    to_limbs(g, z);
    reduce(g, 1);
    to_limbs(e, x);

    int32_t zeta = -1;
    KF_ROLLED
    for (unsigned done = 0; done < STEPS; done += BITS) {
        matrix m;
        KF_YIELD();
        zeta = divsteps(&m, zeta, (uint32_t)f[0], (uint32_t)g[0]);
        transform(f, g, &m);
        transform(d, e, &m);
    }
    reduce(d, f[TOP] >> 31 | 1); /* |d| < (STEPS / BITS + 3) p */

    KF_ROLLED
    for (unsigned i = 0, limb = 0, bit = 0; i < 32; i++, bit += 8) {
        if (bit >= BITS)
            bit -= BITS, limb++;
        out[i] = (uint8_t)((uint32_t)d[limb] >> bit | (limb < TOP ? (uint32_t)d[limb + 1] << (BITS - bit) : 0));
    }
}
