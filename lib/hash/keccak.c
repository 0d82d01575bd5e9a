/* SPDX-License-Identifier: MIT */
#include "keccak.h"
#include "../arch/guards/keccak_lanes.h"
#include "../common/wipe.h"

#if !KF_ASM_KECCAK_LANES

/* Exchanges the bits of *low that are set in mask << distance with the bits of *high that are set in mask. */
static KF_INLINE void swap_bits(uint32_t *low, uint32_t *high, unsigned distance, uint32_t mask)
{
    const uint32_t change = ((*low >> distance) ^ *high) & mask;
    *high ^= change;
    *low ^= change << distance;
}

void kf_keccak_absorb(kf_lane *lanes, const uint8_t *in, size_t count)
{
    KF_CHECK(kf_keccak_absorb);
    KF_INVARIANT(KF_ADVANCES(lanes, count) && KF_ADVANCES_BY(8, in, count), count, lanes, in, KF_ALL_OF(lanes));
    for (; count; count--, lanes++, in += 8) {
        uint32_t a = kf_load32(in), b = kf_load32(in + 4);
        swap_bits(&a, &b, 16, 0x0000ffff);
        swap_bits(&a, &b, 8, 0x00ff00ff);
        swap_bits(&a, &b, 4, 0x0f0f0f0f);
        swap_bits(&a, &b, 2, 0x33333333);
        swap_bits(&a, &b, 1, 0x55555555);
        lanes->even ^= a;
        lanes->odd ^= b;
    }
}

void kf_keccak_extract(uint8_t *out, const kf_lane *lanes, size_t count)
{
    KF_CHECK(kf_keccak_extract);
    KF_INVARIANT(KF_ADVANCES(lanes, count) && KF_ADVANCES_BY(8, out, count), count, lanes, out, KF_ALL_OF(out));
    for (; count; count--, lanes++, out += 8) {
        uint32_t a = lanes->even, b = lanes->odd;
        swap_bits(&a, &b, 1, 0x55555555);
        swap_bits(&a, &b, 2, 0x33333333);
        swap_bits(&a, &b, 4, 0x0f0f0f0f);
        swap_bits(&a, &b, 8, 0x00ff00ff);
        swap_bits(&a, &b, 16, 0x0000ffff);
        kf_store32(out, a);
        kf_store32(out + 4, b);
    }
}

#endif

#if defined(KF_USER_KECCAK)

void kf_keccak_permute(kf_lane state[25])
{
    uint64_t plain[25];
    kf_word lane[2];
    uint8_t *const bytes = (uint8_t *)lane;
    for (unsigned i = 0; i < 25; i++) {
        kf_keccak_extract(bytes, &state[i], 1);
        plain[i] = kf_load32(bytes) | (uint64_t)kf_load32(bytes + 4) << 32;
    }
    kf_user_keccak_f1600(plain);
    for (unsigned i = 0; i < 25; i++) {
        kf_store32(bytes, (uint32_t)plain[i]);
        kf_store32(bytes + 4, (uint32_t)(plain[i] >> 32));
        state[i].even = state[i].odd = 0;
        kf_keccak_absorb(&state[i], bytes, 1);
    }
}

#elif KF_ARCH == KF_ARMV6M

/* This instruction set cannot form an address without data inside code, so its kernel is handed its table. */
KF_HIDDEN extern const uint32_t kf_keccak_constants[];
void kf_keccak_rounds(kf_lane state[25], const uint32_t *constants);
#define kf_keccak_rounds_contract                 \
    KF_REQUIRES(constants == kf_keccak_constants) \
    KF_WRITES(state, 200)

void kf_keccak_permute(kf_lane state[25])
{
    kf_keccak_rounds(state, kf_keccak_constants);
}

#elif !KF_ASM_KECCAK_PERMUTE

/* Macros, so that every index and rotation is a constant at any level of optimisation. Half 0 of a lane is its even
 * bits. An odd rotation moves even bits to odd places and odd bits to even ones. */
#define HALF(lane, h) (*((h) % 2 ? &(lane).odd : &(lane).even))
#define ROTATE(word, left) ((word) << (left) % 32 | (word) >> (32 - (left)) % 32)
#define PARITY(x, h) \
    (HALF(in[x], h) ^ HALF(in[x + 5], h) ^ HALF(in[x + 10], h) ^ HALF(in[x + 15], h) ^ HALF(in[x + 20], h))

/* Theta: what each lane of column x gets from the parities of its neighbours. */
#define EFFECT(x)                                                     \
    (d[x].even = c[(x + 4) % 5].even ^ ROTATE(c[(x + 1) % 5].odd, 1), \
     d[x].odd = c[(x + 4) % 5].odd ^ c[(x + 1) % 5].even)

/* Half h of the lane that pi brings to (x, y), after theta and rho's rotation by r. */
#define MOVED(x, y, r, h) \
    (t = HALF(in[(x + 3 * y) % 5 + 5 * x], h + r) ^ HALF(d[(x + 3 * y) % 5], h + r), ROTATE(t, (r + 1 - h) / 2))

/* Chi on half h of row y. Five words at a time fit the registers of a small core. */
#define HALF_ROW(y, h, r0, r1, r2, r3, r4)                                     \
    b0 = MOVED(0, y, r0, h), b1 = MOVED(1, y, r1, h), b2 = MOVED(2, y, r2, h); \
    b3 = MOVED(3, y, r3, h), b4 = MOVED(4, y, r4, h);                          \
    HALF(out[5 * y], h) = b0 ^ (~b1 & b2);                                     \
    HALF(out[5 * y + 1], h) = b1 ^ (~b2 & b3);                                 \
    HALF(out[5 * y + 2], h) = b2 ^ (~b3 & b4);                                 \
    HALF(out[5 * y + 3], h) = b3 ^ (~b4 & b0);                                 \
    HALF(out[5 * y + 4], h) = b4 ^ (~b0 & b1)
#define ROW(y, ...)              \
    HALF_ROW(y, 0, __VA_ARGS__); \
    HALF_ROW(y, 1, __VA_ARGS__)

/* One round (FIPS 202, 3.3). The pointers are not `restrict`: a compiler that is free to move every load to the top
 * spills most of them. */
#define keccak_round_contract \
    KF_WRITES(out, 200)       \
    KF_READS(in, 200)         \
    KF_READS(constant, 8)
static KF_NOINLINE void keccak_round(kf_lane *out, const kf_lane *in, const kf_lane *constant)
{
    kf_lane c[5], d[5];
    uint32_t t, b0, b1, b2, b3, b4;
    c[0].even = PARITY(0, 0), c[0].odd = PARITY(0, 1);
    c[1].even = PARITY(1, 0), c[1].odd = PARITY(1, 1);
    c[2].even = PARITY(2, 0), c[2].odd = PARITY(2, 1);
    c[3].even = PARITY(3, 0), c[3].odd = PARITY(3, 1);
    c[4].even = PARITY(4, 0), c[4].odd = PARITY(4, 1);
    EFFECT(0), EFFECT(1), EFFECT(2), EFFECT(3), EFFECT(4);
    ROW(0, 0, 44, 43, 21, 14);
    out[0].even ^= constant->even, out[0].odd ^= constant->odd;
    ROW(1, 28, 20, 3, 45, 61);
    ROW(2, 1, 6, 25, 8, 18);
    ROW(3, 27, 36, 10, 15, 56);
    ROW(4, 62, 55, 39, 41, 2);
}

void kf_keccak_permute(kf_lane state[25])
{
    static const kf_lane constants[24] = {
        /* iota's (FIPS 202, 3.2.5), interleaved */
        {1, 0x00000000}, {0, 0x00000089}, {0, 0x8000008b}, {0, 0x80008080}, {1, 0x0000008b}, {1, 0x00008000},
        {1, 0x80008088}, {1, 0x80000082}, {0, 0x0000000b}, {0, 0x0000000a}, {1, 0x00008082}, {0, 0x00008003},
        {1, 0x0000808b}, {1, 0x8000000b}, {1, 0x8000008a}, {1, 0x80000081}, {0, 0x80000081}, {0, 0x80000008},
        {0, 0x00000083}, {0, 0x80008003}, {1, 0x80008088}, {0, 0x80000088}, {1, 0x00008000}, {0, 0x80008082}};
    kf_lane other[25];
    KF_ROLLED
    for (const kf_lane *constant = constants; constant < constants + 24; constant += 2) {
        keccak_round(other, state, constant);
        keccak_round(state, other, constant + 1);
    }
}

#endif
