/* SPDX-License-Identifier: MIT */
/* Kyber1024, round 2. */
#include <kemforge/kyber1024_r2.h>

#define ENTRY(operation) kf_kyber1024_r2_##operation
#define BYTES(object) KF_KYBER1024_R2_##object##_BYTES
#define SELF_TEST_ANSWER 0x06f2000du
#define K 4
#define ETA 2
#define DU 11
#define DV 5

#include "round2.inc"
