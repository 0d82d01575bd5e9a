/* The simulator's work per instruction. Python decodes and prices each instruction once; this code follows the run.
 * bridge.py mirrors these types, field for field. */
#ifndef KFSIM_METER_H
#define KFSIM_METER_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_REGIONS = 128, MAX_DEPTH = 64, BUCKETS = 1 << 15 };

/* What came before an instruction, which decides its price. */
enum arrival { AFTER_EXECUTED, AFTER_SKIPPED, AFTER_JUMP, ARRIVALS };

enum trait { WRITES_SP = 1, STORES = 2, NEEDS_ALIGNMENT = 4, CALLS = 8, STRADDLES = 16, SERVED = 32, MARKED = 64 };

enum stop { RUNNING, PAUSED, HOST_FAILED, STRAY, READ_ONLY, MISALIGNED, BELOW_SP, STACK_OVERFLOW, STUCK };

/* One instruction of the image. */
struct site {
    uint32_t address;
    uint8_t size, traits;
    uint8_t it_length; /* of the block that it opens */
    uint8_t region;    /* where its last access fell */
    int8_t cycles[ARRIVALS];
    uint8_t jump_cycles; /* more, if it does not fall through */
    /* It touches `span` bytes, in units of `width`, at base + (index << shift) + offset. */
    uint8_t span, width, shift;
    uint8_t base, index; /* Unicorn's register numbers, or 0 */
    uint8_t leaks;       /* a bit for each kind that has been reported here */
    uint32_t offset;
    uint32_t function;
    struct site *next;       /* in memory, once it has been reached from here */
    struct site *chain;      /* in its hash bucket */
    const struct flow *flow; /* of taint */
};

struct region {
    uint32_t start, size, writable;
};

struct frame {
    uint32_t call, resume, sp;
};

struct meter {
    /* Unicorn's handle and functions, so that nothing is linked against it. */
    void *engine;
    int (*read_register)(void *engine, int number, uint32_t *value);
    int (*stop_engine)(void *engine);
    int32_t sp_number;

    /* Calls to Python. The first two return NULL, and the last false, after an exception. */
    struct site *(*decode)(uint32_t address);
    struct site *(*follow)(struct site *before); /* sets `next`, and prices the pair */
    bool (*serve)(uint32_t address, bool jumped);

    uint32_t skip_cycles, unaligned_cycles, wide_target_cycles;
    struct region regions[MAX_REGIONS]; /* the first is the stack */
    uint32_t region_count;
    uint32_t overread;   /* bytes past the end of a region that a load may touch */
    struct taint *taint; /* or NULL */

    struct site *last;
    uint32_t it_left, straddlers, sp, lowest_sp, depth;
    uint32_t stop, stop_address;
    uint64_t pause_at, instructions, trace, straddler_runs, unaligned;
    int64_t *cycles; /* by function */
    struct frame frames[MAX_DEPTH];
    struct site *buckets[BUCKETS];
};

/* Unicorn's code hook. */
void kfsim_step(void *engine, uint64_t address, uint32_t size, struct meter *m);

/* Moves the taint as `site` does. `address` is that of its access, if it has one and is executed. */
void kfsim_propagate(struct meter *m, struct site *site, bool executed, uint32_t address);

#endif
