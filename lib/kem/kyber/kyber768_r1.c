/* SPDX-License-Identifier: MIT */
/* Kyber768, round 1. */
#include <kemforge/kyber768_r1.h>

#define ENTRY(operation) kf_kyber768_r1_##operation
#define BYTES(object) KF_KYBER768_R1_##object##_BYTES
#define SELF_TEST_ANSWER 0xdf80cd68u
#define K 3
#define ETA 4
#define DU 11
#define DV 3

#include "round1.inc"
