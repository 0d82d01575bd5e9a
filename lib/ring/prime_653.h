#include "modq.h"
#define KF_PRIME_653_STACK 0
static inline void kf_prime_653(uint16_t *r, const uint16_t *a, const int16_t *b)
{
    static const kf_modq modq = KF_MODQ(4621);
    kf_mul_modq(r, a, b, 653, &modq);
}
