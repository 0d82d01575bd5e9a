/* SPDX-License-Identifier: MIT */
/* Kyber512, round 1. */
#include <kemforge/kyber512_r1.h>

#define ENTRY(operation) kf_kyber512_r1_##operation
#define BYTES(object) KF_KYBER512_R1_##object##_BYTES
#define SELF_TEST_ANSWER 0x97038fd2u
#define K 2
#define ETA 5
#define DU 11
#define DV 3

#include "round1.inc"
