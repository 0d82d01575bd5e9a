/* SPDX-License-Identifier: MIT */
/* Multiples of the base point, by Hamburg's signed comb (ePrint 2012/309) on the Edwards curve.
 *
 * The scalar is written with 256 digits of 1 or -1. Digits i, i + 64, i + 128 and i + 192 pick one of eight points or
 * its negative. `speed` has four tables, each 2^16 times the one before, and so doubles a quarter as often. */
#include "comb_table.inc"

#define COMBS (sizeof combs / sizeof *combs)
#define SPACING (64 / COMBS)

/* Bit i stands for the digit 2 bit - 1, so a clamped k becomes (k + l + 2^256 - 1) / 2, with the group's odd order l.
 * The sum is below 2^256. */
static void recode(uint32_t digits[8], const uint32_t k[8])
{
    uint64_t sum = 0;
    KF_ROLLED
    for (unsigned i = 0; i < 8; i++, sum >>= 32) {
        sum += (uint64_t)(k[i] >> 1 | (i < 7 ? k[i + 1] << 31 : 0)) + half_order_and_bias[i];
        digits[i] = (uint32_t)sum;
    }
}

/* Each word of an entry is a polynomial in the bits of its index, so no address depends on the digits. */
static KF_NOINLINE void look_up(kf_element addend[3], const uint32_t table[24][8], const uint32_t digits[8],
                                unsigned column)
{
    uint32_t teeth = 0;
    KF_ROLLED
    for (unsigned tooth = 4; tooth--;)
        teeth = 2 * teeth + (digits[2 * tooth + column / 32] >> column % 32 & 1);
    const uint32_t negative = kf_opaque(kf_opaque(teeth >> 3) - 1), index = (teeth ^ negative) & 7;
    const uint32_t a = kf_opaque(index & 1), b = kf_opaque(index >> 1 & 1), c = kf_opaque(index >> 2);
    kf_word *out = (kf_word *)addend;
    KF_NO_VECTORS
    KF_ROLLED
    for (const kf_word *const end = out + 24; out < end; table++) {
        const uint32_t *const w = *table;
        *out++ = w[0] + a * w[1] + b * (w[2] + a * w[3]) + c * (w[4] + a * w[5] + b * (w[6] + a * w[7]));
    }

    /* -(x, y) is (-x, y). Word 0 of each d x y is at least 38 short of 2^32, so 2 p - w = ~w - 37 borrows nothing. */
    KF_UNROLLED
    for (unsigned i = 0; i < 8; i++) {
        const uint32_t change = (addend[0][i] ^ addend[1][i]) & negative;
        addend[0][i] ^= change, addend[1][i] ^= change, addend[2][i] ^= negative;
    }
    addend[2][0] -= 37 & negative;
}

static KF_NOINLINE void times_base(kf_x25519_room *room)
{
    kf_edwards *const s = &room->points.edwards;
    uint32_t *const digits = room->result; /* until the division */
    recode(digits, room->k);
    kf_wipe(s, sizeof *s);
    s->y[0] = s->z[0] = 1;
    KF_ROLLED
    for (unsigned column = SPACING; column--;) {
        KF_YIELD();
        KF_ROLLED
        for (unsigned comb = 0; comb < COMBS; comb++) {
            look_up(s->addend, combs[comb], digits, comb * SPACING + column);
            kf_curve25519_add(s);
        }
        if (column)
            kf_curve25519_double(s);
    }
    kf_curve25519_to_montgomery(s);
    kf_divide25519((uint8_t *)room->result, s->a, s->b);
}
