#include "newton.h"
#include "../common/unroll.h"

static void subtract(uint16_t *v, const uint16_t *t, size_t n)
{
    KF_UNROLLED
    for (size_t i = 0; i < n; i++)
        v[i] = (uint16_t)(v[i] - t[i]);
}

/* With e = a v - 1, v (1 - e) has twice as many correct bits as v, and v (1 - e + e^2) three times as many.
 * The second costs three products, against four for two doublings, so it ends the lifting where it is enough. */
void kf_newton_invert(const kf_cyclic_ring *ring, uint16_t *v, uint16_t *a, uint16_t *s, uint16_t *t)
{
    const size_t n = ring->n;
    const uint16_t top = ring->modulus.degree < n ? a[n - 1] : 0;
    KF_UNROLLED
    for (size_t i = 0; i < n; i++)
        v[i] = a[i] ^ top;
    kf_invert_mod2((int16_t *)v, &ring->modulus);

    for (unsigned bits = 1; bits < ring->bits; bits *= 2) {
        ring->multiply(s, a, v);
        s[0]--;
        ring->multiply(t, v, s);
        if (2 * bits < ring->bits && 3 * bits >= ring->bits) {
            ring->multiply(a, t, s);
            subtract(t, a, n);
            bits *= 2;
        }
        subtract(v, t, n);
    }
}
