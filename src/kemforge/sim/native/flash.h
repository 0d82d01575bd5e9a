/* What flash adds to a pipeline's cycles. All times are in cycles of the core. */
#ifndef KFSIM_FLASH_H
#define KFSIM_FLASH_H

#include <stdbool.h>
#include <stdint.h>

enum { FLASH_END = 0x20000000, RING = 16 };

struct cache {
    uint32_t *tags; /* for each way of each set, a line's number plus one, the most recently used first */
    uint32_t sets, ways;
    uint32_t random; /* the state of the generator that picks a victim, or 0 for the least recently used */
};

/* The controller reads one line at a time, for fetches and for data alike. */
struct controller {
    uint32_t line_bits, wait, sequential_wait;
    bool prefetches, lazy;
    struct cache *code, *data; /* either may be NULL, and they may be the same */

    int64_t free_at;
    uint32_t line, ahead; /* plus one: the line that fetches come from, and the one that is read ahead */
    uint32_t last;        /* and the one that flash gave last */
    int64_t ahead_starts, ahead_ends;
};

/* The core reads words in order, for as long as its queue has room. */
struct fetcher {
    uint32_t word_bits, queue, depth;

    uint32_t next, limit; /* the word to ask for, and the first that has no room yet */
    int64_t asks_at;
    bool late; /* whether flash has delayed this run of reads; if not, the pipeline's own rules cover it */
    int64_t room_at[RING], ready_at[RING];
};

struct flash {
    struct controller controller;
    struct fetcher fetcher;
};

/* The next instruction is at `address`, and the pipeline would have it ready at `now`. */
void kfsim_redirect(struct flash *f, uint32_t address, int64_t now);

/* These return the cycles by which an instruction is delayed, that would start at `now`. */
uint32_t kfsim_fetch(struct flash *f, uint32_t address, uint32_t size, int64_t now);
uint32_t kfsim_read(struct flash *f, uint32_t address, uint32_t span, int64_t now);

#endif
