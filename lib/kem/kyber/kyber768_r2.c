/* SPDX-License-Identifier: MIT */
/* Kyber768, round 2. */
#include <kemforge/kyber768_r2.h>

#define ENTRY(operation) kf_kyber768_r2_##operation
#define BYTES(object) KF_KYBER768_R2_##object##_BYTES
#define SELF_TEST_ANSWER 0x83020633u
#define K 3
#define ETA 2
#define DU 10
#define DV 4

#include "round2.inc"
