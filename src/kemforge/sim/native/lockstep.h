/* Runs one call on many inputs at once, and gives leakage.h what each leaks. All must take the same path and touch the
 * same addresses. It runs the programs of execute.h for every instruction, with no Unicorn, so it can also skip one. */
#ifndef KFSIM_LOCKSTEP_H
#define KFSIM_LOCKSTEP_H

#include "execute.h"
#include "leakage.h"

enum { MAX_AREAS = 40, MAX_SCALAR_VALUES = 256 };

enum shift_kind { UNSHIFTED, SHIFT_LSL, SHIFT_LSR, SHIFT_ASR, SHIFT_ROR, SHIFT_RESULT };
enum ending { GOING, RETURNED, WAITING, CRASHED, PATHS_PART, ADDRESSES_PART, CALLBACK_FAILED };
enum port { UNDRIVEN = -1, DRIVEN_BY_CONSTANT = -2 };

struct area {
    uint32_t start, words, writable;
    struct cell *cells;
};

struct decoded {
    uint32_t address, key; /* the key is odd within an `it` block */
    uint16_t holds;        /* bit n says whether it runs if the flags, from N down to V, are n */
    uint8_t size, it_length, served, labelled;
    int16_t ports[3]; /* the register that drives each operand's latch, or a `port` */
    uint8_t shift, amount;
    uint32_t constant;
    const struct program *program;
    struct decoded *chain;
};

struct lockstep {
    struct decoded *(*decode)(uint32_t key);
    bool (*serve)(uint32_t address, bool branched);
    uint32_t pc_word, flag_words[4], end;

    struct cell words[WORDS], latches[LATCHES];
    uint32_t pc, it_left, branched, ending;
    uint64_t instructions;
    struct area areas[MAX_AREAS];

    uint32_t sampling, *path; /* `path`, unless it is NULL, takes the address of each instruction */
    struct sums sums;
    struct vector *free, *made;
    void *values;
    struct decoded *buckets[BUCKETS];
};

/* Goes on until the call ends or has run `until` instructions. With `skips`, the first of them has no effect. */
void kfsim_lockstep(struct lockstep *m, uint64_t until, bool skips);

/* Writes and reads bytes, which lie `stride` apart from one trace to the next. A stride of 0 is the same for all. */
bool kfsim_lockstep_write(struct lockstep *m, uint32_t address, const uint8_t *bytes, size_t length, size_t stride);
bool kfsim_lockstep_read(struct lockstep *m, uint32_t address, uint8_t *bytes, size_t length, size_t stride);

/* Gives every trace the value of the pilot. */
void kfsim_lockstep_unify(struct lockstep *m, struct cell *cell);

/* Zeroes the registers, the latches and the writable memory. */
void kfsim_lockstep_clear(struct lockstep *m);

void kfsim_lockstep_free(struct lockstep *m);

#endif
