/* r = a b modulo x^701 - 1. */
#ifndef KF_RING_CYCLIC_701_H
#define KF_RING_CYCLIC_701_H

#include "mul.h"

#define KF_CYCLIC_701_STACK 0
static inline void kf_cyclic_701(uint16_t *r, const uint16_t *a, const uint16_t *b)
{
    kf_ring_mul(r, a, b, 701, KF_CYCLIC);
}

#endif
