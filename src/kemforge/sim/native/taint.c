/* Follows secrets bit by bit. Each register, flag and byte has a shadow, whose set bits may depend on a secret.
 * sim/flows.py turns the meaning of each instruction into steps on shadows. No step looks at a secret value. */
#include "taint.h"
#include "execute.h"

#include <stdlib.h>

static uint8_t shadow_of(const struct taint *t, uint32_t address)
{
    const struct page *page = t->pages[address / PAGE];
    return page ? page->shadow[address % PAGE] : 0;
}

static void shade(struct taint *t, uint32_t address, uint8_t bits, uint32_t writer)
{
    struct page **page = &t->pages[address / PAGE];
    if (!*page && bits && !(*page = calloc(1, sizeof **page)))
        abort(); /* to go on would be to miss leaks */
    if (*page)
        (*page)->shadow[address % PAGE] = bits;
    if (bits)
        (*page)->writer[address % PAGE / 4] = writer;
}

static uint32_t load(const struct taint *t, uint32_t address, unsigned width)
{
    const struct page *page = t->pages[address / PAGE];
    if (page && width == 4 && address % 4 == 0) {
        const uint8_t *at = &page->shadow[address % PAGE];
        return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
    }
    uint32_t bits = 0;
    while (width--)
        bits = bits << 8 | shadow_of(t, address + width);
    return bits;
}

static void store(struct taint *t, uint32_t address, unsigned width, uint32_t bits, uint32_t writer)
{
    struct page *page = t->pages[address / PAGE];
    if (page && width == 4 && address % 4 == 0) {
        uint8_t *at = &page->shadow[address % PAGE];
        at[0] = bits, at[1] = bits >> 8, at[2] = bits >> 16, at[3] = bits >> 24;
        page->writer[address % PAGE / 4] = writer;
        return;
    }
    for (; width--; bits >>= 8)
        shade(t, address++, bits, writer);
}

static void leak(struct taint *t, const struct run *run, const struct site *site, unsigned kind)
{
    uint64_t hash = (uint64_t)site->address << 8 | kind;
    for (unsigned i = 0; i <= run->depth; i++) {
        hash = (hash + (i < run->depth ? run->frames[i].call : 0)) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    if (t->reported[hash % REPORTS] != hash) {
        t->reported[hash % REPORTS] = hash;
        t->report(site->address, kind);
    }
}

static uint32_t bits_of(const struct taint *t, struct bits bits)
{
    const uint32_t x = t->slots[bits.slot];
    return (x >> bits.rotation | x << (-bits.rotation & 31)) & bits.mask;
}

static void take_steps(struct taint *t, const struct run *run, const struct site *site)
{
    const bool by_lanes = site->traits & BY_LANES;
    uint32_t met = 0;
    uint32_t leaked = 0; /* what is loaded from a secret address is secret */
    for (const struct step *step = site->flow->steps, *end = step + site->flow->length; step < end; step++) {
        const uint32_t a = bits_of(t, step->a), b = bits_of(t, step->b), x = a | b;
        uint32_t *const to = &t->slots[step->to];
        met |= t->slots[step->a.slot] | b;
        if (step->action == COPY) {
            *to = x;
        } else if (step->action == CARRY) {
            *to = x | -x;
        } else if (step->action == MIX) {
            *to = -(uint32_t)(x != 0);
        } else if (step->action == CHECK) {
            if (x)
                leak(t, run, site, step->place), leaked = UINT32_MAX;
        } else if (step->action <= STORE) {
            const uint32_t address = by_lanes ? run->lanes[step->place] : run->address + step->place;
            const unsigned width = !by_lanes || run->live >> step->place & 1 ? step->amount : 0;
            if (step->action == LOAD)
                met |= *to = load(t, address, width) | leaked;
            else
                store(t, address, width, x, site->address);
        } else {
            const uint32_t value = kfsim_value(run, step->place, step->amount);
            *to = step->action == AND ? a & (value | b) : value == (step->action == IF) ? x : 0;
        }
    }
    t->met |= met;
}

static bool is_watched(const struct taint *t, uint32_t address, uint32_t span)
{
    return t->watched_size && span && address + span - 1 - t->watched_start < t->watched_size + span - 1;
}

void kfsim_see_secrets(struct observer *self, struct run *run, struct site *site, bool executed)
{
    struct taint *t = (struct taint *)self;
    const struct flow *flow = site->flow;
    uint32_t secret_condition = 0;
    for (uint64_t rest = flow->condition; rest; rest &= rest - 1)
        secret_condition |= t->slots[__builtin_ctzll(rest)];

    if (executed && site->traits & STORES) {
        bool watched = is_watched(t, run->address, site->span);
        for (uint32_t n = 0; site->traits & BY_LANES && n < run->lane_count; n++)
            watched |= is_watched(t, run->lanes[n], site->width);
        if (watched)
            t->store_watched();
    }
    if (executed)
        take_steps(t, run, site);

    /* Whether or not it ran this time, another secret would have gone the other way. */
    if (secret_condition) {
        if (flow->conditional_leak)
            leak(t, run, site, flow->conditional_leak);
        for (uint64_t rest = flow->writes; rest; rest &= rest - 1)
            t->slots[__builtin_ctzll(rest)] = UINT32_MAX;
    }
}

void kfsim_read_shadow(const struct taint *t, uint32_t address, uint8_t *out, uint32_t length)
{
    for (uint32_t i = 0; i < length; i++)
        out[i] = shadow_of(t, address + i);
}

void kfsim_write_shadow(struct taint *t, uint32_t address, const uint8_t *in, uint32_t length, uint32_t writer)
{
    for (uint32_t i = 0; i < length; i++)
        shade(t, address + i, in[i], writer);
}

/* Only for a byte that is secret. */
uint32_t kfsim_writer(const struct taint *t, uint32_t address)
{
    return t->pages[address / PAGE]->writer[address % PAGE / 4];
}

/* Makes all memory public, and frees its shadow. */
void kfsim_forget(struct taint *t)
{
    for (unsigned i = 0; i < sizeof t->pages / sizeof *t->pages; i++) {
        free(t->pages[i]);
        t->pages[i] = NULL;
    }
}
