/* SPDX-License-Identifier: MIT */
/* Kyber's polynomials, over the ring whose kernels the round names as RING(name). Bytes may lie at any address. */
#include "../ml_kem/misaligned.h"

#define POLY_BYTES (32 * Q_BITS)
#define JOINED(name, number) RING(name##number)
#define RING_SIZED(name, number) JOINED(name, number) /* such as kf_mod3329_compress10 */

typedef KF_COEFFICIENTS(KF_N) ring_element;
typedef KF_COEFFICIENTS(KF_N) ntt_element;

typedef union {
    ring_element f;
    ntt_element f_hat;
} element;

static KF_INLINE ntt_element *ntt(ring_element *f)
{
    RING(forward)(f->at, RING(forward_roots));
    return (ntt_element *)f;
}

/* It removes the factor that products carry. */
static KF_INLINE ring_element *ntt_inverse(ntt_element *product)
{
    RING(inverse)(product->at, RING(inverse_roots));
    return (ring_element *)product;
}

static KF_NOINLINE void pack_misaligned(uint8_t *out, const ntt_element *f_hat, uint32_t times)
{
    kf_word whole[POLY_BYTES / 4];
    RING(pack)((uint8_t *)whole, f_hat->at, times);
    kf_copy(out, whole, sizeof whole);
}

/* `times` is KF_TIMES_ONE, or for a sum of products KF_TIMES_R. */
static KF_INLINE void byte_encode(uint8_t out[POLY_BYTES], const ntt_element *f_hat, uint32_t times)
{
    if (KF_MISALIGNED(out))
        pack_misaligned(out, f_hat, times);
    else
        RING(pack)(out, f_hat->at, times);
}

#define compress_encode(d, out, f) kf_encode_anywhere(RING_SIZED(compress, d), d, out, (f)->at)

static KF_INLINE ring_element *decode_decompress(ring_element *f, const uint8_t in[32 * DU])
{
    kf_decode_anywhere(RING_SIZED(decompress, DU), DU, f->at, in, KF_N);
    return f;
}
