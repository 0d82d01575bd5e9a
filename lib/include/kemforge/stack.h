/* SPDX-License-Identifier: MIT */
/* What each set's _STACK_BYTES macros are made of. The names in this file are private. */
#ifndef KEMFORGE_STACK_H
#define KEMFORGE_STACK_H

#include "agreement.h"

#ifndef KF_EXTRA_WIPE_BYTES
#define KF_EXTRA_WIPE_BYTES 0
#endif

/* Room for the saved registers, spills and canaries of one chain of C calls: in optimised code for the processors on
 * which we have measured them, and in any other. tests/library/test_wiping.py checks what is left under many flags. */
#if defined(__thumb__) || (defined(__riscv_mul) && __riscv_xlen == 32 && !defined(KF_CONSTANT_TIME_MULTIPLY))
#define KF_OPTIMISED_FRAME_BYTES (384 + KF_EXTRA_WIPE_BYTES)
#else
#define KF_OPTIMISED_FRAME_BYTES KF_ANY_FRAME_BYTES
#endif
#define KF_ANY_FRAME_BYTES (1200 + KF_EXTRA_WIPE_BYTES)

/* A compiler that vectorises may spill whole vectors: Clang adds 416 bytes to one frame of LightSaber. ML-KEM and the
 * hybrids, whose loops on coefficients are kernels, do without this room. */
#ifdef __ARM_FEATURE_MVE
#define KF_VECTOR_FRAME_BYTES 512
#else
#define KF_VECTOR_FRAME_BYTES 0
#endif

/* A caller cannot see how the library was compiled, so it assumes the worst unless it is promised otherwise. */
#ifdef KF_OPTIMISED
#define KF_PROMISED_FRAME_BYTES KF_OPTIMISED_FRAME_BYTES
#else
#define KF_PROMISED_FRAME_BYTES KF_ANY_FRAME_BYTES
#endif
KF_AGREEMENTS(kf_stack_options,
              KF_AGREE(kf_give_every_file_the_same_KF_OPTIMISED_and_KF_EXTRA_WIPE_BYTES, KF_PROMISED_FRAME_BYTES))

/* The plain state that kf_user_keccak_f1600() is given, and room for that function's own frame. */
#ifdef KF_USER_KECCAK
#define KF_USER_KECCAK_STACK (256 + 448)
#else
#define KF_USER_KECCAK_STACK 0
#endif

/* The stack of a call, given each profile's arrays and kernels. 128 bytes hold the frames that do the wiping. */
#ifdef KF_SMALL
#define KF_STACK_OF(speed, small) ((small) + KF_USER_KECCAK_STACK + KF_PROMISED_FRAME_BYTES + 128)
#else
#define KF_STACK_OF(speed, small) ((speed) + KF_USER_KECCAK_STACK + KF_PROMISED_FRAME_BYTES + 128)
#endif

/* What the user's hash unit adds: its state, and below our frames a block of output and the user's own frames. */
#ifdef KF_USER_SHA3
#define KF_USER_SHA3_ROOM 232
#define KF_USER_SHA3_STACK (168 + 448)
#define KF_USER_SHA3_DEEPER (KF_USER_SHA3_STACK - 416) /* than the portable permutation */
#else
#define KF_USER_SHA3_ROOM 0
#define KF_USER_SHA3_DEEPER 0
#endif

/* With Helium, four states of Keccak and the rows that they make take more room. */
#if defined(__ARM_FEATURE_MVE) && !defined(KF_NO_FPU) && !defined(KF_SMALL)
#define KF_WITH_VECTORS 1
#else
#define KF_WITH_VECTORS 0
#endif
KF_AGREEMENTS(kf_vector_options, KF_AGREE(kf_give_every_file_the_same_MVE_and_KF_NO_FPU, KF_WITH_VECTORS))

/* ML-KEM and the hybrids keep their arrays in a workspace, which is on the stack unless the user lends it. */
#ifdef KF_SMALL
#define KF_WORKSPACE_OF(speed, small, vectors) ((small) + KF_USER_SHA3_ROOM)
#elif defined(KF_FOUR_WAYS) || (KF_WITH_VECTORS && !defined(KF_USER_SHA3))
#define KF_WORKSPACE_OF(speed, small, vectors) (vectors)
#else
#define KF_WORKSPACE_OF(speed, small, vectors) ((speed) + KF_USER_SHA3_ROOM)
#endif
#ifdef KF_USER_WORKSPACE
#define KF_ON_STACK(workspace) KF_USER_SHA3_DEEPER
#else
#define KF_ON_STACK(workspace) ((workspace) + KF_USER_SHA3_DEEPER)
#endif

#endif
