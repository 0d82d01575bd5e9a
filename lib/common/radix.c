#include "radix.h"
#include "bytes.h"
#include "target.h"

#define LIMIT (1u << 14)
#define MAX_LEVELS 10

/* The digits of a level have one radix, but for the last. */
typedef struct {
    uint32_t count, radix, last_radix;
} level;

/* How many bytes bring a radix below the limit. */
static unsigned shed(uint32_t radix)
{
    return (radix >= LIMIT) + (radix > (LIMIT - 1) << 8);
}

static uint32_t shrink(uint32_t radix)
{
    return ((radix - 1) >> 8 * shed(radix)) + 1;
}

static void ascend(level *now)
{
    if (now->count % 2 == 0)
        now->last_radix = shrink(now->radix * now->last_radix);
    now->radix = shrink(now->radix * now->radix);
    now->count = (now->count + 1) / 2;
}

static unsigned final_bytes(const level *top)
{
    return 1 + (top->last_radix > 256);
}

/* Writes the low 0, 1 or 2 bytes of a value, and returns the rest. */
static inline uint16_t emit(uint8_t *out, uint32_t value, unsigned bytes)
{
    if (bytes > 0)
        out[0] = (uint8_t)value;
    if (bytes > 1)
        out[1] = (uint8_t)(value >> 8);
    return (uint16_t)(value >> 8 * bytes);
}

static inline uint8_t *merge(uint8_t *out, uint16_t *upper, const uint16_t *lower, size_t pairs, uint32_t radix,
                             unsigned bytes)
{
    for (; pairs; pairs--, lower += 2, out += bytes)
        *upper++ = emit(out, lower[0] + radix * lower[1], bytes);
    return out;
}

void kf_radix_encode(uint8_t *out, uint16_t *digits, size_t count, uint32_t radix)
{
    level now = {(uint32_t)count, radix, radix};
    for (; now.count > 1; ascend(&now)) {
        const size_t pairs = (now.count - 1) / 2; /* those that leave the last digit out */
        const unsigned bytes = shed(now.radix * now.radix);
        if (bytes == 2) /* a constant count of bytes makes the loop twice as fast */
            out = merge(out, digits, digits, pairs, now.radix, 2);
        else if (bytes == 1)
            out = merge(out, digits, digits, pairs, now.radix, 1);
        else
            merge(out, digits, digits, pairs, now.radix, 0);
        if (now.count % 2)
            digits[pairs] = digits[2 * pairs];
        else
            out = merge(out, digits + pairs, digits + 2 * pairs, 1, now.radix, shed(now.radix * now.last_radix));
    }
    emit(out, digits[0], final_bytes(&now));
}

/* floor(x / radix) is x * scale >> (30 + shift) for x < 2^29, where 2^shift <= radix < 2^(shift + 1). */
typedef struct {
    uint32_t radix, scale, shift;
} divisor;

/* scale = floor(2^(30 + shift) / radix) + 1, by long division, since some cores have no divider. */
static KF_NOINLINE void prepare(divisor *by, uint32_t radix)
{
    uint32_t shift = 0, scale = 0;
    while (radix >> (shift + 1))
        shift++;
    KF_ROLLED
    for (uint32_t bits = 31, rest = 1u << shift; bits; bits--, rest *= 2) {
        scale *= 2;
        if (rest >= radix)
            rest -= radix, scale++;
    }
    by->radix = radix, by->scale = scale + 1, by->shift = shift;
}

static inline uint32_t quotient(uint32_t x, const divisor *by)
{
    const uint32_t a = 4 * x, b = by->scale;
#if KF_TARGET == KF_ARMV6M /* has no long multiply; a, b < 2^31, so the middle terms do not wrap */
    const uint32_t middle = (a >> 16) * (b & 0xffff) + (a & 0xffff) * (b >> 16) + ((a & 0xffff) * (b & 0xffff) >> 16);
    return ((a >> 16) * (b >> 16) + (middle >> 16)) >> by->shift;
#else
    return (uint32_t)((uint64_t)a * b >> 32) >> by->shift;
#endif
}

static inline uint32_t absorb(const uint8_t *in, uint32_t upper, unsigned bytes)
{
    return upper << 8 * bytes | (bytes > 1 ? in[0] | (uint32_t)in[1] << 8 : bytes ? in[0] : 0);
}

/* Splits `pairs` digits, from the last down. Malformed bytes can take a second digit up to twice its radix. */
static inline void split(uint16_t *lower, const uint16_t *upper, const uint8_t *in, size_t pairs, const divisor *first,
                         uint32_t second_radix, unsigned bytes)
{
    while (pairs--) {
        const uint32_t value = absorb(in + bytes * pairs, upper[pairs], bytes), second = quotient(value, first);
        lower[2 * pairs] = (uint16_t)(value - second * first->radix);
        lower[2 * pairs + 1] = (uint16_t)(second < second_radix ? second : second - second_radix);
    }
}

void kf_radix_decode(uint16_t *digits, const uint8_t *in, size_t count, uint32_t radix)
{
    level levels[MAX_LEVELS + 1], *now = levels;
    now->count = (uint32_t)count, now->radix = now->last_radix = radix;
    for (; now->count > 1; ascend(++now)) {
        in += (now->count - 1) / 2 * shed(now->radix * now->radix);
        in += now->count % 2 ? 0 : shed(now->radix * now->last_radix);
        now[1].count = now->count, now[1].radix = now->radix, now[1].last_radix = now->last_radix;
    }

    divisor by;
    prepare(&by, now->last_radix);
    const uint32_t final = absorb(in, 0, final_bytes(now));
    digits[0] = (uint16_t)(final - quotient(final, &by) * by.radix);

    while (now != levels) {
        now--;
        const size_t pairs = (now->count - 1) / 2;
        const unsigned bytes = shed(now->radix * now->radix), last_bytes = shed(now->radix * now->last_radix);
        prepare(&by, now->radix);
        if (now->count % 2)
            digits[2 * pairs] = digits[pairs];
        else
            split(digits + 2 * pairs, digits + pairs, in -= last_bytes, 1, &by, now->last_radix, last_bytes);
        in -= pairs * bytes;
        if (bytes == 2)
            split(digits, digits, in, pairs, &by, now->radix, 2);
        else if (bytes == 1)
            split(digits, digits, in, pairs, &by, now->radix, 1);
        else
            split(digits, digits, in, pairs, &by, now->radix, 0);
    }
}
