/* SPDX-License-Identifier: MIT */
/* Leaves no secret behind in the stack or the scratch registers.
 *
 * An entry point does its work in a KF_NOINLINE function and then calls a scrubber, whose frame lies over
 * the frames that the work used. That also catches what the compiler spilled, which no kf_wipe() can name.
 * Its depth is the arrays and the kernel of the deepest chain of calls, and KF_FRAME_BYTES of compiler.h.
 * `kemforge audit` checks that the scrubber reaches deep enough in a given build. */
#ifndef KF_COMMON_WIPE_H
#define KF_COMMON_WIPE_H

#include <kemforge/kem.h>
#include "bytes.h"
#include "target.h"

#define kf_wipe_contract KF_ZEROES(memory, length)

/* Zeroes the registers and flags that a function need not preserve. Does nothing off Cortex-M and RISC-V. */
void kf_wipe_registers(void);

/* Zeroes the 64 bytes below the stack pointer. A scrubber's array misses the padding at the top of its own frame. */
static KF_INLINE void kf_wipe_stack_top(void)
{
#if KF_CORTEX_M && defined(__GNUC__)
    __asm__ volatile(".syntax unified\n movs r0, #0\n movs r1, #0\n movs r2, #0\n movs r3, #0\n"
                     "push {r0-r3}\n push {r0-r3}\n push {r0-r3}\n push {r0-r3}\n add sp, #64"
                     :
                     :
                     : "r0", "r1", "r2", "r3", "cc", "memory");
#elif defined(__riscv) && defined(__GNUC__)
    __asm__ volatile(
        "mv a0, sp\n addi sp, sp, -64\n 1: addi a0, a0, -4\n sw zero, 0(a0)\n bne a0, sp, 1b\n addi sp, sp, 64"
        :
        :
        : "a0", "memory");
#endif
}

/* Defines `static void name(void)`, which zeroes the registers, and `bytes` and KF_FRAME_BYTES below its caller.
 * The registers go first, since an interrupt during the wipe stores them in stack that is not wiped again. */
#define KF_DEFINE_SCRUBBER(name, bytes)                    \
    static KF_NOINLINE void name##_frames(void)            \
    {                                                      \
        uint64_t dead[((bytes) + KF_FRAME_BYTES + 7) / 8]; \
        kf_wipe(dead, sizeof dead);                        \
    }                                                      \
    static KF_INLINE void name(void)                       \
    {                                                      \
        kf_wipe_registers();                               \
        name##_frames();                                   \
        kf_wipe_stack_top();                               \
    }

#endif
