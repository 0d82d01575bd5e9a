/* The observer that counts cycles. Python works out each transition of the pipeline once. */
#ifndef KFSIM_METER_H
#define KFSIM_METER_H

#include "flash.h"
#include "predict.h"
#include "run.h"

enum { TRANSITIONS = 1 << 17 };

/* What only the run can tell the pipeline, beside the low bits of a data address. */
enum fact { DATA_BITS = 15, SKIPPED = 16, TAKEN = 32, MISPREDICTED = 64 };

/* Of one function. The stalls are among its cycles. */
struct tally {
    int64_t cycles, fetch_stalls, read_stalls;
};

struct meter {
    struct observer observer;
    bool (*advance)(struct transition *t); /* Python fills in its second half, or returns false after an exception */
    struct flash *flash;                   /* or NULL, if nothing waits */
    struct site *jumper;                   /* the last instruction, if it may have jumped */
    uint32_t state, facts;                 /* of the pipeline, and of that instruction */
    uint32_t straddlers;
    uint64_t straddler_runs;
    int64_t clock;
    struct tally *tallies; /* by function */
    struct predictor predictor;
    struct transition transitions[TRANSITIONS];
};

void kfsim_see_time(struct observer *self, struct run *run, struct site *site, bool executed);

/* Counts the return that ended a call, but not its jump. */
void kfsim_finish(struct meter *m, struct run *run);

#endif
