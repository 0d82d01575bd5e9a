#include "flash.h"

#include <string.h>

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static uint32_t *set_of(const struct cache *cache, uint32_t line)
{
    return &cache->tags[line % cache->sets * cache->ways];
}

/* The way that holds a line, or the number of ways. */
static uint32_t find(const struct cache *cache, uint32_t line)
{
    const uint32_t *set = set_of(cache, line);
    uint32_t way = 0;
    while (way < cache->ways && set[way] != line)
        way++;
    return way;
}

/* Returns whether the cache held the line. It does afterwards. */
static bool touch(struct cache *cache, uint32_t line)
{
    if (!cache)
        return false;
    uint32_t *set = set_of(cache, line), way = find(cache, line);
    const bool hit = way < cache->ways;
    if (!hit && set[--way] && cache->random) {
        cache->random = cache->random * 1664525 + 1013904222; /* stays odd, so never 0 */
        way = (cache->random >> 16) % cache->ways;
    }
    memmove(set + 1, set, way * sizeof *set);
    set[0] = line;
    return hit;
}

/* Starts a read as soon as flash is free, and returns when it ends. */
static int64_t read_line(struct controller *c, uint32_t line, int64_t now)
{
    c->free_at = later(now, c->free_at) + (line == c->last + 1 ? c->sequential_wait : c->wait) + 1;
    c->last = line;
    return c->free_at - 1;
}

static void read_ahead(struct controller *c, uint32_t line, int64_t now)
{
    c->ahead = line;
    c->ahead_starts = later(now, c->free_at);
    c->ahead_ends = read_line(c, line, now);
}

/* A prefetch gives way if it is lazy or has not begun. Returns the line that gave way, or 0. */
static uint32_t withdraw(struct controller *c, int64_t now)
{
    const uint32_t line = c->ahead;
    if (!line || (!c->lazy && c->ahead_starts < now))
        return 0;
    c->free_at = c->ahead_starts;
    c->ahead = 0;
    return line;
}

/* These two return when a read that is asked for `now` ends, which is `now` if nothing waits. */
static int64_t read_code(struct controller *c, uint32_t address, int64_t now)
{
    const uint32_t line = (address >> c->line_bits) + 1;
    if (line == c->line || address >= FLASH_END)
        return now;
    const bool prefetched = line == c->ahead;
    if (!prefetched)
        withdraw(c, now);
    const int64_t done = touch(c->code, line) ? now : prefetched ? later(now, c->ahead_ends) : read_line(c, line, now);
    c->line = line;
    c->ahead = 0;
    if (c->prefetches && (!c->lazy || done > now) && !(c->code && find(c->code, line + 1) < c->code->ways))
        read_ahead(c, line + 1, now);
    return done;
}

static int64_t read_data(struct controller *c, uint32_t address, int64_t now)
{
    const uint32_t line = (address >> c->line_bits) + 1;
    if (touch(c->data, line))
        return now;
    const uint32_t postponed = withdraw(c, now);
    const int64_t done = read_line(c, line, now);
    if (postponed)
        read_ahead(c, postponed, now);
    return done;
}

static int64_t next_request(const struct fetcher *q)
{
    return later(q->asks_at, q->room_at[q->next % RING]);
}

static void fetch_word(struct flash *f)
{
    struct fetcher *q = &f->fetcher;
    const int64_t asked = next_request(q), done = read_code(&f->controller, q->next << q->word_bits, asked);
    q->late = done > asked || (q->late && asked == q->asks_at);
    q->ready_at[q->next++ % RING] = q->late ? done + q->depth : 0;
    q->asks_at = done + 1;
}

/* Words are otherwise fetched only once they are needed, so catch up before anything else can disturb the flash. */
static void fetch_until(struct flash *f, int64_t now)
{
    while (f->fetcher.next < f->fetcher.limit && next_request(&f->fetcher) < now)
        fetch_word(f);
}

void kfsim_redirect(struct flash *f, uint32_t address, int64_t now)
{
    struct fetcher *q = &f->fetcher;
    const int64_t asked = now - q->depth;
    fetch_until(f, asked);
    q->late = q->late && q->asks_at > asked; /* the bus cannot abandon a read */
    q->asks_at = q->late ? q->asks_at : asked;
    q->next = address >> q->word_bits;
    q->limit = q->next + q->queue;
    memset(q->room_at, 0, sizeof q->room_at);
}

uint32_t kfsim_fetch(struct flash *f, uint32_t address, uint32_t size, int64_t now)
{
    struct fetcher *q = &f->fetcher;
    const uint32_t last = (address + size - 1) >> q->word_bits;
    while (q->next <= last)
        fetch_word(f);
    const int64_t starts = later(now, q->ready_at[last % RING]);
    while (q->limit < ((address + size) >> q->word_bits) + q->queue) /* a word leaves the queue to be decoded */
        q->room_at[q->limit++ % RING] = starts - 1;
    return starts - now;
}

uint32_t kfsim_read(struct flash *f, uint32_t address, uint32_t span, int64_t now)
{
    int64_t stall = 0;
    for (uint32_t at = address & ~3u; at < address + span; at += 4, now++) {
        fetch_until(f, now + stall);
        stall = read_data(&f->controller, at, now + stall) - now;
    }
    return stall;
}
