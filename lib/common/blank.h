/* SPDX-License-Identifier: MIT */
/* Finds memory that was wiped, erased or never written, from which anyone could compute a secret. Bytes are blank if
 * they are all 0x00 or all 0xff. They may be secret: the time depends on the length alone, and the answer is public. */
#ifndef KF_COMMON_BLANK_H
#define KF_COMMON_BLANK_H

#include "contract.h"

#define KF_BLANK_RUN 16 /* so many random bytes are blank once in 2^127 */

/* Whether a field of at least KF_BLANK_RUN bytes, which ought to look random, starts or ends with a blank run, or holds
 * one at a multiple of 112 bytes. That finds a write that was cut short, and any blank page of 128 bytes or more. */
int kf_has_blank(const uint8_t *field, size_t length);
#define kf_has_blank_contract           \
    KF_REQUIRES(length >= KF_BLANK_RUN) \
    KF_READS(field, length)

/* Whether every byte is blank. This is for small coefficients, among which short blank runs are common. */
int kf_is_blank(const uint8_t *bytes, size_t length);

#endif
