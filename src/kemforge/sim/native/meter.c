#include "meter.h"

/* A set of four entries, the newest first, remembers what Python has said. */
static __attribute__((noinline)) struct transition look_up(struct meter *m, struct run *run, uint32_t input)
{
    const uint32_t hash = (m->state * 0x9e3779b1u ^ input) * 0x85ebca6bu;
    struct transition *set = &m->transitions[(hash >> 15) % TRANSITIONS & ~3u], t = {m->state, input, 0, m->state};
    for (int way = 0; way < 4; way++)
        if (set[way].state == t.state && set[way].input == input)
            return set[way];
    if (!m->advance(&t))
        return kfsim_stop(run, HOST_FAILED, 0), (struct transition){.after = m->state};
    set[3] = set[2], set[2] = set[1], set[1] = set[0];
    return set[0] = t;
}

static inline void spend(struct meter *m, const struct site *site, uint32_t cycles)
{
    m->clock += cycles;
    m->tallies[site->function].cycles += cycles;
}

static inline void advance(struct meter *m, struct run *run, struct site *site, uint32_t facts)
{
    const uint32_t input = site->usage << 8 | facts;
    if (site->recent.state != m->state || site->recent.input != input)
        site->recent = look_up(m, run, input);
    m->state = site->recent.after;
    spend(m, site, site->recent.cycles);
}

/* An instruction that may jump is counted only once the next one is known. */
static __attribute__((noinline)) void arrive(struct meter *m, struct run *run, uint32_t to)
{
    struct site *site = m->jumper;
    const bool taken = !site->size || to != site->address + site->size;
    bool wrong = false;
    if (site->size) { /* the host's call is free */
        wrong = kfsim_mispredicts(&m->predictor, &site->branch, site->address, to, taken, site->traits & CONDITIONAL);
        advance(m, run, site, m->facts | (taken ? TAKEN : 0) | (wrong ? MISPREDICTED : 0));
    }
    if (m->flash && (taken || wrong))
        kfsim_redirect(m->flash, to, m->clock);
    m->straddlers = taken ? 0 : m->straddlers;
    m->jumper = 0;
}

static void wait_for_data(struct meter *m, const struct site *site, uint32_t address, uint32_t span)
{
    const uint32_t stall = address < FLASH_END ? kfsim_read(m->flash, address, span, m->clock) : 0;
    m->tallies[site->function].read_stalls += stall;
    spend(m, site, stall);
}

static __attribute__((noinline)) void wait_for_flash(struct meter *m, struct run *run, struct site *site, bool executed)
{
    const uint32_t stall = kfsim_fetch(m->flash, site->address, site->size, m->clock);
    m->tallies[site->function].fetch_stalls += stall;
    spend(m, site, stall);
    if (executed && site->span)
        wait_for_data(m, site, run->address, site->span);
    for (uint32_t n = 0; executed && site->traits & BY_LANES && n < run->lane_count; n++)
        if (run->live >> n & 1 && (site->traits & GATHERS || run->lanes[n] % 4 == 0))
            wait_for_data(m, site, run->lanes[n], site->width);
}

/* The pairs of lanes that want different words of one bank. */
static uint32_t conflicts(const struct run *run)
{
    uint32_t count = 0;
    for (uint32_t n = 0; n + 1 < run->lane_count; n += 2) {
        const uint32_t differ = run->lanes[n] ^ run->lanes[n + 1];
        count += (run->live >> n & 3) == 3 && !(differ & 12) && differ >= 16;
    }
    return count;
}

void kfsim_see_time(struct observer *self, struct run *run, struct site *site, bool executed)
{
    struct meter *m = (struct meter *)self;
    if (RARELY(m->jumper))
        arrive(m, run, site->address);
    m->straddlers = site->size == 4 && site->address % 4 ? m->straddlers + 1 : 0;
    m->straddler_runs += m->straddlers == 3;
    if (RARELY(m->flash))
        wait_for_flash(m, run, site, executed);
    uint32_t facts = run->address & site->data_bits;
    if (RARELY(!executed || site->traits & (JUMPS | GATHERS))) {
        facts = !executed ? SKIPPED : site->traits & GATHERS ? conflicts(run) : facts;
        if (executed && site->traits & JUMPS) {
            m->jumper = site, m->facts = facts;
            return;
        }
    }
    advance(m, run, site, facts);
}

void kfsim_finish(struct meter *m, struct run *run)
{
    if (m->jumper)
        advance(m, run, m->jumper, m->facts);
}
