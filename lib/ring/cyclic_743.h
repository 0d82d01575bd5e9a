/* r = a b modulo x^743 - 1. */
#ifndef KF_RING_CYCLIC_743_H
#define KF_RING_CYCLIC_743_H

#include "mul.h"

#define KF_CYCLIC_743_STACK 0
static inline void kf_cyclic_743(uint16_t *r, const uint16_t *a, const uint16_t *b)
{
    kf_ring_mul(r, a, b, 743, KF_CYCLIC);
}

#endif
