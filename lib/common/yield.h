/* SPDX-License-Identifier: MIT */
/* KF_YIELD() lets the user's code run, under KF_USER_YIELD. Whether it is reached must depend on no secret. */
#ifndef KF_COMMON_YIELD_H
#define KF_COMMON_YIELD_H

#include "compiler.h"

/* Calls kf_user_yield() with every register cleared, those that a callee preserves included. */
void kf_yield(void);

#ifdef KF_USER_YIELD
#define KF_YIELD() kf_yield()
#define KF_YIELD_IF(condition) ((condition) ? kf_yield() : (void)0)
#else
#define KF_YIELD() ((void)0)
#define KF_YIELD_IF(condition) ((void)0)
#endif

#endif
