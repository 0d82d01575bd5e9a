/* r = a b modulo x^821 - 1. */
#ifndef KF_RING_CYCLIC_821_H
#define KF_RING_CYCLIC_821_H

#include "mul.h"

#define KF_CYCLIC_821_STACK 0
static inline void kf_cyclic_821(uint16_t *r, const uint16_t *a, const uint16_t *b)
{
    kf_ring_mul(r, a, b, 821, KF_CYCLIC);
}

#endif
