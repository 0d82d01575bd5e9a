/* SPDX-License-Identifier: MIT */
/* Let a v = 1 + e, where e is 2^k times some d. Then v (1 - e + e^2) is right to 3 k bits. Squaring modulo 2 only
 * moves coefficients, so the lowest bit of e^2 = 2^(2 k) d^2 needs no product. A step of two products thus gives
 * 2 k + 1 bits where Newton's gives 2 k, and three steps reach 15 bits. */
#include "newton.h"
#include "../common/bytes.h"
#include "../common/unroll.h"

/* Takes pairs of coefficients, in either order. Bit 15 of each means nothing, and here stops the borrow. */
static void subtract(uint16_t *restrict a, const uint16_t *restrict b, size_t n)
{
    kf_word *const to = (void *)a;
    const kf_word *const from = (const void *)b;
    size_t i = 0;
    for (; i + 4 <= n / 2; i += 4) {
        uint32_t differences[4];
        KF_WRITTEN_OUT
        for (size_t j = 0; j < 4; j++)
            differences[j] = (to[i + j] | 0x80008000) - (from[i + j] & 0x7fff7fff);
        KF_WRITTEN_OUT
        for (size_t j = 0; j < 4; j++)
            to[i + j] = differences[j];
    }
    KF_ROLLED
    for (i *= 2; i < n; i++)
        a[i] = (uint16_t)(a[i] - b[i]);
}

/* Takes e to e - e^2 modulo 2^(2 k + 1). With Phi as the modulus, e has `excess` too much in every coefficient.
 * Bit k of coefficient i moves to coefficient 2 i modulo n, which is odd. No bit below 2 k changes. */
static void subtract_square(uint16_t *e, size_t n, unsigned k, uint32_t excess)
{
    const uint16_t *low = e, *high = e + (n + 1) / 2;
    const uint32_t bit = 1u << 2 * k;
    KF_UNROLLED
    for (uint16_t *const last = e + n - 1; e != last; e += 2) {
        const uint32_t even = e[0], odd = e[1], x = *low++, y = *high++;
        e[0] = (uint16_t)(even ^ ((x - excess) << k & bit)), e[1] = (uint16_t)(odd ^ ((y - excess) << k & bit));
    }
    *e = (uint16_t)(*e ^ ((*low - excess) << k & bit));
}

void kf_newton_invert(const kf_cyclic_ring *ring, kf_cyclic_product *multiply, uint16_t *v, const uint16_t *a,
                      uint16_t *e, uint16_t *t)
{
    const size_t n = ring->n;
    const uint16_t phi = ring->modulus.degree < n ? 0xffff : 0, top = a[n - 1] & phi;
    KF_UNROLLED
    for (size_t i = 0; i < n; i++)
        v[i] = a[i] ^ top; /* modulo 2, this reduces by Phi */
    kf_invert_mod2((int16_t *)v, &ring->modulus);

    for (unsigned k = 1; k < ring->bits; k = 2 * k + 1) {
        multiply(e, a, v);
        e[0]--;
        if (2 * k < ring->bits)
            subtract_square(e, n, k, e[n - 1] & phi);
        multiply(t, v, e);
        subtract(v, t, n);
    }
}
