/* Runs the instructions that Unicorn lacks, while Unicorn runs a `nop` in their place. It knows none of them:
 * sim/executor.py turns the meaning in each record into a program of exact arithmetic. */
#ifndef KFSIM_EXECUTE_H
#define KFSIM_EXECUTE_H

#include "run.h"

enum { MAX_VALUES = 4096, VALUE_BYTES = 16 };

/* The nth operation makes value n from the values a, b and c. The last three come after all others. */
enum code {
    OP_CONSTANT, /* k */
    OP_READ,     /* the register that has the name k */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_FIELD,  /* of a: the number c of its bits, from the number b upwards */
    OP_SIGNED, /* the same, with a sign */
    OP_JOIN,   /* a | b << k */
    OP_SELECT, /* a ? b : c */
    OP_LOAD,   /* k bytes at a, if b */
    OP_PLACE,  /* checks that they could be stored */
    OP_STORE,  /* c, at the place that b has checked, whose address is a */
    OP_WRITE,  /* a, to the register that has the name k */
    OP_JUMP    /* to a, if b */
};

struct operation {
    uint16_t code, a, b, c;
    int64_t k;
};

/* One of Unicorn's registers, and the first of the words that it holds. */
struct exchange {
    uint16_t number, word;
};

/* Instructions that differ only in their registers share their operations. */
struct program {
    const struct operation *operations;
    uint16_t pure, length;           /* the first so many change nothing */
    const uint8_t *names;            /* the word for each */
    const struct exchange *in, *out; /* each ends with the number 0 */
};

/* Returns false if an access has stopped the run. */
bool kfsim_compute(struct run *run, struct site *site);

/* Returns whether it jumped. */
bool kfsim_commit(struct run *run, const struct site *site);

/* Between those two: a word of one of the values. */
uint32_t kfsim_value(const struct run *run, unsigned number, unsigned at);

#endif
