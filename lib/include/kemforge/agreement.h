/* SPDX-License-Identifier: MIT */
/* Stops the link if files were compiled with options that do not go together. The names in this file are private.
 *
 * KF_AGREE(symbol, value) defines an absolute symbol, which takes no memory. Linkers accept many definitions of one if
 * all have the same value, and that is not zero. Otherwise they report a "multiple definition" or "duplicate symbol",
 * whose name says what differs. In C the statements go inside KF_AGREEMENTS, and in assembly they stand alone. */
#ifndef KEMFORGE_AGREEMENT_H
#define KEMFORGE_AGREEMENT_H

#include "config.h"

/* clang-format off */
#if !defined(__GNUC__) || !defined(__ELF__) || defined(KF_NO_LINK_CHECK) || defined(__ARMCC_VERSION) || defined(__ti__)
#define KF_AGREE(symbol, value)
#define KF_AGREEMENTS(name, statements)
#elif defined(__ASSEMBLER__)
#define KF_AGREE(symbol, value) .global symbol; .hidden symbol; .type symbol, STT_OBJECT; .set symbol, 1 + (value);
#define KF_AGREEMENTS(name, statements) statements
#else
/* Link-time optimisation joins files before they are assembled, so there the assembler compares. Clang's would take a
 * definition outside a function for a duplicate. Nothing calls the function, and the linker may drop it. */
#define KF_AGREE(symbol, value) \
    __asm__ volatile(".ifndef " #symbol "\n.global " #symbol "\n.hidden " #symbol "\n.type " #symbol ", STT_OBJECT\n" \
                     ".set " #symbol ", %c0\n.endif\n.if " #symbol " != %c0\n.error \"" #symbol "\"\n.endif" \
                     : : "i"(1 + (value)));
#define KF_AGREEMENTS(name, statements) __attribute__((used)) static void name(void) { statements }
#endif
/* clang-format on */

/* The options that change a public macro or type, and so must reach the library's callers too. */
#ifdef KF_SMALL
#define KF_WITH_SMALL 1
#else
#define KF_WITH_SMALL 0
#endif
#ifdef KF_USER_KECCAK
#define KF_WITH_USER_KECCAK 1
#else
#define KF_WITH_USER_KECCAK 0
#endif
#ifdef KF_USER_X25519
#define KF_WITH_USER_X25519 1
#else
#define KF_WITH_USER_X25519 0
#endif
#ifdef KF_USER_WORKSPACE
#define KF_WITH_USER_WORKSPACE 1
#else
#define KF_WITH_USER_WORKSPACE 0
#endif
#ifdef KF_USER_SHA3
#define KF_WITH_USER_SHA3 1
#else
#define KF_WITH_USER_SHA3 0
#endif

/* clang-format off */
KF_AGREEMENTS(kf_public_options,
    KF_AGREE(kf_define_KF_SMALL_for_every_file_or_none, KF_WITH_SMALL)
    KF_AGREE(kf_define_KF_USER_KECCAK_for_every_file_or_none, KF_WITH_USER_KECCAK)
    KF_AGREE(kf_define_KF_USER_X25519_for_every_file_or_none, KF_WITH_USER_X25519)
    KF_AGREE(kf_define_KF_USER_SHA3_for_every_file_or_none, KF_WITH_USER_SHA3)
    KF_AGREE(kf_define_KF_USER_WORKSPACE_for_every_file_or_none, KF_WITH_USER_WORKSPACE))

/* A caller that forbids the FPU must not get a library that uses it. common/target.h gives the library's value. */
#ifdef KF_NO_FPU
KF_AGREEMENTS(kf_without_the_fpu, KF_AGREE(kf_give_every_file_the_same_KF_USE_FPU_and_KF_NO_FPU_and_float_flags, 0))
#endif
/* clang-format on */

#endif
