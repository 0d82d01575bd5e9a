/* SPDX-License-Identifier: MIT */
#include "wipe.h"

/* Every build compiles this file, so these appear once. */
#if defined(KF_NO_ASM) || defined(KF_RESERVE_R9)
#elif KF_CORTEX_M && defined(__ARM_BIG_ENDIAN)
#warning \
    "kemforge: the assembly is little-endian, so this build gets slower portable C. Define KF_NO_ASM to accept that."
#elif defined(__ARM_RWPI)
#warning "kemforge: the assembly writes r9, so -frwpi gets slower portable C. Define KF_RESERVE_R9 to accept that."
#elif KF_ARCH != KF_TARGET
#warning "kemforge: exported for another core, so this build is slower. Export for this core, or define KF_NO_ASM."
#endif

#define WIPING                                                                                                  \
    KF_INVARIANT(KF_ADVANCES(at, length) && KF_ARE_ZERO(memory, KF_OFFSET(at) - KF_OFFSET(memory)), length, at, \
                 KF_ALL_OF(memory))

void kf_wipe(void *memory, size_t length)
{
    volatile uint8_t *at = memory;
    if ((uintptr_t)at % 4 == 0) {
#if KF_ARCH == KF_ARMV81M
        if (length >= 128) /* a short wipe would gain nothing by making the FPU's context live */
            __asm__ volatile("vmov.i32 q0, #0\n"
                             "1: .rept 8\n vstrw.32 q0, [%0], #16\n .endr\n"
                             "sub %1, %1, #128\n cmp %1, #128\n bhs 1b"
                             : "+r"(at), "+r"(length)
                             :
                             : "d0", "d1", "cc", "memory");
#endif
        WIPING;
        KF_ROLLED
        for (; length >= 64; length -= 64, at += 64) {
            volatile kf_word *w = (volatile void *)at;
            w[0] = 0, w[1] = 0, w[2] = 0, w[3] = 0, w[4] = 0, w[5] = 0, w[6] = 0, w[7] = 0;
            w[8] = 0, w[9] = 0, w[10] = 0, w[11] = 0, w[12] = 0, w[13] = 0, w[14] = 0, w[15] = 0;
        }
        WIPING;
        KF_ROLLED
        for (; length >= 4; length -= 4, at += 4)
            *(volatile kf_word *)(volatile void *)at = 0;
    }
    WIPING;
    KF_ROLLED
    while (length--)
        *at++ = 0;
}

/* C cannot name registers, so this stays inline assembly under KF_NO_ASM too. */
KF_NOINLINE void kf_wipe_registers(void)
{
#if defined(__riscv) && !defined(__riscv_32e) && defined(__GNUC__)
    __asm__ volatile(".irp r, a0, a1, a2, a3, a4, a5, a6, a7, t0, t1, t2, t3, t4, t5, t6\n li \\r, 0\n .endr"
                     :
                     :
                     : "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3", "t4", "t5", "t6",
                       "memory");
#elif defined(__riscv) && defined(__GNUC__)
    __asm__ volatile(".irp r, a0, a1, a2, a3, a4, a5, t0, t1, t2\n li \\r, 0\n .endr"
                     :
                     :
                     : "a0", "a1", "a2", "a3", "a4", "a5", "t0", "t1", "t2", "memory");
#elif KF_CORTEX_M && defined(__GNUC__)
    __asm__ volatile(".syntax unified\n movs r0, #0\n movs r1, #0\n movs r2, #0\n adds r3, r0, #0\n mov r12, r0"
#ifdef __ARM_FEATURE_DSP
                     "\n msr APSR_nzcvqg, r0"
#endif
                     :
                     :
                     : "r0", "r1", "r2", "r3", "r12", "cc", "memory");
/* Compilers spill to these registers even where our kernels do not, and MVE's vectors q0 to q3 are the same ones. */
#if KF_FPU || KF_VECTORS
    __asm__ volatile(
        "vmov d0, %0, %0\n vmov d1, %0, %0\n vmov d2, %0, %0\n vmov d3, %0, %0\n"
        "vmov d4, %0, %0\n vmov d5, %0, %0\n vmov d6, %0, %0\n vmov d7, %0, %0"
#if KF_VECTORS
        "\n vmsr p0, %0\n vmsr fpscr_nzcvqc, %0" /* the results of comparing vectors, and their carry and saturation */
#endif
        :
        : "r"(0)
        : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7");
#endif
#endif
}
