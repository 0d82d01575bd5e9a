#include "mul_mod3.h"
#include "../common/bytes.h"

#define BASE_WORDS 15 /* a coefficient of such a product is at most 4 * 15 * 2 * 2 < 256 */

/* Integer products of 16 bits by 16, since a long multiply leaks its operands on Cortex-M3. */
static KF_NOINLINE void schoolbook(uint32_t *r, const uint32_t *a, const uint32_t *b, size_t words)
{
    uint32_t carry = 0;
    for (size_t k = 0; k < 2 * words; k++) {
        uint32_t low = 0, middle = 0, high = 0;
        for (size_t i = k < words ? 0 : k - words + 1; i <= k && i < words; i++) {
            const uint32_t a0 = a[i] & 0xffff, a1 = a[i] >> 16, b0 = b[k - i] & 0xffff, b1 = b[k - i] >> 16;
            low += a0 * b0, middle += a0 * b1 + a1 * b0, high += a1 * b1;
        }
        r[k] = kf_fold_mod3(carry + low + (middle << 16));
        carry = high + (middle >> 16);
    }
}

/* Karatsuba's method. Subtracting is adding twice, so that no byte borrows. */
static KF_NOINLINE void karatsuba(uint32_t *r, const uint32_t *a, const uint32_t *b, size_t words, uint32_t *scratch)
{
    if (words <= BASE_WORDS) {
        schoolbook(r, a, b, words);
        return;
    }
    const size_t half = words / 2;
    uint32_t *const middle = scratch;
    for (size_t i = 0; i < half; i++) {
        r[i] = kf_trim_mod3(a[i] + a[half + i]);
        r[half + i] = kf_trim_mod3(b[i] + b[half + i]);
    }
    karatsuba(middle, r, r + half, half, scratch + words);
    karatsuba(r, a, b, half, scratch + words);
    karatsuba(r + words, a + half, b + half, half, scratch + words);
    for (size_t i = 0; i < half; i++) { /* each sum is at most 6 * 30 */
        const uint32_t low = r[half + i], high = r[words + i];
        r[half + i] = kf_fold_mod3(low + middle[i] + 2 * (r[i] + high));
        r[words + i] = kf_fold_mod3(high + middle[half + i] + 2 * (low + r[words + half + i]));
    }
}

KF_NOINLINE void kf_mul_mod3(uint32_t *r, const uint32_t *a, const uint32_t *b, size_t words)
{
    uint32_t scratch[2 * 16 * BASE_WORDS];
    karatsuba(r, a, b, words, scratch);
}
