/* Sums of products modulo x^256 + 1, stage by stage. */
#ifndef KF_KEM_KINDI_RING_H
#define KF_KEM_KINDI_RING_H

#include "../../common/bytes.h"
#include "../../ring/mul.h"

#define KF_KINDI_RING_STACK 0
typedef struct {
    uint16_t at[256];
} kf_kindi_ring_a, kf_kindi_ring_b, kf_kindi_ring_product;

#define kf_kindi_ring_evaluate_a(out, a) kf_copy(out, a, 512)
#define kf_kindi_ring_evaluate_b(out, b) kf_copy(out, b, 512)
#define kf_kindi_ring_pointwise(p, a, b) kf_ring_mul((p)->at, (a)->at, (b)->at, 256, KF_NEGACYCLIC)
#define kf_kindi_ring_accumulate(p, a, b) kf_ring_mul_add((p)->at, (a)->at, (b)->at, 256, KF_NEGACYCLIC)
#define kf_kindi_ring_interpolate(out, p) kf_copy(out, p, 512)

#endif
