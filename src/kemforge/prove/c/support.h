/* SPDX-License-Identifier: MIT */
/* What stubs and harnesses are made of. In CBMC, a variable with no initialiser holds any value. */
typedef unsigned size_t;
typedef short int16_t;

#define KF_MAX_BYTES (1u << 19) /* of a buffer whose length the caller chooses */
#define KF_MAX_OBJECTS 8        /* that a harness makes */
#define KF_MAX_ARRAYS 5         /* of coefficients, among those */

size_t nondet_size(void);
extern size_t kf_index;                          /* any number: what holds at this index holds at all */
extern char *kf_objects[KF_MAX_OBJECTS];         /* that the harness made */
extern size_t kf_skews[KF_MAX_OBJECTS], kf_made; /* what is added to the addresses in each */

#define KF_DEFINE_GLOBALS                               \
    size_t kf_index, kf_skews[KF_MAX_OBJECTS], kf_made; \
    char *kf_objects[KF_MAX_OBJECTS];                   \
    KF_MORE_GLOBALS
#define KF_START                                \
    kf_index = kf_any_size(), kf_made = 0;      \
    KF_START_FOLLOWING                          \
    for (size_t n = 0; n < KF_MAX_OBJECTS; n++) \
        kf_objects[n] = 0, kf_skews[n] = 0;
#define kf_any_size() nondet_size()

/* For contracts and invariants. */
#define KF_AT_FIRST __CPROVER_loop_entry
#define KF_ALL_OF __CPROVER_object_whole
#define KF_PART __CPROVER_object_upto
#define KF_OFFSET(p) ((size_t)__CPROVER_POINTER_OFFSET(p))
#define KF_BYTES_FROM(p) (__CPROVER_OBJECT_SIZE(p) - KF_OFFSET(p))
#define KF_ADVANCES_BY(step, p, left)                                         \
    (left <= KF_AT_FIRST(left) && __CPROVER_same_object(p, KF_AT_FIRST(p)) && \
     KF_OFFSET(p) + step * sizeof *p * left == KF_OFFSET(KF_AT_FIRST(p)) + step * sizeof *p * KF_AT_FIRST(left))
#define KF_ADVANCES(p, left) KF_ADVANCES_BY(1, p, left) /* p moves on as `left` counts down */
#define KF_IS_IN(p, base, n)                                                                  \
    (__CPROVER_same_object(p, base) && KF_OFFSET(p) - KF_OFFSET(base) <= (n) * sizeof *(p) && \
     (KF_OFFSET(p) - KF_OFFSET(base)) % sizeof *(p) == 0)
#define KF_ARE_ZERO(p, n) (kf_index >= (n) || ((const char *)(p))[kf_index] == 0)
#define KF_SAME_BYTES(a, b, n) (kf_index >= (n) || ((const char *)(a))[kf_index] == ((const char *)(b))[kf_index])

#define KF_BETWEEN(x, low, high) ((low) <= (x) && (x) <= (high))
#define KF_ROOM(low, high) -32768 - ((low) < 0 ? (low) : 0), 32767 - ((high) > 0 ? (high) : 0)
#define KF_APPLY(macro, ...) macro(__VA_ARGS__)

#define KF_HOLDS(at, size, p) (__CPROVER_same_object(at, p) && KF_OFFSET(p) - KF_OFFSET(at) < (size))
#define KF_APART(a, a_size, b, b_size) \
    (!(a) || !(b) || !(a_size) || !(b_size) || !(KF_HOLDS(a, a_size, b) || KF_HOLDS(b, b_size, a)))

#if KF_FOLLOWS
/* C that only hands arrays of coefficients from one callee to the next is proved by following one coefficient. It may
 * be any, and its value is kept here, so that the arrays never reach the solver. Stubs leave the harness's arrays
 * alone, and the harness asserts that they end as they began: the C has stored nothing there that was not followed. */
extern size_t kf_object, kf_offset;
extern int16_t kf_value;
extern char *kf_arrays[KF_MAX_ARRAYS];
extern size_t kf_array_sizes[KF_MAX_ARRAYS];
#define KF_MORE_GLOBALS                                         \
    size_t kf_object, kf_offset, kf_array_sizes[KF_MAX_ARRAYS]; \
    int16_t kf_value;                                           \
    char *kf_arrays[KF_MAX_ARRAYS];
#define KF_START_FOLLOWING kf_object = kf_any_size(), kf_offset = kf_any_size() & 0xffffe, kf_value = kf_any_size();
#define KF_IS_FOLLOWED(p, size) ((p) && __CPROVER_POINTER_OBJECT(p) == kf_object && kf_offset - KF_OFFSET(p) < (size))
#define KF_IN_ARRAY(n, p) (kf_array_sizes[n] && KF_HOLDS(kf_arrays[n], kf_array_sizes[n], p))
#define KF_IS_LEFT_ALONE(p) \
    (KF_IN_ARRAY(0, p) || KF_IN_ARRAY(1, p) || KF_IN_ARRAY(2, p) || KF_IN_ARRAY(3, p) || KF_IN_ARRAY(4, p))
#define KF_FORGET(p, size)                                                                 \
    if (KF_IS_FOLLOWED(p, size) || (KF_OFFSET(p) % 2 && KF_IS_FOLLOWED((char *)(p)-1, 1))) \
        kf_value = kf_any_size();

#define KF_WITHIN(p, count, low, high) (!KF_IS_FOLLOWED(p, 2 * (size_t)(count)) || KF_BETWEEN(kf_value, low, high))
#define KF_ASSUME_WITHIN(...) __CPROVER_assume(KF_WITHIN(__VA_ARGS__))
#define KF_CHOSEN(p, count) kf_value
#define KF_HAS_GAINED(before, p, count, low, high) \
    (!KF_IS_FOLLOWED(p, 2 * (size_t)(count)) || KF_BETWEEN(kf_value - (before), low, high))

#define KF_DO_GIVES(p, count, low, high)                                    \
    {                                                                       \
        KF_DO_WRITES(p, 2 * (count)) KF_ASSUME_WITHIN(p, count, low, high); \
    }
#define KF_DO_ADDS(p, count, low, high)                                  \
    {                                                                    \
        const int16_t kf_before = kf_value;                              \
        KF_DO_WRITES(p, 2 * (count))                                     \
        __CPROVER_assume(KF_HAS_GAINED(kf_before, p, count, low, high)); \
    }

#define KF_DO_ZEROES(p, size)                                                \
    {                                                                        \
        KF_DO_WRITES(p, size) if (KF_IS_FOLLOWED(p, (size)-1)) kf_value = 0; \
    }

#define KF_DO_APPENDS(p, size)                                                             \
    {                                                                                      \
        __CPROVER_assert(KF_IS_LEFT_ALONE(p), "coefficients are appended to an argument"); \
        KF_FORGET(p, size)                                                                 \
    }
#define KF_COEFFICIENTS_BY_CALLEES kf_value

/* What a copy overwrites is reached by following its source instead. */
#define KF_DO_COPIES(p, size, from)                                                               \
    if ((KF_OFFSET(p) | KF_OFFSET(from) | size) % 2 == 0) {                                       \
        __CPROVER_assume(!KF_IS_FOLLOWED(p, size));                                               \
        KF_DO_WRITES(p, size)                                                                     \
        if (KF_IS_FOLLOWED(from, size) && kf_any_size())                                          \
            kf_object = __CPROVER_POINTER_OBJECT(p), kf_offset += KF_OFFSET(p) - KF_OFFSET(from); \
    } else                                                                                        \
        KF_DO_WRITES(p, size)

#else
/* C that computes coefficients is proved on its real memory. kf_index picks one by its place in the whole object, so
 * that every part of an array picks the same. CBMC expands the quantifier, whose count must be a constant. */
#define KF_MORE_GLOBALS
#define KF_START_FOLLOWING
#define KF_IS_LEFT_ALONE(p) 0
#define KF_FORGET(p, size)
#define KF_PLACE(p) (kf_index - KF_OFFSET(p) / 2)
#define KF_CHOSEN(p, count) (KF_PLACE(p) < (size_t)(count) ? ((const int16_t *)(p))[KF_PLACE(p)] : 0)
#define KF_HAS_GAINED(before, p, count, low, high) \
    (KF_PLACE(p) >= (size_t)(count) || KF_BETWEEN(((const int16_t *)(p))[KF_PLACE(p)] - (before), low, high))
#define KF_WITHIN(...) KF_HAS_GAINED(0, __VA_ARGS__)
/* clang-format off */
#define KF_ASSUME_WITHIN(p, count, low, high) \
    if ((low) > -32768 || (high) < 32767)     \
        __CPROVER_assume(__CPROVER_forall {   \
            int i; (0 <= i && i < (int)(count)) ==> KF_BETWEEN(((const int16_t *)(p))[i], low, high) })
/* clang-format on */
#define KF_DO_ZEROES KF_DO_WRITES
#define KF_DO_COPIES(p, size, from) KF_DO_WRITES(p, size)
#endif

/* All that a clause allows. */
#define KF_DO_WRITES(p, size)                   \
    {                                           \
        KF_FORGET(p, size)                      \
        if (!KF_IS_LEFT_ALONE(p)) {             \
            char kf_new[size];                  \
            __CPROVER_array_replace(p, kf_new); \
        }                                       \
    }
#define KF_DO_SETS(p, size)                                                           \
    {                                                                                 \
        __CPROVER_assert(size == sizeof *(p), "a clause's size is that of its type"); \
        KF_FORGET(p, size)                                                            \
        if (!KF_IS_LEFT_ALONE(p)) {                                                   \
            __typeof__(*(p)) kf_new;                                                  \
            *(p) = kf_new;                                                            \
        }                                                                             \
    }

/* Arguments. A member that is an array is there already. */
#define KF_KEEP(p) (kf_objects[kf_made++] = (char *)(p))
#define KF_MAKE(p, type, bytes)                                                          \
    if (__builtin_types_compatible_p(__typeof__(p), __typeof__(&*(p)))) {                \
        __CPROVER_assume(bytes <= KF_MAX_BYTES);                                         \
        void *const kf_new = __CPROVER_allocate(bytes / sizeof(type) * sizeof(type), 0); \
        *(__typeof__(&*(p)) *)&(p) = kf_new;                                             \
        kf_skews[kf_made] = sizeof(type) == 1 ? kf_any_size() : 0;                       \
        KF_KEEP(kf_new);                                                                 \
    }
#define KF_MAYBE_SHARE(p, q)                                     \
    if (KF_BYTES_FROM(p) <= KF_BYTES_FROM(q) && kf_any_size()) { \
        p = (void *)q;                                           \
    }

/* What a function writes. An object of constant size is compared whole, once what may change has been put back. CBMC
 * sees at once that the two are the same. Of any other object, one byte is compared. */
#define KF_IF_MADE(p) (__builtin_types_compatible_p(__typeof__(p), __typeof__(&*(p))) ? (char *)(p) : (char *)0)
#define KF_REMEMBER_ALL(name, p)                                                 \
    char *const name##_at = (char *)(p);                                         \
    const size_t name##_size = name##_at ? __CPROVER_OBJECT_SIZE(name##_at) : 0; \
    typedef char name##_bytes[name##_size];                                      \
    name##_bytes name;                                                           \
    if (name##_size)                                                             \
    __CPROVER_array_copy(name, name##_at)
#define KF_PUT_BACK(name, at, size)                                                           \
    if (size && name##_at && !KF_IS_LEFT_ALONE(at) && __CPROVER_same_object(at, name##_at)) { \
        char kf_part[size];                                                                   \
        __CPROVER_array_copy(kf_part, name + KF_OFFSET(at));                                  \
        __CPROVER_array_replace(at, kf_part);                                                 \
    }
#define KF_COMPARE_ALL(name, says)                                   \
    if (name##_size) {                                               \
        name##_bytes kf_now;                                         \
        __CPROVER_array_copy(kf_now, name##_at);                     \
        __CPROVER_assert(__CPROVER_array_equal(kf_now, name), says); \
    }
#define KF_REMEMBER_ONE(name, p)                                                             \
    char *const name##_at = (p) && kf_index < KF_BYTES_FROM(p) ? (char *)(p) + kf_index : 0; \
    const char name = name##_at ? *name##_at : 0

/* An address as a number, and a number that equals it modulo 8. */
#define KF_SKEW(n) (__CPROVER_same_object(p, kf_objects[n]) ? kf_skews[n] : 0)
static inline size_t kf_low_bits(const volatile void *p)
{
    return KF_OFFSET(p) + KF_SKEW(0) + KF_SKEW(1) + KF_SKEW(2) + KF_SKEW(3) + KF_SKEW(4) + KF_SKEW(5) + KF_SKEW(6) +
           KF_SKEW(7);
}

static inline size_t kf_address(const volatile void *p)
{
    return (size_t)p - KF_OFFSET(p) + kf_low_bits(p);
}

/* The library asks for this only to move a word. */
#define __builtin_memcpy(to, from, size) \
    (__CPROVER_assert(size == 4, "a word is moved"), *(unsigned *)(to) = *(const unsigned *)(from))

/* A generator that is missing, or that writes anything and may fail. */
static inline int kf_any_fill(void *context, unsigned char *out, size_t length)
{
    __CPROVER_assert(__CPROVER_w_ok(out, length), "the generator is given room for what it is asked");
    KF_DO_WRITES(out, length)
    return (int)kf_any_size();
}
#define KF_ANY_RNG(rng) (rng)->fill = kf_any_size() ? kf_any_fill : 0

/* ML-KEM's workspace holds what one set's `open` wrote. A contract's clauses give it its arrays. */
#define KF_OPEN(w)                        \
    extern kf_ml_kem_workspace kf_opened; \
    *(w) = kf_opened
#define KF_IS_OPEN(w)                                      \
    ({                                                     \
        int kf_proof_is_open(const kf_ml_kem_workspace *); \
        kf_proof_is_open(w);                               \
    })
