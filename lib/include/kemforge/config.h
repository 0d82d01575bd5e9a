/* SPDX-License-Identifier: MIT */
/* Build options. Define them here or on the compiler's command line, alike for every .c and .S file.
 *
 *   KF_SMALL             the `small` profile: least stack and flash, the same bytes
 *   KF_TUNE              the schedule of the kernels: KF_TUNE_DEFAULT, KF_TUNE_FLASH, KF_TUNE_M33 or KF_TUNE_M7
 *   KF_HPKE              compile HPKE, which needs PSA Crypto
 *   KF_NO_ASM            portable C only
 *   KF_NO_FPU            run no FPU instruction, so that the FPU may be off
 *   KF_RESERVE_R9        never write r9, even briefly; selects portable C
 *   KF_USER_KECCAK       call kf_user_keccak_f1600() in place of our permutation
 *   KF_EXTRA_WIPE_BYTES  erase this many more bytes of stack, for flags or callbacks that make frames deeper
 *   KF_USER_X25519       call kf_user_x25519() in place of our curve arithmetic
 */
#ifndef KEMFORGE_CONFIG_H
#define KEMFORGE_CONFIG_H

#endif
