/* SPDX-License-Identifier: MIT */
/* Contracts. The contract of a function `f` is the macro `f_contract` below its prototype: a list of these clauses,
 * in terms of its parameters.
 *
 *   KF_REQUIRES(condition)                  holds at the call
 *   KF_READS(pointer, bytes)                memory that it may read
 *   KF_READS_STRING(pointer)                the same, up to a NUL
 *   KF_WRITES(pointer, bytes)               memory that it may read and write
 *   KF_ZEROES(pointer, bytes)               memory that it sets to zero
 *   KF_COPIES(to, from, bytes)              it writes those bytes, and they equal those that it reads
 *   KF_TAKES(pointer, count, low, high)     16-bit coefficients that it reads, each in [low, high] at the call
 *   KF_GIVES(pointer, count, low, high)     coefficients that it writes, each in [low, high] on return
 *   KF_ADDS(pointer, count, low, high)      coefficients that each gain a value in [low, high], and have room for it
 *   KF_ENSURES(condition)                   holds on return, of `kf_result` and of what was KF_OLD(value) at the call
 *   KF_MAY_BE_NULL(pointer)                 and then the clauses on its memory do not apply
 *   KF_MAY_OVERLAP(first, second)           otherwise what is written through one parameter lies apart from the others
 *
 * A condition may use KF_WITHIN(pointer, count, low, high) for coefficients, and KF_IS_IN(pointer, start, most) for
 * a pointer that lies at most that many elements past another.
 *
 * `make proofs` proves each function against its own contract and those of its callees, and `kemforge prove` holds
 * the assembly to the same text. A definition starts with KF_CHECK(f), which is nothing unless KF_DEBUG is defined.
 * It then traps on a false KF_REQUIRES or a coefficient out of range, and so is not constant time. */
#ifndef KF_COMMON_CONTRACT_H
#define KF_COMMON_CONTRACT_H

#include "compiler.h"

/* Goes before a loop that a proof cannot unroll. The condition holds before each test of the loop, and may speak of a
 * value KF_AT_FIRST. The rest lists all that the loop changes: variables, buffers as KF_ALL_OF(pointer) or
 * KF_PART(pointer, bytes), and KF_COEFFICIENTS_BY_CALLEES for any that only its callees write. */
#ifndef KF_PROOF
#define KF_INVARIANT(...) ((void)0)
#endif

#ifndef KF_DEBUG
#define KF_CHECK(function) ((void)0)
#else

typedef struct {
    const void *at;
    size_t count;
    int32_t low, high;
} kf_range;

/* What a function has promised, to be checked when it returns. */
typedef struct {
    kf_range ranges[4];
    size_t count;
} kf_promises;

static inline void kf_assert(int holds)
{
    if (!holds)
        __builtin_trap();
}

static inline int kf_within(const void *at, size_t count, int32_t low, int32_t high)
{
    int holds = 1;
    for (const int16_t KF_MAY_ALIAS *x = at; at && count; count--, x++)
        holds &= low <= *x && *x <= high;
    return holds;
}

static inline void kf_assert_range(const void *at, size_t count, int32_t low, int32_t high)
{
    kf_assert(kf_within(at, count, low, high));
}

static inline void kf_promise(kf_promises *promises, const void *at, size_t count, int32_t low, int32_t high)
{
    kf_assert(promises->count < sizeof promises->ranges / sizeof(kf_range));
    kf_range *const range = &promises->ranges[promises->count++];
    range->at = at, range->count = count, range->low = low, range->high = high;
}

static inline void kf_assert_promises(const kf_promises *promises)
{
    for (const kf_range *range = promises->ranges; range < promises->ranges + promises->count; range++)
        kf_assert_range(range->at, range->count, range->low, range->high);
}

#define KF_CHECK(function)                                                \
    kf_promises kf_promised __attribute__((cleanup(kf_assert_promises))); \
    kf_promised.count = 0;                                                \
    function##_contract
#define KF_WITHIN kf_within
#define KF_REQUIRES(condition) kf_assert(!!(condition));
#define KF_READS(pointer, bytes) (void)(pointer), (void)(bytes);
#define KF_WRITES(pointer, bytes) (void)(pointer), (void)(bytes);
#define KF_TAKES(pointer, count, low, high) kf_assert_range(pointer, count, low, high);
#define KF_GIVES(pointer, count, low, high) kf_promise(&kf_promised, pointer, count, low, high);
#define KF_ADDS(pointer, count, low, high) \
    kf_assert_range(pointer, count, INT16_MIN + KF_MAX(-(low), 0), INT16_MAX - KF_MAX(high, 0));
#define KF_ZEROES(pointer, bytes)
#define KF_COPIES(to, from, bytes)
#define KF_READS_STRING(pointer)
#define KF_ENSURES(condition)
#define KF_MAY_BE_NULL(pointer)
#define KF_MAY_OVERLAP(first, second)

#endif
#endif
