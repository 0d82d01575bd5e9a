/* r = a b modulo x^509 - 1. */
#ifndef KF_RING_CYCLIC_509_H
#define KF_RING_CYCLIC_509_H

#include "mul.h"

#define KF_CYCLIC_509_STACK 0
static inline void kf_cyclic_509(uint16_t *r, const uint16_t *a, const uint16_t *b)
{
    kf_ring_mul(r, a, b, 509, KF_CYCLIC);
}

#endif
