/* SPDX-License-Identifier: MIT */
/* Picks the kernels that the compiler's target can run. C and assembly both include this file. */
#ifndef KF_COMMON_TARGET_H
#define KF_COMMON_TARGET_H

#include <kemforge/agreement.h>
#include "tuning.h"

/* Instruction sets that have kernels. One has all the bits of each other whose code it can run. */
#define KF_PORTABLE 0
#define KF_ARMV6M 0x1     /* Cortex-M0, M0+, M23 */
#define KF_ARMV7M 0x3     /* Cortex-M3, and M33 without DSP */
#define KF_ARMV7EM 0x7    /* Cortex-M4, M7, M33 */
#define KF_ARMV81M 0xf    /* with Helium: Cortex-M55, M85 */
#define KF_RV32IM 0x10    /* ESP32-C3 and C6 */
#define KF_RV32IM_ZB 0x30 /* with Zba, Zbb and Zbkb: Hazard3 */

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define KF_CORTEX_M 1
#else
#define KF_CORTEX_M 0
#endif

/* Whether Helium's vectors may be used. They lie in the FPU's registers. */
#if defined(__ARM_FEATURE_MVE) && !defined(KF_NO_FPU)
#define KF_VECTORS 1
#else
#define KF_VECTORS 0
#endif

/* Whether multiply.h must do the multiplying. */
#if defined(KF_CONSTANT_TIME_MULTIPLY) || (defined(__riscv) && !defined(__riscv_mul) && !defined(__riscv_zmmul))
#define KF_SOFT_MULTIPLY 1
#else
#define KF_SOFT_MULTIPLY 0
#endif

#if KF_SOFT_MULTIPLY
#define KF_TARGET KF_PORTABLE
#elif defined(__riscv_mul) && __riscv_xlen == 32 && !defined(__riscv_32e) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#if defined(__riscv_zba) && defined(__riscv_zbb) && defined(__riscv_zbkb)
#define KF_TARGET KF_RV32IM_ZB
#else
#define KF_TARGET KF_RV32IM
#endif
#elif !KF_CORTEX_M || defined(__ARM_BIG_ENDIAN)
#define KF_TARGET KF_PORTABLE
#elif KF_VECTORS && defined(__ARM_FEATURE_DSP)
#define KF_TARGET KF_ARMV81M
#elif defined(__ARM_FEATURE_DSP)
#define KF_TARGET KF_ARMV7EM
#elif __ARM_ARCH_ISA_THUMB >= 2
#define KF_TARGET KF_ARMV7M
#else
#define KF_TARGET KF_ARMV6M
#endif

/* An export holds the assembly of one instruction set, which it names in KF_EXPORTED_ARCH. wipe.c warns of a build
 * that gets less than its target could run, unless it asked for that. */
#if defined(KF_NO_ASM) || defined(KF_RESERVE_R9) || defined(__ARM_RWPI)
#define KF_ARCH KF_PORTABLE
#elif !defined(KF_EXPORTED_ARCH)
#define KF_ARCH KF_TARGET
#elif (KF_TARGET & KF_EXPORTED_ARCH) == KF_EXPORTED_ARCH
#define KF_ARCH KF_EXPORTED_ARCH
#elif KF_EXPORTED_ARCH == KF_ARMV81M && KF_TARGET == KF_ARMV7EM /* it holds both, for builds without vectors */
#define KF_ARCH KF_ARMV7EM
#else
#define KF_ARCH KF_PORTABLE
#endif

/* For the guards in arch/guards, which pick each kernel. */
#define KF_RUNS(set) ((KF_ARCH & (set)) == (set))

/* Thumb-2 kernels move bytes a word at a time. Under -mno-unaligned-access, their callers keep from them a buffer for
 * which this is true. */
#if KF_RUNS(KF_ARMV7M) && !defined(__ARM_FEATURE_UNALIGNED)
#define KF_MISALIGNED(bytes) ((uintptr_t)(bytes) % 4 != 0)
#else
#define KF_MISALIGNED(bytes) 0
#endif

/* Whether the scalar kernels keep values in the FPU's registers. */
#if defined(__ARM_FP) && defined(KF_USE_FPU) && !defined(KF_NO_FPU)
#define KF_FPU 1
#else
#define KF_FPU 0
#endif

#ifdef KF_USER_YIELD
#define KF_WITH_USER_YIELD 1
#else
#define KF_WITH_USER_YIELD 0
#endif

/* clang-format off */
/* If files differed in these, a wipe could miss a register or a kernel's frame, or an option would hold only in part. */
KF_AGREEMENTS(kf_library_options,
    KF_AGREE(kf_give_every_file_the_same_core_and_KF_NO_ASM_and_KF_RESERVE_R9, KF_ARCH)
    KF_AGREE(kf_give_every_file_the_same_KF_USE_FPU_and_KF_NO_FPU_and_float_flags, KF_FPU + 2 * KF_VECTORS)
    KF_AGREE(kf_give_every_file_the_same_KF_TUNE_and_core, KF_TUNE)
    KF_AGREE(kf_give_every_file_the_same_KF_CONSTANT_TIME_MULTIPLY_and_march, KF_SOFT_MULTIPLY)
    KF_AGREE(kf_define_KF_USER_YIELD_for_every_file_or_none, KF_WITH_USER_YIELD))
/* clang-format on */

#endif
