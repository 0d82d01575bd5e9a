/* The observer that follows secrets: the shadows of a run, and the steps that move them. */
#ifndef KFSIM_TAINT_H
#define KFSIM_TAINT_H

#include "run.h"

enum { SLOTS = 4096, PAGE = 1 << 16, REPORTS = 1 << 12 };

/* A slot, rotated right and then masked. */
struct bits {
    uint16_t slot, rotation;
    uint32_t mask;
};

/* Let x = a | b, and let v be the executor's value number `place`, shifted right by `amount`. Slot `to` becomes: */
enum action {
    COPY,  /* x */
    CARRY, /* every bit from the lowest of x upwards */
    MIX,   /* all bits, if x has any */
    CHECK, /* nothing, but a leak of the kind `place` is reported if x has any bit */
    LOAD,  /* the shadow of `amount` bytes, at an offset or a lane `place` of the access */
    STORE, /* nothing, but x goes there */
    AND,   /* a, where v has ones or b has */
    IF,    /* x, if v is 1 */
    UNLESS /* x, if v is 0 */
};

struct step {
    uint8_t action, amount;
    uint16_t place, to;
    struct bits a, b;
};

struct flow {
    const struct step *steps;
    uint64_t condition, writes; /* sets of slots; the first has the flags that decide whether it runs */
    uint32_t length;
    uint32_t conditional_leak; /* the kind that a secret condition causes, or 0 */
};

struct page {
    uint8_t shadow[PAGE];
    uint32_t writer[PAGE / 4]; /* the instruction that last put a secret in each word */
};

struct taint {
    struct observer observer;
    uint32_t slots[SLOTS]; /* those of the registers come first */
    uint32_t met;          /* not zero once an instruction has read a secret */
    uint32_t watched_start, watched_size;

    /* Calls to Python, each before the instruction runs. */
    bool (*report)(uint32_t address, uint32_t kind);
    bool (*store_watched)(void);

    uint64_t reported[REPORTS]; /* hashes of recent leaks with their callers, which spare most repeated reports */
    struct page *pages[1 << 16];
};

void kfsim_see_secrets(struct observer *self, struct run *run, struct site *site, bool executed);

void kfsim_read_shadow(const struct taint *t, uint32_t address, uint8_t *out, uint32_t length);
void kfsim_write_shadow(struct taint *t, uint32_t address, const uint8_t *in, uint32_t length, uint32_t writer);
uint32_t kfsim_writer(const struct taint *t, uint32_t address);
void kfsim_forget(struct taint *t);

#endif
