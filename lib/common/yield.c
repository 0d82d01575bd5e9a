/* SPDX-License-Identifier: MIT */
#include "yield.h"
#include "wipe.h"

#ifdef KF_USER_YIELD

/* The user's function would save its callers' registers on its stack or in a task's context. So they wait in our own
 * stack, which is erased later. C cannot name registers, so this stays inline assembly under KF_NO_ASM too. */
#if KF_CORTEX_M && defined(__GNUC__)

#if defined(KF_RESERVE_R9) || defined(__ARM_RWPI)
#define UNLESS_R9_IS_RESERVED(text) ""
#else
#define UNLESS_R9_IS_RESERVED(text) text
#endif

#if KF_FPU || KF_VECTORS
#define HIDE_FPU "vpush {d8-d15}\n .irp d, d8, d9, d10, d11, d12, d13, d14, d15\n vmov \\d, r4, r4\n .endr\n"
#define RESTORE_FPU "vpop {d8-d15}\n"
#else
#define HIDE_FPU ""
#define RESTORE_FPU ""
#endif

static KF_INLINE void call_with_clear_registers(void (*function)(void))
{
    register void (*r0)(void) __asm__("r0") = function;
    /* clang-format off */
    __asm__ volatile(".syntax unified\n"
                     "push {r4-r7}\n mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n push {r4-r7}\n"
                     "movs r4, #0\n movs r5, #0\n movs r6, #0\n movs r7, #0\n mov r8, r4\n mov r10, r4\n mov r11, r4\n"
                     UNLESS_R9_IS_RESERVED("mov r9, r4\n") HIDE_FPU
                     "blx r0\n"
                     RESTORE_FPU "pop {r4-r7}\n" UNLESS_R9_IS_RESERVED("mov r9, r5\n")
                     "mov r8, r4\n mov r10, r6\n mov r11, r7\n pop {r4-r7}"
                     : "+r"(r0) : : "r1", "r2", "r3", "r12", "lr", "cc", "memory");
    /* clang-format on */
}

#elif defined(__riscv) && __riscv_xlen == 32 && defined(__GNUC__)

#ifdef __riscv_32e
#define EACH_SAVED(text) ".irp n, 0, 1\n" text "\n .endr\n"
#else
#define EACH_SAVED(text) ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\n" text "\n .endr\n"
#endif

static KF_INLINE void call_with_clear_registers(void (*function)(void))
{
    register void (*a0)(void) __asm__("a0") = function;
    /* clang-format off */
    __asm__ volatile("addi sp, sp, -48\n" EACH_SAVED("sw s\\n, 4 * \\n(sp)\n li s\\n, 0")
                     "jalr a0\n"
                     EACH_SAVED("lw s\\n, 4 * \\n(sp)") "addi sp, sp, 48"
                     : "+r"(a0) : : "ra", "a1", "a2", "a3", "a4", "a5", "t0", "t1", "t2", "memory");
    /* clang-format on */
}

#else

static KF_INLINE void call_with_clear_registers(void (*function)(void))
{
    function();
}

#endif

/* Through this, the address that is taken lies in our own image. */
static void call_user(void)
{
    kf_user_yield();
}

/* KF_ENTRY makes its callers assume that it changes all that the calling convention allows. */
KF_ENTRY void kf_yield(void)
{
    kf_wipe_registers();
    call_with_clear_registers(call_user);
}

#endif
