/* Picks the kernels that the compiler's target can run. C and assembly both include this file. */
#ifndef KF_COMMON_TARGET_H
#define KF_COMMON_TARGET_H

#include <kemforge/config.h>

/* Each architecture can run the code of those before it. */
#define KF_PORTABLE 0
#define KF_ARMV6M 1  /* Cortex-M0, M0+, M23 */
#define KF_ARMV7M 2  /* Cortex-M3, and M33 without DSP */
#define KF_ARMV7EM 3 /* Cortex-M4, M7, M33 */

#if !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M' || defined(__ARM_BIG_ENDIAN)
#define KF_TARGET KF_PORTABLE
#elif defined(__ARM_FEATURE_DSP)
#define KF_TARGET KF_ARMV7EM
#elif __ARM_ARCH_ISA_THUMB >= 2
#define KF_TARGET KF_ARMV7M
#else
#define KF_TARGET KF_ARMV6M
#endif

/* An export holds the assembly of one architecture, which it names in KF_EXPORTED_ARCH. */
#if defined(KF_NO_ASM) || defined(KF_RESERVE_R9) || (defined(KF_EXPORTED_ARCH) && KF_EXPORTED_ARCH != KF_TARGET)
#define KF_ARCH KF_PORTABLE
#else
#define KF_ARCH KF_TARGET
#endif

#if defined(__ARM_FP) && !defined(KF_NO_FPU)
#define KF_FPU 1
#else
#define KF_FPU 0
#endif

#endif
