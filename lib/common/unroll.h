/* SPDX-License-Identifier: MIT */
/* KF_UNROLLED goes before a short, hot loop. The `speed` profile then spends flash on four copies of its body. */
#ifndef KF_COMMON_UNROLL_H
#define KF_COMMON_UNROLL_H

#include <kemforge/config.h>
#include "compiler.h"

/* Goes before a loop that reads several words at one stride. For Helium, Clang 14 makes each a gather, and then takes
 * them all for the first. */
#if defined(__clang__) && defined(__ARM_FEATURE_MVE)
#define KF_NO_VECTORS _Pragma("clang loop vectorize(disable)")
#else
#define KF_NO_VECTORS
#endif

/* The copies read at one stride too. Clang 14 miscompiles them if it vectorises them for Helium. */
#if defined(__GNUC__) && !defined(KF_SMALL)
#define KF_UNROLLED KF_NO_VECTORS _Pragma("GCC unroll 4")
#else
#define KF_UNROLLED KF_ROLLED
#endif

#endif
