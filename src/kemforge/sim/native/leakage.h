/* The sums from which a t-test of simulated power is made. A point of a trace is the distance between two words. */
#ifndef KFSIM_LEAKAGE_H
#define KFSIM_LEAKAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* So many traces of each of two classes, and then a pilot, which is in neither. */
enum { HALF = 256, PILOT = 2 * HALF, TRACES = PILOT + 8 };

/* The parts of the core that keep a value, and then the other things that leak. */
enum element {
    OPERAND_A,
    OPERAND_B,
    OPERAND_C,
    SHIFTER,
    RESULT_BUS,
    LOAD_BUS,
    STORE_BUS,
    MEMORY_BUS,
    LATCHES,
    WEIGHT = LATCHES,
    OPERANDS,
    REGISTER,
    MEMORY
};

struct vector {
    uint32_t values[TRACES];
    uint32_t users;
    struct vector *next_free, *next_made;
};

/* A word. `all` is NULL if it is the same in every trace, because nothing that differs went into it. */
struct cell {
    uint32_t one;
    struct vector *all;
};

/* Of one point of the traces: for each class, the sum of the leakage and of its square. */
struct sample {
    uint32_t sums[2], squares[2];
    uint32_t address, element;
};

struct sums {
    size_t taken, known, room; /* points: of this batch of traces, of the first, and that there is memory for */
    struct sample *samples;
};

/* One of the words must vary. Each batch must meet the same points in order; returns whether this one has. */
bool kfsim_add_point(struct sums *s, uint32_t address, enum element element, struct cell a, struct cell b);

#endif
