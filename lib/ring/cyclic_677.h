/* r = a b modulo x^677 - 1. */
#ifndef KF_RING_CYCLIC_677_H
#define KF_RING_CYCLIC_677_H

#include "mul.h"

#define KF_CYCLIC_677_STACK 0
static inline void kf_cyclic_677(uint16_t *r, const uint16_t *a, const uint16_t *b)
{
    kf_ring_mul(r, a, b, 677, KF_CYCLIC);
}

#endif
