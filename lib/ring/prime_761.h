#include "modq.h"
#define KF_PRIME_761_STACK 0
static inline void kf_prime_761(uint16_t *r, const uint16_t *a, const int16_t *b)
{
    static const kf_modq modq = KF_MODQ(4591);
    kf_mul_modq(r, a, b, 761, &modq);
}
