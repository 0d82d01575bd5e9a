/* Polynomials of NTRU and their encodings. A set's file defines N, LOG_Q, HRSS and MULTIPLY first.
 *
 * Coefficients wrap at 16 bits, and the bits above q mean nothing. A ternary polynomial holds trits, and its last
 * is zero. Every polynomial here may be secret. */
#include "../../common/bytes.h"
#include "../../common/ct.h"
#include "../../common/pack.h"
#include "../../common/unroll.h"
#include "../../ring/ternary.h"

#define Q (1u << LOG_Q)
#define TRIT_BYTES ((N + 3) / 5)
#define POLY_BYTES KF_PACKED_BYTES(N - 1, LOG_Q)

typedef union {
    uint16_t c[N];
    int16_t trit[N];
    uint32_t pair[(N + 1) / 2]; /* also aligns it for the multiplier */
} poly;

static inline int32_t centre(uint32_t x)
{
    return (int32_t)(x << (32 - LOG_Q)) >> (32 - LOG_Q);
}

/* Reduces the centred coefficients modulo 3, after taking `less` from each. */
static KF_NOINLINE void reduce_3(poly *a, int32_t less)
{
    KF_UNROLLED
    for (size_t i = 0; i < N; i++)
        a->trit[i] = (int16_t)kf_trit(centre(a->c[i]) - less);
}

/* Reduces modulo Phi = 1 + x + ... + x^(N - 1). */
static inline void reduce_phi(poly *a)
{
    const uint16_t last = a->c[N - 1];
    KF_UNROLLED
    for (size_t i = 0; i < N; i++)
        a->c[i] = (uint16_t)(a->c[i] - last);
}

static inline uint8_t five_digits(const poly *a, size_t first, size_t count)
{
    uint32_t byte = 0;
    while (count--)
        byte = 3 * byte + kf_trit_digit(a->c[first + count]);
    return (uint8_t)byte;
}

static KF_NOINLINE void encode_trits(uint8_t out[TRIT_BYTES], const poly *a)
{
    for (size_t i = 0; i < (N - 1) / 5; i++)
        out[i] = five_digits(a, 5 * i, 5);
    if ((N - 1) % 5)
        out[TRIT_BYTES - 1] = five_digits(a, 5 * (TRIT_BYTES - 1), (N - 1) % 5);
}

static inline void five_trits(poly *a, size_t first, size_t count, uint32_t byte)
{
    for (size_t i = 0; i < count; i++, byte = kf_third(byte))
        a->trit[first + i] = (int16_t)kf_trit((int32_t)byte);
}

/* Any bytes give a ternary polynomial. */
static KF_NOINLINE void decode_trits(poly *a, const uint8_t in[TRIT_BYTES])
{
    for (size_t i = 0; i < (N - 1) / 5; i++)
        five_trits(a, 5 * i, 5, in[i]);
    five_trits(a, 5 * (TRIT_BYTES - 1), (N - 1) % 5, in[TRIT_BYTES - 1]);
    a->c[N - 1] = 0;
}

/* The last coefficient is dropped. */
static inline void encode(uint8_t out[POLY_BYTES], const poly *a)
{
    kf_pack(out, a->c, N - 1, LOG_Q);
}

static inline void decode(poly *a, const uint8_t in[POLY_BYTES])
{
    kf_unpack(a->c, in, N - 1, LOG_Q);
    a->c[N - 1] = 0;
}

/* For public keys and ciphertexts, whose coefficients sum to zero. */
static KF_NOINLINE void decode_sum_zero(poly *a, const uint8_t in[POLY_BYTES])
{
    uint32_t sum = 0;
    decode(a, in);
    KF_UNROLLED
    for (size_t i = 0; i < (N - 1) / 2; i++)
        sum += a->pair[i] + (a->pair[i] >> 16);
    a->c[N - 1] = (uint16_t)(0u - sum);
}

/* c += sign Lift(m), where sign is 1 or -1. In HRSS, Lift(m) = (x - 1) t for the ternary t = m / (x - 1). */
static inline void add_lift(poly *c, const poly *m, int sign)
{
#if HRSS
    /* N = -1 modulo 3, so adding the sum of m to each coefficient makes it a multiple of x - 1. */
    int32_t sum = 0, running = 0, before = 0;
    KF_UNROLLED
    for (size_t i = 0; i < N - 1; i++)
        sum += m->trit[i];
    KF_UNROLLED
    for (size_t i = 0; i < N; i++) {
        running += m->trit[i] + sum; /* at most N^2 in size */
        const int32_t minus_t = kf_trit(running);
        c->c[i] = (uint16_t)(c->c[i] + sign * (minus_t - before));
        before = minus_t;
    }
#else
    KF_UNROLLED
    for (size_t i = 0; i < N - 1; i++)
        c->c[i] = (uint16_t)(c->c[i] + sign * m->c[i]);
#endif
}
