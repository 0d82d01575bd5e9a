/* SPDX-License-Identifier: MIT */
/* Kyber1024, round 1. */
#include <kemforge/kyber1024_r1.h>

#define ENTRY(operation) kf_kyber1024_r1_##operation
#define BYTES(object) KF_KYBER1024_R1_##object##_BYTES
#define SELF_TEST_ANSWER 0x250063c7u
#define K 4
#define ETA 3
#define DU 11
#define DV 3

#include "round1.inc"
