/* SPDX-License-Identifier: MIT */
/* Build options. Define them here or on the compiler's command line, alike for every .c and .S file, yours included.
 *
 *   KF_SMALL                   the `small` profile: least stack and flash, the same bytes
 *   KF_TUNE                    the schedule of the kernels: KF_TUNE_DEFAULT, KF_TUNE_FLASH, KF_TUNE_M33 or KF_TUNE_M7
 *   KF_NO_ASM                  portable C only
 *   KF_USE_FPU                 keep values in the FPU's registers, whose context an RTOS must then save
 *   KF_NO_FPU                  use no vector register either, on a core with Helium; overrides KF_USE_FPU
 *   KF_RESERVE_R9              never write r9, even briefly; selects portable C
 *   KF_CONSTANT_TIME_MULTIPLY  multiply in software, for a RISC-V core whose multiplier ends early
 *   KF_OPTIMISED               a promise that the library is not compiled at -O0, which lowers the stack macros
 *   KF_EXTRA_WIPE_BYTES        erase this many more bytes of stack, for flags or callbacks that make frames deeper
 *   KF_USER_KECCAK             call kf_user_keccak_f1600() in place of our permutation
 *   KF_USER_X25519             call kf_user_x25519() in place of our curve arithmetic
 *   KF_USER_WORKSPACE          ML-KEM and the hybrids borrow their arrays from kf_user_workspace(), and not the stack
 *   KF_USER_YIELD              they call kf_user_yield() often
 *   KF_USER_SHA3               they call kf_user_sha3_start() and its kin in place of our hashes
 *   KF_HPKE                    compile HPKE, which needs PSA Crypto
 *   KF_NO_SHUFFLING            masked ML-KEM takes its steps in a fixed order, for a test of leakage
 *   KF_DEBUG                   trap on a broken contract; this is not constant time
 *   KF_NO_LINK_CHECK           do not compare the files' options, for a linker that rejects agreement.h's symbols
 */
#ifndef KEMFORGE_CONFIG_H
#define KEMFORGE_CONFIG_H

#endif
