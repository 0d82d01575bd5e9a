/* Turns Unicorn's code hook into a stream of checked instructions, which it shows to each observer. Python decodes
 * each instruction once; this code follows the run. Registers have the numbers that machine/ gives them. */
#ifndef KFSIM_RUN_H
#define KFSIM_RUN_H

#include <stdbool.h>
#include <stdint.h>

#define RARELY(condition) __builtin_expect(!!(condition), 0)

enum { MAX_REGIONS = 128, MAX_DEPTH = 64, MAX_LANES = 16, WORDS = 64, ZERO_WORD = 62, BUCKETS = 1 << 15 };

enum trait {
    WRITES_SP = 1,
    STORES = 2,
    NEEDS_ALIGNMENT = 4,
    CALLS = 8,
    SERVED = 16,
    MARKED = 32,
    JUMPS = 64,
    CONDITIONAL = 128,
    INTERFACE = 256, /* a call to it must keep the stack aligned */
    BY_LANES = 512,  /* it accesses `lanes`, and not one span */
    GATHERS = 1024,  /* and each of those has an offset of its own */
    STALE = 2048     /* Unicorn has translated code here that has just been replaced */
};

enum stop {
    RUNNING,
    PAUSED,
    RETRANSLATING,
    HOST_FAILED,
    STRAY,
    READ_ONLY,
    MISALIGNED,
    BELOW_SP,
    STACK_OVERFLOW,
    STACK_MISALIGNED,
    STUCK
};

/* A step of the pipeline. Python numbers its states and the usages of instructions, from 1. */
struct transition {
    uint32_t state, input; /* the input is a usage << 8, with the facts below it */
    uint32_t cycles, after;
};

/* One instruction of the image. It has a second site, with an odd key, for the times when lanes may be off. */
struct site {
    uint32_t address, key;
    uint16_t traits;
    uint8_t size;
    uint8_t it_length; /* of the block that it opens */
    /* It touches `span` bytes, in units of `width`, at base + (index << shift) + offset. */
    uint8_t span, width, shift;
    uint8_t base, index; /* or ZERO_WORD */
    uint8_t region;      /* where its last access fell */
    uint8_t data_bits;   /* for the meter: of that address, that the pipeline wants to know */
    uint8_t branch;      /* and its entry in the predictor */
    uint32_t offset;
    uint32_t usage, function;
    struct transition recent;
    struct site *next;             /* in memory, once it has been reached from here */
    const struct program *program; /* if Unicorn cannot run it */
    const struct flow *flow;       /* of taint */
    struct site *chain;            /* in its hash bucket */
    uint64_t reads, writes;        /* sets of registers */
};

struct region {
    uint32_t start, size, writable;
    uint8_t *bytes; /* or NULL, for a device */
};

struct frame {
    uint32_t call, resume, sp;
};

struct run;

/* `see` is called before each instruction takes effect, and for each that is skipped. So the run then holds its
 * operands and addresses, and the results of the one before. */
struct observer {
    void (*see)(struct observer *self, struct run *run, struct site *site, bool executed);
    struct observer *next;
};

struct run {
    /* Unicorn's handle and functions, so that nothing is linked against it. */
    void *engine;
    int (*read_register)(void *engine, int number, uint32_t *value);
    int (*write_register)(void *engine, int number, const uint32_t *value);
    int (*read_memory)(void *engine, uint64_t address, void *bytes, uint64_t size);
    int (*write_memory)(void *engine, uint64_t address, const void *bytes, uint64_t size);
    int (*stop_engine)(void *engine);
    uint16_t numbers[WORDS]; /* Unicorn's for each register, or 0 for one that is kept in `words` */
    uint32_t code_bit, sp_word, pc_word, masking_word;

    /* Calls to Python. They return NULL or false after an exception. */
    struct site *(*decode)(uint32_t key);
    bool (*serve)(uint32_t address, bool jumped);

    struct observer *observers;
    struct site *last;
    uint32_t address;                            /* of this instruction's access */
    uint32_t lanes[MAX_LANES], lane_count, live; /* or those of its lanes, and the set of them that is on */
    uint32_t masked;                             /* 1 while lanes may be off */
    uint32_t it_left, sp, lowest_sp, depth;
    uint32_t stop, stop_address;
    uint64_t pause_at, instructions, trace;
    uint32_t words[WORDS]; /* the executor's copies of registers, and those that Unicorn lacks */
    void *values;          /* that the executor has computed for this instruction */

    uint32_t region_count;
    uint32_t overread;                  /* bytes past the end of a region that a load may touch */
    uint32_t stack_bits;                /* of sp, that must be zero at a call */
    struct region regions[MAX_REGIONS]; /* the first is the stack */
    struct frame frames[MAX_DEPTH];
    struct site *buckets[BUCKETS];
};

/* An observer that notes the first read of a register that was passed nothing. */
struct unset {
    struct observer observer;
    uint64_t registers;       /* that have not been written since */
    uint32_t address, number; /* of the instruction that read one, or 0, and of the register */
};

/* Unicorn's code hook. */
void kfsim_step(void *engine, uint64_t address, uint32_t size, struct run *run);

/* The value of a register, but for the flags. */
uint32_t kfsim_register(const struct run *run, unsigned word);

void kfsim_stop(struct run *run, enum stop reason, uint32_t address);

/* Stops the run unless this site may touch these bytes. Leaves the site's region at the one that holds them. */
void kfsim_check(struct run *run, struct site *site, uint32_t address, uint32_t span);

void kfsim_see_unset(struct observer *self, struct run *run, struct site *site, bool executed);

#endif
