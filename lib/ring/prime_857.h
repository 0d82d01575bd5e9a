#include "modq.h"
#define KF_PRIME_857_STACK 0
static inline void kf_prime_857(uint16_t *r, const uint16_t *a, const int16_t *b)
{
    static const kf_modq modq = KF_MODQ(5167);
    kf_mul_modq(r, a, b, 857, &modq);
}
