/* SPDX-License-Identifier: MIT */
/* Marks what a specification makes public, for `kemforge audit`. Say why at each use.
 *
 *   KF_DECLASSIFY(pointer, bytes)   those bytes of memory are public from here on
 *   KF_DECLASSIFY_WORD(variable)    so is this integer, of at most 32 bits
 *
 * A mark emits no instruction. It is a local symbol, whose name holds its operands.
 * It is the same in every build, so the code that is audited is the code that ships. */
#ifndef KF_COMMON_DECLASSIFY_H
#define KF_COMMON_DECLASSIFY_H

#if defined(__GNUC__) && defined(__ELF__) && (defined(__thumb__) || defined(__riscv))

/* Arm's debuggers and disassemblers pass over a name that starts like a mapping symbol. %= makes it unique. */
#define KF_MARK(operands) "\"$k.%=|" operands "\":"

/* The clobber makes later reads come from memory, and not from copies that are still secret. */
#define KF_DECLASSIFY(pointer, bytes) \
    __asm__ volatile(KF_MARK("%0|%1") : : "m"(*(const unsigned char *)(pointer)), "ir"(bytes) : "memory")
#define KF_DECLASSIFY_WORD(variable) __asm__ volatile(KF_MARK("%0") : "+r"(variable))

#else

#define KF_DECLASSIFY(pointer, bytes) ((void)(pointer), (void)(bytes))
#define KF_DECLASSIFY_WORD(variable) ((void)(variable))

#endif
#endif
