/* SPDX-License-Identifier: MIT */
#include "multiply.h"
#include "compiler.h"

#if KF_SOFT_MULTIPLY
/* The mask of bit 31. */
static KF_INLINE uint32_t sign(uint32_t x)
{
    return kf_opaque((uint32_t)((int32_t)x >> 31));
}

uint32_t kf_multiply32(uint32_t a, uint32_t b)
{
    uint32_t sum = 0;
#pragma GCC unroll 32
    for (unsigned bit = 0; bit < 32; bit++, b <<= 1)
        sum = (sum << 1) + (a & sign(b));
    return sum;
}

/* The upper word of an unsigned product. */
static KF_NOINLINE uint32_t high(uint32_t a, uint32_t b)
{
    uint32_t sum = 0;
#pragma GCC unroll 4
    for (unsigned bit = 0; bit < 32; bit++, b >>= 1) {
        const uint32_t term = a & sign(b << 31);
        sum = (sum & term) + ((sum ^ term) >> 1); /* half of their sum, which cannot overflow */
    }
    return sum;
}

uint64_t kf_multiply64(uint64_t a, uint64_t b)
{
    const uint32_t a0 = (uint32_t)a, a1 = (uint32_t)(a >> 32), b0 = (uint32_t)b, b1 = (uint32_t)(b >> 32);
    return (uint64_t)(high(a0, b0) + kf_multiply32(a0, b1) + kf_multiply32(a1, b0)) << 32 | kf_multiply32(a0, b0);
}

#ifdef KF_INSTEAD_OF
#ifdef __riscv_32e
#define SCRATCH "ra, a0, a1, a2, a3, a4, a5, t0, t1, t2"
#else
#define SCRATCH "ra, a0, a1, a2, a3, a4, a5, t0, t1, t2, a6, a7, t3, t4, t5, t6"
#endif
#define EACH_SCRATCH(op) ".set .Lat, 0\n.irp r, " SCRATCH "\n" op " \\r, .Lat(sp)\n.set .Lat, .Lat + 4\n.endr\n"

/* Defines what multiply.h calls in place of an instruction: it saves the scratch registers around some C. */
/* clang-format off */
#define STAND_IN(op, result) \
    __attribute__((used)) static uint32_t op##_of(uint32_t a, uint32_t b) { return result; } \
    __asm__(".pushsection .text.kf_instead_of_" #op ",\"ax\",@progbits\n.p2align 2\n.global kf_instead_of_" #op "\n" \
            ".type kf_instead_of_" #op ", @function\nkf_instead_of_" #op ":\n addi sp, sp, -64\n" EACH_SCRATCH("sw") \
            "lw a0, 64(sp)\n lw a1, 68(sp)\n call " #op "_of\n sw a0, 64(sp)\n" EACH_SCRATCH("lw") \
            "addi sp, sp, 64\n ret\n.size kf_instead_of_" #op ", . - kf_instead_of_" #op "\n.popsection");

STAND_IN(mul, kf_multiply32(a, b))
STAND_IN(mulhu, high(a, b))
STAND_IN(mulhsu, high(a, b) - (b & sign(a)))
STAND_IN(mulh, high(a, b) - (b & sign(a)) - (a & sign(b)))
/* clang-format on */
#endif
#endif
