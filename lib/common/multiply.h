/* SPDX-License-Identifier: MIT */
/* Constant-time multiplication for RV32 cores that have no multiplier, or one that ends early.
 *
 * The compiler decides where C multiplies, and even turns shifts and additions back into products. So the products are
 * caught after it, in the assembler: its run-time library's, which branch on their operands, and the instructions.
 * That holds for one file at a time, and leaves the rest of the firmware alone. */
#ifndef KF_COMMON_MULTIPLY_H
#define KF_COMMON_MULTIPLY_H

#include <stdint.h>
#include "target.h"

uint32_t kf_multiply32(uint32_t a, uint32_t b);
uint64_t kf_multiply64(uint64_t a, uint64_t b);

#if KF_SOFT_MULTIPLY
#if !defined(__riscv) || __riscv_xlen != 32 || !defined(__GNUC__)
#error "kemforge: the constant-time software multiply is for RV32, with GCC or Clang"
#elif defined(__clang__) && (defined(__riscv_mul) || defined(__riscv_zmmul))
#error "kemforge: with KF_CONSTANT_TIME_MULTIPLY and Clang, compile the library with an -march that has no multiplier"
#endif

/* Link-time optimisation would move functions away from these lines. It also joins files, which shows here. */
__asm__(".ifdef .Lkf_multiplies\n"
        ".error \"kemforge: to multiply in constant time on this core, compile the library with -fno-lto\"\n"
        ".endif\n"
        ".set .Lkf_multiplies, 1\n"
        ".set __mulsi3, kf_multiply32\n"
        ".set __muldi3, kf_multiply64");

/* Each instruction becomes a call that changes no other register. Its operands and result lie on the stack. */
#if defined(__riscv_mul) || defined(__riscv_zmmul)
#define KF_INSTEAD_OF(op)                                                                         \
    ".macro " #op " rd, a, b\n addi sp, sp, -16\n sw \\a, 0(sp)\n sw \\b, 4(sp)\n sw ra, 8(sp)\n" \
    "call kf_instead_of_" #op "\n lw ra, 8(sp)\n lw \\rd, 0(sp)\n addi sp, sp, 16\n.endm\n"
__asm__(KF_INSTEAD_OF(mul) KF_INSTEAD_OF(mulh) KF_INSTEAD_OF(mulhsu) KF_INSTEAD_OF(mulhu));
#endif
#endif

#endif
