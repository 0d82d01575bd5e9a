/* SPDX-License-Identifier: MIT */
/* Kyber512, round 2. */
#include <kemforge/kyber512_r2.h>

#define ENTRY(operation) kf_kyber512_r2_##operation
#define BYTES(object) KF_KYBER512_R2_##object##_BYTES
#define SELF_TEST_ANSWER 0x65fd13d3u
#define K 2
#define ETA 2
#define DU 10
#define DV 3

#include "round2.inc"
