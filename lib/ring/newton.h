/* SPDX-License-Identifier: MIT */
/* Inversion modulo a power of two: divsteps modulo 2, then Newton lifting. */
#ifndef KF_RING_NEWTON_H
#define KF_RING_NEWTON_H

#include <stdint.h>
#include "invert.h"

/* Modulo (2^bits, x^n - 1). It is no member of the ring, because an address in a constant would not move with the
 * image. */
typedef void kf_cyclic_product(uint16_t *r, const uint16_t *a, const uint16_t *b);

typedef struct {
    uint16_t n, bits;   /* n is odd, and bits <= 15 */
    kf_modulus modulus; /* x^n - 1, or 1 + x + ... + x^(n - 1) */
} kf_cyclic_ring;

/* Writes a v with a v = 1 modulo (2^bits, modulus), if there is one. It is not reduced by the modulus.
 * e and t are scratch. The four are distinct, word-aligned, and hold n coefficients each. */
void kf_newton_invert(const kf_cyclic_ring *ring, kf_cyclic_product *multiply, uint16_t *v, const uint16_t *a,
                      uint16_t *e, uint16_t *t);

#endif
