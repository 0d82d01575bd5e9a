/* SPDX-License-Identifier: MIT */
/* What the library asks of the compiler beyond C99. Each has a plain fallback. */
#ifndef KF_COMMON_COMPILER_H
#define KF_COMMON_COMPILER_H

#include <stddef.h>
#include <stdint.h>
#include <kemforge/stack.h>
#include "multiply.h"
#include "target.h"

/* The FPU may be off, or an RTOS may not save its registers. So the compiler must not spill to them unasked. */
#if !KF_FPU && !KF_VECTORS && defined(__arm__) && (defined(__ARM_FP) || defined(__ARM_FEATURE_MVE))
#if !defined(__clang__) && __GNUC__ >= 9
#pragma GCC target("general-regs-only")
#elif defined(__ARM_FEATURE_MVE)
#error "kemforge: with KF_NO_FPU, add +nomve to -mcpu, or the compiler will use the FPU's registers for vectors"
#endif
#endif

/* Given a frame pointer, GCC for RISC-V stores into a frame of over 2 KB before it has moved sp below it. An interrupt
 * would then overwrite what was stored. */
#if defined(__riscv) && defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#pragma GCC optimize("omit-frame-pointer")
#endif

/* What a wipe allows for the frames of C functions. It is the entry point's file that decides, so all must agree. */
#ifdef __OPTIMIZE__
#define KF_FRAME_BYTES KF_OPTIMISED_FRAME_BYTES
#elif defined(KF_OPTIMISED) && defined(__GNUC__)
#error "kemforge: KF_OPTIMISED is defined, but the library is being compiled without optimisation"
#else
#define KF_FRAME_BYTES KF_ANY_FRAME_BYTES
#endif
KF_AGREEMENTS(kf_optimisation, KF_AGREE(kf_optimise_every_file_of_the_library_or_none, KF_FRAME_BYTES))

#define KF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define KF_STATIC_ASSERT(name, condition) typedef char name[(condition) ? 1 : -1]

#ifdef __GNUC__
#define KF_NOINLINE __attribute__((noinline))
#define KF_ROLLED _Pragma("GCC unroll 1")       /* before a loop whose unrolling would only cost flash */
#define KF_WRITTEN_OUT _Pragma("GCC unroll 16") /* before a short loop in which shifts then become constants */
#define KF_INLINE inline __attribute__((always_inline))
#define KF_MAY_ALIAS __attribute__((may_alias))
#else
#define KF_NOINLINE
#define KF_ROLLED
#define KF_WRITTEN_OUT
#define KF_INLINE inline
#define KF_MAY_ALIAS
#endif

/* KF_NOINLINE, for a function that GCC would otherwise copy for a constant argument. */
#if defined(__GNUC__) && !defined(__clang__)
#define KF_ONE_COPY __attribute__((noinline, noclone))
#else
#define KF_ONE_COPY KF_NOINLINE
#endif

/* Goes before the declaration of a table, or of a function whose address is taken. Under -fPIC that address is then
 * relative to the code, so an image can move with no global offset table to patch. */
#if defined(__GNUC__) && defined(__ELF__) && defined(__PIC__) && (defined(__thumb__) || defined(__riscv))
#define KF_HIDDEN __attribute__((visibility("hidden")))
#else
#define KF_HIDDEN
#endif

/* Goes before each public function. It stays whole and out of line even under LTO, so that `kemforge audit` can call
 * the very code that the firmware calls. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 8
#define KF_ENTRY __attribute__((noipa))
#elif defined(__GNUC__)
#define KF_ENTRY __attribute__((noinline, used))
#else
#define KF_ENTRY
#endif

/* Returns x, but the optimiser no longer knows what it holds. So it cannot turn a mask into a branch, or a loop
 * into a call of the C library. */
static inline uint32_t kf_opaque(uint32_t x)
{
#ifdef __GNUC__
    __asm__("" : "+r"(x));
    return x;
#else
    volatile uint32_t hidden = x;
    return hidden;
#endif
}

/* GCC 12 for RISC-V with Zbs crashes wherever it must put the constant 2048 in a register. This is x, for a size or
 * an index from which it would derive that constant. For the same reason no member of a struct lies at that offset. */
#if defined(__riscv_zbs) && __GNUC__ == 12
#define KF_UNFOLDED(x) (kf_opaque((x) + 1) - 1)
#else
#define KF_UNFOLDED(x) (x)
#endif

#endif
